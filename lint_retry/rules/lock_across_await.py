"""A thread lock is held while a coroutine is suspended.

## Why it matters

While the holder is suspended, another task on the same thread can reach the lock. With a `Lock` it
blocks the only thread that could release it, and the whole loop deadlocks. With an `RLock` it is
let in, since the thread is the same, and the lock protects nothing.

## Example

```python
import threading

class Tokens:
    def __init__(self):
        self._lock = threading.Lock()

    async def refresh(self, client):
        with self._lock:
            self.token = await client.issue()  # expect: LRT301
```

Use the loop's own lock, or release before the await:

```python
import asyncio

class Tokens:
    def __init__(self):
        self._lock = asyncio.Lock()

    async def refresh(self, client):
        async with self._lock:
            self.token = await client.issue()
```

## Limits

A plain `with` on a name that cannot be resolved counts when the name ends in `lock` or `mutex`. A
lock that never leaves its function, and one that is only tried, are not reported.

## Fix

The edit is only suggested: an asyncio lock does not keep threads out.
"""

from collections.abc import Iterator

from lint_retry.analysis.jobs.options import nodes_in
from lint_retry.analysis.regions.contention import holds_at, suspends
from lint_retry.analysis.regions.scopes import Hold
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.kinds import path_of
from lint_retry.languages import layout
from lint_retry.model.finding import Finding, Fix
from lint_retry.model.tree import Attribute, Call, Name, With, spelling
from lint_retry.rules.support.hold_evidence import hold_note, move_out_of_lock
from lint_retry.rules.support.names import written
from lint_retry.rules.support.reporting import fix, report


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in holds_at(point):
            if hold.lock.kind.blocks != "thread" or not suspends(point):
                continue
            yield report(
                "LRT301",
                point.ref,
                f"a {hold.lock.kind.name} is held across this await, so {_consequence(hold)}",
                help="release the lock before awaiting, or use an async lock with `async with`",
                notes=[hold_note(hold)],
                fix=_use_async_lock(hold) or move_out_of_lock(hold, point),
            )


def _consequence(hold: Hold) -> str:
    lock = hold.lock
    if lock.kind.is_reentrant:
        return "a second task on this thread is let in at the same time"
    if lock.capacity != 1:
        return "one task more than it admits deadlocks the event loop"
    return "a second task that wants it deadlocks the event loop"


def _use_async_lock(hold: Hold) -> Fix | None:
    """Only where every use of a `threading` lock is a `with` in one of this file's coroutines."""
    lock, frame = hold.lock, hold.site.frame
    made, name = lock.made_at, spelling(lock.ref.node)
    if not (made and isinstance(made.node, Call) and made.frame.source is frame.source):
        return None
    refs = list(nodes_in(frame.module))
    uses = [
        each
        for each in refs
        if isinstance(each.node, Name | Attribute) and spelling(each.node) == name
    ]
    statements = [
        each.node
        for each in refs
        if isinstance(each.node, With)
        and spelling(each.node.manager) == name
        and each.frame.is_async
    ]
    if len(uses) != len(statements) + 1 or not path_of(lock.ref.value).startswith("threading."):
        return None
    kind, imports = written("asyncio.Semaphore" if lock.kind.is_counting else "asyncio.Lock", frame)
    edits = [layout.insert(frame.source, each.start, "async ") for each in statements]
    edits.append(layout.replace(frame.source, made.node.start, made.node.callee.end, kind))
    return fix("use an asyncio lock", [*imports, *edits])

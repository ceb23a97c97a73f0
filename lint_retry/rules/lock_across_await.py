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

The edit is only suggested: an asyncio lock does not keep threads out, and every other use of the
lock must change with it.
"""

from collections.abc import Iterator

from lint_retry.analysis.regions.contention import holds_at, suspends
from lint_retry.analysis.regions.scopes import Hold
from lint_retry.analysis.subject import Subject
from lint_retry.languages import layout
from lint_retry.model.finding import Finding, Fix
from lint_retry.model.tree import Call
from lint_retry.rules.support.hold_evidence import hold_note, with_statement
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
                fix=_use_async_lock(hold),
            )


def _consequence(hold: Hold) -> str:
    lock = hold.lock
    if lock.kind.is_reentrant:
        return "a second task on this thread is let in at the same time"
    if lock.capacity != 1:
        return "one task more than it admits deadlocks the event loop"
    return "a second task that wants it deadlocks the event loop"


def _use_async_lock(hold: Hold) -> Fix | None:
    statement, made, frame = with_statement(hold), hold.lock.made_at, hold.site.frame
    is_direct = statement is not None and hold.lock.ref.node is statement.manager
    if not (statement and is_direct and made and made.frame.source is frame.source):
        return None
    if not isinstance(made.node, Call) or not hold.lock.kind.objects[0].startswith("threading."):
        return None
    name, imports = written(
        "asyncio.Semaphore" if hold.lock.kind.is_counting else "asyncio.Lock", frame
    )
    constructor = layout.replace(frame.source, made.node.start, made.node.callee.end, name)
    return fix(
        "use an asyncio lock",
        [*imports, constructor, layout.insert(frame.source, statement.start, "async ")],
    )

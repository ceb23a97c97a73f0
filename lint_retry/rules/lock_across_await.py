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
from functools import partial

from lint_retry.analysis.contention.holds import holds_at, suspends
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.holds import free_for_await
from lint_retry.rules.support.hold_evidence import hold_note
from lint_retry.rules.support.reporting import report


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
                fix=partial(free_for_await, hold, point),
            )


def _consequence(hold: Hold) -> str:
    lock = hold.lock
    if lock.kind.is_reentrant:
        return "a second task on this thread is let in at the same time"
    if lock.capacity != 1:
        return "one task more than it admits deadlocks the event loop"
    return "a second task that wants it deadlocks the event loop"

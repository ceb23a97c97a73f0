"""A thread lock is held while a coroutine is suspended.

## Why it matters

While the holder is suspended, another task on the same thread can reach the lock. With a `Lock` it
blocks the only thread that could release it, and the whole loop deadlocks. With an `RLock` it is
let in, since the thread is the same, and the lock protects nothing. The rule is for Python only.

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

It is an **error** for a lock of a known kind, held on every path to the await. A re-entrant lock
deadlocks nothing, so it gets a **warning**. A lock that never leaves its function is not reported,
and nor is one whose taker does not wait.

These are doubts, which only `--strict` reports:

- only some paths hold the lock, or the wait for it has a limit;
- the lock is tested before it is taken, as with `locked()`;
- a file lock, which may only be there to keep other processes out;
- a coroutine that its file runs on a loop of its own;
- entering an async lock, which suspends only if that is held.

## Fix

The edit is only suggested: an asyncio lock does not keep threads out.
"""

from collections.abc import Iterator
from functools import partial
from math import inf

from lint_retry.analysis.contention.handling import is_asked_first
from lint_retry.analysis.contention.holds import holds_at, patience, runs_on_own_loop, suspends
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.locks import lock_of
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding, Severity
from lint_retry.model.tree import With
from lint_retry.rules.fixes.holds import free_for_await
from lint_retry.rules.support.hold_evidence import hold_doubts, hold_note
from lint_retry.rules.support.reporting import report


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in holds_at(point):
            lock = hold.lock
            if lock.kind.blocks != "thread" or not suspends(point) or patience(lock) == 0:
                continue
            yield report(
                "LRT301",
                point.ref,
                f"a {lock.kind.name} is held across this await, so {_consequence(hold)}",
                help="release the lock before awaiting, or use an async lock with `async with`",
                notes=[hold_note(hold)],
                doubts=[*hold_doubts(hold, point), *_doubts(hold, point)],
                fix=partial(free_for_await, hold, point),
                severity=Severity.WARNING if lock.kind.is_reentrant else None,
            )


def _consequence(hold: Hold) -> str:
    lock = hold.lock
    # A lock on a file lets in again only the object that holds it.
    is_new_each_time = (
        lock.kind.is_external and lock.made_at and lock.made_at.frame is lock.ref.frame
    )
    if lock.kind.is_reentrant and is_new_each_time:
        return "a second task that wants it fails, or stops the event loop"
    if lock.kind.is_reentrant:
        return "a second task on this thread is let in at the same time"
    if lock.capacity != 1:
        return "one task more than it admits deadlocks the event loop"
    if patience(lock) != inf or lock.expires:
        return "a second task that wants it stops the event loop until its time is up"
    return "a second task that wants it deadlocks the event loop"


def _doubts(hold: Hold, point: Point) -> Iterator[str]:
    if hold.lock.kind.is_external and hold.lock.kind.is_reentrant:
        yield "the lock may only be there to keep other processes out"
    if patience(hold.lock) != inf:
        yield "the wait for the lock has a time limit"
    if is_asked_first(hold):
        yield "the lock is tested first, so a second task may not wait for it"
    if runs_on_own_loop(point.frame):
        yield "the coroutine is run on a loop of its own"
    if isinstance(node := point.step.node, With) and lock_of(point.frame.ref(node.manager)):
        yield "this suspends only if another task holds the inner lock"

"""A blocking call, or a wait with no limit, is made inside a cancellation shield.

## Why it matters

A trio or anyio shield keeps every outer timeout and cancellation away from its body. If the body
never finishes, neither does the task, nor the nursery that waits for it. A deadline on the shield
bounds its awaits, but not a blocking call. The rule is for Python only.

## Example

```python
import trio

async def say_goodbye(stream: trio.SocketStream):
    with trio.CancelScope(shield=True):
        await stream.receive_some()  # expect: LRT202
```

Give the shield a deadline of its own:

```python
import trio

async def say_goodbye(stream: trio.SocketStream):
    with trio.move_on_after(2, shield=True):
        await stream.receive_some()
```

## Limits

It is an **error** when the call always waits on a peer or a child process, or is a sleep, and can
outlast `shutdown-grace`. `asyncio.shield` is not such a shield: its caller can still be cancelled.
These are doubts, which only `--strict` reports:

- a blocking call that ends within the grace, or whose length is not known;
- a wait that may be over before it starts: on an event, a queue, a raw socket or `Popen.wait`;
- an await in a scope that is stored, passed on or cancelled, since that still ends it;
- a client that may have been given a limit where it was made, out of sight;
- a callee that is one of several, and an await that cannot be resolved.

## Fix

The edit is only suggested, since a person must choose the limit.
"""

from collections.abc import Iterator
from functools import partial
from math import inf

from lint_retry.analysis.doubts import ENDS_WITHIN_GRACE
from lint_retry.analysis.scopes.kinds import Shield, Timeout, of_kind
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.scopes.shields import may_be_cancelled
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import External
from lint_retry.model.finding import Finding
from lint_retry.model.tree import Call
from lint_retry.rules.fixes.waits import add_deadline, move_to_thread
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import the_wait, wait_cause, wait_notes

_DEADLINE_HELP = "give the shield a deadline, as in `move_on_after(5, shield=True)`"


def check(file: Subject) -> Iterator[Finding]:
    for stall in file.stalls:
        shields = of_kind(Shield, stall.point.scopes)
        if not shields or stall.wait.entry.is_brief:
            continue
        if not stall.blocks_thread and stall.longest() != inf:
            continue
        harm = "blocks the thread" if stall.blocks_thread else "has no time limit"
        yield report(
            "LRT202",
            stall.point.ref,
            f"{the_wait(stall)} {harm} inside a shield, so no timeout or cancellation can end it",
            help="make the call in a thread, with a limit of its own"
            if stall.blocks_thread
            else _DEADLINE_HELP,
            notes=[note(shields[-1].site, "the shield starts here"), *wait_notes(stall)],
            fix=partial(move_to_thread, stall)
            if stall.blocks_thread
            else partial(add_deadline, shields[-1]),
            cause=wait_cause(stall),
            doubts=_doubts(stall, shields[-1], file.options.shutdown_grace),
        )
    for point in file.points:
        if (shields := of_kind(Shield, point.scopes)) and _is_unknown_wait(point, shields[-1]):
            yield report(
                "LRT202",
                point.ref,
                "nothing limits this await inside a shield",
                doubts=["it cannot be resolved"],
                help=_DEADLINE_HELP,
                notes=[note(shields[-1].site, "the shield starts here")],
                fix=partial(add_deadline, shields[-1]),
            )


def _doubts(stall: Stall, shield: Shield, grace: float) -> Iterator[str]:
    yield from stall.doubts()
    if not stall.blocks_thread and may_be_cancelled(shield):
        yield "the scope is kept, and may be cancelled itself"
    longest = stall.longest()
    if longest is None and not stall.wait.entry.is_sleep:
        yield "it has a limit, of unknown length"
    elif longest is not None and longest <= grace:
        yield ENDS_WITHIN_GRACE


def _is_unknown_wait(point: Point, shield: Shield) -> bool:
    if not (point.is_awaited and isinstance(point.node, Call)):
        return False
    if of_kind(Timeout, point.scopes[point.scopes.index(shield) :]):
        return False
    function = calls.callee(point.node, point.frame)
    return function is None or (
        isinstance(function, External) and not point.frame.catalog.covers(function.path)
    )

"""A lock is held while a generator, fiber or greenlet is suspended, and may be abandoned.

## Why it matters

The consumer decides when the holder runs again, if ever. Its whole loop body runs under the lock,
and if it stops early the lock stays held for as long as the generator is referenced. A trio or
anyio lock is then released from the wrong task, and stays held for good. In Ruby up to 3.4.5, a
fiber that ends or is abandoned while it holds a Mutex can crash the interpreter.

## Example

```python
import threading

LOCK = threading.Lock()

def workers(registry):
    with LOCK:
        for worker in registry.values():
            yield worker  # expect: LRT302
```

```ruby
class Routes
  def initialize
    @mutex = Mutex.new
  end

  def cursor
    Enumerator.new do |out|
      @mutex.synchronize { @routes.each { |route| out << route } } # expect: LRT302
    end
  end
end
```

Copy under the lock, and yield outside it:

```python
import threading

LOCK = threading.Lock()

def workers(registry):
    with LOCK:
        snapshot = list(registry.values())
    yield from snapshot
```

## Limits

It is a **warning**, because every consumer may run the holder to its end. A `yield` in a context
manager or a pytest fixture is meant to hold the lock. In Ruby the rule also reports a `lock` that
nothing unlocks, and a method that yields under a lock and is stepped through with `enum_for` and
`next`.

These are doubts, which only `--strict` reports:

- a semaphore that admits several holders, or a lock that only some paths hold;
- a generator with an unknown decorator, or whose every use in the project runs it to its end;
- an `enum_for` with no `next` in sight.

## Fix

The edit is only suggested: the consumer will see a copy, which may be large or out of date.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lint_retry.analysis.contention import consumers
from lint_retry.analysis.contention.holds import holds_at
from lint_retry.analysis.contention.leaks import never_released
from lint_retry.analysis.contention.suspensions import gives_way, runs_block, switches_below
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Cause, Finding, Note
from lint_retry.model.tree import Yield
from lint_retry.rules.fixes.holds import free_for_yield
from lint_retry.rules.support.hold_evidence import cause_below, hold_doubts, hold_note
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import chain_notes

_FIBER_HARM = "it stays locked, and can crash Ruby up to 3.4.5"
_IN_FIBER = f"while this fiber is suspended; if that is never resumed, {_FIBER_HARM}"


class _Suspension(NamedTuple):
    consequence: str
    notes: Sequence[Note] = ()
    doubts: Sequence[str] = ()
    cause: Cause | None = None


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in holds_at(point):
            if found := _at_yield(point, hold) or _below(point, hold):
                shared = ["the semaphore admits others"] * (hold.lock.capacity != 1)
                yield report(
                    "LRT302",
                    point.ref,
                    f"the {hold.lock.kind.name} is held {found.consequence}",
                    help="copy what you need under the lock, and release it first",
                    notes=[hold_note(hold), *found.notes],
                    cause=found.cause,
                    doubts=[*shared, *hold_doubts(hold, point), *found.doubts],
                    fix=partial(free_for_yield, hold, point),
                )


def check_endings(file: Subject) -> Iterator[Finding]:
    for frame, paths in file.regions.items():
        for hold in never_released(paths, frame) if frame.is_ruby else ():
            if (kind := hold.lock.kind).blocks == "fiber" and kind.is_owned:
                yield report(
                    "LRT302",
                    hold.site,
                    f"nothing unlocks this {kind.name}; if a fiber ends with it, {_FIBER_HARM}",
                    help="use `synchronize`, or unlock in `ensure`",
                )


def _at_yield(point: Point, hold: Hold) -> _Suspension | None:
    frame, kind = point.frame, hold.lock.kind
    if isinstance(point.node, Yield) and frame.is_generator:
        if consumers.is_meant_to_hold(frame):
            return None
        is_stuck = kind.is_owned and kind.blocks == "task"
        how_long = "for good" if is_stuck else "until the generator is collected"
        text = f"across this yield, so a consumer that stops early leaves it held {how_long}"
        return _Suspension(text, doubts=consumers.generator_doubts(frame))
    if kind.blocks != "fiber" or not runs_block(point):
        return None
    if step := consumers.stepped_at(frame):
        return _Suspension(_IN_FIBER, [note(step, "this runs the method in a fiber")])
    if consumers.offers_enumerator(frame):
        return _Suspension(_IN_FIBER, doubts=["no caller is seen to step through it with `next`"])
    return None


def _below(point: Point, hold: Hold) -> _Suspension | None:
    if reached := switches_below(point, hold):
        in_greenlet = (
            "while this greenlet is suspended; if that is never resumed, it may stay locked"
        )
        text, label = _IN_FIBER if point.frame.is_ruby else in_greenlet, "suspended here"
    elif reached := gives_way(point, hold):
        is_let_in = hold.lock.kind.is_reentrant
        harm = "is let in at the same time" if is_let_in else "deadlocks the process"
        text = f"unpatched while other greenlets run, so one that wants it {harm}"
        label = "other greenlets run here"
    else:
        return None
    cause = cause_below(reached, point, "the suspension")
    return _Suspension(text, chain_notes(reached, label), cause=cause)

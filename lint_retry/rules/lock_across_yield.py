"""A lock is held while a generator, fiber or greenlet is suspended, and may be abandoned.

## Why it matters

The consumer decides when the holder runs again, if ever. Its whole loop body runs under the lock,
and if it stops early the lock stays held for as long as the generator is referenced. A trio or
anyio lock is then released from the wrong task, and stays held for good. In Ruby up to 3.4.5, a
fiber that is abandoned while it holds a Mutex can crash the interpreter.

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

A `yield` in a context manager or a pytest fixture is meant to hold the lock. A semaphore that
admits several holders is reported only under `--strict`.

## Fix

The edit is only suggested: the consumer will see a copy, which may be large or out of date.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.holds import holds_at
from lint_retry.analysis.contention.suspensions import gives_way, is_meant_to_hold, switches_below
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding, Note
from lint_retry.model.tree import Yield
from lint_retry.rules.fixes.holds import free_for_yield
from lint_retry.rules.support.hold_evidence import hold_note
from lint_retry.rules.support.reporting import report
from lint_retry.rules.support.stall_evidence import chain_notes


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in holds_at(point):
            if hold.lock.is_guess:
                continue
            if found := _suspension(point, hold):
                consequence, notes = found
                yield report(
                    "LRT302",
                    point.ref,
                    f"the {hold.lock.kind.name} is held {consequence}",
                    doubts=["the semaphore admits others"] * (hold.lock.capacity != 1),
                    help="copy what you need under the lock, and release it first",
                    notes=[hold_note(hold), *notes],
                    fix=partial(free_for_yield, hold, point),
                )


def _suspension(point: Point, hold: Hold) -> tuple[str, list[Note]] | None:
    frame, kind = point.frame, hold.lock.kind
    if isinstance(point.node, Yield) and frame.is_generator and not is_meant_to_hold(frame):
        how_long = (
            "for good"
            if kind.is_owned and kind.blocks == "task"
            else "until the generator is collected"
        )
        return f"across this yield, so a consumer that stops early leaves it held {how_long}", []
    if reached := switches_below(point, hold):
        harm = (
            "it stays locked, and can crash Ruby up to 3.4.5"
            if frame.is_ruby
            else "it may stay locked"
        )
        runner = "fiber" if frame.is_ruby else "greenlet"
        return f"while this {runner} is suspended; if that is never resumed, {harm}", chain_notes(
            reached, "suspended here"
        )
    if waited := gives_way(point, hold):
        harm = "is let in at the same time" if kind.is_reentrant else "deadlocks the process"
        text = f"unpatched while other greenlets run, so one that wants it {harm}"
        return text, chain_notes(waited, "other greenlets run here")
    return None

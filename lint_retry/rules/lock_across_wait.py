"""A lock is held while waiting for code that needs it.

## Why it matters

The waiter holds what the other side needs in order to finish, so neither ever does. A re-entrant
lock does not help, since the other side is another thread or fiber. A lock that is not re-entrant
needs no other side: its holder hangs by taking it again, or in Ruby gets a ThreadError.

Two threads that take two locks in opposite orders can each get the first, and wait for the other's.
A signal handler may interrupt a lock's own holder, so Ruby refuses to wait for a lock in `trap`.

## Example

```python
import threading

LOCK = threading.Lock()

def compact(index):
    with LOCK:
        index.clear()

def rebuild(index):
    with LOCK:
        worker = threading.Thread(target=compact, args=(index,))
        worker.start()
        worker.join()  # expect: LRT303
```

```ruby
class Outbox
  def initialize
    @mutex = Mutex.new
  end

  def stop
    @mutex.synchronize { drain } # expect: LRT303
  end

  def drain
    @mutex.synchronize { @letters.clear }
  end
end
```

Start the work under the lock if you must, and wait outside it:

```python
import threading

LOCK = threading.Lock()

def compact(index):
    with LOCK:
        index.clear()

def rebuild(index):
    with LOCK:
        worker = threading.Thread(target=compact, args=(index,))
        worker.start()
    worker.join()
```

## Limits

It is an **error** for one and the same lock, taken again on every path, in a wait with no limit,
and for a lock that a `trap` block takes on every path. Locks that one helper hands out by key are
not compared.

It is a **warning** to wait for a worker that takes the lock in each turn of its loop, even one that
has been told to stop: it may be waiting for the lock already.

Opposite orders are a **warning**, if one side runs in a thread that the project starts, and the
other in a second thread or below an entry point. A lock that both sides hold first, themselves or
in all their callers, makes them safe. A side that is over before the other's thread starts is still
reported. Cycles of three or more locks are not found.

These are doubts, which only `--strict` reports:

- only some paths take it, or it may be another instance's or another key's lock;
- the function calls itself;
- the wait has a limit;
- the other side is cancelled first, or cannot be read;
- another thread may release it, as a signal, or the holder has waited on its condition;
- a `trap` block's ThreadError is rescued;
- two orders that are not seen to run at the same time.

## Fix

The edit is only suggested: check that nothing relies on the lock during the wait.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.acquires import has_limit
from lint_retry.analysis.contention.children import Child, is_bounded
from lint_retry.analysis.contention.handling import is_lent_before
from lint_retry.analysis.contention.holds import awaited_children, holds_at
from lint_retry.analysis.contention.orders import Inversion, inversions
from lint_retry.analysis.contention.rivals import Rival, looping_rival_in, rival_below, rival_in
from lint_retry.analysis.contention.traps import Trapped, locks_in_traps
from lint_retry.analysis.doubts import UNREAD_CHILD, WAIT_IS_LIMITED
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.search import Reached
from lint_retry.model.finding import Finding, Severity
from lint_retry.rules.fixes.holds import move_out_of_lock
from lint_retry.rules.support.hold_evidence import cause_below, hold_doubts, hold_note, rival_notes
from lint_retry.rules.support.reporting import call_steps, note, report
from lint_retry.rules.support.stall_evidence import chain_notes


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in (each for each in holds_at(point) if each.lock.capacity == 1):
            yield from _taken_again(hold, point)
            for wait in awaited_children(point, hold):
                yield from _needed_by_child(hold, point, wait)
    yield from map(_in_opposite_orders, inversions(file.module, file.points))
    yield from map(_in_trap, locks_in_traps(file.module))


def _taken_again(hold: Hold, point: Point) -> Iterator[Finding]:
    kind = hold.lock.kind
    if kind.is_reentrant or (rival := rival_below(hold, point)) is None:
        return
    harm = "raises ThreadError" if point.frame.is_ruby and kind.is_owned else "waits for itself"
    yield report(
        "LRT303",
        point.ref,
        f"the {kind.name} is not re-entrant, so its holder {harm} when this takes it again",
        help="release the lock first, call code that does not take it, or use a re-entrant lock",
        notes=[hold_note(hold), *(rival_notes(rival, "holder") if rival.reached.rest else ())],
        cause=cause_below(rival.reached, point, f"the {kind.name} that is taken again"),
        doubts=[*rival.doubts, *_signal_doubts(hold), *_recursion_doubts(point, rival)],
    )


def _needed_by_child(hold: Hold, point: Point, wait: Reached[Child]) -> Iterator[Finding]:
    child, kind = wait.what, hold.lock.kind
    if child.kind == "job" and not kind.is_external:
        return  # Another process has a lock of its own.
    if child.kind == "thread" and kind.blocks == "task":
        return  # Only a task can take this kind.
    if child.kind in ("coroutine", "task") and kind.is_reentrant and kind.blocks == "thread":
        return  # It runs on the holder's thread.
    rival = rival_in(hold, child.points())
    # Such a worker may be past its last turn, or else it hangs.
    may_loop = rival and rival.doubts and child.kind != "coroutine"
    looping = looping_rival_in(hold, child.points()) if may_loop else None
    rival = looping or rival
    if rival is None and (child.frame or wait.rest):
        return  # What a helper starts and cannot be read has no link to this lock.
    doubts = [*hold_doubts(hold, point), *(rival.doubts if rival else [UNREAD_CHILD])]
    *_, last = wait.points()
    doubts += [WAIT_IS_LIMITED] * (is_bounded(last) or has_limit(wait.scopes))
    doubts += [f"the {child.kind} may be stopped first"] * last.frame.mentions(child.stop)
    doubts += ["a wait on its condition lets others take it first"] * is_lent_before(hold, point)
    need = "may need it" if doubts or looping else "needs it, so both wait for ever"
    yield report(
        "LRT303",
        point.ref,
        f"the {kind.name} is held while waiting for a {child.kind} that {need}",
        help="release the lock before waiting",
        notes=[
            hold_note(hold),
            *chain_notes(wait, "the wait is here"),
            *rival_notes(rival, child.kind),
        ],
        cause=cause_below(rival.reached, point, f"the {kind.name} that is taken again")
        if rival
        else None,
        doubts=doubts,
        severity=Severity.WARNING if looping else None,
        fix=partial(move_out_of_lock, hold, point),
    )


def _in_opposite_orders(inversion: Inversion) -> Finding:
    own, other = inversion.own, inversion.other
    *calls, acquire = own.reached.chain()
    *_, opposite = other.reached.chain()
    first, second = (f"`{each.ref.text}`" for each in (own.hold.lock, own.inner))
    return report(
        "LRT303",
        own.reached.point.ref,
        f"{second} is taken under {first}, and elsewhere in the opposite order, so both can hang",
        help="take the two locks in one order everywhere, or release the first before the second",
        notes=[
            hold_note(own.hold),
            *call_steps(calls[1:]),
            *[note(acquire, f"{second} is taken here", is_step=True)] * bool(calls),
            note(other.hold.site, f"the other side takes {second} first"),
            note(opposite, f"and then waits for {first}"),
        ],
        doubts=inversion.doubts,
        severity=Severity.WARNING,
    )


def _in_trap(trapped: Trapped) -> Finding:
    reached, name = trapped.reached, trapped.lock.kind.name
    return report(
        "LRT303",
        reached.point.ref,
        f"a signal handler cannot wait for a {name}, so this raises ThreadError",
        help="do the work in `Thread.new`, or only set a flag or push to a queue in the handler",
        notes=[
            note(trapped.trap, "this block handles a signal"),
            *chain_notes(reached, f"the {name} is taken here"),
        ],
        cause=cause_below(reached, reached.point, f"the {name} that a signal handler takes"),
        doubts=trapped.doubts,
    )


def _signal_doubts(hold: Hold) -> list[str]:
    """`waiter.acquire()` twice is how a thread waits for another to release it."""
    is_signal = hold.is_explicit and not hold.lock.kind.is_owned
    return ["another thread may release it"] * is_signal


def _recursion_doubts(point: Point, rival: Rival) -> list[str]:
    """Something must stop a recursion, and that may keep the inner call from the lock."""
    _, *below = rival.reached.points()
    is_recursive = any(each.frame.node is point.frame.node for each in below)
    return ["the function calls itself, and may then take another path"] * is_recursive

"""A child process is forked under a lock that it then takes.

## Why it matters

A forked child gets a copy of the lock in its locked state, and nobody in the child will release
it. In Python the child hangs; in Ruby it gets a ThreadError.

## Example

```python
import multiprocessing
import threading

LOCK = threading.Lock()

def compact():
    with LOCK:
        index.clear()

def compact_in_child():
    child = multiprocessing.get_context("fork").Process(target=compact)
    with LOCK:
        child.start()  # expect: LRT304
```

```ruby
LOCK = Mutex.new

def compact_in_child(index)
  LOCK.synchronize do
    fork { LOCK.synchronize { index.clear } } # expect: LRT304
  end
end
```

Fork outside the lock, or start a fresh process:

```python
import multiprocessing
import threading

LOCK = threading.Lock()

def compact():
    with LOCK:
        index.clear()

def compact_in_child():
    child = multiprocessing.get_context("spawn").Process(target=compact)
    with LOCK:
        child.start()
```

## Limits

`multiprocessing.Process` is taken to fork, as it does on Linux before Python 3.14, unless the
project chooses a start method. Re-entrant locks, and locks shared between processes, are safe.

It is an **error** if the child takes this very lock on every path. It is a doubt, which only
`--strict` reports, if only some paths do, if it may be another lock, if a second place assigns the
lock's variable, as a hook after a fork does, or if the child's code cannot be read.

## Fix

The edit is only suggested: check that nothing relies on the lock during the fork.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.handling import is_replaced
from lint_retry.analysis.contention.holds import (
    child_points,
    forked_children,
    holds_at,
)
from lint_retry.analysis.contention.rivals import rival_in
from lint_retry.analysis.doubts import UNREAD_CHILD
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.holds import move_out_of_lock
from lint_retry.rules.support.hold_evidence import cause_below, hold_doubts, hold_note, rival_notes
from lint_retry.rules.support.reporting import report
from lint_retry.rules.support.stall_evidence import chain_notes


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in holds_at(point):
            lock, kind = hold.lock, hold.lock.kind
            if lock.capacity != 1 or kind.is_reentrant or kind.is_shared_with_children:
                continue
            for reached in forked_children(point, hold):
                points = child_points(reached, hold, file.points)
                taken = rival_in(hold, points or ())
                if taken is None and points is not None:
                    continue
                need = "takes it and can never get it" if taken else "may take it"
                yield report(
                    "LRT304",
                    point.ref,
                    f"this forks while the {kind.name} is held, and the child {need}",
                    doubts=[
                        *hold_doubts(hold, point),
                        *(taken.doubts if taken else [UNREAD_CHILD]),
                        *["the child may be given a new lock"] * is_replaced(lock),
                    ],
                    cause=cause_below(taken.reached, point, f"the {kind.name} that the child takes")
                    if taken
                    else None,
                    help="fork after releasing the lock, or start a fresh process",
                    notes=[
                        hold_note(hold),
                        *chain_notes(reached, "the fork is here"),
                        *rival_notes(taken, "child"),
                    ],
                    fix=partial(move_out_of_lock, hold, point),
                )

"""A lock is held while waiting for a thread, task, fiber or job that needs it.

## Why it matters

The waiter holds what the other side needs in order to finish, so neither ever does. A re-entrant
lock does not help, since the other side is another thread or fiber.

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

A wait for code that cannot be read is reported only under `--strict`. So are tests, which contend
for a lock on purpose. Locks that one helper hands out by key are not compared.

## Fix

The edit is only suggested: check that nothing relies on the lock during the wait.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.holds import acquisition, awaited_children, holds_at
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.holds import move_out_of_lock
from lint_retry.rules.support.hold_evidence import hold_note, other_side_notes
from lint_retry.rules.support.reporting import report
from lint_retry.rules.support.stall_evidence import chain_notes


def check(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        for hold in holds_at(point):
            lock = hold.lock
            if lock.is_guess or lock.capacity != 1:
                continue
            for reached in awaited_children(point, hold):
                child = reached.what
                if child.kind == "job" and not lock.kind.is_external:
                    continue  # Another process has a lock of its own.
                if child.kind == "thread" and lock.kind.blocks == "task":
                    continue  # Only a task can take this kind.
                taken = acquisition(lock, child.points())
                if taken is None and child.frame is not None:
                    continue
                need = "needs it, so both wait for ever" if taken else "may need it"
                yield report(
                    "LRT303",
                    point.ref,
                    f"the {lock.kind.name} is held while waiting for a {child.kind} that {need}",
                    doubts=[] if taken else ["its code cannot be read"],
                    help="release the lock before waiting",
                    notes=[
                        hold_note(hold),
                        *chain_notes(reached, "the wait is here"),
                        *other_side_notes(taken, child.kind),
                    ],
                    fix=partial(move_out_of_lock, hold, point),
                )

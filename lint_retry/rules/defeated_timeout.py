"""A timeout or a job's time limit cannot interrupt the call that it guards.

## Why it matters

Every timeout has a way of arriving, and some calls are deaf to it. asyncio, trio and anyio cancel
only at an await. `signal.alarm` and Celery's soft limit need a signal handler to run, which
psycopg2 and Kafka's `consume` do not allow. Dramatiq injects an exception into the thread, which
even `time.sleep` does not see. `gevent.Timeout` needs the call to yield. The code looks bounded,
and is not.

## Example

```python
import dramatiq
import requests

@dramatiq.actor(time_limit=60_000)
def notify(url):
    requests.post(url)  # expect: LRT204
```

Give the call a limit of its own:

```python
import dramatiq
import requests

@dramatiq.actor(time_limit=60_000)
def notify(url):
    requests.post(url, timeout=10)
```

In Ruby, a mask defers a timeout as it does a signal:

```ruby
require "timeout"

def close(ledger)
  Thread.handle_interrupt(Object => :never) do
    Timeout.timeout(5) { ledger.flush } # expect: LRT204
  end
end
```

## Limits

It is an **error** when the call always waits on a peer or a child process, or is a sleep, and can
outlast the limit. A job's time limit still serves the rest of the job, so it gets a **warning**.
It is silent when the call has a bound of its own within the limit or of unknown length, when
another enclosing timeout works, and when a hard limit will kill the worker. These are doubts, which
only `--strict` reports:

- a job's limit that is a default or a global setting, or that the worker pool ignores;
- a call that gevent's patch would make interruptible, since Gunicorn or Celery may apply that;
- an SQL query under a job's limit, since most queries are short;
- a wait that may be over before it starts: on a raw socket, a queue, a future or `Popen.wait`;
- a client that may have been given a limit where it was made, out of sight;
- a callee that is one of several.

## Fix

The limit in the suggested edit is a placeholder. Choose one, and handle its expiry.
"""

from collections.abc import Iterator
from functools import partial
from math import inf

from lint_retry.analysis.scopes.kinds import Timeout, of_kind
from lint_retry.analysis.stalls.stalls import Stall, defers_timeouts
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.waits import is_patched
from lint_retry.model.finding import Finding, Severity
from lint_retry.rules.fixes.waits import bound_or_move
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import (
    bound_help,
    the_wait,
    wait_cause,
    wait_notes,
)

_WHY = {
    "cancellation": "is delivered only at an await",
    "signal": "needs a signal handler to run",
    "hub": "fires only when the call yields",
    "thread": "is delivered only when the call returns",
}


def check(file: Subject) -> Iterator[Finding]:
    for stall in file.stalls:
        timeout = _defeated(stall)
        if timeout is None:
            continue
        is_on_loop = timeout.delivery == "cancellation" and stall.blocks_thread
        why = "depends on the worker pool" if timeout.may_be_ignored else _WHY[timeout.delivery]
        yield report(
            "LRT204",
            stall.point.ref,
            f"{timeout.name} cannot interrupt {the_wait(stall)}, so the code can hang past it",
            help=f"make the call in a thread, and {bound_help(stall)}"
            if is_on_loop
            else bound_help(stall),
            notes=[note(timeout.site, f"this limit {why}"), *wait_notes(stall)],
            fix=partial(bound_or_move, stall, timeout.seconds or inf),
            cause=wait_cause(stall),
            doubts=list(_doubts(stall, timeout)),
            severity=Severity.WARNING if timeout.is_of_job else None,
        )
    yield from _opened_under_masks(file)


def _doubts(stall: Stall, timeout: Timeout) -> Iterator[str]:
    yield from (*timeout.doubts, *stall.doubts())
    if timeout.delivery == "hub" and stall.wait.entry.yields and not is_patched(stall.point.frame):
        yield "no patch is in sight, but a server or a worker pool may apply one"
    # A limit on a whole job does not show that its author expects this call to be slow.
    if timeout.is_of_job and stall.wait.entry.is_query:
        yield "the query may be short, or limited by its server"


def _defeated(stall: Stall) -> Timeout | None:
    wait, longest = stall.wait, stall.longest()
    if wait.entry.is_awaited or wait.entry.is_brief or longest is None:
        return None
    if stall.reached.is_in_coroutine and not wait.is_in_thread:
        return None  # The coroutine that blocks the loop is reported itself.
    timeouts = of_kind(Timeout, stall.point.scopes)
    if any(each.is_enforced or stall.is_interrupted_by(each) for each in timeouts):
        return None
    overrun = (
        each for each in reversed(timeouts) if longest == inf or longest > (each.seconds or inf)
    )
    return next(overrun, None)


def _opened_under_masks(file: Subject) -> Iterator[Finding]:
    seen: set[Timeout] = set()
    for point in file.points:
        for timeout in set(of_kind(Timeout, point.scopes)) - seen:
            seen.add(timeout)
            mask = defers_timeouts(point.scopes[: point.scopes.index(timeout)])
            if not (mask and timeout.delivery == "thread" and defers_timeouts(point.scopes)):
                continue
            # An endless wait inside it is reported itself.
            if not any(timeout in e.point.scopes and e.longest() == inf for e in file.stalls):
                yield report(
                    "LRT204",
                    timeout.site,
                    "this timeout never fires, because the mask around it defers every interrupt",
                    help="lift the mask inside it with `handle_interrupt(Object => :immediate)`",
                    notes=[note(mask.site, "interrupts are deferred from here")],
                )

"""A control-flow exception (retry, skip, time limit, shutdown, cancel) is caught and dropped.

## Why it matters

Frameworks steer a job with exceptions, and many of them are ordinary `Exception` subclasses. What
follows from dropping one differs. Celery has already queued the retry when it raises `Retry`, so
the task gets a wrong state or runs twice. A soft time limit is raised once, so a loop that drops it
runs on with no limit. A task that drops its cancellation cannot be stopped.

## Example

```python
from celery import shared_task

@shared_task(bind=True)
def collect(self, export_id):
    try:
        if not exports.is_ready(export_id):
            raise self.retry(countdown=30)
        exports.download(export_id)
    except Exception as exc:  # expect: LRT103
        raise self.retry(exc=exc)
```

Let the signal through first:

```python
from celery import shared_task
from celery.exceptions import Retry

@shared_task(bind=True)
def collect(self, export_id):
    try:
        if not exports.is_ready(export_id):
            raise self.retry(countdown=30)
        exports.download(export_id)
    except Retry:
        raise
    except Exception as exc:
        raise self.retry(exc=exc)
```

## Limits

- A signal that comes from outside is reported only where the code carries on working, as in a loop.
  Catching a time limit to clean up and finish is correct, and so is cancelling your own task and
  awaiting it.
- A time limit is reported where it is likely to land: in code that repeats or visibly waits, or,
  if the limit is at most ten minutes, in any step of the job. `--strict` reports the rest.
- A coroutine that is no job, and that simply ends when it catches its cancellation, is reported
  only under `--strict`.

## Fix

The edit adds a clause that lets the signal through, with its import and with any clean-up that the
handler shares with the usual path. `--fix` applies it only to a retry request, past a handler that
does nothing but raise.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.retries import signals
from lint_retry.analysis.retries.aftermath import is_raised_later
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.signals import Signal
from lint_retry.analysis.retries.swallows import is_plain_swallow
from lint_retry.analysis.scopes.kinds import Scopes
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.catches import let_signal_through
from lint_retry.rules.support.catch_evidence import report_catch, subject
from lint_retry.rules.support.reporting import note


def check(file: Subject) -> Iterator[Finding]:
    for catch, scopes in file.interruptible_catches:
        signal = _requested(catch) or _named(catch, file) or _from_outside(catch, scopes, file)
        if signal is None:
            continue
        label = signal.error.label
        yield from report_catch(
            "LRT103",
            catch,
            f"{subject(catch)} drops {label}, so {signal.entry.consequence}",
            help=f"let {label} through: raise it again before anything else handles it",
            notes=[note(signal.origin, f"{label} comes from here")] if signal.origin else [],
            fix=partial(let_signal_through, catch, signal.error),
            outcome=f"{label} is caught here and not raised again",
        )


def _requested(catch: Catch) -> Signal | None:
    if catch.job is None:
        return None
    caught = (each for each in signals.raised_inside(catch) if catch.receives(each.error))
    return next((each for each in caught if not signals.is_passed_on(each, catch)), None)


def _named(catch: Catch, file: Subject) -> Signal | None:
    signal = signals.named_stop(catch)
    if signal is None or catch.can_exit("reraise", "raise") or signals.awaits_cancelled_task(catch):
        return None
    ends_job = catch.job is not None and not catch.place.is_cleanup and not is_raised_later(catch)
    # A handler that sometimes leaves is telling a stop from a cancellation of its own making.
    ignores = signals.carries_on(catch) and not catch.can_exit("return", "break")
    return signal if ends_job or ignores or file.options.strict else None


def _from_outside(catch: Catch, scopes: Scopes, file: Subject) -> Signal | None:
    incoming = (each for each in signals.from_outside(catch, scopes) if catch.receives(each.error))
    signal = next(incoming, None)
    if signal is None or signals.named_stop(catch) or catch.can_exit("reraise"):
        return None
    if signals.awaits_cancelled_task(catch) or not signals.carries_on(catch):
        return None
    is_unlikely = signal.entry.kind == "time-limit" and not signals.is_where_time_goes(
        catch, scopes
    )
    if is_unlikely and not file.options.strict:
        return None
    # A handler that swallows every failure is the larger defect, and is reported as that.
    return None if is_plain_swallow(catch) else signal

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

```ruby
class DrainJob
  include Sidekiq::Job

  def perform(outbox)
    outbox.each do |letter|
      Post.deliver!(letter)
    rescue Sidekiq::Shutdown # expect: LRT103
      logger.warn("interrupted")
    end
  end
end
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

It is an **error** when the guarded code visibly raises the signal, however many calls down, or the
handler names a shutdown. It is a **warning** when the handler names a job's cancellation, or a
catch-all takes a time limit or a job's stop and the work goes on. Catching a time limit to clean up
and finish is correct, and so is cancelling your own task and awaiting it. These are doubts, which
only `--strict` reports:

- a time limit that is a default or a global setting, or that the worker pool ignores;
- Ruby's `Timeout.timeout` under Async, which `rescue => e` takes before version 0.6 of its gem,
  when no version is locked;
- guarded code that neither waits nor is the work of a loop, where a limit seldom lands;
- a job's limit, where a catch-all guards less than half of its work, such as a closing notice;
- each further handler of a job that already has a finding for its limit;
- a coroutine that simply ends when it catches its cancellation, unless it is a job that would be
  run again;
- a coroutine that a job starts first and awaits later, which may be the one to cancel it;
- a limit that is caught by name, when no loop follows;
- a cancellation outside a job, and a stop that the handler answers by sending the job again;
- a request for a retry, where the handler may raise a new one or an error that is retried;
- a handler that keeps the error for later, or saves the failure and finishes up.

## Fix

The edit adds a clause that lets the signal through, with its import and with any clean-up that the
handler shares with the usual path. `--fix` applies it only to a retry request, past a handler that
does nothing but raise.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.doubts import LIMIT_IS_SHARED, ONE_OF_SEVERAL
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries import signals
from lint_retry.analysis.retries.aftermath import is_raised_later
from lint_retry.analysis.retries.amends import keeps_the_error, saves_failure
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.signals import IncomingSignal
from lint_retry.analysis.retries.stakes import can_fail, is_main
from lint_retry.analysis.retries.swallows import isolates_item
from lint_retry.analysis.scopes.kinds import Scopes, Timeout, of_kind
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding, Severity
from lint_retry.rules.fixes.catches import let_signal_through
from lint_retry.rules.support.catch_evidence import report_catch, subject
from lint_retry.rules.support.reporting import note

_PUT_OFF = "a cancellation that is named is often put off on purpose"

_Verdict = tuple[IncomingSignal, Severity, list[str]] | None


def check(file: Subject) -> Iterator[Finding]:
    limited: set[Job | None] = set()
    for catch, scopes in file.interruptible_catches:
        verdict = _requested(catch) or _named(catch) or _from_outside(catch, scopes)
        if verdict is None:
            continue
        signal, severity, doubts = verdict
        doubts += ["it runs in a task of its own"] * catch.is_in_other_task
        if not doubts and _is_job_limit(signal, catch):
            doubts += ["the job drops its limit elsewhere too"] * (catch.job in limited)
            limited.add(catch.job)
        label = signal.error.label
        yield from report_catch(
            "LRT103",
            catch,
            f"{subject(catch)} drops {label}, so {signal.entry.consequence}",
            help=f"let {label} through: raise it again before anything else handles it",
            notes=[note(signal.origin, f"{label} comes from here")] if signal.origin else [],
            fix=partial(let_signal_through, catch, signal.error),
            doubts=doubts,
            severity=severity,
            outcome=f"{label} is caught here and not raised again",
        )


def _requested(catch: Catch) -> _Verdict:
    raised = signals.raised_inside(catch) if catch.job else ()
    signal = next((each for each in raised if not signals.is_passed_on(each, catch)), None)
    if signal is None:
        return None
    doubts = [] if signal.is_sure else [ONE_OF_SEVERAL]
    if keeps_the_error(catch) and is_raised_later(catch):
        doubts.append("the error is kept, and may be raised further on")
    if signals.may_be_retried_anyway(signal, catch):
        doubts.append("what it raises instead may be retried")
    return signal, Severity.ERROR, doubts


def _named(catch: Catch) -> _Verdict:
    signal = signals.named_stop(catch)
    if signal is None or catch.can_exit("reraise", "raise") or signals.awaits_cancelled_task(catch):
        return None
    if signal.entry.kind == "cancel" and not signals.can_suspend(catch):
        return None  # It is another task's, as from `task.result()`.
    is_cleanup = catch.place.step.context.is_cleanup
    could_run_again = catch.job and (catch.job.policy.is_retried or catch.job.framework.redelivered)
    ends_job = could_run_again and not is_cleanup and not is_raised_later(catch)
    # A handler that sometimes leaves is telling a stop from a cancellation of its own making.
    ignores = signals.carries_on(catch) and not catch.can_exit("return", "break")
    severity = Severity.WARNING if signal.entry.kind == "cancel" else Severity.ERROR
    if not (ends_job or ignores):
        return signal, severity, ["the task ends here anyway"]
    if catch.can_exit("request"):
        return signal, severity, ["it sends the job again"]
    is_put_off = signal.entry.kind == "cancel" and catch.job is None
    return signal, severity, [_PUT_OFF] * is_put_off


def _from_outside(catch: Catch, scopes: Scopes) -> _Verdict:
    incoming = (each for each in signals.from_outside(catch, scopes) if catch.receives(each.error))
    signal = next(incoming, None)
    if signal is None or signals.named_stop(catch) or signals.is_passed_on(signal, catch):
        return None
    if signals.awaits_cancelled_task(catch) or not signals.carries_on(catch):
        return None
    is_limit = signal.entry.kind == "time-limit"
    if is_limit and not (can_fail(catch) or signals.is_where_time_goes(catch)):
        return None
    timeouts = (each for each in of_kind(Timeout, scopes) if each.site == signal.origin)
    doubts = [doubt for each in timeouts for doubt in each.doubts]
    return signal, Severity.WARNING, [*doubts, *_doubts(signal, catch)]


def _doubts(signal: IncomingSignal, catch: Catch) -> Iterator[str]:
    if catch.job and catch.job.limit and _is_job_limit(signal, catch):
        yield from catch.job.limit.doubts
        if not catch.job.limit.is_own:
            yield LIMIT_IS_SHARED
    if catch.place.is_one_of_several:
        yield ONE_OF_SEVERAL
    if signal.entry.kind == "time-limit" and not signals.is_where_time_goes(catch):
        yield "the limit is unlikely to land here"
    elif keeps_the_error(catch):
        yield "the error is kept for the caller"
    elif not isolates_item(catch) and saves_failure(catch):
        yield "it seems to save the failure, and then to finish up"
    elif signal.entry.kind == "time-limit" and signal.error in catch.classes:
        if not signals.loops_on(catch):
            yield "no long loop follows, so the work soon ends anyway"
    elif _is_job_limit(signal, catch) and not is_main(catch):
        yield "most of the job's work lies outside it, so the limit seldom lands here"
    elif signal.entry.kind == "cancel" and catch.job is None:
        yield "the task is no job, and may never be cancelled"


def _is_job_limit(signal: IncomingSignal, catch: Catch) -> bool:
    limit = catch.job.limit if catch.job else None
    return limit is not None and limit.raises == signal.error and limit.site == signal.origin

"""A job that would be retried ends its failure as a success.

## Why it matters

A queue runs a job again only when an error leaves it. A handler that logs the error, or sends it to
a tracker, and then returns has told the queue that the work is done.

An error can end in `except`, `except*`, `suppress`, `rescue` and its modifier, a `return` in
`finally` or `ensure`, `rescue_from`, a `discard_on` that hides a `retry_on`, `around_perform`,
middleware, or a decorator, context manager or helper that does one of these.

## Example

```python
from celery import shared_task

@shared_task(autoretry_for=(ConnectionError,))
def charge(order_id):
    try:
        billing.charge(order_id)
    except Exception:  # expect: LRT101
        log.exception("could not charge %s", order_id)
```

```ruby
class ChargeJob
  include Sidekiq::Job

  def perform(order_id)
    Billing.charge!(order_id)
  rescue => e # expect: LRT101
    Sentry.capture_exception(e)
  end
end
```

Let the error out:

```python
from celery import shared_task

@shared_task(autoretry_for=(ConnectionError,))
def charge(order_id):
    try:
        billing.charge(order_id)
    except Exception:
        log.exception("could not charge %s", order_id)
        raise
```

## Limits

Calls are followed to any depth and into any file, and into the coroutines that a job gathers. By
default the handler must end the job, and guard or skip at least half of its work. A handler that
stores the error for a later `raise` is correct. One that gives up only when Celery's
`request.retries` has reached `max_retries` loses no retry.

It is an **error** when retries are asked for on the job, its base class, its DAG or where it is
sent, and no retried class can leave it. So is a swallow around middleware's `yield`. It is a
**warning** when the framework retries by default and the handler is broad, when only some listed
classes are lost, or when the job has other work that can still fail. An inherited `retry_on` that
names a few classes counts as a default. These are doubts, which only `--strict` reports:

- the handler raises or retries on other paths, or an earlier clause lets chosen errors out;
- it saves the failure, answers someone, or does the work another way;
- it takes a narrow class that the job does not list, or a listed one that nothing is seen to raise;
- it isolates an item of a loop, or guards clean-up, or with no retry asked for only look-ups;
- other work follows it, or most of the work lies outside it. Marking a record as done is no work;
- it is a `rescue_from` in the job's own class, other than a mailer, and no retry is asked for;
- its result is used, or it is in one of several possible callees;
- no retry is asked for, and the job is scheduled, is sent only by one that is, or takes no
  arguments and loops over its work;
- the job is only ever called in place, or it discards what its base class retries.

## Fix

The edit raises the error again, so the job must be safe to repeat. `--fix` applies it to a plain
swallow: the job asks for retries, only its queue runs it, and nothing is skipped. Otherwise it is
suggested, with what to check.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.excuses import doubts_about
from lint_retry.analysis.retries.swallows import (
    can_swallow,
    is_in_attempt_loop,
    kills_retry,
    lost_retry,
)
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding, Severity
from lint_retry.rules.fixes.catches import raise_again
from lint_retry.rules.support.catch_evidence import SWALLOWED, policy_note, report_catch, subject

_REMEDIES = {
    "suppress": "do not suppress errors that should be retried",
    "finally": "leave after the clean-up block, not from inside it",
    "exit": "return a false value from `__exit__`, so that the error goes on",
    "discard_on": "declare it before `retry_on`: the last declaration that matches wins",
    "rescue_from": "call `retry_job`, or declare this before `retry_on`",
}


def check(file: Subject) -> Iterator[Finding]:
    for catch in file.catches:
        lost = lost_retry(catch)
        if catch.job is None or lost is None or not can_swallow(catch, lost):
            continue
        yield from report_catch(
            "LRT101",
            catch,
            f"{subject(catch)} {_ending(catch)}, so {catch.job.runner} never retries it",
            help=_remedy(catch),
            notes=[policy_note(catch.job, lost)],
            fix=partial(raise_again, catch, lost),
            doubts=doubts_about(catch, lost),
            severity=Severity.ERROR if kills_retry(catch) else Severity.WARNING,
            outcome="caught here" if catch.raises_in_vain else SWALLOWED,
        )


def _remedy(catch: Catch) -> str:
    if is_in_attempt_loop(catch):
        return "raise the error when the last attempt has failed"
    if catch.form == "rescue_from" and catch.job and catch.job.policy.is_retried_behind:
        return "raise the error again"
    return _REMEDIES.get(catch.form, "raise the error again")


def _ending(catch: Catch) -> str:
    if catch.raises_in_vain:
        return "fails the job before `retry_on` sees the error"
    unit = "call" if catch.job and catch.job.framework.is_in_process else "job"
    return f"ends the {unit} as a success"

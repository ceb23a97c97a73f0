"""A job with no automatic retry ends its failure as a success, so the failure is never recorded.

## Why it matters

Even without a retry, a queue keeps failed jobs, calls error handlers and stops the steps that
depend on them. A catch-all around the job's work hides the failure from all of those.

## Example

```python
from celery import shared_task

@shared_task
def send_receipt(order_id):
    try:
        mail.send_receipt(order_id)
    except Exception:  # expect: LRT102
        pass
```

```ruby
class ReceiptJob < ActiveJob::Base
  self.queue_adapter = :solid_queue

  def perform(order_id)
    Mail.send_receipt(order_id)
  rescue # expect: LRT102
    nil
  end
end
```

Let the job fail, or ask for a retry:

```python
from celery import shared_task

@shared_task(bind=True)
def send_receipt(self, order_id):
    try:
        mail.send_receipt(order_id)
    except Exception as exc:
        raise self.retry(exc=exc)
```

## Limits

It is a **warning** when the handler is broad and leaves no trace of the failure. These are doubts,
which only `--strict` reports, as are those of LRT101:

- it leaves a trace: a line in the log, a tracker's event, or a result that tells of it;
- the job's retries are switched off on purpose;
- it is narrow, and takes a network's error or a class of a library that it calls. Other narrow
  handlers are not reported;
- it is a callback of a Ruby module for Active Job, which no job of the project includes;
- it is a catch-all that takes only what a list of retried classes leaves out.

A Celery task that gives up only when `request.retries` has reached `max_retries` is not reported.

## Fix

The edit is only suggested. It raises the error again, or in a bound Celery task or an arq job asks
for a retry, so the job must be safe to repeat.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.excuses import doubts_about
from lint_retry.analysis.retries.stakes import guards_library_of
from lint_retry.analysis.retries.swallows import can_swallow, is_transient, lost_retry
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.errors import ordinary_error
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.catches import raise_again, retry_statement
from lint_retry.rules.support.catch_evidence import policy_note, report_catch, subject


def check(file: Subject) -> Iterator[Finding]:
    for catch in file.catches:
        job = catch.job
        if job is None or job.policy.mode is Mode.OPAQUE or catch.form == "discard_on":
            continue
        is_wide = catch.is_broad or any(
            is_transient(e, catch) for e in filter(catch.receives, catch.classes)
        )
        if (
            not (is_wide or (not job.policy.is_retried and _takes_errors(catch)))
            or lost_retry(catch)
            or job.is_skipped_generator
            or not can_swallow(catch)
        ):
            continue
        if job.framework.is_in_process and job.policy.is_retried:
            continue  # No queue would record it.
        yield from report_catch(
            "LRT102",
            catch,
            f"{subject(catch)} ends the job as a success, "
            f"so {job.runner} never records the failure",
            help=_remedy(catch, job),
            notes=[policy_note(job, None)],
            fix=partial(raise_again, catch, None),
            doubts=doubts_about(catch, None),
        )


def _takes_errors(catch: Catch) -> bool:
    """A signal, such as a time limit, is LRT103's to judge. A class of the language or of the
    project is how the code tests its data, while a library's tells of failed work."""
    signals, ordinary = catch.frame.catalog.signals, ordinary_error(catch.frame)
    return any(
        ordinary.catches(each) and not any(map(signals.get, each.lineage))
        for each in catch.classes
        if each.is_of_a_library and guards_library_of(each, catch)
    )


def _remedy(catch: Catch, job: Job) -> str:
    if found := retry_statement(catch):
        return f"ask for a retry with `{found[0]}`; a plain `raise` only records the failure"
    remedy = "raise the error again, so that the job is recorded as failed"
    option = job.framework.enable_with if job.policy.mode is Mode.EXPLICIT else None
    return f"{remedy}; to have it retried as well, add `{option}`" if option else remedy

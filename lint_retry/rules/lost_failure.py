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
        log.exception("no receipt for %s", order_id)
```

Let the job fail, or ask for a retry:

```python
from celery import shared_task

@shared_task(bind=True)
def send_receipt(self, order_id):
    try:
        mail.send_receipt(order_id)
    except Exception as exc:
        log.exception("no receipt for %s", order_id)
        raise self.retry(exc=exc)
```

## Limits

Only broad handlers are reported, with the exemptions of LRT101. Two more are reported only under
`--strict`: a job whose retries are switched off on purpose (`retry: false`, `max_retries=0`), and
one whose stored result is the error or has a field for it, as `{"error": ...}` does.

## Fix

The edit is only suggested. It raises the error again, or in a bound Celery task or an arq job asks
for a retry, so the job must be safe to repeat.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.swallows import can_swallow, excuse
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.catches import raise_again, retry_statement
from lint_retry.rules.support.catch_evidence import policy_note, report_catch, subject


def check(file: Subject) -> Iterator[Finding]:
    modes = (Mode.EXPLICIT, Mode.OFF) if file.options.strict else (Mode.EXPLICIT,)
    for catch in file.catches:
        job = catch.job
        if job is None or job.policy.mode not in modes or catch.form == "discard_on":
            continue
        if not catch.is_broad or not can_swallow(catch):
            continue
        reason = excuse(catch)
        if reason and not file.options.strict:
            continue
        yield from report_catch(
            "LRT102",
            catch,
            f"{subject(catch)} ends the job as a success, "
            f"so {job.runner} never records the failure",
            help=_remedy(catch, job),
            notes=[policy_note(job, None)],
            fix=partial(raise_again, catch, None),
            excuse=reason,
        )


def _remedy(catch: Catch, job: Job) -> str:
    if found := retry_statement(catch):
        return f"ask for a retry with `{found[0]}`; a plain `raise` only records the failure"
    remedy = "raise the error again, so that the job is recorded as failed"
    option = job.framework.enable_with if job.policy.mode is Mode.EXPLICIT else None
    return f"{remedy}; to have it retried as well, add `{option}`" if option else remedy

"""Retry is configured, but nothing can trigger it.

## Why it matters

Several frameworks accept retry options that do nothing alone. Celery's `max_retries` only limits
retries that something else asks for. Celery and Huey accept misspelt options, and each other's,
without a word. tenacity and backoff cannot see an error raised while a generator is iterated. A
retry request that is built, but not raised or returned as the framework expects, is just an object.

## Example

```python
from celery import shared_task

@shared_task(max_retries=5, retry_backoff=True)  # expect: LRT105
def refresh_rates():
    rates.download()
```

Say what should be retried:

```python
from celery import shared_task

@shared_task(max_retries=5, retry_backoff=True, autoretry_for=(ConnectionError,))
def refresh_rates():
    rates.download()
```

## Limits

It is silent when a base class that cannot be read, a decorator, or a helper that is handed the task
might retry, and for options that a job only inherits.

## Fix

The edit is only suggested: choose the errors that are worth a retry, and check that the job is safe
to repeat.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.triggers import might_retry, misused_requests, own_option
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.finding import Finding
from lint_retry.model.tree import Call
from lint_retry.rules.fixes.options import rename_option, send_request, turn_retries_on
from lint_retry.rules.support.reporting import note, report


def check(file: Subject) -> Iterator[Finding]:
    for job in file.jobs:
        if finding := _on_generator(job) or _foreign_option(job) or _no_trigger(job):
            yield finding
        yield from _unsent_requests(job) if job.frame.source is file.module.source else ()


def _where(job: Job, option: Ref) -> Ref:
    site = job.declaration.site
    return site if isinstance(site.node, Call) and site.node.contains(option.node) else option


def _on_generator(job: Job) -> Finding | None:
    if not job.is_skipped_generator:
        return None
    return report(
        "LRT105",
        job.declaration.site,
        f"{job.runner} never retries a generator: its body runs only after the call has returned",
        help="return a list, or retry the calls inside the generator",
        notes=[note(job.frame.ref(job.frame.bindings.yields[0]), "this makes it a generator")],
        within=job.name,
    )


def _foreign_option(job: Job) -> Finding | None:
    for name, meant in job.framework.foreign.items():
        option = own_option(job, name)
        # A Python base class may read options of its own.
        has_base = job.declaration.owner is not None and not job.frame.is_ruby
        if option is None or not job.declaration.is_certain or has_base:
            continue
        return report(
            "LRT105",
            _where(job, option),
            f"{job.runner} has no option `{name}`, and ignores it without a word",
            help=f"use `{meant}`",
            notes=[note(option, "this has no effect")],
            fix=partial(rename_option, job, option, meant),
            within=job.name,
        )
    return None


def _no_trigger(job: Job) -> Finding | None:
    framework = job.framework
    options = {name: ref for name in framework.tuning if (ref := own_option(job, name))}
    if job.policy.mode is not Mode.EXPLICIT or not options or might_retry(job):
        return None
    name, option = next(iter(options.items()))
    at = _where(job, option)
    return report(
        "LRT105",
        at,
        f"`{name}` has no effect here: nothing makes {job.runner} retry this job",
        help=framework.enable_help or f"add `{framework.enable_with}`, or remove the option",
        notes=[
            note(each, "this only shapes retries that something else starts")
            for each in options.values()
        ],
        fix=partial(turn_retries_on, job, at),
        within=job.name,
    )


def _unsent_requests(job: Job) -> Iterator[Finding]:
    for statement, request, keyword in misused_requests(job):
        yield report(
            "LRT105",
            job.frame.ref(statement),
            f"this retry request is never {keyword.rstrip('e')}ed, so {job.runner} does not see it",
            help=f"{keyword} it",
            notes=[note(job.declaration.site, "the job is declared here")],
            fix=partial(send_request, job.frame.ref(statement), request, keyword),
        )

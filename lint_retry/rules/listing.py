"""A file's jobs, as --list-jobs shows them."""

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.heirs import heirs_in
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.templates import is_template
from lint_retry.analysis.retries.inventory import facts_of, rescued_attempts
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Answer, JobListing
from lint_retry.rules.support.reporting import span_of


def listed(file: Subject, *, in_full: bool) -> tuple[JobListing, ...]:
    """A check only counts its jobs, and so does not look for their limits and schedules."""
    jobs = [*file.jobs, *(heirs_in(file.module, file.jobs) if in_full else ())]
    # A class is one job, however many of its methods the worker calls.
    distinct = {(job.home, job.framework.name): job for job in reversed(jobs)}
    shown = (job for job in reversed(distinct.values()) if not (in_full and is_template(job)))
    return tuple(_listing(job, in_full=in_full) for job in shown)


def _listing(job: Job, *, in_full: bool) -> JobListing:
    facts = facts_of(job) if in_full else {}
    return JobListing(
        job.name,
        job.framework.name,
        _policy(job) if in_full else str(job.policy),
        span_of(job.home),
        "retried-call" if job.framework.is_in_process else "job",
        is_test_file(job.home.frame.source.path),
        {
            name: Answer(value, span_of(site) if site else None)
            for name, (value, site) in facts.items()
        },
    )


def _policy(job: Job) -> str:
    if job.skipped_as:
        return f"never retried: it is a {job.skipped_as}"
    if job.declaration.through and job.policy.doubts:
        return "decided by its decorator"
    rescued = rescued_attempts(job)
    if not (rescued and rescued.value):
        return str(job.policy)
    if any(each.site is rescued.site for each in job.policy.handlers):
        return "never retried: `rescue_from` ends every error"
    return "decided by the adapter: `rescue_from` raises again"

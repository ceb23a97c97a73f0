"""A job takes a Redis lock that never expires.

## Why it matters

The lock lives on the server, so it outlives a worker that is killed or lost while it holds it.
Every later run then waits for it, or skips its work and counts as a success, until somebody deletes
the key. `blocking_timeout` limits only the wait.

## Example

```python
import redis
from celery import shared_task

client = redis.Redis()

@shared_task(time_limit=120)
def recount(stock):
    with client.lock("recount", blocking_timeout=5):  # expect: LRT306
        stock.recount()
```

Give it an expiry that is longer than the work:

```python
import redis
from celery import shared_task

client = redis.Redis()

@shared_task(time_limit=120)
def recount(stock):
    with client.lock("recount", timeout=150, blocking_timeout=5):
        stock.recount()
```

## Limits

It is a **warning** for a lock of redis-py, django-redis or python-redis-lock, at any depth below a
job. It is a doubt, which only `--strict` reports, if no job is seen to take the lock, or if a
callee on the way is one of several.

The rule does not read `set(nx=True)`, which mostly stores values. It is for Python only: Ruby's
Redlock always takes an expiry.

## Fix

The edit is only suggested, and no flag applies it: a lock that expires during the work lets a
second worker in.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.leases import endless_lock, endless_locks
from lint_retry.analysis.doubts import ONE_OF_SEVERAL
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.finding import Cause, Finding
from lint_retry.rules.fixes.holds import add_expiry
from lint_retry.rules.support.reporting import call_steps, note, report, span_of

_HARM = "never expires, so a worker that is killed while it holds it stops every later run"
_HELP = "give the lock an expiry that is longer than the work"


def check(file: Subject) -> Iterator[Finding]:
    for job in file.jobs:
        yield from (_in_job(job, each) for each in endless_locks(job))
    for point in (each for paths in file.regions.values() for each in paths.points):
        for made in (each for each in endless_lock(point) if each.frame.module is file.module):
            yield report(
                "LRT306",
                made,
                f"this lock {_HARM}",
                help=_HELP,
                doubts=["no job in this file is seen to take it"],
                fix=partial(add_expiry, made, None),
            )


def _in_job(job: Job, reached: Reached[Ref]) -> Finding:
    """At the lock if that is made in the job's file, and else at the way there."""
    made, (*way, taken) = reached.what, reached.chain()
    source = job.home.frame.source
    at = next(each for each in (made, *way[:1], taken, job.home) if each.frame.source is source)
    notes = [
        note(job.home, "this job takes it"),
        *call_steps(each for each in way if each != at),
        *[note(taken, "it is taken here", is_step=True)] * (taken not in (at, made)),
        *[note(made, "it is made here, with no expiry")] * (at != made),
    ]
    return report(
        "LRT306",
        at,
        f"{'this lock' if at == made else 'the lock that this takes'} {_HARM}",
        help=_HELP,
        notes=notes,
        cause=None if at == made else Cause(span_of(made), "the lock with no expiry"),
        doubts=[ONE_OF_SEVERAL] * reached.is_one_of_several,
        fix=partial(add_expiry, made, job.limit.seconds if job.limit else None),
    )

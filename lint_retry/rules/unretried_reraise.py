"""A retried error is converted to a class that is not retried.

## Why it matters

Raising is not enough: the class that leaves the job must be one that the policy retries. A handler
that wraps every error in the project's own class turns the retry off as surely as one that
swallows it.

## Example

```python
import backoff

class SyncFailed(Exception):
    pass

@backoff.on_exception(backoff.expo, ConnectionError, max_tries=5)
def sync(customer_id):
    try:
        crm.push(customer_id)
    except ConnectionError as exc:  # expect: LRT104
        raise SyncFailed(customer_id) from exc
```

```ruby
class SyncJob < ActiveJob::Base
  GaveUp = Class.new(StandardError)

  retry_on Net::ReadTimeout
  discard_on GaveUp

  def perform(customer_id)
    Crm.push!(customer_id)
  rescue Net::ReadTimeout => e # expect: LRT104
    raise GaveUp, e.message
  end
end
```

List the new class, or let the original through:

```python
import backoff

class SyncFailed(Exception):
    pass

@backoff.on_exception(backoff.expo, (ConnectionError, SyncFailed), max_tries=5)
def sync(customer_id):
    try:
        crm.push(customer_id)
    except ConnectionError as exc:
        raise SyncFailed(customer_id) from exc
```

## Limits

It is an **error** when every way out of the handler raises a class that is not retried. Active Job
turns to an error's cause when no declaration takes the error itself, so there only a class that is
discarded counts. A class whose ancestry cannot be read is not reported. These are doubts, which
only `--strict` reports:

- the handler saves the failure;
- an earlier clause lets some kinds of the retried class out;
- it is a catch-all, and the retried class is seen to be raised only elsewhere, or nowhere;
- it is a catch-all, and other work follows it;
- it is in one of several possible callees;
- the job's policy depends on something that is not known.

## Fix

The edit is only suggested, since the new class may also stand for permanent errors.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.doubts import ONE_OF_SEVERAL, SAVES_FAILURE
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.aftermath import work_after
from lint_retry.analysis.retries.amends import saves_failure
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.excuses import doubts_about_conversion
from lint_retry.analysis.retries.stakes import guarded_work
from lint_retry.analysis.retries.swallows import (
    is_transient,
    lost_retry,
    names_listed_class,
)
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.exits import Exit
from lint_retry.analysis.summaries.raises import ended_by
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.options import list_the_class
from lint_retry.rules.support.catch_evidence import policy_note, report_catch, subject
from lint_retry.rules.support.reporting import note


def check(file: Subject) -> Iterator[Finding]:
    for catch in file.catches:
        job, lost = catch.job, lost_retry(catch)
        if job is None or lost is None:
            continue
        if not (catch.is_broad or names_listed_class(catch) or is_transient(lost, catch)):
            continue
        ways_out = catch.exits_for(lost)
        if catch.place.step.context.is_cleanup or not all(
            _is_never_retried(e, lost, job) for e in ways_out
        ):
            continue
        first = min(
            ways_out, key=lambda each: each.site.node.start if each.site else 0, default=None
        )
        if first is None or first.error is None or first.site is None:
            continue
        if not any(guarded_work(catch)) or _is_caught_further_out(first.error, catch):
            continue
        raised = f"a final {first.error.label}" if first.is_final else first.error.label
        yield from report_catch(
            "LRT104",
            catch,
            f"{subject(catch)} turns {lost.label} into {raised}, which {job.runner} does not retry",
            help="let errors that may pass through unchanged, or raise a class that is retried",
            notes=[policy_note(job, lost), note(first.site, f"{raised} is raised instead")],
            fix=partial(list_the_class, first, catch, job),
            doubts=[*_doubts(catch, job), *doubts_about_conversion(catch, lost)],
            outcome="caught here",
        )


def _doubts(catch: Catch, job: Job) -> Iterator[str]:
    yield from job.policy.doubts
    if catch.place.is_one_of_several:
        yield ONE_OF_SEVERAL
    if saves_failure(catch):
        yield SAVES_FAILURE
    later = (deed for each in catch.place.outwards() for deed in work_after(each))
    if catch.is_broad and any(each.is_effect for each in later):
        yield "the job's real work seems to come after it"


def _is_caught_further_out(error: ErrorClass, catch: Catch) -> bool:
    places = catch.place.outwards()
    return any(ended_by(error, each.step.context.landing, each.frame) for each in places)


def _is_never_retried(way_out: Exit, cause: ErrorClass, job: Job) -> bool:
    error = way_out.error
    if way_out.kind != "raise" or error is None:
        return False
    is_readable = error.is_certain or job.policy.mode is Mode.ALL
    return way_out.is_final or (is_readable and not job.retries_converted(error, cause))

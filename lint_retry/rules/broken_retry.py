"""A retry call, or the handler for its last failure, cannot do what it is written for.

## Why it matters

This code runs only when something else has failed, so tests seldom reach it. Each of these is an
**error**:

- Celery's `retry(error)`. The error is taken for the task's arguments. The task fails with
  `TypeError`, and is not retried.
- `retry(exc="text")`. The last attempt fails with `TypeError`, and the text is lost.
- `raise Retry()` by hand. Nothing is sent. The task stays in the state RETRY for good.
- `self` on a task without `bind=True`. The task is not passed, so the arguments are one short.
- `except MaxRetriesExceededError` round `retry(exc=...)`, or under `autoretry_for`. Celery raises
  the original error at the end, so the handler never runs.
- The same, beside the handler that calls `retry()`. A handler does not catch what its neighbour
  raises.
- `except RetryError` round tenacity's `reraise=True`. tenacity raises the original error at the
  end.
- `wait: :exponentially_longer`, with Active Job 7.2 or later in `Gemfile.lock`. `retry_on` raises
  `RuntimeError`, and queues nothing.

## Example

```python
from celery import shared_task

@shared_task(bind=True, max_retries=3)
def send_receipt(self, order_id):
    try:
        mailer.send(order_id)
    except OSError as error:
        raise self.retry(error)  # expect: LRT106
```

Name the argument. To act on the last failure, count the attempts:

```python
from celery import shared_task

@shared_task(bind=True, max_retries=3)
def send_receipt(self, order_id):
    try:
        mailer.send(order_id)
    except OSError as error:
        if self.request.retries >= self.max_retries:
            orders.mark_unsent(order_id)
        raise self.retry(exc=error)
```

With this `Gemfile.lock`, write `:polynomially_longer`, which waits the same:

```text
GEM
  specs:
    activejob (7.2.0)
```

```ruby
class SendReceiptJob < ActiveJob::Base
  retry_on Net::OpenTimeout, wait: :exponentially_longer # expect: LRT106

  def perform(id) = Order.find(id).send_receipt!
end
```

## Limits

Without a lock file, the removed wait is not reported. These are doubts, which only `--strict`
reports:

- A handler names a class that tenacity retries, and so delivers as `RetryError`. It may serve other
  statements of its `try`.
- The `try` hands the task to code that cannot be read, calls a function that is not known, or waits
  for another job. Or tenacity may retry on a result, which ends in `RetryError` all the same.
- The removed wait is declared under a condition, such as a test of the version.
- A job is sent just before the `Retry` is raised by hand.
- The task may be bound where that cannot be seen, or a caller passes a value for `self`.

## Fix

`exc=` is automatic. So is `:polynomially_longer`, except in a gem, whose users may have an older
Rails. `bind=True` is suggested.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.doubts import ONE_OF_SEVERAL
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.bypassed import bypassed_handlers
from lint_retry.analysis.retries.declared import is_conditional, removed_values
from lint_retry.analysis.retries.exhaustion import dead_handlers
from lint_retry.analysis.retries.requests import (
    false_requests,
    follows_sending,
    is_exception,
    is_text,
    resends_from,
)
from lint_retry.analysis.retries.tasks import unbound_self
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.schema import Framework
from lint_retry.model.finding import Cause, Finding
from lint_retry.model.tree import Call
from lint_retry.rules.fixes.options import bind_task, name_the_error, rename_value
from lint_retry.rules.support.reporting import call_steps, note, report, span_of

_COUNT = "compare `request.retries` with `max_retries` before retrying"
_DEAD = {
    "given the error": (
        "given `exc=`, `retry()` raises that error at the end",
        f"{_COUNT}, or leave `exc=` out",
        "this raises the error that it is given",
    ),
    "beside the retry": (
        "`retry()` is called in another handler of the same `try`",
        "put the handler round a `retry()` that has no `exc=`",
        "what this raises leaves the whole `try`",
    ),
    "automatic": (
        "automatic retries happen outside the task, and end in the original error",
        f"{_COUNT}, or use `on_failure`",
        "this retries the task from outside",
    ),
    "reraise": (
        "under `reraise=True` the last error is raised in its place",
        "catch the class that is retried",
        "this raises the last error unchanged",
    ),
}


def check(file: Subject) -> Iterator[Finding]:
    for place, framework in resends_from(file.module, file.jobs):
        yield from _wrong_arguments(place, framework, file)
    for job in file.jobs:
        yield from _raised_by_hand(job) if job.frame.source is file.module.source else ()
        yield from _unbound(job)
    yield from _exhaustion_handlers(file)
    for site, option, framework, entry in removed_values(file.module):
        yield report(
            "LRT106",
            site,
            f"{framework.name} {'.'.join(map(str, entry.since))} removed `:{entry.value}`, "
            "so this raises and queues no retry",
            help=f"write `:{entry.renamed_to}`, which waits the same",
            notes=[note(option, "the locked version does not know this")],
            fix=partial(rename_value, option, entry),
            doubts=["its condition may choose it for older versions"] * is_conditional(site),
        )


def _seen_from(module: Frame, chain: list[Ref], label: str) -> tuple[Ref, Cause | None]:
    """The end of a chain of calls, or the last of them in this file."""
    at = next(each for each in reversed(chain) if each.frame.source is module.source)
    return at, None if at is chain[-1] else Cause(span_of(chain[-1]), label)


def _wrong_arguments(place: Place, framework: Framework, file: Subject) -> Iterator[Finding]:
    assert isinstance(place.node, Call) and framework.resend
    passed, keyword = calls.arguments(place.node, place.frame), framework.resend.error
    chain = [*place.calls(), place.ref]
    if chain[0].frame.source is not file.module.source:
        return
    at, cause = _seen_from(file.module, chain, "a `retry()` with a wrong argument")
    steps = call_steps(chain[chain.index(at) : -1])
    if (first := next(iter(passed.positional), None)) and is_exception(first):
        yield report(
            "LRT106",
            at,
            "`retry()` takes this error for the task's arguments, "
            "so the task fails with TypeError and is not retried",
            help=f"pass it as `{keyword}=`",
            notes=[*steps, note(first, "this is passed as `args`")],
            fix=partial(name_the_error, place.ref, framework),
            cause=cause,
        )
    elif (error := passed.keywords.get(keyword)) and is_text(error):
        yield report(
            "LRT106",
            at,
            f"`{keyword}=` is given text, so the last attempt fails with TypeError and loses it",
            help="pass an exception that holds the text",
            notes=[*steps, note(error, "this is raised when no attempt is left")],
            cause=cause,
        )


def _raised_by_hand(job: Job) -> Iterator[Finding]:
    for raised in false_requests(job):
        chain, (*_, point) = list(raised.chain()), raised.points()
        label, handler = raised.what.error.label, point.step.context.handler
        at, cause = _seen_from(job.frame.module, chain, f"{label} raised by hand")
        doubts = ["a job is sent before it"] * any(follows_sending(e, job) for e in raised.points())
        doubts += [ONE_OF_SEVERAL] * raised.is_one_of_several
        doubts += ["a base class or a decorator may catch it"] * bool(
            job.wrappers or job.declaration.owner or not job.declaration.is_certain
        )
        yield report(
            "LRT106",
            at,
            f"{label} raised by hand sends nothing, so the task is never run again",
            help="raise `self.retry()`, which sends the job again",
            notes=[
                *call_steps(chain[chain.index(at) : -1]),
                *([note(point.ref, f"{label} is raised here")] if cause else ()),
                *([note(point.frame.ref(handler), "this error is lost")] if handler else ()),
                note(job.declaration.site, "the job is declared here"),
            ],
            cause=cause,
            doubts=doubts,
        )


def _unbound(job: Job) -> Iterator[Finding]:
    if (doubts := unbound_self(job)) is not None and job.framework.bound_task:
        option = f"{job.framework.bound_task[0]}=True"
        yield report(
            "LRT106",
            job.home,
            f"without `{option}`, {job.runner} passes no task for `self`",
            help=f"add `{option}`, or remove the parameter",
            notes=[note(job.declaration.site, "the job is declared here")],
            fix=partial(bind_task, job),
            within=job.name,
            doubts=doubts,
        )


def _exhaustion_handlers(file: Subject) -> Iterator[Finding]:
    for dead in dead_handlers(file.module, file.jobs):
        reason, remedy, evidence = _DEAD[dead.why]
        yield report(
            "LRT106",
            dead.handler,
            f"this handler never gets {dead.error.label}: {reason}",
            help=remedy,
            notes=[note(dead.evidence, evidence)],
            doubts=dead.doubts,
        )
    for each in bypassed_handlers(file.module):
        yield report(
            "LRT106",
            each.handler,
            f"after its last attempt {each.declaration.framework.name} raises "
            f"{each.wrapper.label}, which this handler for {each.caught.label} does not get",
            help=f"add `reraise=True`, or catch {each.wrapper.label}",
            notes=[note(each.declaration.site, "this wraps the last error")],
            doubts=["the handler may serve other statements"],
        )

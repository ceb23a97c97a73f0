"""An option for retries or time limits cannot take effect.

## Why it matters

Frameworks accept options that do nothing, and say nothing. The job looks protected until the first
outage. Each of these is an **error**:

- `max_retries` and its like, with no trigger. They only shape retries that something else starts.
- Celery's `retry_backoff`, `retry_backoff_max`, `retry_jitter` or `retry_kwargs`, with only
  `self.retry()`. Only `autoretry_for` applies them.
- A misspelt option, or another framework's. It is ignored.
- A retry decorator on a generator; `retrying` or `retry` on a coroutine. The body runs after the
  call that would be repeated has returned.
- A retry request that is not raised or returned as the framework expects. It is just an object.
- The builtin `ConnectionError` or `TimeoutError` listed for requests, httpx or redis-py. Each
  raises a class of its own, which is no subclass of the builtin.
- A soft time limit above the hard one, on a task or in one settings file. The job has no time to
  clean up, and recent versions of Celery refuse to send it.
- `retry_on` or `discard_on` above a handler for the same class or a base of it. Active Job runs
  only the last handler that matches.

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

@shared_task(max_retries=5, retry_backoff=True, autoretry_for=(rates.Unavailable,))
def refresh_rates():
    rates.download()
```

```ruby
class ShipOrderJob < ActiveJob::Base
  discard_on ActiveRecord::RecordNotFound # expect: LRT105
  retry_on StandardError, attempts: 8

  def perform(id) = Order.find(id).ship!
end
```

Put the broad class first:

```ruby
class ShipOrderJob < ActiveJob::Base
  retry_on StandardError, attempts: 8
  discard_on ActiveRecord::RecordNotFound

  def perform(id) = Order.find(id).ship!
end
```

## Limits

A trigger is looked for in the job, its base classes, its decorators, and all that they call.
Options that a job only inherits are not reported.

These are doubts, which only `--strict` reports:

- The task is handed to code that cannot be read, or has such a base class or decorator.
- Another decorator stands between the retry and a generator, and may run it.
- The job is a stub, reads the option itself, or only has a limit of one.
- Each `retry()` passes a delay of its own.
- The list has only one client's classes, and the job is seen to use another.
- The list has errors of a kind of call, such as HTTP requests, but not the timeout of one that the
  job makes.
- The list also serves other calls, or has a class that is not known.
- One of the two time limits is the application's.
- The later handler is conditional, or retries as often as a plain `retry_on` that it hides.

## Fix

Edits are only suggested: choose the errors that are worth a retry, and check that the job is safe
to repeat.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.declared import crossed_limits, crossed_settings, hidden_handlers
from lint_retry.analysis.retries.lists import mismatch
from lint_retry.analysis.retries.requests import unsent_requests
from lint_retry.analysis.retries.triggers import Triggers, is_written_on, own_option
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.kinds import Ref, number
from lint_retry.catalog.patterns import matches
from lint_retry.model.finding import Finding
from lint_retry.model.tree import Call, is_empty, spelling
from lint_retry.rules.fixes.options import rename_option, send_request, turn_retries_on
from lint_retry.rules.support.reporting import call_steps, note, report


def check(file: Subject) -> Iterator[Finding]:
    for job in file.jobs:
        triggers = Triggers(job)
        yield from _skipped(job)
        yield from _foreign_options(job, triggers)
        yield from _idle_options(job, triggers)
        yield from _unmatched_list(job)
        yield from _job_limits(job)
        yield from _unsent_requests(job) if job.frame.source is file.module.source else ()
    for soft, hard in crossed_settings(file.module):
        yield _limits(soft, soft, hard)
    yield from _hidden_handlers(file)


def _where(job: Job, option: Ref) -> Ref:
    site = job.declaration.site
    is_inside = site.frame.source is option.frame.source and site.node.contains(option.node)
    return site if isinstance(site.node, Call) and is_inside else option


def _skipped(job: Job) -> Iterator[Finding]:
    if (kind := job.skipped_as) is None:
        return
    if kind == "generator":
        cause = job.frame.ref(job.frame.bindings.yields[0])
        remedy = "return a list, or retry the calls inside the generator"
    else:
        cause, remedy = job.home, "use a decorator that awaits it, such as tenacity's or backoff's"
    runner = f"the `{job.runner}` package" if job.runner.startswith("retry") else job.runner
    yield report(
        "LRT105",
        job.declaration.site,
        f"{runner} never retries a {kind}: its body runs only after the call has returned",
        help=remedy,
        notes=[note(cause, f"this makes it a {kind}")],
        within=job.name,
        doubts=["a decorator below it may run the generator"] * job.may_be_drained,
    )


def _foreign_options(job: Job, triggers: Triggers) -> Iterator[Finding]:
    framework = job.framework
    for name, meant in framework.foreign.items():
        is_method = matches(f"?.{name}", framework.retry_calls)
        if not (option := own_option(job, name)) or (not is_method and triggers.reads(name)):
            continue
        effect = (
            "puts it in place of the task's method" if is_method else "ignores it without a word"
        )
        # The right name alone would leave the option as dead as before.
        is_idle = meant in framework.tuning and _has_no_trigger(job, triggers)
        yield report(
            "LRT105",
            _where(job, option),
            f"{job.runner} has no option `{name}`, and {effect}",
            help=f"use `{meant}`, and {framework.enable_help}" if is_idle else f"use `{meant}`",
            notes=[note(option, "this asks for no retry" if is_method else "this has no effect")],
            fix=None if is_idle else partial(rename_option, job, option, meant),
            within=job.name,
            doubts=triggers.doubts(),
        )


def _has_no_trigger(job: Job, triggers: Triggers) -> bool:
    return job.policy.mode is Mode.EXPLICIT and not triggers.can_retry


def _idle_options(job: Job, triggers: Triggers) -> Iterator[Finding]:
    framework = job.framework
    options = {name: ref for name in framework.tuning if (ref := own_option(job, name))}
    if job.policy.mode is not Mode.EXPLICIT or not options:
        return
    automatic = {name: ref for name, ref in options.items() if name in framework.needs_switch}
    if triggers.can_retry:
        yield from _for_automatic_retries(job, automatic, triggers) if automatic else ()
        return
    name, option = next(iter(options.items()))
    at, remedy = _where(job, option), framework.enable_help
    if automatic:
        remedy = f"list the errors to retry in `{framework.switches[0]}`, or remove the options"
    doubts = list(triggers.doubts())
    doubts += ["the job reads the option itself"] * any(map(triggers.reads, options))
    is_one = [*options] == [name] and name in framework.limits and number(option.value) == 1
    doubts += ["a limit of one may be meant as a single attempt"] * is_one
    doubts += ["the job is a stub"] * is_empty(job.body)
    yield report(
        "LRT105",
        at,
        f"`{name}` has no effect here: nothing makes {job.runner} retry this job",
        help=remedy or f"add `{framework.enable_with}`, or remove the option",
        notes=[
            note(each, "this only shapes retries that something else starts")
            for each in options.values()
        ],
        fix=partial(turn_retries_on, job, at),
        within=job.name,
        doubts=doubts,
    )


def _for_automatic_retries(
    job: Job, options: dict[str, Ref], triggers: Triggers
) -> Iterator[Finding]:
    switch, resends = job.framework.switches[0], triggers.resends()
    for name, option in options.items():
        if not resends or triggers.reads(name):
            continue
        unshaped = [each for each in resends if triggers.is_unshaped(each, option)]
        resend = (unshaped or resends)[0]
        passed = "these arguments" if name.endswith("kwargs") else "a growing `countdown`"
        yield report(
            "LRT105",
            _where(job, option),
            f"`{name}` has no effect here: {job.runner} applies it only with `{switch}`",
            help=f"retry with `{switch}` in place of `retry()`, or pass {passed} to `retry()`",
            notes=[
                note(option, "this has no effect"),
                *call_steps(resend.calls()),
                note(resend.ref, "this retry goes without it"),
            ],
            within=job.name,
            doubts=[
                *triggers.switch_doubts(),
                *["each retry has arguments of its own"] * (not unshaped),
            ],
        )


def _unmatched_list(job: Job) -> Iterator[Finding]:
    if found := mismatch(job):
        raised, (*steps, call) = found.raised.what.error.name, found.raised.chain()
        listed = found.listed.name.rpartition("@")[2]
        listed = f"the builtin {listed}" if found.listed.name.isidentifier() else listed
        yield report(
            "LRT105",
            _where(job, found.option),
            f"{listed} is listed, but the job fails with {raised}, which is not retried",
            help=f"list {raised}",
            notes=[
                note(found.option, "only these classes are retried"),
                *call_steps(steps),
                note(call, f"this raises {raised}"),
            ],
            within=job.name,
            doubts=found.doubts,
        )


def _job_limits(job: Job) -> Iterator[Finding]:
    limits = crossed_limits(job.declaration) or ()
    if limits and (own := next((each for each in limits if is_written_on(job, each)), None)):
        is_shared = not all(map(job.declaration.is_own, limits))
        doubts = ("one of the limits is the application's",) * is_shared
        yield _limits(_where(job, own), *limits, within=job.name, doubts=doubts)


def _limits(
    at: Ref, soft: Ref, hard: Ref, *, within: str = "", doubts: tuple[str, ...] = ()
) -> Finding:
    return report(
        "LRT105",
        at,
        f"the soft time limit of {number(soft.value):g} s is above the hard one of "
        f"{number(hard.value):g} s, which leaves no time to clean up",
        help="put the hard limit some seconds above the soft one",
        notes=[note(hard, "the hard limit"), *[note(soft, "the soft limit")] * (soft != at)],
        within=within,
        doubts=doubts,
    )


def _unsent_requests(job: Job) -> Iterator[Finding]:
    for unsent in unsent_requests(job):
        statement, keyword = unsent.statement, unsent.keyword
        sent = f"{keyword.rstrip('e')}ed" if keyword else "sent"
        yield report(
            "LRT105",
            statement,
            f"this retry request is never {sent}, so {job.runner} does not see it",
            help=f"{keyword} it" if keyword else "call `self.retry()`, which sends the job again",
            notes=[note(job.declaration.site, "the job is declared here")],
            fix=partial(send_request, statement, keyword) if keyword else None,
        )


def _hidden_handlers(file: Subject) -> Iterator[Finding]:
    for hidden in hidden_handlers(file.module):
        site, later, label = hidden.handling.site, hidden.by.site, hidden.error.label
        is_same = hidden.error in hidden.by.classes
        yield report(
            "LRT105",
            site,
            f"this `{spelling(site.node)}` never gets {label}: "
            f"a later `{spelling(later.node)}` takes it first",
            help=f"keep one handler for {label}" if is_same else "put the broader handler first",
            notes=[note(later, "only the last handler that matches is run")],
            doubts=["the later handler is conditional"] * hidden.is_conditional
            + ["the later handler retries it as often"] * hidden.is_retried_as_well,
        )

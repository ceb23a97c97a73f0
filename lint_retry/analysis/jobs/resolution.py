"""Gathering a job's options as its framework does.

From the weakest to the strongest: the framework's defaults, the application's settings, the DAG
or workflow around the job, its base classes, the job itself, and a place that sends it.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lint_retry.analysis.jobs.bases import with_base
from lint_retry.analysis.jobs.contexts import in_context
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Job, Policy
from lint_retry.analysis.jobs.policies import application_defaults
from lint_retry.analysis.jobs.readers import read_policy
from lint_retry.analysis.jobs.sendings import sendings
from lint_retry.analysis.jobs.uses import uses_of
from lint_retry.analysis.values.kinds import Ref


def resolved(declarations: Iterable[Declaration], home: Ref) -> tuple[Declaration, Policy]:
    """Of all the ways in which a job is sent, the one that retries it most."""
    ways: list[Declaration] = []
    found: list[Declaration] = []
    for each in declarations:
        defaults = application_defaults(each.framework, home.frame) | each.defaults
        declaration = with_base(replace(each, home=home, defaults=defaults, ways=ways))
        ways.append(in_context(declaration, declaration.site))
        found += (ways[-1], *_as_changed(declaration, home))
    return max(map(_with_policy, found), key=_strength)


def as_sent(job: Job) -> Iterator[Declaration]:
    """A job with the options of each place that sends it. One that cannot be read is unknown."""
    framework = job.framework
    if job.queue is not job.declaration or framework.contexts:
        yield job.queue
        return
    uses = (use for use in job.uses if use.is_sure and framework.sent_with)
    found = (each for use in uses for each in sendings(use, framework))
    given = [
        each.options(framework, with_unread=True)
        for each in found
        if ".".join(each.methods) not in framework.runs_in_place or not each.calls
    ]
    for way in job.declaration.ways:
        yield from (replace(way, options=way.options | options) for options in given or [{}])


def _with_policy(declaration: Declaration) -> tuple[Declaration, Policy]:
    policy = read_policy(declaration)
    policy.doubts += declaration.doubts
    return declaration, policy


def _strength(way: tuple[Declaration, Policy]) -> tuple[int, bool, float, int]:
    declaration, policy = way
    return policy.mode.value, not policy.doubts, policy.attempts or 0, len(declaration.options)


def _as_changed(declaration: Declaration, home: Ref) -> Iterator[Declaration]:
    """By the senders that name an option, or by the DAGs that call it."""
    framework = declaration.framework
    if framework.contexts and declaration.app:
        searches: list[tuple[str, ...]] = [()]
    else:
        searches = [(name,) for name in sorted(set().union(*framework.sent_with.values()))]
    uses = (use for words in searches for use in uses_of(home, None, *words) if use.is_sure)
    for use in {use.around[0]: use for use in uses}.values():
        for sending in sendings(use, framework):
            given = sending.options(framework)
            if given or (framework.contexts and use.is_called):
                changed = replace(declaration, options=declaration.options | given)
                yield in_context(changed, use.around[0])

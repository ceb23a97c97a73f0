"""The network calls that nothing limits, below a job that has no time limit either."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

from lint_retry.analysis.graph.wrapping import wrapped_calls
from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.scopes.kinds import Scopes, Timeout, of_kind
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.scopes.surroundings import timeouts_around
from lint_retry.analysis.summaries.lengths import taker_of_bound
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.summaries.waits import Wait, waits_at
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.vocabulary import last_names, vocabulary
from lint_retry.model.tree import Call, Node


@dataclass(frozen=True, kw_only=True)
class UnboundedWait(Wait):
    """Unlike other waits, two of one kind are two facts, since each needs its own limit."""

    node: Node
    site: Ref = field(compare=False)
    """The call that should be given the limit: the wait, or the one that made its client."""


def unbounded_waits(job: Job) -> Iterator[tuple[Reached[UnboundedWait], Ref | None]]:
    """Each with the decorator that makes the call, if the job's own body does not."""
    frame, world = job.frame, job.frame.world
    if job.framework.is_in_process or not world.mentioning(*vocabulary(frame.catalog).unbounded):
        return
    if job.limit or frame.function is None or any(timeouts_around(job)):
        return
    search = world.remember("unbounded waits", lambda: Search(_probe, leaves=_is_untimed))
    yield from ((each, None) for each in search.within(frame))
    for decorator in job.wrappers:
        for inner, _ in wrapped_calls(decorator, frame.function):
            yield from ((each, decorator) for each in search.within(inner))


def may_have_limit(job: Job) -> bool:
    """Its options cannot all be read, and may hold a limit if the project writes one anywhere."""
    framework = job.queue.framework
    if job.is_surely_unlimited:
        return False
    if framework.time_limit is None or framework.is_set_by_sender or job.unread_limit:
        return True
    options = (*framework.time_limit.options, *framework.time_limit.hard_options)
    settings = (name for each in options for name in framework.settings.get(each, ()))
    paths = job.frame.world.mentioning(*last_names((*options, *settings)))
    return not all(map(is_test_file, paths))


def _probe(point: Point) -> Iterator[UnboundedWait]:
    for wait in waits_at(point):
        if wait.entry.needs_bound and wait.seconds == inf and isinstance(point.node, Call):
            site = taker_of_bound(wait.entry, calls.callee(point.node, point.frame)) or point.ref
            yield UnboundedWait(**vars(wait), node=site.node, site=site)


def _is_untimed(_wait: Wait, point: Point) -> bool:
    """A timeout that cannot interrupt the call is another rule's finding."""
    return not _is_timed(point.scopes)


def _is_timed(scopes: Scopes) -> bool:
    return bool(of_kind(Timeout, scopes))

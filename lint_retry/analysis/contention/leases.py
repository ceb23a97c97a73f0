"""The locks on a server that never expire, and the jobs that take them."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.vocabulary import last_names


def endless_lock(point: Point) -> Iterator[Ref]:
    """The call that made the lock which a point takes, if that gave it no expiry."""
    if point.takes and point.takes.made_at and point.takes.expires is False:
        yield point.takes.made_at


def endless_locks(job: Job) -> Iterator[Reached[Ref]]:
    frame, world = job.frame, job.frame.world
    makers = [path for each in frame.catalog.all_locks if each.expiry for path in each.objects]
    if not (makers and world.mentioning(*last_names(makers))):
        return
    search = world.remember("endless locks", lambda: Search(endless_lock))
    for point in regions(frame).points:
        yield from search.at(point)

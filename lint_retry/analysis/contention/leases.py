"""The locks on a server that never expire, and the jobs that take them."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.analysis.values.world import World
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import Call, called_name


def endless_lock(point: Point) -> Iterator[Ref]:
    """The call that made the lock which a point takes, if that gave it no expiry."""
    if point.takes and point.takes.made_at and point.takes.expires is False:
        yield point.takes.made_at


def endless_locks(job: Job) -> Iterator[Reached[Ref]]:
    frame = job.frame
    if _may_be_made(frame):
        search = frame.world.remember("endless locks", lambda: Search(endless_lock))
        for point in regions(frame).points:
            yield from search.at(point)


def _may_be_made(frame: Frame) -> bool:
    """Whether any call is spelt like a maker. Most projects have none, and need no search."""
    names = last_names(p for each in frame.catalog.all_locks if each.expiry for p in each.objects)

    def find(world: World) -> bool:
        modules = filter(None, map(world.module, world.mentioning(*names)))
        nodes = (ref.node for each in modules for ref in each.nodes_near(names))
        return any(isinstance(e, Call) and e.arguments and called_name(e) in names for e in nodes)

    return bool(names) and frame.world.shared(("lock makers", frame.catalog), "", find)

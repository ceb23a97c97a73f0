"""The locks on a server that outlive their jobs."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.active_job import classes_of, declarations, handlers_of
from lint_retry.analysis.jobs.job import Handling, Job
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref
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


def kept_on_giving_up(job: Job) -> tuple[Ref, list[Ref]] | None:
    """What makes a job hold a lock until it succeeds, and the handlers that end it otherwise."""
    owner = job.declaration.owner
    if owner is None or not job.framework.has_adapter:
        return None
    for kind in job.frame.catalog.all_locks:
        for macro, strategy in kind.until_success.items():
            site = next(reversed(list(declarations(owner, macro))), None)
            if site and [each.value for each in classes_of(site)] == [Known(strategy)]:
                code = (each for body in project_bodies(owner) for each in body.descendants())
                ends = [each.site for each in handlers_of(job.declaration) if _gives_up(each)]
                is_kept = ends and not any(each.mentions(kind.release) for each in code)
                return (site, ends) if is_kept else None
    return None


def _gives_up(handler: Handling) -> bool:
    return handler.kind == "discard" or (handler.kind == "retry" and not handler.raises_at_last)


def _may_be_made(frame: Frame) -> bool:
    """Whether any call is spelt like a maker. Most projects have none, and need no search."""
    names = last_names(p for each in frame.catalog.all_locks if each.expiry for p in each.objects)

    def find(world: World) -> bool:
        modules = filter(None, map(world.module, world.mentioning(*names)))
        nodes = (ref.node for each in modules for ref in each.nodes_near(names))
        return any(isinstance(e, Call) and e.arguments and called_name(e) in names for e in nodes)

    return bool(names) and frame.world.shared(("lock makers", frame.catalog), "", find)

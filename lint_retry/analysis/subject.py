"""One checked file, and everything that the rules may ask about it."""

from collections import defaultdict
from functools import cached_property

from lint_retry.analysis.jobs.discovery import find_jobs
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.search import job_catches, local_catches
from lint_retry.analysis.scopes.kinds import Reactor, Scopes, Timeout
from lint_retry.analysis.scopes.managers import opened_for_whole
from lint_retry.analysis.scopes.openings import starting_scopes, time_limit
from lint_retry.analysis.scopes.paths import Point, Regions
from lint_retry.analysis.scopes.walker import regions
from lint_retry.analysis.stalls.stalls import Stall, stalls_at
from lint_retry.analysis.values.frames import Frame
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.outline import BLOCK, WITH
from lint_retry.model.tree import Call, Class, Node, Try, With, called_name, walk


class Subject:
    def __init__(self, module: Frame) -> None:
        self.module = module
        self.options = module.world.project.options

    @cached_property
    def jobs(self) -> list[Job]:
        return find_jobs(self.module)

    @cached_property
    def catches(self) -> list[Catch]:
        """Where an error of each job can end."""
        return [each for job in self.jobs for each in job_catches(job)]

    @cached_property
    def regions(self) -> dict[Frame, Regions]:
        """The paths through each function, starting in whatever encloses the whole of it."""
        jobs: dict[object, list[Job]] = defaultdict(list)
        for job in self.jobs:
            jobs[job.frame.node].append(job)
        found, known = {}, vocabulary(self.module.catalog)
        opening = {WITH, *known.acquires, *known.scope_names, *self.module.world.project.openers}
        for frame in self.module.descendants():
            start = (*starting_scopes(frame, jobs[frame.node]), *opened_for_whole(frame))
            is_class = isinstance(frame.node, Class) and not frame.is_ruby
            if (start or frame.mentions(opening) or _uses_wrapper(frame)) and not is_class:
                found[frame] = regions(frame, start)
        return found

    @cached_property
    def points(self) -> list[Point]:
        """The points that anything encloses."""
        return [each for found in self.regions.values() for each in found.points if each.scopes]

    @cached_property
    def stalls(self) -> list[Stall]:
        return [each for point in self.points for each in stalls_at(point)]

    @cached_property
    def interruptible_catches(self) -> list[tuple[Catch, Scopes]]:
        """The catches in jobs, async tasks and timeout scopes, with what encloses each."""
        scopes: dict[Node, Scopes] = {
            point.node: point.scopes
            for point in self.points
            if (isinstance(point.node, Try | With) or getattr(point.node, "block", None))
            and any(isinstance(each, Reactor | Timeout) for each in point.scopes)
        }
        found = [(each, self._scopes_of(each, scopes)) for each in self.catches]
        seen = {each.handler for each in self.catches}
        for frame, paths in self.regions.items():
            if any(point.node in scopes for point in paths.points):
                local = (each for each in local_catches(frame) if each.handler not in seen)
                found += [
                    (each, inside) for each in local if (inside := self._scopes_of(each, scopes))
                ]
        return found

    @staticmethod
    def _scopes_of(catch: Catch, scopes: dict[Node, Scopes]) -> Scopes:
        places = (catch.place, *(parent for _, parent in catch.place.steps()))
        inside = next((scopes[each.node] for each in places if each.node in scopes), ())
        limit = time_limit(catch.job) if catch.job else None
        return (*inside, limit) if limit else inside


def _uses_wrapper(frame: Frame) -> bool:
    """Whether it gives a block to what may be a method of the project."""
    return BLOCK in frame.node.mentions and any(
        frame.world.files_where("runs-block", called_name(each))
        for each in walk(frame.node.body)
        if isinstance(each, Call) and each.block
    )

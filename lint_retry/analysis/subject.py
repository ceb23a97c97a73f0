"""One checked file, and everything that the rules may ask about it."""

from collections import defaultdict
from functools import cached_property

from lint_retry.analysis.jobs.discovery import find_jobs
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.mixins import absent_jobs
from lint_retry.analysis.retries.search import job_catches, local_catches
from lint_retry.analysis.scopes.effects import opens_scopes
from lint_retry.analysis.scopes.kinds import Reactor, Scopes, Timeout
from lint_retry.analysis.scopes.openings import as_delivered, starting_scopes, time_limit
from lint_retry.analysis.scopes.paths import MANAGERS, regions
from lint_retry.analysis.scopes.points import Point, Regions
from lint_retry.analysis.stalls.stalls import Stall, stalls_at
from lint_retry.analysis.transactions.races import Race, races_in
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import Class, Node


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
        jobs = (*self.jobs, *absent_jobs(self.module))
        return [each for job in jobs for each in job_catches(job)]

    @cached_property
    def regions(self) -> dict[Frame, Regions]:
        """The paths through each function, starting in whatever encloses the whole of it."""
        jobs: dict[object, list[Job]] = defaultdict(list)
        for job in self.jobs:
            jobs[job.frame.node].append(job)
        found = {}
        for frame in self.module.descendants():
            start = (*starting_scopes(frame, jobs[frame.node]), *MANAGERS.opened_for_whole(frame))
            is_class = isinstance(frame.node, Class) and not frame.is_ruby
            if (start or opens_scopes(frame)) and not is_class:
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
    def races(self) -> list[Race]:
        return list(races_in(self.module, self.regions))

    @cached_property
    def interruptible_catches(self) -> list[tuple[Catch, Scopes]]:
        """The catches in jobs, async tasks and timeout scopes, with what encloses each."""
        inside = {
            point.step.node: point
            for point in self.points
            if point.step.kind == "enter"
            and any(isinstance(e, Reactor | Timeout) for e in point.scopes)
        }
        seen = {each.handler for each in self.catches if not each.is_in_other_task}
        local = (
            e for point in inside.values() for e in local_catches(point) if e.handler not in seen
        )
        return [(each, self._scopes_of(each, inside)) for each in (*self.catches, *local)]

    @staticmethod
    def _scopes_of(catch: Catch, points: dict[Node, Point]) -> Scopes:
        places = catch.place.outwards()
        inside = next((points[each.node].scopes for each in places if each.node in points), ())
        limit = time_limit(catch.job) if catch.job else None
        return (*as_delivered(inside), *filter(None, [limit]))

"""One line of a file, as the checks of a project's files come to it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from lint_retry.analysis.flow.solver import steps_of
from lint_retry.analysis.graph.places import places_in, reach
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.mentions import around
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.scopes.kinds import Scope, Scopes
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point, Regions
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.transactions.openings import Opening, openings_in
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.source import Position
from lint_retry.model.tree import (
    Call,
    Class,
    Function,
    Handler,
    Node,
    Raise,
    Tree,
    Try,
    is_definition,
)


class Scene:
    """`files` are the line's own, and then each whose check looks into it."""

    def __init__(self, files: Sequence[Subject], row: int) -> None:
        self.files = files
        self.own = files[0]
        self.source = source = self.own.module.source
        self._start = source.offset(Position(row, 1))
        self._end = source.line_end(self._start)
        code = source.text[self._start : self._end].lstrip(" \t\f@")
        self._around = around(self._end - len(code), self.own.module)

    def has(self, ref: Ref) -> bool:
        """Whether a node starts on the line, or is a call whose method is named on it."""
        node = ref.node
        offsets = (node.start, node.callee.end) if isinstance(node, Call) else (node.start,)
        return ref.frame.source is self.source and any(map(self._holds, offsets))

    def _holds(self, offset: int) -> bool:
        return self._start <= offset <= self._end

    @cached_property
    def frame(self) -> Frame:
        """The innermost definition, even if the line is only its header or a decorator."""
        for ref in self._around:
            if isinstance(ref.node, Function | Class) and is_definition(ref.node):
                return ref.frame.child(ref.node)
        return self.own.module

    @property
    def is_header(self) -> bool:
        definition = self.frame.node
        return not isinstance(definition, Tree) and (
            self._start <= definition.start
            or self._end < min((each.start for each in definition.body), default=definition.end)
        )

    @cached_property
    def paths(self) -> Regions:
        return self.own.regions.get(self.frame) or regions(self.frame)

    @cached_property
    def points(self) -> list[Point]:
        """Its calls, suspensions and blocks, with those in its lambdas."""
        lambdas = (
            each
            for each in self.frame.descendants()
            if each.function and each.function.kind == "lambda" and each is not self.frame
            if self._holds(each.function.start)
        )
        paths = (self.paths, *map(regions, lambdas))
        here = (each for found in paths for each in found.points if self.has(each.ref))
        return [each for each in here if not isinstance(each.node, Try | Raise)]

    @cached_property
    def is_dead(self) -> bool:
        """Whether the line has a call that no path comes to."""
        steps = {each.node for each in steps_of(self.frame.node.body, self.frame)}
        calls = [e for e in self.frame.nodes() if type(e) is Call and self.has(self.frame.ref(e))]
        return bool(calls) and not (self.is_header or self.points or steps.intersection(calls))

    @cached_property
    def handlers(self) -> list[Ref]:
        """The innermost that holds the line, or those of the `try` that starts on it."""
        for ref in (each for each in self._around if each.frame is self.frame):
            if isinstance(ref.node, Handler):
                return [ref]
            if isinstance(ref.node, Try) and self.has(ref) and not self.points:
                return [ref.frame.ref(each) for each in ref.node.handlers]
        return []

    @cached_property
    def catches(self) -> list[tuple[Catch, Scopes]]:
        handlers = {each.node for each in self.handlers}
        return [
            (catch, scopes)
            for file in self.files
            for catch, scopes in file.interruptible_catches
            if catch.handler in handlers or self.has(catch.ref)
        ]

    @cached_property
    def jobs(self) -> dict[Job, list[Ref]]:
        """Each that runs this definition, with the calls on the way."""
        found = {each.job: each.place.calls() for each, _ in self.catches if each.job}
        for job in (job for file in self.files for job in file.jobs):
            places = reach(places_in(job.body, job.frame))
            if self.frame.node in (job.frame.node, job.home.node):
                found[job] = []
            elif place := next((e for e in places if e.frame.node is self.frame.node), None):
                found.setdefault(job, place.calls())
        return found

    @cached_property
    def arrivals(self) -> list[Reached[Node]]:
        """The line's own points, and each way to them from a job or from inside a scope."""
        own = [Reached(each.node, each, None, each.scopes) for each in self._ends]
        above = (e for file in self.files for e in file.points if e not in self._ends)
        in_jobs = (each for job in self.jobs for each in regions(job.frame).points)
        return [*own, *self.below((*above, *in_jobs))]

    def readings(self, point: Point) -> list[Point]:
        """One of its points as each caller has it, whose arguments may say more of what it does."""
        ends = (list(each.points())[-1] for each in self.arrivals)
        return [each for each in ends if each.node is point.node]

    def below(self, points: Iterable[Point]) -> Iterator[Reached[Node]]:
        """The ways from some points down to the line."""
        for point in points if self._ends else ():
            yield from self._search.at(point)

    @cached_property
    def transactions(self) -> list[tuple[Opening, Reached[Node]]]:
        """Each that is open at the line, with a way from it."""
        openings = (each for file in self.files for each in openings_in(file.module, file.regions))
        return [(each, way) for each in openings for way in self.below(each.points)]

    @cached_property
    def scopes(self) -> list[Scope] | None:
        """None for a line at which they are not tracked."""
        found = [scope for each in self.arrivals for scope in each.scopes]
        found += (scope for _, scopes in self.catches for scope in scopes)
        return found if self.arrivals else None

    @cached_property
    def _ends(self) -> list[Point]:
        """A handler has no point of its own, and its `try` stands in."""
        handlers = {each.node for each in self.handlers}
        return self.points or [
            each
            for each in self.paths.points
            if isinstance(each.node, Try) and not handlers.isdisjoint(each.node.handlers)
        ]

    @cached_property
    def _search(self) -> Search[Node]:
        nodes = {each.node for each in self._ends}
        return Search(lambda point: nodes & {point.node})

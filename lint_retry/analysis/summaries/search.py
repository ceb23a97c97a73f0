"""Summaries: what happens in a function or below it, however deep or recursive the calls."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import starmap
from typing import Generic, TypeVar

from msgspec import Struct

from lint_retry.analysis.doubts import IN_A_GENERATOR, ONE_OF_SEVERAL
from lint_retry.analysis.flow.laziness import may_run_later
from lint_retry.analysis.graph.edges import Edge, edges_at, only_makes_coroutines
from lint_retry.analysis.scopes.kinds import Scopes
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref

T = TypeVar("T", bound=Hashable, covariant=True)


class Reached(Struct, Generic[T], frozen=True, eq=False):
    what: T
    point: Point
    rest: Reached[T] | None = None
    """The next step down, if `point` only calls the function in which it happens."""
    scopes: Scopes = ()
    """All that encloses it, from the function of `point` down."""
    is_in_coroutine: bool = False
    is_one_of_several: bool = False
    """Some call on the way may run another function."""

    def points(self) -> Iterator[Point]:
        step: Reached[T] | None = self
        while step:
            yield step.point
            step = step.rest

    def chain(self) -> Iterator[Ref]:
        return (each.ref for each in self.points())

    @property
    def may_run_later(self) -> bool:
        """Then the scopes that enclose it may be over."""
        return any(may_run_later(each.step, each.frame) for each in self.points())

    def doubts(self) -> list[str]:
        """Why it may not happen within its scopes."""
        return [ONE_OF_SEVERAL] * self.is_one_of_several + [IN_A_GENERATOR] * self.may_run_later


class _Sight(Struct, Generic[T], frozen=True):
    """A point at which the probe sees something, or which calls the project's code."""

    point: Point
    own: list[Reached[T]]
    edges: list[Edge]


class Search(Generic[T]):
    """Finds what `probe` sees at a point or below it. A function keeps equal facts once."""

    def __init__(
        self,
        probe: Callable[[Point], Iterable[T]],
        *,
        awaits: bool = True,
        leaves: Callable[[T, Point], bool] = lambda _fact, _point: True,
    ) -> None:
        """`awaits` says whether to look inside the coroutines that are awaited, and `leaves`
        whether a fact at a point is one of its function's, which a caught error is not."""
        self._probe = probe
        self._awaits = awaits
        self._leaves = leaves
        self._summaries: dict[Frame, dict[Hashable, Reached[T]]] = {}
        self._local: dict[Point, _Sight[T] | None] = {}

    def at(self, point: Point) -> list[Reached[T]]:
        if (sight := self._look(point)) is None:
            return []
        for edge in sight.edges:
            if edge.callee not in self._summaries:
                self._summarise(edge.callee, [], {})
        return list(self._known_at(sight))

    def within(self, frame: Frame) -> list[Reached[T]]:
        if frame not in self._summaries:
            self._summarise(frame, [], {})
        return list(self._summaries[frame].values())

    def _look(self, point: Point) -> _Sight[T] | None:
        if point not in self._local:
            sight = None
            if own := list(self._probe(point)):
                sight = _Sight(
                    point, [Reached(each, point, None, point.scopes) for each in own], []
                )
            elif edges := self._edges(point):
                sight = _Sight(point, [], edges)
            self._local[point] = sight
        return self._local[point]

    def _edges(self, point: Point) -> list[Edge]:
        step, frame = point.step, point.frame
        if not self._awaits and step.is_awaited and only_makes_coroutines(step, frame):
            return []
        kinds = ("call", "await", "run") if self._awaits else ("call",)
        edges = edges_at(step, frame)
        return [each for each in edges if each.kind in kinds] if edges else []

    def _known_at(self, sight: _Sight[T]) -> Iterator[Reached[T]]:
        point = sight.point
        yield from sight.own
        for edge in sight.edges:
            for each in list(self._summaries[edge.callee].values()):
                yield Reached(
                    each.what,
                    point,
                    each,
                    point.scopes + each.scopes,
                    each.is_in_coroutine or edge.kind != "call",
                    each.is_one_of_several or edge.is_one_of_several,
                )

    def _summarise(
        self, frame: Frame, stack: list[tuple[Frame, list[_Sight[T]]]], depths: dict[Frame, int]
    ) -> int:
        """Tarjan's algorithm. Returns the depth of the shallowest open frame that this calls."""
        lowest = depth = depths[frame] = len(stack)
        is_recursive = False
        sights: list[_Sight[T]] = []
        stack.append((frame, sights))
        self._summaries[frame] = {}
        for point in regions(frame).points:
            if point.spawned_in or not (sight := self._look(point)):
                continue
            sights.append(sight)
            for edge in sight.edges:
                if edge.callee not in self._summaries:
                    lowest = min(lowest, self._summarise(edge.callee, stack, depths))
                if edge.callee in depths:
                    lowest, is_recursive = min(lowest, depths[edge.callee]), True
        if lowest == depth:
            members = stack[depth:][::-1]
            while sum(starmap(self._extend, members)) and is_recursive:
                pass
            for each, _ in members:
                del depths[each]
            del stack[depth:]
        return lowest

    def _extend(self, frame: Frame, sights: list[_Sight[T]]) -> int:
        """Adds the facts that are known so far, and returns how many were new."""
        summary = self._summaries[frame]
        before = len(summary)
        for sight in sights:
            for each in self._known_at(sight):
                kinds = frozenset(map(type, each.scopes))
                fact = (each.what, each.is_in_coroutine, each.is_one_of_several, kinds)
                if fact not in summary and self._leaves(each.what, sight.point):
                    summary[fact] = each
        return len(summary) - before

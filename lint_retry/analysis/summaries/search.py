"""What a call leads to, through the project's own functions, however deep or recursive."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from lint_retry.analysis.effort import is_reporting, words_of
from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.jobs.decorators import declared_by
from lint_retry.analysis.scopes.kinds import Scopes
from lint_retry.analysis.scopes.paths import Point
from lint_retry.analysis.scopes.walker import regions
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Call, spelling

T = TypeVar("T", bound=Hashable, covariant=True)

_MOST_PER_FUNCTION = 24
_RUNS_ELSEWHERE = {
    "thread",
    "threaded",
    "async",
    "executor",
    "background",
    "spawn",
    "pool",
    "process",
}


@dataclass(frozen=True, slots=True, eq=False)
class Reached(Generic[T]):
    what: T
    point: Point
    rest: "Reached[T] | None" = None
    """The next step down, if `point` only calls the function in which it happens."""
    scopes: Scopes = ()
    """All that encloses it, from the function of `point` down."""
    is_in_coroutine: bool = False

    def chain(self) -> Iterator[Ref]:
        step: Reached[T] | None = self
        while step:
            yield step.point.ref
            step = step.rest


class Search(Generic[T]):
    """Finds what `probe` sees at a point or below it. Equal findings are kept once a function."""

    def __init__(self, probe: Callable[[Point], Iterable[T]], *, awaits: bool = True) -> None:
        """`awaits` says whether to look inside the coroutines that are awaited."""
        self._probe = probe
        self._awaits = awaits
        self._summaries: dict[Frame, list[Reached[T]]] = {}
        self._open: dict[Frame, int] = {}
        self._provisional: dict[Frame, int] = {}
        """Summaries made inside a cycle, with the depth of the caller that they left out."""
        self._shallowest_cut = 2**31

    def at(self, point: Point) -> list[Reached[T]]:
        found = [Reached(each, point, None, point.scopes) for each in self._probe(point)]
        if found or (point.is_awaited and not self._awaits) or (inner := _entered(point)) is None:
            return found
        return [
            Reached(
                each.what,
                point,
                each,
                point.scopes + each.scopes,
                each.is_in_coroutine or inner.is_async,
            )
            for each in self.within(inner)
        ]

    def within(self, frame: Frame) -> list[Reached[T]]:
        if frame in self._open or frame in self._provisional:
            cut = self._open.get(frame, self._provisional.get(frame, 0))
            self._shallowest_cut = min(self._shallowest_cut, cut)
        if frame in self._summaries or frame in self._open:
            return self._summaries.get(frame, [])
        depth = self._open[frame] = len(self._open)
        outer, self._shallowest_cut = self._shallowest_cut, 2**31
        kept: dict[Hashable, Reached[T]] = {}
        for point in regions(frame).points:
            for each in self.at(point) if point.spawned_in is None else ():
                kept.setdefault(
                    (each.what, each.is_in_coroutine, frozenset(map(type, each.scopes))), each
                )
        del self._open[frame]
        self._summaries[frame] = list(kept.values())[:_MOST_PER_FUNCTION]
        if self._shallowest_cut < depth:
            self._provisional[frame] = self._shallowest_cut
        elif self._shallowest_cut == depth:
            for member in [each for each, cut in self._provisional.items() if cut >= depth]:
                del self._provisional[member], self._summaries[member]
        self._shallowest_cut = (
            min(outer, self._shallowest_cut) if self._shallowest_cut < depth else outer
        )
        return self._summaries[frame]


def _entered(point: Point) -> Frame | None:
    """The function of the project whose body runs at a point."""
    call = point.node
    if not isinstance(call, Call) or is_reporting(call):
        return None
    inner = calls.called_frame(call, point.frame)
    if inner is None or inner.function is None or inner.parent is None:
        return None
    if inner.is_generator or inner.is_async != point.is_awaited:
        return None
    for decorator in inner.function.decorators:
        if _RUNS_ELSEWHERE.intersection(words_of(spelling(decorator))):
            return None
        declarations = declared_by(inner.parent.ref(decorator), inner.function)
        if any(not each.framework.is_in_process for each in declarations):
            return None
    return shared_frame(inner)

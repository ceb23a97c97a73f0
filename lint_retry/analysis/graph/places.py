"""A step with the calls that lead to it, and the search that finds all such from a start."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import steps_of
from lint_retry.analysis.graph.edges import Edge, edges_at
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Node


class Place(Struct, eq=False):
    step: Step
    frame: Frame
    body: list[Node]
    """The code whose graph has the step."""
    caller: Place | None = None
    edge: Edge | None = None
    """From the caller. None at the start, and in a wrapper."""
    is_in_wrapper: bool = False
    """In a decorator or context manager, whose own calls are no part of the job's work."""

    @property
    def node(self) -> Node:
        return self.step.node

    @property
    def ref(self) -> Ref:
        return self.frame.ref(self.step.node)

    @property
    def is_one_of_several(self) -> bool:
        """Some call on the way may run another function."""
        return any(each.edge and each.edge.is_one_of_several for each in self.outwards())

    def outwards(self) -> Iterator[Place]:
        """This place, then each call on the way here."""
        place: Place | None = self
        while place:
            yield place
            place = place.caller

    def calls(self) -> list[Ref]:
        """The calls that lead here from the start, outermost first."""
        return [each.ref for each in self.outwards()][:0:-1]


def places_in(body: list[Node], frame: Frame) -> list[Place]:
    return [Place(each, frame, body) for each in steps_of(body, frame)]


def reach(
    starts: Iterable[Place],
    follows: Callable[[Place, Edge], Hashable] = lambda _, edge: edge.runs_here,
) -> Iterator[Place]:
    """These places, and all that their calls lead to, nearest first.

    An edge is followed if `follows` is true, and a function is entered once for each such answer.
    """
    pending, seen = deque(starts), set[tuple[Frame, Hashable]]()
    while pending:
        yield (place := pending.popleft())
        for edge in edges_at(place.step, place.frame):
            callee = edge.callee
            if (answer := follows(place, edge)) and (callee, answer) not in seen:
                seen.add((callee, answer))
                body = callee.node.body
                pending += [Place(e, callee, body, place, edge) for e in steps_of(body, callee)]

"""What code does besides computing, whichever of the project's functions does it."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from lint_retry.analysis.flow.awaiting import runs_coroutine
from lint_retry.analysis.graph.edges import Edge, edges_at
from lint_retry.analysis.graph.places import Place, reach
from lint_retry.analysis.roles import Role, guessed_role
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Call,
    Node,
    Operation,
    Yield,
    is_empty,
    spelling,
    walk,
)


class Deed(Struct, frozen=True):
    """A call that leads to no code of the project, or a store to a record."""

    role: Role
    place: Place
    is_effect: bool
    """Its result is not used, so it is there for what it does."""

    @property
    def is_wait(self) -> bool:
        node, frame = self.place.node, self.place.frame
        return isinstance(node, Call) and bool(
            frame.catalog.blocking(calls.callee_path(node, frame))
        )


def deeds(places: Iterable[Place], *, with_cleanup: bool = False) -> Iterator[Deed]:
    """Those at these places and below them, nearest first. What is only logged is left out."""

    def counts(place: Place) -> bool:
        is_aside = place.step.context.is_cleanup and not with_cleanup
        return not is_aside and place.node not in _only_logged(place.frame)

    def follows(place: Place, edge: Edge) -> tuple[bool] | None:
        return (_is_used(place),) if edge.runs_here and counts(place) else None

    for place in reach(places, follows):
        if place.step.kind in ("run", "enter") and (role := _role(place)) and counts(place):
            yield Deed(role, place, not _is_used(place))


def _is_used(place: Place) -> bool:
    uses = (each.step.use for each in place.outwards() if each.step.use != "returned")
    return next(uses, "dropped") != "dropped"


def _role(place: Place) -> Role | None:
    frame = place.frame
    match node := place.node:
        case Call() if not runs_coroutine(node, frame):
            edges = edges_at(place.step, frame)
            if not edges:
                role = guessed_role(node, frame, is_result_used=_is_used(place))
                is_a_setting = not node.arguments and place.step.use in ("used", "tested")
                is_known = frame.catalog.blocking(calls.callee_path(node, frame)) is not None
                return None if role is Role.COMPUTES or (is_a_setting and not is_known) else role
            is_read = all(each.runs_here for each in edges)
            is_abstract = len(edges) == 1 and is_empty(edges[0].callee.node.body)
            return None if is_read and not is_abstract else Role.WORKS
        case Assign() if _is_on_a_record(node.targets[0], frame):
            return Role.SAVES
        case Await(value=Call()):
            return None
        case Await() | Yield() if place.edge is None:
            return Role.WORKS
    return None


def _is_on_a_record(target: Node, frame: Frame) -> bool:
    if isinstance(target, Operation) and target.operator == "index":
        # An entry of a local dictionary goes nowhere but into the job's result.
        return spelling(target) not in frame.bindings.names
    is_being_built = frame.is_constructor
    return isinstance(target, Attribute) and not target.name.startswith("@") and not is_being_built


def _only_logged(frame: Frame) -> set[Node]:
    """The calls that make the arguments of a log line."""

    def find() -> set[Node]:
        return {
            part
            for node, inside in frame.once(("nested", frame.node), lambda: _nested(frame.node.body))
            if guessed_role(node, frame, is_result_used=False) in (Role.LOGS, Role.TRACKS)
            if calls.called_frame(node, frame) is None
            for part in inside
        }

    return frame.remember("only logged", find)


def _nested(body: list[Node]) -> list[tuple[Call, list[Call]]]:
    found = ((each, _inner_calls(each)) for each in walk(body) if isinstance(each, Call))
    return [(call, inside) for call, inside in found if inside]


def _inner_calls(call: Call) -> list[Call]:
    parts = [call.callee, *call.arguments, *(call.block.body if call.block else ())]
    return [each for each in walk(parts) if isinstance(each, Call)]

"""Whether the constants that are handed down a route seem to lead away from its enqueue."""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.flow.choices import choices, constant, ruled_out
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.transactions.states import is_in_state
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import Assign, Branch, Call, Constant, Loop, Name, Node, Operation


def is_chosen_against(route: list[Point], frames: list[Frame], database: Database) -> bool:
    """`frames` are those of the route, each with the arguments of its own call."""
    return any(
        point.step in ruled_out(frame, partial(_outcome, frame, database))
        for point, frame in zip(route[1:], frames[1:], strict=True)
    )


def _outcome(frame: Frame, database: Database, test: Node) -> bool | None:
    if isinstance(test, Call):
        return is_in_state(test, frame, database)
    if (choice := choices(frame).get(test)) is None:
        return None
    sources = list(_sources(frame.ref(choice.subject), set()))
    given = [constant(each) for each in sources]
    if None in given or all(each.frame is frame for each in sources):
        return None
    if not choice.options:
        return False  # The caller picks one arm, and nothing shows that it is this one.
    verdicts = {choice.outcome(each, frame) for each in given}
    return verdicts.pop() if len(verdicts) == 1 else None


def _sources(ref: Ref, seen: set[Ref]) -> Iterator[Ref]:
    """The expressions that a value may come from, through arguments, variables and loops."""
    node, frame = ref.expression, ref.frame
    origins: list[Ref] = []
    is_new = ref not in seen
    seen.add(ref)
    match node:
        case _ if not is_new:
            pass
        case Name(id=name) if name not in frame.bindings.added:
            bindings, is_sure = frame.bindings.reaching(name, node.start)
            origins = [frame.ref(each.node) if each.node else ref for each in bindings]
            if not is_sure:
                origins.append(given if isinstance(given := frame.passed.get(name), Ref) else ref)
        case Assign(operator="", value=value) if value:
            origins = [frame.ref(value)]
        case Branch(then=[*_, one], orelse=[*_, other]):
            origins = [frame.ref(one), frame.ref(other)]
        case Loop(form="statement", target=Name()):
            for each in _sources(frame.ref(node.head), seen):
                match each.expression:
                    case Operation(operator="list", operands=[_, *_] as items):
                        origins += map(each.frame.ref, items)
                    case Constant(value=None):
                        pass
                    case _:
                        origins.append(ref)
    if not origins:
        yield ref
    for each in origins:
        yield from _sources(each, seen)

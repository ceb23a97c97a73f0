"""Whether the tests along a route seem to lead away from its enqueue."""

from collections.abc import Iterator, Sequence
from functools import partial

from lint_retry.analysis.flow.choices import Choice, choice_in
from lint_retry.analysis.flow.solver import ruled_out
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.transactions.states import is_in_state
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.constants import constant
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Instance, Items, Ref, Table, Type, members
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Constant,
    Loop,
    Name,
    Node,
    Operation,
    spelling,
)


def is_chosen_against(route: list[Point], frames: list[Frame], database: Database) -> bool:
    """`frames` are those of the route, each with the arguments of its own call."""
    return any(
        point.step in ruled_out(frame, partial(_outcome, frame, database))
        for point, frame in zip(route[1:], frames[1:], strict=True)
    )


def is_only_outside(route: list[Point], database: Database) -> bool:
    """Whether it is taken only when the code has asked, and no transaction is open."""

    def if_open(test: Node) -> bool | None:
        return last_name(spelling(test)) in database.open_tests or None

    asking = (each for each in route if each.frame.mentions(database.open_tests))
    return any(each.step in ruled_out(each.frame, if_open) for each in asking)


def _outcome(frame: Frame, database: Database, test: Node) -> bool | None:
    choice = choice_in(test, frame)
    match test:
        case Call(callee=Name(id="isinstance"), arguments=[subject, named]):
            return _is_shown_to_be(frame.ref(subject), [named])
        case Call(callee=Attribute(name="is_a?" | "kind_of?" | "instance_of?") as method):
            return _is_shown_to_be(frame.ref(method.owner), test.arguments)
        case Call(callee=Attribute(name="include?") as method, arguments=[subject]):
            return _is_listed(frame.ref(subject), frame.ref(method.owner))
        case Call():
            return is_in_state(test, frame, database)
        case Operation(operator="in" | "not in" as how, operands=[subject, table]) if not choice:
            return _is_listed(frame.ref(subject), frame.ref(table), is_negated=how == "not in")
        case Operation(operator="===") if choice:
            if (verdict := _is_shown_to_be(frame.ref(choice.subject), choice.options)) is not None:
                return verdict
    return _is_chosen(frame.ref(choice.subject), choice, frame) if choice else None


def _is_shown_to_be(subject: Ref, named: Sequence[Node]) -> bool | None:
    """For an argument and classes of the project. One of an unknown class fails the test."""
    frame = subject.frame
    classes = [each.value for node in named for each in members(frame.ref(node))]
    if not (classes and all(isinstance(each, Type) for each in classes) and _given(subject)):
        return None
    value = subject.value
    return isinstance(value, Instance) and any(each in classes for each in ancestors(value.type))


def _is_listed(subject: Ref, collection: Ref, *, is_negated: bool = False) -> bool | None:
    """Whether an argument is an item of a list, or a key of a mapping, that is known in full."""
    match collection.value:
        case Items(refs=items, is_open=False):
            pass
        case Table(pairs=pairs, is_open=False) if all(isinstance(key, Ref) for key, _ in pairs):
            items = [key for key, _ in pairs if isinstance(key, Ref)]
        case _:
            return None
    if len({each.frame for each in items}) != 1:
        return None
    choice = Choice(subject.node, [each.node for each in items], is_negated)
    return _is_chosen(subject, choice, items[0].frame)


def _is_chosen(subject: Ref, choice: Choice, options_frame: Frame) -> bool | None:
    given = [constant(each) for each in _given(subject)]
    if not given or None in given:
        return None
    verdicts = {choice.outcome(each, options_frame) for each in given}
    return verdicts.pop() if len(verdicts) == 1 else None


def _given(subject: Ref) -> list[Ref]:
    """Its sources, if a caller supplies any of them."""
    sources = list(_sources(subject, set()))
    return sources if any(each.frame is not subject.frame for each in sources) else []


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

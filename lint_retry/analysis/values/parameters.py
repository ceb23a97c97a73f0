"""Whether a parameter holds what its caller wrote, throughout the function."""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.index.bindings import Store
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Ref, Value
from lint_retry.model.tree import (
    Call,
    Constant,
    Keyword,
    Name,
    Node,
    Operation,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_ANY = "*"
_STRING_EDITS = ("<<", "clear", "concat", "insert", "prepend", "replace")


def argument_named(node: Node, frame: Frame) -> Ref | Value | None:
    """What was passed, if the node is a parameter that keeps it, of this function or one around."""
    if type(node) is not Name:
        return None
    holder = next((each for each in frame.enclosing() if each.has_variable(node.id)), None)
    if not (holder and keeps_argument(node.id, holder)):
        return None
    if holder.is_ruby and node.id in holder.once(("edited", holder.node), partial(_edited, holder)):
        return None
    return holder.passed[node.id]


def keeps_argument(name: str, frame: Frame) -> bool:
    if name not in frame.passed or name in frame.bindings.names:
        return False
    if name in frame.once(("nonlocal", frame.node), partial(_nonlocal, frame)):
        return False
    if not (frame.function and frame.function.decorators and frame.parent):
        return True
    decorators = map(frame.parent.ref, frame.function.decorators)
    replaced = frame.parent.remember(
        ("replaced", frame.node), lambda: {e for each in decorators for e in _replaced_by(each)}
    )
    return replaced.isdisjoint((name, _ANY))


def _nonlocal(frame: Frame) -> set[str]:
    return {
        spelling(name)
        for inner in frame.descendants()[1:]
        for node in walk(inner.node.body)
        if type(node) is Operation and node.operator == "nonlocal"
        for name in node.operands
    }


def _edited(frame: Frame) -> set[str]:
    """The variables whose Ruby string may be changed in place, as by `strip!`."""
    calls = [(called_name(each), each) for each in walk(frame.node.body) if type(each) is Call]
    edits = (each for name, each in calls if name.endswith("!") or name in _STRING_EDITS)
    return {spelling(receiver_of(each)) for each in edits}


def _replaced_by(decorator: Ref) -> Iterator[str]:
    """The parameters to which a decorator of the project may give other values than it got."""
    node = decorator.node
    maker = decorator.frame.value(node.callee if isinstance(node, Call) else node)
    frames = maker.scope.child(maker.node).descendants() if isinstance(maker, Callable) else []
    functions = [each.function for each in frames if each.function]
    wrapped = {first.name for each in functions for first in each.parameters[:1]}
    for wrapper in frames:
        for call in walk(wrapper.node.body):
            if isinstance(call, Call) and spelling(call.callee) in wrapped:
                yield from (name for each in call.arguments for name in _replaced(each, wrapper))


def _replaced(argument: Node, wrapper: Frame) -> Iterator[str]:
    match argument:
        case Keyword(name=name):
            yield name
        case Name(id=name) | Operation(operator="*" | "**", operands=[Name(id=name)]) if (
            name in wrapper.parameter_names and name not in wrapper.bindings.names
        ):
            yield from map(_key_set_by, wrapper.bindings.updates.get(name, ()))
        case _:
            yield _ANY


def _key_set_by(update: Store | Call) -> str:
    match update:
        case Store(key=Constant(value=str(key))) | Call(arguments=[Constant(value=str(key)), _]):
            return key
    return _ANY

"""What a frame knows of the choices in its graph."""

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.choices import by_constants, choice_in
from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.constants import is_none, is_truthy
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Value
from lint_retry.analysis.values.parameters import keeps_argument
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Call,
    Constant,
    Name,
    Node,
    Operation,
    called_name,
    is_stored_block,
)


def outcome(test: Node, frame: Frame) -> bool | None:
    """How a test comes out, if that follows from the arguments of this call, or in production."""
    if frame.passed and (name := _tested_name(test)) and keeps_argument(name.id, frame):
        value = _given(name, frame)
        if not isinstance(test, Operation):
            return is_truthy(value, frame)
        if isinstance(value, Known):
            return (value.value is None) == (test.operator == "is")
    elif frame.passed and _is_parameter(_subject(test, frame), frame):
        known = by_constants(test, frame)
        if known is not None:
            return known
    return frame.once(("outcome", test), lambda: in_production(test))


def may_vary(fork: Step, frame: Frame) -> bool:
    """Whether the way on from a test, or from a call with a block, can depend on the frame."""
    if fork.kind == "test":
        return _is_parameter(_tested_name(fork.node) or _subject(fork.node, frame), frame)
    return isinstance(fork.node, Call) and _may_spawn(fork.node, frame)


def _subject(test: Node, frame: Frame) -> Node | None:
    return choice.subject if (choice := choice_in(test, frame)) else None


def _is_parameter(node: Node | None, frame: Frame) -> bool:
    return type(node) is Name and node.id in frame.parameter_names


def _tested_name(test: Node) -> Name | None:
    match test:
        case Name():
            return test
        case Operation(operator="is" | "is not", operands=[Name() as name, Constant(value=None)]):
            return name
    return None


def _given(name: Name, frame: Frame) -> Value | None:
    return Known(None) if is_none(frame.passed[name.id]) else frame.value(name)


def runs_elsewhere(call: Call, frame: Frame) -> bool:
    """Whether a call's block is kept for later, or run by another thread, fiber or process."""
    return is_stored_block(call) or (
        _may_spawn(call, frame)
        and frame.catalog.spawns.get(calls.callee_path(call, frame)) is not None
    )


def _may_spawn(call: Call, frame: Frame) -> bool:
    return called_name(call) in vocabulary(frame.catalog).spawns

"""What a frame knows of the choices in its graph."""

from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, Value, truth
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
    if frame.passed:
        match test:
            case Name() if _is_argument(test, frame):
                return truth(_given(test, frame))
            case Operation(
                operator="is" | "is not", operands=[Name() as name, Constant(value=None)]
            ):
                if _is_argument(name, frame) and isinstance(value := _given(name, frame), Known):
                    return (value.value is None) == (test.operator == "is")
    return frame.once(("outcome", test), lambda: in_production(test))


def conjuncts(test: Node) -> list[Node]:
    if isinstance(test, Operation) and test.operator == "and":
        return [each for operand in test.operands for each in conjuncts(operand)]
    return [test]


def _is_argument(name: Name, frame: Frame) -> bool:
    return name.id in frame.passed and name.id not in frame.bindings.names


def _given(name: Name, frame: Frame) -> Value | None:
    return Known(None) if is_none(frame.passed[name.id]) else frame.value(name)


def is_none(passed: Ref | Value | None) -> bool:
    """Whether an argument is a literal `None`, whatever annotations it has passed through."""
    if not isinstance(passed, Ref):
        return False
    node, frame = passed.expression, passed.frame
    if isinstance(node, Name) and _is_argument(node, frame):
        return is_none(frame.passed[node.id])
    return isinstance(node, Constant) and node.value is None


def runs_elsewhere(call: Call, frame: Frame) -> bool:
    """Whether a call's block is kept for later, or run by another thread, fiber or process."""
    is_spawn = called_name(call) in vocabulary(frame.catalog).spawns
    return is_stored_block(call) or (
        is_spawn and frame.catalog.spawns.get(calls.callee_path(call, frame)) is not None
    )

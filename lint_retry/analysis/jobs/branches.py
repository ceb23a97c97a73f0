"""The code of a decorator that runs for one use of it, as `@task` or as `@task(retries=3)`."""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.flow.choices import by_constants
from lint_retry.analysis.flow.conditions import outcome
from lint_retry.analysis.flow.solver import steps_given
from lint_retry.analysis.index.environments import decided
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Items, Known, Value, number, truth
from lint_retry.analysis.values.parameters import argument_named
from lint_retry.model.tree import Branch, Call, Constant, Jump, Name, Node, Operation, spelling


def running(frame: Frame) -> list[Node]:
    """What a function does, without the branches that its arguments rule out."""
    steps = steps_given(frame, partial(_holds, frame=frame))
    return list(dict.fromkeys(each.node for each in steps))


def results(frame: Frame) -> Iterator[Node]:
    """The expressions that this call of a function may return."""
    for value in (each.value for each in running(frame) if isinstance(each, Jump) and each.value):
        while isinstance(value, Branch):
            holds = decided(value.test, partial(_holds, frame=frame))
            if holds is None:
                break
            value = (value.then if holds else value.orelse)[-1]
        yield value


def _holds(test: Node, frame: Frame) -> bool | None:
    verdicts = (_by_form_of_use(test, frame), by_constants(test, frame), outcome(test, frame))
    return next((each for each in verdicts if each is not None), None)


def _by_form_of_use(test: Node, frame: Frame) -> bool | None:
    """The tests by which a decorator learns whether it has been given its function yet."""

    def given(node: Node) -> Value | None:
        return frame.value(node) if argument_named(node, frame) else None

    match test:
        case Operation(operator="is" | "is not" as how, operands=[subject, Constant(value=None)]):
            if isinstance(value := given(subject), Known | Callable):
                return (value == Known(None)) == (how == "is")
        case Operation(operator="==", operands=[Call(arguments=[subject]) as call, other]):
            size, wanted = _size(given(subject)), number(frame.value(other))
            if spelling(call) == "len" and size is not None and wanted is not None:
                return size == wanted
        case Call(callee=Name(id="callable"), arguments=[subject]):
            value = given(subject)
            return isinstance(value, Callable) if isinstance(value, Known | Callable) else None
        case Name():
            size = _size(value := given(test))
            return isinstance(value, Callable) or (truth(value) if size is None else size > 0)
    return None


def _size(value: Value | None) -> int | None:
    return len(value.refs) if isinstance(value, Items) and not value.is_open else None

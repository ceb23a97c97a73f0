"""The code of a decorator that runs for one use of it, as `@task` or as `@task(retries=3)`."""

from collections.abc import Iterable, Iterator

from lint_retry.analysis.flow.arguments import argument_named
from lint_retry.analysis.flow.choices import by_constants
from lint_retry.analysis.flow.conditions import outcome
from lint_retry.analysis.index.environments import decided
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Items, Known, Value, number, truth
from lint_retry.model.tree import (
    Branch,
    Call,
    Constant,
    Jump,
    Name,
    Node,
    Operation,
    ends_abruptly,
    spelling,
    walk,
)


def running(frame: Frame) -> Iterator[Node]:
    """The nodes of a function, without the branches that its arguments rule out."""
    skipped: list[Node] = []
    for node in walk(_chosen(frame.node.body, frame)):
        if any(each.contains(node) for each in skipped):
            continue
        if isinstance(node, Branch) and (holds := _holds(node.test, frame)) is not None:
            skipped += node.orelse if holds else node.then
        yield node


def results(frame: Frame) -> list[Node]:
    """The expressions that this call of a function may return."""
    returned = [each.value for each in running(frame) if isinstance(each, Jump) and each.value]
    return list(_chosen(returned, frame))


def _chosen(nodes: Iterable[Node], frame: Frame) -> Iterator[Node]:
    """With each decided branch replaced by its one way, up to the first that leaves."""
    for node in nodes:
        way = [node]
        if isinstance(node, Branch) and (holds := _holds(node.test, frame)) is not None:
            way = list(_chosen(node.then if holds else node.orelse, frame))
        elif isinstance(node, Operation) and node.operator == "do":
            way = list(_chosen(node.operands, frame))
        yield from way
        if ends_abruptly(way):
            return


def _holds(test: Node, frame: Frame) -> bool | None:
    def simple(each: Node) -> bool | None:
        verdicts = (_by_form_of_use(each, frame), by_constants(each, frame), outcome(each, frame))
        return next((known for known in verdicts if known is not None), None)

    return decided(test, simple)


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

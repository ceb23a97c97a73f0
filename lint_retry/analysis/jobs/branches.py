"""The code of a decorator that runs for one use of it, as `@task` or as `@task(retries=3)`."""

from collections.abc import Iterable, Iterator

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Items, Known, Value, number, truth
from lint_retry.model.tree import Branch, Call, Jump, Name, Node, Operation, Raise, spelling, walk


def running(frame: Frame) -> Iterator[Node]:
    """The nodes of a function, without the branches that its arguments rule out."""
    skipped: list[Node] = []
    for node in walk(_chosen(frame.node.body, frame)):
        if any(each.contains(node) for each in skipped):
            continue
        if isinstance(node, Branch) and (holds := _outcome(node.test, frame)) is not None:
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
        if isinstance(node, Branch) and (holds := _outcome(node.test, frame)) is not None:
            way = list(_chosen(node.then if holds else node.orelse, frame))
        yield from way
        if way and isinstance(way[-1], Jump | Raise):
            return


def _outcome(test: Node, frame: Frame) -> bool | None:
    match test:
        case Operation(operator="not", operands=[inner]):
            return None if (holds := _outcome(inner, frame)) is None else not holds
        case Operation(operator="and" | "or" as how, operands=operands):
            found, decisive = {_outcome(each, frame) for each in operands}, how == "or"
            return decisive if decisive in found else None if None in found else not decisive
        case Operation(operator="is" | "is not" as how, operands=[subject, other]):
            value = _given(subject, frame)
            if isinstance(value, Known | Callable) and frame.value(other) == Known(None):
                return (value == Known(None)) == (how == "is")
        case Operation(operator="==", operands=[Call(arguments=[subject]) as call, other]):
            size, wanted = _size(_given(subject, frame)), number(frame.value(other))
            if spelling(call) == "len" and size is not None and wanted is not None:
                return size == wanted
        case Call(callee=Name(id="callable"), arguments=[subject]):
            value = _given(subject, frame)
            return isinstance(value, Callable) if isinstance(value, Known | Callable) else None
        case Name():
            size = _size(value := _given(test, frame))
            return isinstance(value, Callable) or (truth(value) if size is None else size > 0)
    return None


def _given(node: Node, frame: Frame) -> Value | None:
    """The value of a parameter that keeps its argument. A global may be changed from outside."""
    if not isinstance(node, Name):
        return None
    holder = next((each for each in frame.enclosing() if each.has_variable(node.id)), None)
    is_kept = holder and node.id in holder.passed and node.id not in holder.bindings.names
    return frame.value(node) if is_kept else None


def _size(value: Value | None) -> int | None:
    return len(value.refs) if isinstance(value, Items) and not value.is_open else None

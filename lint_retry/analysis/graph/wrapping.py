"""Where a decorator, or a method that is given a block, runs the code that it wraps."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.values import calls, results
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Callable, Ref, Value
from lint_retry.model.tree import (
    Call,
    Function,
    Keyword,
    Name,
    Node,
    Yield,
    called_name,
    receiver_of,
    spelling,
    walk,
)


def wrapped_calls(decorator: Ref, function: Function) -> Iterator[tuple[Frame, list[Node]]]:
    """The functions of a decorator of the project that call this one, each with those calls."""
    target = decorator.frame.ref(function)
    outer = wrapping_frame(decorator.value, Arguments([target]), decorator.frame)
    for frame in _frames_given(outer, target.value) if outer else ():
        holes: list[Node] = [
            node
            for node in walk(frame.node.body)
            if isinstance(node, Call) and isinstance(node.callee, Name)
            if frame.value(node.callee) == target.value
        ]
        if holes and frame.function:
            yield frame, holes


def hands_elsewhere(decorator: Ref, function: Function) -> bool:
    """Whether a decorator puts in a function's place one of its own, which never calls it."""
    target = decorator.frame.ref(function)
    outer = wrapping_frame(decorator.value, Arguments([target]), decorator.frame)
    result = results.returned(outer) if outer and outer.function else None
    if not isinstance(result, Callable) or result.node is function or result.scope is not outer:
        return False
    return all(frame.node is not result.node for frame, _ in wrapped_calls(decorator, function))


def _frames_given(outer: Frame, target: Value | None) -> Iterator[Frame]:
    """A decorator's inner functions. One that serves `@name` and `@name()` hands its target on."""
    yield from outer.descendants()
    for node in walk(outer.node.body):
        is_given = isinstance(node, Call) and target in map(outer.value, node.arguments)
        if isinstance(node, Call) and is_given and (inner := calls.function_frame(node, outer)):
            yield from inner.descendants()


def block_calls(function: Function) -> Sequence[Node]:
    """Where a method or callback runs the block that it was given."""
    names = {each.name for each in function.parameters}

    def runs_block(node: Node) -> bool:
        if isinstance(node, Call):
            return called_name(node) == "call" and spelling(receiver_of(node)) in names
        if isinstance(node, Keyword) and node.name == "&":
            return not node.value.children() or not names.isdisjoint(map(spelling, walk([node])))
        return isinstance(node, Yield)

    return list(filter(runs_block, walk(function.body)))

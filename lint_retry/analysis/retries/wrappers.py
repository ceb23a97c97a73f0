"""Catches that the project's decorators, context managers and block methods put around code."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.retries.forms import catches_at, guarded_by
from lint_retry.analysis.retries.places import Place, is_loop, places_in
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Generator, Ref, Value
from lint_retry.model.tree import (
    Call,
    Constant,
    Function,
    Handler,
    Jump,
    Keyword,
    Name,
    Node,
    With,
    Yield,
    called_name,
    receiver_of,
    spelling,
    walk,
)


def wrapped_around(place: Place, job: Job | None) -> Iterator[Catch]:
    """The catches in the context manager of a `with`, or in the method that a block is given to."""
    node, frame = place.node, place.frame
    if isinstance(node, With):
        guarded = Guarded(node.body, frame, frame.ref(node.manager))
        manager = frame.value(node.manager)
        if isinstance(manager, Generator) and (function := manager.frame.function):
            holes = manager.frame.bindings.yields
            yield from in_wrapper(function, manager.frame, holes, place, guarded, job)
        elif leave := calls.special_method(manager, frame, "__exit__", "__aexit__"):
            yield from _always_suppressing(leave, place, guarded, job)
    elif isinstance(node, Call) and node.block and not is_loop(node):
        inner = calls.function_frame(node, frame)
        if inner and inner.function:
            guarded, yields = Guarded(node.block.body, frame), block_calls(inner.function)
            yield from in_wrapper(inner.function, inner, yields, place, guarded, job)


def _always_suppressing(
    leave: Frame, place: Place, guarded: Guarded, job: Job | None
) -> Iterator[Catch]:
    *rest, last = leave.node.body
    is_true = isinstance(last, Jump) and isinstance(last.value, Constant) and last.value.value
    if is_true and len(leave.bindings.returned) == 1:
        handler = Handler(last.start, last.end, last.end, [], None, rest)
        yield Catch("exit", handler, leave, place, guarded, job)


def decorated_by(decorator: Ref, root: Place, job: Job) -> Iterator[Catch]:
    """The catches that a decorator puts around the function at `root`."""
    assert isinstance(root.node, Function)
    target = decorator.frame.ref(root.node)
    outer = wrapping_frame(decorator.value, Arguments([target]), decorator.frame)
    guarded = Guarded(root.node.body, root.frame, decorator)
    for frame in _frames_given(outer, target.value) if outer else ():
        holes = [
            node
            for node in walk(frame.node.body)
            if isinstance(node, Call) and isinstance(node.callee, Name)
            if frame.value(node.callee) == target.value
        ]
        if holes and frame.function:
            yield from in_wrapper(frame.function, frame, holes, root, guarded, job)


def _frames_given(outer: Frame, target: Value | None) -> Iterator[Frame]:
    """A decorator's inner functions. One that serves `@name` and `@name()` hands its target on."""
    yield from outer.descendants()
    for node in walk(outer.node.body):
        is_given = isinstance(node, Call) and target in map(outer.value, node.arguments)
        if isinstance(node, Call) and is_given and (inner := calls.function_frame(node, outer)):
            yield from inner.descendants()


def block_calls(function: Function) -> Sequence[Node]:
    """Where a Ruby method or callback runs the block that it was given."""
    names = {each.name for each in function.parameters}

    def runs_block(node: Node) -> bool:
        if isinstance(node, Call):
            return called_name(node) == "call" and spelling(receiver_of(node)) in names
        if isinstance(node, Keyword) and node.name == "&":
            return not node.value.children() or not names.isdisjoint(map(spelling, walk([node])))
        return isinstance(node, Yield)

    return list(filter(runs_block, walk(function.body)))


def in_wrapper(
    function: Function,
    frame: Frame,
    holes: Sequence[Node],
    at: Place,
    guarded: Guarded,
    job: Job | None,
) -> Iterator[Catch]:
    """`holes` are the nodes of the wrapper that stand for the guarded code."""
    for place in places_in(Place(function, frame, at, is_in_wrapper=True), function.body):
        if any(each.contains(hole) for each in guarded_by(place.node) for hole in holes):
            yield from catches_at(place, guarded, job)

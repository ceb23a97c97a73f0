"""Catches that the project's decorators, context managers and block methods put around code."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.flow.solver import steps_of
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.graph.wrapping import block_calls, wrapped_calls
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.retries.forms import catches_at, guarded_by
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Generator, Ref
from lint_retry.model.tree import Call, Constant, Function, Handler, Jump, Node, With, is_loop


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


def decorated_by(decorator: Ref, frame: Frame, caller: Place | None, job: Job) -> Iterator[Catch]:
    """The catches that a decorator puts around the function of a frame."""
    assert frame.function
    guarded = Guarded(frame.function.body, frame, decorator)
    for wrapper, holes in wrapped_calls(decorator, frame.function):
        assert wrapper.function
        yield from in_wrapper(wrapper.function, wrapper, holes, caller, guarded, job)


def in_wrapper(
    function: Function,
    frame: Frame,
    holes: Sequence[Node],
    at: Place | None,
    guarded: Guarded,
    job: Job | None,
) -> Iterator[Catch]:
    """`holes` are the nodes of the wrapper that stand for the guarded code."""
    for step in (each for each in steps_of(function.body, frame) if each.kind == "enter"):
        if any(each.contains(hole) for each in guarded_by(step.node) for hole in holes):
            place = Place(step, frame, function.body, at, is_in_wrapper=True)
            yield from catches_at(place, guarded, job)

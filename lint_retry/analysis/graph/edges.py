"""From a call to the functions of the project that it can run."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.graph.overrides import overrides
from lint_retry.analysis.graph.wrapping import hands_elsewhere
from lint_retry.analysis.jobs.decorators import declarations_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, External, OneOf, Value
from lint_retry.model.tree import Call, Function

EdgeKind = Literal["call", "await", "run", "task", "generator", "elsewhere"]


class Edge(Struct, frozen=True):
    callee: Frame
    kind: EdgeKind
    """`run` is a coroutine that synchronous code runs to its end, on a loop of its own. One that is
    not awaited is a `task`. A decorator can send a function `elsewhere`: to a queue or a thread."""
    is_one_of_several: bool = False

    @property
    def runs_here(self) -> bool:
        return self.kind in ("call", "await", "run")


def edges_at(step: Step, frame: Frame) -> Sequence[Edge]:
    call = step.node
    if type(call) is not Call or step.kind not in ("run", "enter"):
        return ()
    if not calls.may_be_own(call, frame):
        return ()
    return frame.remember(call, partial(_edges, call, step, frame))


def only_makes_coroutines(step: Step, frame: Frame) -> bool:
    """Whether each function that a call may run is one. Its arguments are not evaluated."""
    options = _options(step.node, frame) if type(step.node) is Call else ()
    return bool(options) and all(type(each) is Callable and each.node.is_async for each in options)


def _options(call: Call, frame: Frame) -> Sequence[Value]:
    function = calls.callee(call, frame)
    if function is None or type(function) is External:
        return ()
    if isinstance(function, OneOf):
        return function.options
    return (function, *overrides(function)) if isinstance(function, Callable) else (function,)


def _edges(call: Call, step: Step, frame: Frame) -> Sequence[Edge]:
    if not (options := _options(call, frame)):
        return ()
    if len(options) == 1:
        callee = shared_frame(calls.called_frame(call, frame))
        return [Edge(callee, _kind(callee, call, step))] if callee else ()
    inner = [calls.activation(each, calls.arguments(call, frame), frame) for each in options]
    found = dict.fromkeys(filter(None, map(shared_frame, inner)))
    return [Edge(each, _kind(each, call, step), len(found) > 1) for each in found]


def _kind(callee: Frame, call: Call, step: Step) -> EdgeKind:
    is_awaited = step.is_awaited
    function, scope = callee.function, callee.parent
    if callee.is_generator:
        return "generator"
    if function and scope and function.decorators and _is_sent_away(function, scope):
        return "elsewhere"
    if callee.is_async:
        is_run = isinstance(call.callee, Call) or step.is_run
        is_run = is_run or step.use == "returned"  # Whoever gets it will run it.
        return "await" if is_awaited else "run" if is_run else "task"
    # A plain function that is awaited has been wrapped, or only makes the awaitable.
    return "elsewhere" if is_awaited and function and function.decorators else "call"


def _is_sent_away(function: Function, scope: Frame) -> bool:
    def find() -> bool:
        jobs = declarations_of(function, scope)
        return any(not each.framework.is_in_process for each in jobs) or any(
            hands_elsewhere(scope.ref(each), function) for each in function.decorators
        )

    return scope.world.remember(("sent away", function), find)

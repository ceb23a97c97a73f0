"""From a call to the functions of the project that it can run."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.graph.overrides import overrides
from lint_retry.analysis.graph.wrapping import hands_elsewhere
from lint_retry.analysis.jobs.decorators import declarations_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, OneOf, Value
from lint_retry.model.tree import Call, Function, runs_coroutine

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


def edges_at(step: Step, frame: Frame) -> list[Edge]:
    call = step.node
    if not isinstance(call, Call) or step.kind not in ("run", "enter"):
        return []

    def find() -> list[Edge]:
        found = list(_callees(call, frame))
        return [Edge(each, _kind(each, call, step), len(found) > 1) for each in found]

    return frame.world.remember(("edges", call, frame), find)


def _callees(call: Call, frame: Frame) -> Iterator[Frame]:
    function = calls.callee(call, frame)
    options: list[Value | None] = [*function.options] if isinstance(function, OneOf) else [function]
    options += overrides(function) if isinstance(function, Callable) else ()
    if len(options) == 1:
        inner = [calls.called_frame(call, frame)]
    else:
        inner = [calls.activation(each, calls.arguments(call, frame), frame) for each in options]
    yield from dict.fromkeys(filter(None, map(shared_frame, inner)))


def _kind(callee: Frame, call: Call, step: Step) -> EdgeKind:
    is_awaited = step.is_awaited
    function, scope = callee.function, callee.parent
    if callee.is_generator:
        return "generator"
    if function and scope and function.decorators and _is_sent_away(function, scope):
        return "elsewhere"
    if callee.is_async:
        is_run = isinstance(call.callee, Call) or (step.next and runs_coroutine(step.next.node))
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

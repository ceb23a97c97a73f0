"""How a step can fail while a lock is held."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.contention.holds import suspends
from lint_retry.analysis.graph.edges import edges_at
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.roles import Role
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.raises import ended_by, raised_at
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.summaries.work import deeds
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import ErrorClass, any_error, library_error, ordinary_error
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Call, Raise, Yield, called_name, is_empty, spelling


class Failure(Struct, frozen=True):
    kind: Literal["error", "cancellation", "exit"]
    error: ErrorClass
    is_shown: bool = True
    """False where all that is known is that a call cannot be resolved."""


def failures_at(point: Point) -> Iterator[Reached[Failure]]:
    node, frame = point.node, point.frame

    def own(*failures: Failure) -> Iterator[Reached[Failure]]:
        return (Reached(each, point) for each in failures)

    error = Failure("error", ordinary_error(frame))
    if isinstance(node, Yield) or suspends(point):
        yield from own(error)
        if not frame.is_ruby:
            stop = "GeneratorExit" if isinstance(node, Yield) else "asyncio.CancelledError"
            yield from own(Failure("cancellation", library_error(stop, frame)))
    elif frame.is_ruby and isinstance(node, Call) and spelling(node) == "throw":
        yield from own(Failure("exit", any_error(frame)))
    elif isinstance(node, Call | Raise):
        search = frame.world.remember("failures", lambda: Search(_failures, leaves=_leaves))
        yield from search.at(point)


def _failures(point: Point) -> Iterator[Failure]:
    node, frame = point.node, point.frame
    unknown = Failure("error", ordinary_error(frame), is_shown=False)
    if known := [Failure("error", each.error) for each in raised_at(point)]:
        # An abstract method stands for code that is somewhere else.
        yield from [unknown] if isinstance(node, Raise) and is_empty(frame.node.body) else known
    elif isinstance(node, Raise) and (node.error or not point.step.context.handler):
        yield Failure("error", unknown.error, is_shown=not point.step.context.handler)
    elif isinstance(node, Raise) or (isinstance(node, Call) and _is_unknown_work(node, point)):
        yield unknown


def _is_unknown_work(call: Call, point: Point) -> bool:
    frame = point.frame
    if point.takes or edges_at(point.step, frame):
        return False
    path, infallible = calls.callee_path(call, frame), frame.catalog.infallible
    # An object of a library that the catalog does not know is as unknown as any other.
    guess = "" if frame.catalog.covers(path) else f"?.{called_name(call)}"
    if matches(path, infallible) or matches(guess, infallible):
        return False
    found = deeds([Place(point.step, frame, frame.node.body)], with_cleanup=True)
    return any(each.role not in (Role.LOGS, Role.TRACKS) for each in found)


def _leaves(failure: Failure, point: Point) -> bool:
    return ended_by(failure.error, point.step.on_error, point.frame) is None

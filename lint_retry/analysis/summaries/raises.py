"""The errors that code is seen to raise, and the handlers that they meet."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import steps_of
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import (
    ErrorClass,
    classes_caught,
    error_class,
    error_classes,
    library_error,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import truth
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Call, Handler, Keyword, Node, Raise, With, called_name


class Raised(Struct, frozen=True):
    """Most calls cannot be resolved, so whatever is not listed may be raised all the same."""

    error: ErrorClass
    is_by_library: bool = False


def raised_in(body: list[Node], frame: Frame) -> Iterator[Reached[Raised]]:
    """What can leave some code, each with the chain that shows it."""
    search: Search[Raised] = frame.world.remember(
        "raises", lambda: Search(raised_at, leaves=_leaves)
    )
    for point in (Point(each, frame) for each in steps_of(body, frame) if each.on_error):
        yield from (each for each in search.at(point) if _leaves(each.what, point))


def raised_at(point: Point) -> Iterator[Raised]:
    node, frame, catalog = point.node, point.frame, point.frame.catalog
    if isinstance(node, Raise) and (error := error_class(frame.value(node.error), frame)):
        yield Raised(error)
    if not isinstance(node, Call):
        return
    path = calls.callee_path(node, frame)
    if called_name(node) in vocabulary(catalog).signal_raisers:
        signal = catalog.signal_raisers.get(path)
        flag = signal and calls.arguments(node, frame).keywords.get(signal.unless_false or "")
        if signal and (not flag or truth(flag.value)):
            yield Raised(library_error(signal.classes[0], frame), is_by_library=True)
    elif entry := catalog.blocking(path):
        yield from (Raised(library_error(each, frame), True) for each in entry.raises)


def _leaves(raised: Raised, point: Point) -> bool:
    return ended_by(raised.error, point.step.on_error, point.frame) is None


def ended_by(error: ErrorClass, landing: Step | None, frame: Frame) -> Node | None:
    """The handler or suppression that keeps an error in this body, from a landing outwards."""
    while landing:
        node = landing.node
        if isinstance(node, Handler) and _takes(classes_caught(node, frame), error):
            ways_out = exits(node.body, frame, handled=error)
            if not any(each.kind == "reraise" for each in ways_out):
                return node
            landing = landing.other
        elif _takes(error_classes(map(frame.ref, suppressed_by(node, frame) or ())), error):
            return node
        else:
            landing = landing.on_error
    return None


def suppressed_by(statement: Node, frame: Frame) -> list[Node] | None:
    """The classes that a `with` or a block drops, if it is one of the catalog's suppressors."""
    call = statement.manager if isinstance(statement, With) else statement
    if isinstance(call, Call) and calls.is_described(call, frame, frame.catalog.suppressors):
        return [each for each in call.arguments if not isinstance(each, Keyword)]
    return None


def _takes(classes: list[ErrorClass], error: ErrorClass) -> bool:
    return any(each.catches(error) for each in classes)

"""What a handler does instead of raising: saving the failure, answering someone, or logging."""

from collections.abc import Iterable

from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.retries.aftermath import reactions
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.roles import (
    Role,
    is_only_a_message,
    speaks_of_failure,
)
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.summaries.work import Deed, deeds
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.error_uses import is_error
from lint_retry.analysis.values.errors import classes_caught, ordinary_error
from lint_retry.analysis.values.kinds import Known
from lint_retry.model.tree import Assign, Call, Jump, called_name, walk


def handler_deeds(catch: Catch) -> list[Deed]:
    places = places_in(catch.handler.body, catch.frame)
    return catch.frame.world.remember(
        ("deeds", catch.handler, catch.frame), lambda: [*deeds(places)]
    )


def saves_failure(catch: Catch) -> bool:
    """In the handler, in what reacts to it later, or in a handler that the error has passed."""
    guarded = places_in(catch.guarded.nodes, catch.guarded.frame)
    passed = deeds(filter(_is_passed_by_errors, reach(guarded)), with_cleanup=True)
    later = deeds(reactions(catch), with_cleanup=True)
    own = places_in(catch.handler.body, catch.frame)
    return _is_recorded(own) or any(
        _is_a_record(each) for found in (handler_deeds(catch), passed, later) for each in found
    )


def _is_passed_by_errors(place: Place) -> bool:
    """Whether it is in a handler that takes any error, and raises it on to its callers."""
    handler, frame = place.step.context.handler, place.frame
    if handler is None:
        return False
    is_broad = any(each.catches(ordinary_error(frame)) for each in classes_caught(handler, frame))
    return is_broad and all(each.keeps_failure for each in exits(handler.body, frame))


def _is_recorded(places: Iterable[Place]) -> bool:
    """By a function that the catalog or the configuration names for that."""
    return any(
        isinstance(each.node, Call)
        and calls.is_described(each.node, each.frame, each.frame.catalog.records)
        for each in reach(places)
    )


def _is_a_record(deed: Deed) -> bool:
    place = deed.place
    if deed.role not in (Role.SAVES, Role.WORKS) or _is_no_amends(deed):
        return False
    is_stored = deed.is_effect or isinstance(place.node, Assign)
    return is_stored and any(speaks_of_failure(e.node, e.frame) for e in place.outwards())


def _is_no_amends(deed: Deed) -> bool:
    node, frame = deed.place.node, deed.place.frame
    return isinstance(node, Call) and (
        is_only_a_message(node, frame)
        or calls.is_described(node, frame, frame.catalog.false_records)
    )


def does_other_work(catch: Catch) -> bool:
    """Whether the handler answers someone, hands the work on, or does it another way."""
    found = handler_deeds(catch)
    # What a function does on its way to a tracker is part of telling the tracker.
    telling = {_outermost(each) for each in found if each.role is Role.TRACKS}
    return any(
        each.role is Role.WORKS and not _is_no_amends(each) and _outermost(each) not in telling
        for each in found
    )


def _outermost(deed: Deed) -> object:
    return list(deed.place.outwards())[-1].node


def saves_a_stand_in(catch: Catch) -> bool:
    """Whether a value that the handler sets in place of the work's is stored later."""
    has_own = any(isinstance(each, Assign) for each in walk(catch.handler.body))
    return has_own and any(each.role is Role.SAVES for each in deeds(reactions(catch)))


def leaves_a_trace(catch: Catch) -> bool:
    """A line in a log, a tracker's event, or a result that tells of the failure."""
    if any(each.role in (Role.LOGS, Role.TRACKS) for each in handler_deeds(catch)):
        return True
    frame = catch.frame
    results = (each.value for each in walk(catch.handler.body) if isinstance(each, Jump))
    return any(
        each and (speaks_of_failure(each, frame) or frame.value(each) == Known(False))
        for each in results
    )


def keeps_the_error(catch: Catch) -> bool:
    """Whether the exception itself is stored or returned, for someone else to raise."""
    for node in walk(catch.handler.body):
        is_added = isinstance(node, Call) and called_name(node) in ("append", "<<")
        kept = node.arguments if isinstance(node, Call) and is_added else []
        kept = [node.value] if isinstance(node, Assign | Jump) and node.value else kept
        if any(is_error(each, catch.frame) for each in kept):
            return not catch.place.step.context.loop
    return False

"""Control-flow exceptions that can reach a catch."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.flow.awaiting import awaits_arguments, waits_for_all
from lint_retry.analysis.flow.solver import steps_of
from lint_retry.analysis.graph.places import places_in, reach
from lint_retry.analysis.retries.aftermath import is_raised_later, later_work, rest_of_job
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.requests import is_false_request
from lint_retry.analysis.retries.stakes import guarded_work
from lint_retry.analysis.retries.swallows import isolates_item
from lint_retry.analysis.scopes.kinds import Reactor, Scopes, Shield, Timeout, of_kind
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.raises import raised_in
from lint_retry.analysis.summaries.waits import is_suspension, wait_search
from lint_retry.analysis.values.errors import ErrorClass, library_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog import schema
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Await, Call, called_name, is_loop, walk

_OVERRUN = schema.Signal(
    classes=(),
    kind="time-limit",
    consequence="the code runs on past the timeout, which fires only once",
)


class IncomingSignal(Struct, frozen=True):
    error: ErrorClass
    entry: schema.Signal
    origin: Ref | None = None
    """Where it is raised, or the limit that raises it."""
    is_sure: bool = True


def _entry(error: ErrorClass | None, frame: Frame) -> schema.Signal | None:
    names = sorted(error.lineage, key=lambda name: name != error.name) if error else ()
    return next(filter(None, map(frame.catalog.signals.get, names)), None)


def raised_inside(catch: Catch) -> Iterator[IncomingSignal]:
    """Requests that the guarded code visibly raises, and that this handler receives."""
    frame = catch.guarded.frame
    requests = (each for each in frame.catalog.all_signals if each.kind == "request")
    if not any(catch.receives(library_error(each.classes[0], frame)) for each in requests):
        return
    for raised in raised_in(catch.guarded.nodes, frame):
        error = raised.what.error
        if is_false_request(raised.what, catch.job):
            continue  # Nothing is queued, and to let it through would lose the job.
        if (entry := _entry(error, frame)) and entry.kind == "request" and catch.receives(error):
            yield IncomingSignal(error, entry, raised.point.ref, not raised.is_one_of_several)


def is_passed_on(signal: IncomingSignal, catch: Catch) -> bool:
    """Whether a handler raises a request again, or makes anew one that has no effect until then."""
    ways_out = catch.exits_for(signal.error)
    if any(each.kind == "reraise" for each in ways_out):
        return True
    is_repeated = all(each.error and each.error.catches(signal.error) for each in ways_out)
    return is_repeated and not signal.entry.raised_by


def may_be_retried_anyway(signal: IncomingSignal, catch: Catch) -> bool:
    """A request that has no effect until it is raised then loses only its delay."""
    job = catch.job
    if (
        not job
        or signal.entry.raised_by
        or not matches(signal.error.name, job.framework.retry_raised)
    ):
        return False
    return any(
        each.kind == "request" or (each.error and job.policy.is_retried and job.retries(each.error))
        for each in catch.exits_for(signal.error)
    )


def named_stop(catch: Catch) -> IncomingSignal | None:
    """A cancellation or shutdown that the handler names."""
    for error in catch.classes:
        entry = _entry(error, catch.frame)
        if entry and entry.kind in ("cancel", "shutdown") and catch.receives(error):
            return IncomingSignal(error, entry)
    return None


def from_outside(catch: Catch, scopes: Scopes) -> Iterator[IncomingSignal]:
    """The limits, shutdowns and cancellations that can be raised in the guarded code."""
    frame = catch.frame
    timeouts = [each for each in of_kind(Timeout, scopes) if not _is_set_each_time(each, catch)]
    found: list[tuple[ErrorClass | None, Ref | None]]
    found = [(each.raises, each.site) for each in reversed(timeouts)]
    found += [(each.stops_with, each.site) for each in of_kind(Reactor, scopes)]
    found += [
        (library_error(each, frame), None) for each in (catch.job.interrupts if catch.job else ())
    ]
    for error, origin in found:
        entry = _entry(error, frame) or _OVERRUN
        if error and (
            entry.kind != "cancel" or (can_suspend(catch) and not of_kind(Shield, scopes))
        ):
            yield IncomingSignal(error, entry, origin)


def can_suspend(catch: Catch) -> bool:
    """Outside a coroutine, a cancellation is raised wherever the thread or fiber happens to be."""
    return not catch.guarded.frame.is_async or any(map(is_suspension, walk(catch.guarded.nodes)))


def _is_set_each_time(timeout: Timeout, catch: Catch) -> bool:
    """A limit on one turn of a loop has done its work when the loop moves on."""
    site = timeout.site
    place = next((each for each in catch.place.outwards() if each.step.context.loop), None)
    loop = place.step.context.loop if place and place.frame.source is site.frame.source else None
    return loop is not None and loop.contains(site.node)


def carries_on(catch: Catch) -> bool:
    """Whether there is more work to do after the handler."""
    if catch.place.step.context.is_cleanup:
        return False
    goes_on = catch.can_exit("fall", "continue", "return", "break")
    # A coroutine that never suspends again has as good as ended.
    later = (e for e in later_work(catch) if e.place.step.is_awaited or not e.place.frame.is_async)
    has_more = catch.can_exit("retry") or (goes_on and (isolates_item(catch) or any(later)))
    return has_more and not is_raised_later(catch)


def loops_on(catch: Catch) -> bool:
    """Whether the work after the handler repeats, and so need not end soon."""
    later = (each for places in rest_of_job(catch) for each in places)
    repeats = any(each.step.context.loop for each in later)
    return repeats or catch.can_exit("retry") or isolates_item(catch)


def is_where_time_goes(catch: Catch) -> bool:
    """A timer fires once, so it lands in code that waits, or that is the work of a loop."""
    nodes, frame = catch.guarded.nodes, catch.guarded.frame
    search = wait_search(frame.world, awaits=True)
    waits = (each for step in steps_of(nodes, frame) for each in search.at(Point(step, frame)))
    if any(map(is_suspension, walk(nodes))) or any(not each.what.entry.is_brief for each in waits):
        return True
    repeats = isolates_item(catch) or any(map(is_loop, walk(nodes)))
    return repeats and any(each.is_effect for each in guarded_work(catch))


def awaits_cancelled_task(catch: Catch) -> bool:
    """`task.cancel()`, then `await task`: the cancellation that is caught is the task's own."""
    awaited = [each.value for each in walk(catch.guarded.nodes) if isinstance(each, Await)]
    frame, through = catch.guarded.frame, [each for each in awaited if isinstance(each, Call)]
    is_on_tasks = all(awaits_arguments(e, frame) or waits_for_all(e, frame) for e in through)
    return bool(awaited) and is_on_tasks and (not through or _stops_a_task(frame))


def _stops_a_task(frame: Frame) -> bool:
    """Whether a function, or one that it defines or calls, uses a task's method for that."""
    methods = {name for e in frame.catalog.all_spawns if e.kind == "task" for name in e.stop}
    starts = (place for each in frame.descendants() for place in places_in(each.node.body, each))
    return any(isinstance(e.node, Call) and called_name(e.node) in methods for e in reach(starts))

"""Control-flow exceptions that can reach a catch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lint_retry.analysis.effort import Effort, call_effort, is_reporting
from lint_retry.analysis.retries.aftermath import is_raised_later
from lint_retry.analysis.retries.amends import records_failure
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.places import is_loop
from lint_retry.analysis.scopes.kinds import Reactor, Scopes, Shield, Timeout, of_kind
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import ErrorClass, classes_caught, error_class, library_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, truth
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Await,
    Call,
    Name,
    Node,
    Raise,
    Try,
    called_name,
    is_definition,
    spelling,
    walk,
)

_DEEPEST_HELPER = 3
_ONE_STEP_SECONDS = 600
"""A longer limit is used up by loops, and not by any one step."""
_OVERRUN = schema.Signal(
    classes=(),
    kind="time-limit",
    consequence="the code runs on past the timeout, which fires only once",
)


@dataclass(frozen=True)
class Signal:
    error: ErrorClass
    entry: schema.Signal
    origin: Ref | None = None
    """Where it is raised, or the limit that raises it."""


def _entry(error: ErrorClass | None, frame: Frame) -> schema.Signal | None:
    names = sorted(error.lineage, key=lambda name: name != error.name) if error else ()
    return next(filter(None, map(frame.catalog.signals.get, names)), None)


def raised_inside(catch: Catch) -> Iterator[Signal]:
    """Requests that the guarded code visibly raises."""
    return _raised(catch.guarded.nodes, catch.guarded.frame, catch, 0)


def _raised(nodes: Sequence[Node], frame: Frame, catch: Catch, depth: int) -> Iterator[Signal]:
    for node in nodes:
        if isinstance(node, Try):
            for signal in _raised(node.body, frame, catch, depth):
                if _passes(signal, node, frame):
                    yield signal
            yield from _raised(node.children()[len(node.body) :], frame, catch, depth)
        elif not is_definition(node):
            yield from _raised(node.children(), frame, catch, depth)
            yield from _raised_by(node, frame, catch, depth)


def _passes(signal: Signal, node: Try, frame: Frame) -> bool:
    for handler in node.handlers:
        if any(each.catches(signal.error) for each in classes_caught(handler, frame)):
            return any(isinstance(each, Raise) and each.error is None for each in handler.body)
    return True


def _raised_by(node: Node, frame: Frame, catch: Catch, depth: int) -> Iterator[Signal]:
    catalog = frame.catalog
    if isinstance(node, Raise) and node.error and _is_worth_resolving(node.error, frame):
        error = error_class(frame.value(node.error), frame)
        if error and (entry := _entry(error, frame)) and entry.kind == "request":
            yield Signal(error, entry, frame.ref(node))
    if not isinstance(node, Call) or is_reporting(node):
        return
    name = called_name(node)
    if name in vocabulary(catalog).signal_raisers:
        entry = catalog.signal_raisers.get(calls.callee_path(node, frame))
        flag = entry and calls.arguments(node, frame).keywords.get(entry.unless_false or "")
        if entry and (not flag or truth(flag.value)):
            yield Signal(library_error(entry.classes[0], frame), entry, frame.ref(node))
    elif depth < _DEEPEST_HELPER and _may_signal(node, frame, catch):
        inner = calls.function_frame(node, frame)
        for signal in _raised(inner.node.body, inner, catch, depth + 1) if inner else ():
            yield Signal(signal.error, signal.entry, frame.ref(node))


def _is_worth_resolving(error: Node, frame: Frame) -> bool:
    return not isinstance(error, Name) or error.id not in frame.bindings.names or not frame.function


def _may_signal(call: Call, frame: Frame, catch: Catch) -> bool:
    """A function of this file, or one that is handed the job's own first argument."""
    function = catch.job.frame.function if catch.job else None
    first = function.parameters[0].name if function and function.parameters else None
    is_task = first in ("self", "task", "ctx", "context") and first in map(spelling, call.arguments)
    return is_task or calls.may_be_local(call, frame)


def is_passed_on(signal: Signal, catch: Catch) -> bool:
    """Whether a handler raises a request again, or makes anew one that has no effect until then."""
    if catch.can_exit("reraise"):
        return True
    is_repeated = all(each.error and each.error.catches(signal.error) for each in catch.exits)
    return is_repeated and not signal.entry.raised_by


def named_stop(catch: Catch) -> Signal | None:
    """A cancellation or shutdown that the handler names."""
    for error in catch.classes:
        entry = _entry(error, catch.frame)
        if entry and entry.kind in ("cancel", "shutdown") and catch.receives(error):
            return Signal(error, entry)
    return None


def from_outside(catch: Catch, scopes: Scopes) -> Iterator[Signal]:
    """The limits, shutdowns and cancellations that can be raised in the guarded code."""
    frame = catch.frame
    timeouts = [each for each in of_kind(Timeout, scopes) if not _is_set_each_time(each, catch)]
    incoming = [(each.raises, each.site) for each in reversed(timeouts)]
    incoming += [(each.stops_with, each.site) for each in of_kind(Reactor, scopes)]
    found: list[tuple[ErrorClass | None, Ref | None]] = list(incoming)
    found += [
        (library_error(each, frame), None) for each in (catch.job.interrupts if catch.job else ())
    ]
    can_suspend = frame.is_ruby or any(_suspends(each) for each in walk(catch.guarded.nodes))
    for error, origin in found:
        entry = _entry(error, frame) or _OVERRUN
        if error and (entry.kind != "cancel" or (can_suspend and not of_kind(Shield, scopes))):
            yield Signal(error, entry, origin)


def _is_set_each_time(timeout: Timeout, catch: Catch) -> bool:
    """A limit on one turn of a loop has done its work when the loop moves on."""
    loop, site = catch.place.loop, timeout.site
    return (
        loop is not None
        and loop.frame.source is site.frame.source
        and loop.node.contains(site.node)
    )


def _suspends(node: Node) -> bool:
    return isinstance(node, Await) or (not is_definition(node) and getattr(node, "is_async", False))


def carries_on(catch: Catch) -> bool:
    """Whether there is more work to do after the handler."""
    place, loop = catch.place, catch.place.loop
    if place.is_cleanup or catch.guarded.effort < Effort.CHORE or is_raised_later(catch):
        return False
    if catch.can_exit("retry") or (loop and catch.can_exit("fall", "continue")):
        return True
    if loop and loop.frame is not catch.frame and catch.can_exit("return"):
        return True
    # What follows a recorded failure, or the job's last call into shared code, is the finishing up.
    is_shared = (
        catch.job is not None and catch.guarded.frame.source is not catch.job.home.frame.source
    )
    if is_shared or not catch.can_exit("fall") or records_failure(catch.handler.body, catch.frame):
        return False
    later = walk(node for node, _ in place.after())
    return place.effort_after() is Effort.WORK and (
        not catch.frame.is_async or any(map(_suspends, later))
    )


def is_where_time_goes(catch: Catch, scopes: Scopes) -> bool:
    """A timer fires once, so it lands in code that repeats or waits, not in a short call."""
    frame, nodes = catch.guarded.frame, list(walk(catch.guarded.nodes))
    if catch.guarded.effort >= Effort.LOOKUP and (catch.place.loop or any(map(is_loop, nodes))):
        return True
    made = [each for each in nodes if isinstance(each, Call)]
    if any(map(_suspends, nodes)) or any(_waits(each, frame) for each in made):
        return True
    is_tight = any((each.seconds or 0) <= _ONE_STEP_SECONDS for each in of_kind(Timeout, scopes))
    return is_tight and any(_is_step(each, frame) for each in made)


def _waits(call: Call, frame: Frame) -> bool:
    return frame.catalog.blocking(calls.callee_path(call, frame)) is not None


def _is_step(call: Call, frame: Frame) -> bool:
    """Work by a function, or by a method of the project's own."""
    is_work = call_effort(call, frame, is_result_used=False) is Effort.WORK
    return is_work and (isinstance(call.callee, Name) or bool(calls.function_frame(call, frame)))


def awaits_cancelled_task(catch: Catch) -> bool:
    """`task.cancel()`, then `await task`: the cancellation that is caught is the task's own."""
    frame = catch.guarded.frame
    awaited = [each.value for each in walk(catch.guarded.nodes) if isinstance(each, Await)]
    cancels = any(
        isinstance(each, Call) and "cancel" in called_name(each).lower()
        for each in walk(frame.node.body, into_definitions=True)
    )
    is_on_tasks = all(
        not isinstance(each, Call) or called_name(each) in ("gather", "wait", "wait_for", "shield")
        for each in awaited
    )
    is_task_object = all(not isinstance(each, Call) for each in awaited)
    return bool(awaited) and is_on_tasks and (cancels or is_task_object)

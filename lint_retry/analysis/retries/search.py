"""Searching a job, and every function that it calls, for catches."""

from collections.abc import Hashable, Iterator

from lint_retry.analysis.flow.awaiting import is_awaited_later
from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.edges import Edge
from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.discovery import is_job
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.aftermath import work_after
from lint_retry.analysis.retries.callbacks import callback_catches
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.retries.forms import catches_at, guarded_by
from lint_retry.analysis.retries.wrappers import decorated_by, wrapped_around
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.values.constants import constant
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Instance, Known, Ref, Type
from lint_retry.model.tree import Call, Name, spelling


def job_catches(job: Job) -> list[Catch]:
    """A function is searched by the first route on which its failure is the job's, and by the
    first on which that is in doubt."""
    found = [c for each in job.wrappers for c in decorated_by(each, job.frame, None, job)]
    direct: set[Place | None] = {None}

    def follows(place: Place, edge: Edge) -> str | None:
        if place.step.context.is_cleanup or not _fails_with(place, edge):
            return None
        if _is_a_job(place, edge, job):
            return None
        if place.caller in direct and not edge.is_one_of_several and _ends_its_function(place):
            direct.add(place)
        return "direct" if place in direct else "in doubt"

    entered: set[tuple[Place | None, Frame]] = {(None, job.frame)}
    met: dict[Hashable, list[Frame]] = {}
    for place in reach(places_in(job.body, job.frame), follows):
        frame = place.frame
        if (place.caller, frame) not in entered and frame.function and frame.parent:
            entered.add((place.caller, frame))
            for decorator in map(frame.parent.ref, frame.function.decorators):
                found += decorated_by(decorator, frame, place.caller, job)
        # Every job that uses a function would repeat what guards its clean-up.
        if place.step.kind != "enter" or (place.caller and place.step.context.is_cleanup):
            continue
        if catches := list(_own_catches(place, job)):
            route = (place.caller in direct, place.is_one_of_several)
            alike = met.setdefault((place.step, *route, *_choices_made_for(frame)), [])
            if all(_steps_chosen(each) != _steps_chosen(frame) for each in alike):
                alike.append(frame)
                found += catches
    return [*found, *callback_catches(job)]


def _choices_made_for(frame: Frame) -> Iterator[Hashable]:
    """The flags and the code that a function is given. A string counts by the steps it chooses."""
    for passed in (frame.receiver, *frame.passed.values()):
        match value := passed.value if isinstance(passed, Ref) else passed:
            case Known(value=str(text)):
                yield bool(text)
            case Instance():
                yield value.type
            case _:
                yield value if isinstance(value, Known | Callable | Type) else None


def _steps_chosen(frame: Frame) -> frozenset[Step]:
    """The function's own, and those of the helpers to which it passes a constant on."""

    def passes_on(_: Place, edge: Edge) -> bool:
        refs = (each for each in edge.callee.passed.values() if isinstance(each, Ref))
        return any(type(each.expression) is Name and constant(each) for each in refs)

    def find() -> frozenset[Step]:
        return frozenset(each.step for each in reach(places_in(frame.node.body, frame), passes_on))

    return frame.remember("chosen", find)


def local_catches(point: Point) -> Iterator[Catch]:
    """The catches at a point of code that may be no job."""
    body = (point.spawned_in or point.frame.node).body
    return _own_catches(Place(point.step, point.frame, body), None)


def _own_catches(place: Place, job: Job | None) -> Iterator[Catch]:
    if place.step.kind == "enter" and (body := guarded_by(place.node)):
        yield from catches_at(place, Guarded(body, place.frame), job)
        yield from wrapped_around(place, job)


def _fails_with(place: Place, edge: Edge) -> bool:
    """Whether an error of the callee's would come to its caller."""
    if edge.kind == "task" and isinstance(place.node, Call):
        return is_awaited_later(place.node, place.frame)
    return edge.runs_here


def _ends_its_function(place: Place) -> bool:
    step = place.step
    is_alone = step.use in ("dropped", "returned") and step.context.loop is None
    return is_alone and not any(work_after(place))


def _is_a_job(place: Place, edge: Edge, job: Job) -> bool:
    """Its catches are reported as its own. What `super` runs is the base class's job."""
    function, scope = edge.callee.function, edge.callee.parent
    if function is None or scope is None:
        return True
    is_super = place.frame is job.frame and spelling(place.node).partition(".")[0] == "super"
    return is_super or scope.world.remember(
        ("is job", function), lambda: is_job(Callable(function, scope))
    )

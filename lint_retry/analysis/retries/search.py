"""Searching a job's body, and the helpers that do its work, for catches."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lint_retry.analysis.effort import Effort, call_effort
from lint_retry.analysis.jobs.discovery import is_job
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.callbacks import callback_catches
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.retries.forms import catches_at, guarded_by
from lint_retry.analysis.retries.places import Place, places_in
from lint_retry.analysis.retries.wrappers import decorated_by, wrapped_around
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable
from lint_retry.model.tree import Call, Function, Node, Operation, called_name, spelling

_MOST_VISITS = 3
_DEEPEST_SIDE_STEP = 4


def job_catches(job: Job) -> list[Catch]:
    root = _root(job.frame, job.body)
    found = _Search(job).inside(root, job.body, 0)
    found += [each for decorator in job.wrappers for each in decorated_by(decorator, root, job)]
    return [*found, *callback_catches(job, root)]


def local_catches(frame: Frame) -> Iterator[Catch]:
    """The catches of code that is no job, without those of its helpers."""
    for place in places_in(_root(frame, frame.node.body), frame.node.body):
        yield from _own_catches(place, None)


def _root(frame: Frame, body: list[Node]) -> Place:
    function = frame.function
    node = function if function and function.body is body else Operation(0, 0, "do", body)
    return Place(node, frame, None)


def _own_catches(place: Place, job: Job | None) -> Iterator[Catch]:
    if body := guarded_by(place.node):
        yield from catches_at(place, Guarded(body, place.frame), job)
        yield from wrapped_around(place, job)


def _is_spawned(place: Place) -> bool:
    """A coroutine that becomes a task of its own runs beside the job, and is no part of it."""
    outer = place.parent.node if place.parent else None
    return isinstance(outer, Call) and called_name(outer) in ("create_task", "ensure_future")


class _Search:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.visits: Counter[Function] = Counter()

    def inside(self, root: Place, nodes: Sequence[Node], depth: int) -> list[Catch]:
        """`depth` counts the helpers on the way here that are not the whole of the job's work."""
        found: list[Catch] = []
        for place in list(places_in(root, nodes)):
            is_shared = root.parent and place.frame.source is not self.job.home.frame.source
            if not (is_shared and place.is_cleanup):  # Every job that uses it would repeat it.
                found += _own_catches(place, self.job)
            if isinstance(place.node, Call) and not place.node.block:
                found += self._in_helper(place, place.node, depth)
        return found

    def _in_helper(self, place: Place, call: Call, depth: int) -> list[Catch]:
        frame = place.frame
        is_callback = spelling(call) in frame.passed
        is_nearby = depth < _DEEPEST_SIDE_STEP and (is_callback or calls.may_be_local(call, frame))
        is_work = call_effort(call, frame, is_result_used=place.is_result_used) is Effort.WORK
        is_the_work = is_work and not place.has_other_work
        if not (is_nearby or is_the_work) or place.is_cleanup or _is_spawned(place):
            return []
        function, inner = calls.callee(call, frame), calls.function_frame(call, frame)
        if not isinstance(function, Callable) or inner is None or inner.is_generator:
            return []
        is_at_home = inner.source is self.job.home.frame.source
        # What `super` runs is reported as the job of the class that has it.
        is_other_job = spelling(call).partition(".")[0] == "super" or is_job(function)
        if is_other_job or function.node is self.job.frame.node or not (is_at_home or is_the_work):
            return []
        self.visits[function.node] += 1
        if self.visits[function.node] > _MOST_VISITS:
            return []
        root = Place(function.node, inner, place)
        found = self.inside(root, function.node.body, depth + (not is_the_work))
        for decorator in function.node.decorators if is_the_work else ():
            found += decorated_by(function.scope.ref(decorator), root, self.job)
        return found

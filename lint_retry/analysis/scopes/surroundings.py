"""The timeouts that a project puts around the whole of a job."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lint_retry.analysis.graph.wrapping import block_calls, wrapped_calls
from lint_retry.analysis.jobs.active_job import around_callbacks, owners_of
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.scopes.effects import Effects
from lint_retry.analysis.scopes.kinds import Timeout, of_kind
from lint_retry.analysis.scopes.paths import MANAGERS, regions
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import Call, Keyword, Node


def timeouts_around(job: Job) -> Iterator[Timeout]:
    """By its decorators and callbacks. One that a run may go without has no known length."""
    if (function := job.frame.function) is None:
        return
    yield from of_kind(Timeout, MANAGERS.opened_for_whole(job.frame))
    for decorator in job.wrappers:
        for frame, holes in wrapped_calls(decorator, function):
            yield from _around(holes, frame)
    for owner in owners_of(job.declaration):
        for declaration, callback, frame in around_callbacks(job, owner):
            has_condition = any(isinstance(e, Keyword) for e in declaration.node.children())
            for each in _around(block_calls(callback), frame):
                yield replace(each, seconds=None) if has_condition else each


def _around(holes: Sequence[Node], frame: Frame) -> Iterator[Timeout]:
    for point in regions(frame).points:
        node, scopes = point.node, point.scopes
        if isinstance(node, Call) and any(each in holes for each in node.arguments):
            scopes += tuple(Effects(frame, MANAGERS).at(point.step).encloses)
        elif node not in holes:
            continue
        for each in of_kind(Timeout, scopes):
            yield (
                each
                if len(holes) == 1 and each not in point.unsure
                else replace(each, seconds=None)
            )

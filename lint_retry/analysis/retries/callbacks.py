"""Active Job's callbacks, which can end an error outside `perform`."""

from collections.abc import Iterator

from lint_retry.analysis.flow.solver import graph_of
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.graph.wrapping import block_calls
from lint_retry.analysis.jobs.active_job import around_callbacks, handler_code
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.retries.wrappers import in_wrapper
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Call, Handler, Keyword, Node


def callback_catches(job: Job) -> Iterator[Catch]:
    root = Place(graph_of(job.body, job.frame).end, job.frame, job.body)
    guarded = Guarded(job.body, job.frame)
    for _, function, frame in around_callbacks(job, job.declaration.owner):
        yield from in_wrapper(function, frame, block_calls(function), None, guarded, job)
    # The last declaration that matches an error is the one that gets it.
    later: list[Ref] = []
    for handling in job.policy.handlers:
        ref, call = handling.site, handling.site.node
        assert isinstance(call, Call)
        classes: list[Node] = [each for each in call.arguments if not isinstance(each, Keyword)]
        code = handler_code(handling, job)
        header_end = call.block.start if call.block else call.end
        handler = Handler(
            call.start, call.end, header_end, classes, None, code[0].body if code else []
        )
        if classes and handling.kind == "discard":
            yield Catch("discard_on", handler, ref.frame, root, guarded, job, later, ref.frame)
        elif classes and handling.kind == "rescue" and code:
            yield Catch("rescue_from", handler, code[1], root, guarded, job, later, ref.frame)
        later = [*later, ref.frame.ref(handler)]

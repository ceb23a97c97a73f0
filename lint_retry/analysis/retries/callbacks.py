"""Active Job's callbacks, which can end an error outside `perform`."""

from collections.abc import Iterator

from lint_retry.analysis.flow.solver import graph_of
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.graph.wrapping import block_calls
from lint_retry.analysis.jobs.active_job import classes_of, declarations
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.retries.wrappers import in_wrapper
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Callable, Known, Ref
from lint_retry.model.tree import Call, Function, Handler, Keyword, Node


def _declared(job: Job, *names: str) -> list[Ref]:
    owner = job.declaration.owner
    return list(declarations(owner, *names)) if owner and job.frame.is_ruby else []


def callback_code(declaration: Ref, named: Ref | None, job: Job) -> tuple[Function, Frame] | None:
    """A callback's block, or the method or lambda that it names, as run on the job."""
    assert isinstance(declaration.node, Call)
    frame, receiver = declaration.frame, job.frame.receiver
    if block := declaration.node.block:
        return block, Frame(frame.world, frame.source, frame.node, frame.parent, receiver)
    value = named.value if named else None
    method = attribute(receiver, str(value.value), frame) if isinstance(value, Known) else value
    inner = calls.activation(method, Arguments(), frame) if isinstance(method, Callable) else None
    return (inner.function, inner) if inner and inner.function else None


def callback_catches(job: Job) -> Iterator[Catch]:
    root = Place(graph_of(job.body, job.frame).end, job.frame, job.body)
    guarded = Guarded(job.body, job.frame)
    for ref in _declared(job, "around_perform"):
        if code := callback_code(ref, next(iter(classes_of(ref)), None), job):
            yield from in_wrapper(*code, block_calls(code[0]), None, guarded, job)
    # The last declaration that matches an error is the one that gets it.
    later: list[Ref] = []
    for handling in job.policy.handlers:
        ref, call = handling.site, handling.site.node
        assert isinstance(call, Call)
        classes: list[Node] = [each for each in call.arguments if not isinstance(each, Keyword)]
        code = callback_code(ref, calls.arguments(call, ref.frame).keywords.get("with"), job)
        header_end = call.block.start if call.block else call.end
        handler = Handler(
            call.start, call.end, header_end, classes, None, code[0].body if code else []
        )
        if classes and handling.kind == "discard":
            yield Catch("discard_on", handler, ref.frame, root, guarded, job, later, ref.frame)
        elif classes and handling.kind == "rescue" and code:
            yield Catch("rescue_from", handler, code[1], root, guarded, job, later, ref.frame)
        later = [*later, ref.frame.ref(handler)]

"""Active Job's callbacks, which can end an error outside `perform`."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.active_job import classes_of, declarations
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch, Form
from lint_retry.analysis.retries.places import Place
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Callable, Known, Ref
from lint_retry.model.tree import Call, Function, Handler, called_name


def _declared(job: Job, *names: str) -> list[Ref]:
    owner = job.declaration.owner
    return list(declarations(owner, *names)) if owner and job.frame.is_ruby else []


def _code(declaration: Ref, named: Ref | None, job: Job) -> tuple[Function, Frame] | None:
    """A callback's block, or the method or lambda that it names, as run on the job."""
    assert isinstance(declaration.node, Call)
    frame, receiver = declaration.frame, job.frame.receiver
    if block := declaration.node.block:
        return block, Frame(frame.world, frame.source, frame.node, frame.parent, receiver)
    value = named.value if named else None
    method = attribute(receiver, str(value.value), frame) if isinstance(value, Known) else value
    inner = calls.activation(method, Arguments(), frame) if isinstance(method, Callable) else None
    return (inner.function, inner) if inner and inner.function else None


def around_callbacks(job: Job) -> Iterator[tuple[Function, Frame]]:
    for ref in _declared(job, "around_perform"):
        if code := _code(ref, next(iter(classes_of(ref)), None), job):
            yield code


def rescue_callbacks(job: Job, root: Place) -> Iterator[Catch]:
    """The last declaration that matches an error is the one that gets it."""
    later: list[Ref] = []
    for ref in reversed(_declared(job, "retry_on", "discard_on", "rescue_from")):
        call = ref.node
        assert isinstance(call, Call)
        classes = [each.node for each in classes_of(ref) if each.frame is ref.frame]
        classes += [each for each in call.arguments if getattr(each, "operator", "") == "*"]
        code = _code(ref, calls.arguments(call, ref.frame).keywords.get("with"), job)
        header_end = call.arguments[-1].end if call.arguments else call.end
        handler = Handler(
            call.start, call.end, header_end, classes, None, code[0].body if code else []
        )
        name = called_name(call)
        if classes and (name == "discard_on" or (name == "rescue_from" and code)):
            form: Form = "discard_on" if name == "discard_on" else "rescue_from"
            frame = code[1] if code else ref.frame
            catch = Catch(form, handler, frame, root, job.body, job.frame, job, list(later))
            catch.declared_in = ref.frame
            yield catch
        later.append(ref.frame.ref(handler))

"""The object that stands for a running job, and where code hands it."""

from collections.abc import Iterable, Iterator, Sequence

from lint_retry.analysis.graph.edges import Edge, edges_at
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, External, Instance, Known, Ref, Value
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Assign, Attribute, Call, Keyword, Name, Node, walk

HANDED_ON = "the task is handed to code that cannot be read"
_INSPECTORS = ("hasattr", "isinstance", "print", "repr", "setattr", "str", "super", "type")


def is_task(value: Value | None, job: Job) -> bool:
    match value:
        case External():
            return value.path in (job.framework.bound_task or ())[1:] or _is_made_of(value, job)
        case Instance():
            owner = job.declaration.owner
            return owner is not None and value.type in ancestors(owner)
        case Callable():
            return value.node is job.frame.node and job.framework.bound_task is not None
    return False


def _is_made_of(value: External, job: Job) -> bool:
    """`task = shared_task(...)(wrapper)`, in a decorator of the project that is given the job."""
    if value.path.rstrip("()") != job.declaration.path or not job.framework.bound_task:
        return False
    given = [each.value for each in value.arguments.positional[:1]]
    if given and isinstance(given[0], Callable):
        passed = (e for scope in given[0].scope.enclosing() for e in scope.passed.values())
        given += [each.value if isinstance(each, Ref) else each for each in passed]
    return any(isinstance(each, Callable) and each.node is job.frame.node for each in given)


def has_task(frame: Frame, job: Job) -> bool:
    """Whether a function is a method of the task, or has it as an argument."""
    passed = (each.value if isinstance(each, Ref) else each for each in frame.passed.values())
    return is_task(frame.receiver, job) or any(is_task(each, job) for each in passed)


def is_followed(_: Place, edge: Edge) -> bool:
    """Whatever may run as part of this job, now or later."""
    return edge.kind != "elsewhere"


def escapes(
    code: Iterable[tuple[list[Node], Frame]], places: Sequence[Place], job: Job
) -> Iterator[Ref]:
    """Where some code lets the task go to what is not among the places that it reaches."""
    followed = {
        argument.value if isinstance(argument, Keyword) else argument
        for place in places
        if isinstance(place.node, Call)
        if any(
            is_followed(place, edge) and has_task(edge.callee, job)
            for edge in edges_at(place.step, place.frame)
        )
        for argument in place.node.arguments
    }
    for body, frame in code:
        for node in walk(body):
            if isinstance(node, Attribute):
                followed.add(node.owner)
            elif isinstance(node, Call):
                followed.update(node.children() if _inspects(node, frame, job) else [node.callee])
            elif isinstance(node, Assign) and all(isinstance(e, Name) for e in node.targets):
                followed.update(node.children())
            elif isinstance(node, Name) and node not in followed:
                yield from [frame.ref(node)] * is_task(frame.value(node), job)


def _inspects(call: Call, frame: Frame, job: Job) -> bool:
    """A builtin that looks at an object, and does not get at its retry method."""
    path = calls.callee_path(call, frame)
    if path == "getattr" and call.arguments[1:]:
        name = frame.value(call.arguments[1])
        return isinstance(name, Known) and not matches(f"?.{name.value}", job.framework.retry_calls)
    return path in _INSPECTORS


def unbound_self(job: Job) -> list[str] | None:
    """For a function that expects its task and is not given it, the doubts about that."""
    function, declaration = job.frame.function, job.declaration
    if not (function and job.framework.bound_task) or job.frame.takes_receiver:
        return None
    names = [each.name for each in function.parameters if each.kind == "plain"]
    if names[:1] != ["self"] or has_task(job.frame, job):
        return None
    is_plain = isinstance(declaration.site.value, External) and not job.wrappers
    sent = (ref.node for use in job.uses for ref in use.chain)
    is_passed = any(isinstance(e, Call) and len(e.arguments) >= len(names) for e in sent)
    doubts = {
        "it may be bound where that cannot be seen": not (is_plain and declaration.is_certain),
        "a caller passes a value for it": is_passed,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def frames_mentioning(module: Frame, jobs: Sequence[Job], *names: str) -> Iterator[Frame]:
    """The functions of a file that have one of these names. A job's knows its task."""
    if not module.world.has_term(module.source.path, *names):
        return
    bound = {frame.node: frame for job in jobs for frame in job.frame.descendants()}
    for frame in module.descendants():
        if frame.mentions(names):
            yield bound.get(frame.node, frame)


def job_around(frame: Frame, jobs: Sequence[Job]) -> Job | None:
    return next((job for each in frame.enclosing() for job in jobs if job.frame is each), None)

"""The calls and objects with which a job asks for another run, and their misuses."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from lint_retry.analysis.flow.solver import preceding, steps_of
from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.mentions import files_mentioning
from lint_retry.analysis.retries.tasks import frames_mentioning, has_task, is_task
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.raises import Raised, raised_in
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import ErrorClass, error_class, ordinary_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Caught, External, Instance, Known, Ref, Value
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import (
    Assign,
    Call,
    Class,
    Jump,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    blocks_of,
    called_name,
    is_definition,
    receiver_of,
)


def is_request(value: Value | None, frame: Frame, classes: tuple[str, ...]) -> bool:
    return bool(classes) and _descends(error_class(value, frame), classes)


def _descends(error: ErrorClass | None, classes: tuple[str, ...]) -> bool:
    return error is not None and any(matches(name, classes) for name in error.lineage)


def is_resend(ref: Ref, framework: Framework, job: Job | None = None) -> bool:
    """A call of the library's own retry method, which a base class may have inherited."""
    call, frame, entry = ref.node, ref.frame, framework.resend
    if not (entry and isinstance(call, Call) and called_name(call) in last_names(entry.calls)):
        return False
    method = calls.callee(call, frame)
    return isinstance(method, External) and (
        matches(method.path, entry.calls)
        or (job is not None and is_task(frame.value(receiver_of(call)), job))
    )


def resends_from(module: Frame, jobs: Sequence[Job]) -> Iterator[tuple[Place, Framework]]:
    """The retry calls in a file, and in the helpers that only its jobs show to have a task."""
    for framework in module.catalog.frameworks:
        if framework.resend is None:
            continue
        for frame in frames_mentioning(module, (), *last_names(framework.resend.calls)):
            places = places_in(frame.node.body, frame)
            yield from ((each, framework) for each in places if is_resend(each.ref, framework))
    for job in (each for each in jobs if each.framework.resend and has_task(each.frame, each)):
        yield from ((each, job.framework) for each in _resends_of(job))


def _resends_of(job: Job) -> Iterator[Place]:
    starts = (e for frame in job.frame.descendants() for e in places_in(frame.node.body, frame))
    for place in reach(starts, lambda _, edge: has_task(edge.callee, job)):
        frame = place.frame
        if is_resend(place.ref, job.framework, job) and frame.parent and frame.function:
            alone = frame.parent.child(frame.function).ref(place.node)
            yield from () if is_resend(alone, job.framework) else [place]


def is_exception(ref: Ref) -> bool:
    """One that was caught, or is newly built."""
    value = ref.value
    is_built = isinstance(value, Instance) or (isinstance(value, External) and value.steps)
    error = error_class(value, ref.frame) if is_built else None
    is_known = error and error.is_certain and ordinary_error(ref.frame).catches(error)
    return isinstance(value, Caught) or bool(is_known)


def is_text(ref: Ref) -> bool:
    node, frame, value = ref.expression, ref.frame, ref.value
    if isinstance(value, Known):
        return isinstance(value.value, str) and bool(value.value)
    match node:
        case Operation(operator="format"):
            return True
        case Operation(operator="%" | "+", operands=[first, *_]):
            return is_text(frame.ref(first))
        case Call() if (owner := receiver_of(node)) and called_name(node) in ("format", "join"):
            return is_text(frame.ref(owner))
        case Call():
            return calls.callee_path(node, frame) in ("str", "repr", "traceback.format_exc")
        case Name():
            bindings, is_sure = frame.bindings.reaching(node.id, node.start)
            return is_sure and all(
                isinstance(each.node, Assign) and each.node.value
                and is_text(frame.ref(each.node.value))
                for each in bindings
            )  # fmt: skip
    return False


def is_false_request(raised: Raised, job: Job | None) -> bool:
    """It is built by hand, though only the call that sends the job again should raise it."""
    classes = job.framework.false_requests if job else ()
    return not raised.is_by_library and _descends(raised.error, classes)


def false_requests(job: Job) -> Iterator[Reached[Raised]]:
    """Those that can leave a job."""
    world, classes = job.frame.world, job.framework.false_requests
    named = (each.split(".") for each in classes)
    paths = (each for path in named for each in files_mentioning(job.frame, path[-1], path[0]))
    if any(world.shared(("builds", classes), each, partial(_builds, classes)) for each in paths):
        raised = raised_in(job.body, job.frame)
        yield from (each for each in raised if is_false_request(each.what, job))


def _builds(classes: tuple[str, ...], world: World) -> bool:
    """Whether a file makes such a request, or a subclass. Most that name one only catch it."""
    module, names = world.module(world.path), last_names(classes)
    for ref in module.nodes_near(names) if module else ():
        match ref.node:
            case Raise(error=named) | Call(callee=named) | Class(bases=[named, *_]):
                error = error_class(ref.frame.value(named), ref.frame)
                if error and _descends(error, classes):
                    return True
    return False


def follows_sending(point: Point, job: Job) -> bool:
    """Whether its function has sent a job by then, which may be this one."""
    framework, frame = job.framework, point.frame
    senders = {*framework.enqueue_methods, *last_names(framework.retry_calls)}
    before = preceding(point.step, steps_of(frame.node.body, frame), frame)
    return any(isinstance(e.node, Call) and called_name(e.node) in senders for e in before)


class Unsent(Struct, frozen=True):
    """A request that is built, and then not given to the framework as it expects."""

    statement: Ref
    keyword: str | None
    """The statement that would send it. None if none would."""


def unsent_requests(job: Job) -> Iterator[Unsent]:
    frame, framework = job.frame, job.framework
    for statement in _statements(job.body):
        request, used = statement, ""
        if isinstance(statement, Jump) and statement.value:
            request, used = statement.value, "return"
        elif isinstance(statement, Raise) and statement.error:
            request, used = statement.error, "raise"
        for keyword, expected, classes in (
            ("raise", "raise", framework.retry_raised),
            ("return", "return", framework.retry_returned),
            (None, "raise", framework.false_requests),
        ):
            if classes and expected != used and isinstance(request, Call):
                is_built = is_request(calls.callee(request, frame), frame, classes)
                yield from [Unsent(frame.ref(statement), keyword)] * is_built


def _statements(block: Sequence[Node]) -> Iterator[Node]:
    for statement in (each for each in block if not is_definition(each)):
        yield statement
        handlers: Sequence[Node] = statement.handlers if isinstance(statement, Try) else ()
        for inner in (*blocks_of(statement), handlers):
            yield from _statements(inner)

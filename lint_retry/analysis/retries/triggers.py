"""Whether anything can start the retries that a job's options describe."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Search
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.errors import error_class
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, External, Ref
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.model.tree import (
    Attribute,
    Call,
    Jump,
    Name,
    Node,
    Raise,
    blocks_of,
    called_name,
    spelling,
    walk,
)


def own_option(job: Job, name: str) -> Ref | None:
    """An option that is written on the job itself, and not shared through a base or a wrapper."""
    option = job.declaration.option(name)
    if option is None or not is_given(option) or option.frame.source is not job.home.frame.source:
        return None
    is_own = job.declaration.site.node.contains(option.node) or job.home.node.contains(option.node)
    return option if is_own else None


def might_retry(job: Job) -> bool:
    if not job.declaration.is_certain:
        return True
    frame, owner, function = job.frame, job.declaration.owner, job.frame.function
    bodies = [frame, *(project_bodies(owner) if owner else ())]
    if any(_mentions_retry(each, job) for each in bodies):
        return True
    is_bound = bool(frame.passed) or frame.takes_receiver
    task = function.parameters[0].name if function and function.parameters and is_bound else None
    if task and (
        _hands_on(task, job.body) or any(_wrapper_might_retry(each, job) for each in job.wrappers)
    ):
        return True
    retries = {f"{job.name.rpartition('.')[2]}.{last_name(e)}" for e in job.framework.retry_calls}
    if any(spelling(e.node) in retries for e in frame.module.nodes_near([last_name(job.name)])):
        return True
    # A helper can reach the running task without being handed it.
    is_ambient = job.framework.ambient_task and frame.world.mentioning(*job.framework.ambient_task)
    if (
        is_ambient
        or (job.framework.retry_raised and not job.framework.bound_task)
        or frame.catalog.retries
    ):
        return _helper_retries(job)
    return False


def _mentions_retry(frame: Frame, job: Job) -> bool:
    framework = job.framework
    names = {last_name(each).rstrip("=") for each in framework.retry_calls} | set(framework.tuning)
    for node in walk(frame.node.body, into_definitions=True):
        if (
            isinstance(node, Attribute)
            and node.name in names
            and spelling(node) != "self.request.retries"
        ):
            return True
        if isinstance(node, Raise) and _is_request(node.error, frame, framework.retry_raised):
            return True
    return False


def _hands_on(task: str, body: list[Node]) -> bool:
    nodes = list(walk(body, into_definitions=True))
    owners = {each.owner for each in nodes if isinstance(each, Attribute)}
    return any(isinstance(each, Name) and each.id == task and each not in owners for each in nodes)


def _wrapper_might_retry(decorator: Ref, job: Job) -> bool:
    inner = wrapping_frame(decorator.value, Arguments(), decorator.frame)
    if inner:
        return _mentions_retry(inner, job)
    value = decorator.value
    return not (isinstance(value, External) and decorator.frame.catalog.covers(value.path))


def _helper_retries(job: Job) -> bool:
    patterns = (*job.framework.retry_calls, *job.frame.catalog.retries)

    def probe(point: Point) -> Iterator[bool]:
        node, frame = point.node, point.frame
        if isinstance(node, Call) and (
            calls.is_described(node, frame, patterns)
            or _is_request(node, frame, job.framework.retry_raised)
        ):
            yield True

    return bool(Search(probe).within(job.frame))


def _is_request(node: Node | None, frame: Frame, classes: tuple[str, ...]) -> bool:
    error = error_class(frame.value(node), frame) if classes else None
    return error is not None and any(matches(name, classes) for name in error.lineage)


def misused_requests(job: Job) -> Iterator[tuple[Node, Node, str]]:
    """Statements that build a retry request and do the wrong thing with it, with the right one."""
    frame, framework = job.frame, job.framework
    blocks = [job.body, *(block for node in walk(job.body) for block in blocks_of(node))]
    for statement in (each for block in blocks for each in block):
        request, used = statement, ""
        if isinstance(statement, Jump) and statement.value:
            request, used = statement.value, "return"
        elif isinstance(statement, Raise) and statement.error:
            request, used = statement.error, "raise"
        if (
            isinstance(request, Call)
            and "retry" in called_name(request).lower()
            and called_name(request)[0].isupper()
        ):
            for keyword, classes in (
                ("raise", framework.retry_raised),
                ("return", framework.retry_returned),
            ):
                if keyword != used and _is_request(request, frame, classes):
                    yield statement, request, keyword

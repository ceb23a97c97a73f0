"""The jobs that a file defines."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from lint_retry.analysis.jobs.classes import class_framework, class_jobs
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.decorators import declarations_of, declared_by, options_of
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.jobs.recurring import commanded
from lint_retry.analysis.jobs.registrars import registered
from lint_retry.analysis.jobs.resolution import resolved
from lint_retry.analysis.values import attributes
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    External,
    Instance,
    Ref,
    Type,
)
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Class, Function, Loop, Node, With, spelling, walk


def find_jobs(module: Frame) -> list[Job]:
    elsewhere: dict[Node, list[Declaration]] = defaultdict(list)
    commands = [(method, each) for method, each in commanded(module) if not is_job(method)]
    for target, declaration in (*registered(module), *commands):
        target = target.type if isinstance(target, Instance) else target
        if isinstance(target, Callable):
            elsewhere[target.node].append(declaration)
        for body in target.bodies if isinstance(target, Type) else ():
            assert isinstance(body.node, Class)
            elsewhere[body.node].append(declaration)
    jobs: list[Job] = []
    attempts = vocabulary(module.catalog).attempts
    has_attempts = module.world.has_term(module.source.path, *attempts)
    for frame in module.descendants():
        if isinstance(frame.node, Function) and (frame.node.decorators or frame.node in elsewhere):
            jobs += _function_jobs(frame, elsewhere[frame.node])
        elif isinstance(frame.node, Class):
            jobs += class_jobs(frame, elsewhere[frame.node])
        jobs += _attempt_jobs(frame) if has_attempts else ()
    return _once_each(jobs)


def _once_each(jobs: list[Job]) -> list[Job]:
    """`Job.new.delay.perform` sends the method of a class that may be a job by itself."""
    classes = [job for job in jobs if isinstance(job.home.node, Class)]
    repeated: list[Job] = []
    for whole, method in product(classes, jobs):
        if method.home.node is whole.frame.node and whole.home.node.contains(method.home.node):
            if method.framework is whole.framework:
                repeated.append(method)
            elif whole.framework.class_names and not method.framework.is_in_process:
                repeated.append(whole)  # Its name was all that made it one.
    return [job for job in jobs if job not in repeated]


def is_sent_by_sweep(job: Job) -> bool:
    """Whether every place that sends a job lies in another, which runs on a schedule."""
    places = [use.around[0] for use in job.uses if use.is_called]
    return bool(places) and all(map(scheduled_job_around, places))


def scheduled_job_around(ref: Ref) -> Ref | None:
    """The schedule of a job that holds some code."""
    module = ref.frame.module
    jobs = module.world.remember(("jobs", module), lambda: find_jobs(module))
    return next((e.schedule for e in jobs if e.home.node.contains(ref.node) and e.schedule), None)


def is_job(function: Callable) -> bool:
    """Whether a function is a job in its own right, by its decorators or its class."""
    node, scope = function.node, function.scope
    if any(declarations_of(node, scope)):
        return True
    is_entry = isinstance(scope.node, Class) and node.name in vocabulary(scope.catalog).methods
    framework = class_framework(attributes.type_of(scope), scope) if is_entry else None
    return framework is not None and node.name in map(last_name, framework.methods)


def _function_jobs(frame: Frame, elsewhere: list[Declaration]) -> Iterator[Job]:
    function, scope = frame.function, frame.parent
    assert function and scope
    home, decorators = scope.ref(function), [scope.ref(each) for each in function.decorators]
    declared = [(each, decorators) for each in elsewhere]
    for index, decorator in enumerate(decorators):
        declared += [(each, decorators[index + 1 :]) for each in declared_by(decorator, function)]
    for name in dict.fromkeys(each.framework.name for each, _ in declared):
        ways = [way for way in declared if way[0].framework.name == name]
        if all(each.only_configures for each, _ in ways):
            continue
        sent = [each for each in elsewhere if each.framework.name == name]
        if any(each.framework.is_set_by_sender or not each.only_configures for each in sent):
            # Where the decorator says nothing of retries, those who send the job decide.
            ways[len(sent) :] = [
                way for way in ways[len(sent) :] if way[0].first_option(way[0].framework.switches)
            ]
        declaration, policy = resolved((each for each, _ in ways), home)
        wrappers = next(inner for each, inner in ways if each.site == declaration.site)
        body = _with_task(frame, declaration)
        yield Job(frame.qualified_name, declaration, policy, body, function.body, home, wrappers)


def _with_task(frame: Frame, declaration: Declaration) -> Frame:
    """The job's frame, with the task object that the framework passes as its first argument."""
    function, (option, path) = frame.function, declaration.framework.bound_task or ("", "")
    if not (function and function.parameters and is_given(declaration.option(option))):
        return frame
    bound = Frame(frame.world, frame.source, function, frame.parent)
    task = attributes.any_instance(declaration.owner) if declaration.owner else External(path)
    bound.passed[function.parameters[0].name] = task
    return bound


def _attempt_jobs(frame: Frame) -> Iterator[Job]:
    """`for attempt in Retrying(): with attempt: ...`"""
    for loop in walk(frame.node.body):
        if not isinstance(loop, Loop) or loop.target is None:
            continue
        for block in loop.body:
            if not isinstance(block, With) or spelling(block.manager) != spelling(loop.target):
                continue
            attempts = frame.value(loop.head)
            if isinstance(attempts, External) and (
                framework := frame.catalog.attempts.get(attempts.path)
            ):
                options = options_of(attempts.arguments, framework)
                declared = Declaration(framework, frame.ref(loop.head), options)
                name, home = frame.qualified_name or "<module>", frame.ref(loop)
                yield Job(name, *resolved([declared], home), frame, block.body, home)

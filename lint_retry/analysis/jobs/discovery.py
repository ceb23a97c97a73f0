"""The jobs that a file defines."""

from collections import defaultdict
from collections.abc import Iterator

from lint_retry.analysis.jobs.decorators import declared_by, options_of
from lint_retry.analysis.jobs.job import Declaration, Job
from lint_retry.analysis.jobs.options import class_options
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.jobs.readers import read_policy
from lint_retry.analysis.jobs.registrars import registered
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    Ref,
    Type,
)
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Framework
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Class, Function, Loop, Node, With, spelling, walk


def find_jobs(module: Frame) -> list[Job]:
    elsewhere: dict[Node, list[Declaration]] = defaultdict(list)
    for target, declaration in registered(module):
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
            jobs += _class_jobs(frame, elsewhere[frame.node])
        jobs += _attempt_jobs(frame) if has_attempts else ()
    return jobs


def is_job(function: Callable) -> bool:
    """Whether a function is a job in its own right, by its decorators or its class."""
    node, scope = function.node, function.scope
    if any(any(declared_by(scope.ref(each), node)) for each in node.decorators):
        return True
    is_entry = isinstance(scope.node, Class) and node.name in vocabulary(scope.catalog).methods
    framework = _class_framework(attributes.type_of(scope), scope) if is_entry else None
    return framework is not None and node.name in map(last_name, framework.methods)


def _function_jobs(frame: Frame, elsewhere: list[Declaration]) -> Iterator[Job]:
    function, scope = frame.function, frame.parent
    assert function and scope
    decorators = [scope.ref(each) for each in function.decorators]
    candidates: dict[str, list[tuple[Declaration, list[Ref]]]] = defaultdict(list)
    for declaration in elsewhere:
        candidates[declaration.framework.name].append((declaration, decorators))
    is_sent = {each.framework.name for each in elsewhere if not each.only_configures}
    for index, decorator in enumerate(decorators):
        for declaration in declared_by(decorator, function):
            framework = declaration.framework
            # Where the decorator says nothing of retries, those who send the job decide.
            if framework.name not in is_sent or declaration.first_option(framework.switches):
                candidates[framework.name].append((declaration, decorators[index + 1 :]))
    for same_framework in candidates.values():
        if all(declaration.only_configures for declaration, _ in same_framework):
            continue
        jobs = [
            Job(
                frame.qualified_name,
                declaration,
                read_policy(declaration),
                _with_task(frame, declaration),
                function.body,
                scope.ref(function),
                wrappers,
            )
            for declaration, wrappers in same_framework
        ]
        yield max(jobs, key=lambda job: job.policy.mode.value)


def _with_task(frame: Frame, declaration: Declaration) -> Frame:
    """The job's frame, with the task object that the framework passes as its first argument."""
    function, (option, path) = frame.function, declaration.framework.bound_task or ("", "")
    if not (function and function.parameters and is_given(declaration.option(option))):
        return frame
    bound = Frame(frame.world, frame.source, function, frame.parent)
    task = attributes.any_instance(declaration.owner) if declaration.owner else External(path)
    bound.passed[function.parameters[0].name] = task
    return bound


def _class_framework(owner: Type, frame: Frame) -> Framework | None:
    chain = attributes.ancestors(owner)
    for ancestor in chain:
        if isinstance(ancestor, External) and (
            found := frame.catalog.job_classes.get(ancestor.path)
        ):
            return found
    names = [last_name(each.path if isinstance(each, External) else each.name) for each in chain]
    for framework in frame.catalog.frameworks:
        if any(matches(name, framework.class_names) for name in names):
            return framework
    return None


def _class_jobs(body: Frame, elsewhere: list[Declaration]) -> Iterator[Job]:
    assert isinstance(body.node, Class) and body.parent
    # Resolving a class's bases loads their files, so first see whether it could have a job's body.
    if not body.is_ruby and not vocabulary(body.catalog).methods & body.bindings.names.keys():
        return
    owner, home = attributes.type_of(body), body.parent.ref(body.node)
    framework = _class_framework(owner, body)
    sites = [each for each in elsewhere if each.framework is framework]
    makers = [each for each in elsewhere if not each.only_configures]
    if makers and (framework is None or framework.class_names):
        framework, sites = makers[0].framework, makers[:1]
    if framework is None:
        return
    is_certain = body.is_ruby or all(
        isinstance(each, Type) or body.catalog.job_classes.get(each.path)
        for each in attributes.ancestors(owner)
    )
    options = class_options(owner, framework.option_calls)
    declarations = [
        Declaration(framework, each.site, options | each.options, is_certain, owner)
        for each in sites
    ] or [Declaration(framework, home, options, is_certain, owner)]
    policies = [(read_policy(each), each) for each in declarations]
    policy, declaration = max(policies, key=lambda each: each[0].mode.value)
    for name in framework.methods:
        is_static = name.startswith("self.")
        receiver = owner if is_static else attributes.any_instance(owner)
        method = attributes.attribute(receiver, last_name(name), body)
        if not isinstance(method, Callable) or method.node.is_static != is_static:
            continue
        if frame := calls.activation(method, Arguments(is_open=True), body):
            wrappers = [method.scope.ref(each) for each in method.node.decorators]
            yield Job(
                body.qualified_name, declaration, policy, frame, method.node.body, home, wrappers
            )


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
                declaration = Declaration(framework, frame.ref(loop.head), options)
                name = frame.qualified_name or "<module>"
                yield Job(
                    name, declaration, read_policy(declaration), frame, block.body, frame.ref(loop)
                )

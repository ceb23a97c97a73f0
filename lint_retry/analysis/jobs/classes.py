"""Jobs that are classes."""

from collections import defaultdict
from collections.abc import Iterator

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.options import class_options
from lint_retry.analysis.jobs.registrations import registrations_in
from lint_retry.analysis.jobs.resolution import resolved
from lint_retry.analysis.jobs.schedules import schedule_of
from lint_retry.analysis.jobs.sendings import Sending, sendings
from lint_retry.analysis.jobs.uses import uses_of
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.expressions import either
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    Known,
    Ref,
    Type,
    Value,
    path_of,
)
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Framework
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.outline import DEFINITION
from lint_retry.model.tree import (
    Call,
    Class,
    Constant,
    Function,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_DYNAMIC_CALLS = ("send", "public_send", "__send__")
UNREAD_BASE = "its base class cannot be read"


def class_framework(owner: Type, frame: Frame) -> Framework | None:
    chain = attributes.ancestors(owner)
    paths = (each.path for each in chain if isinstance(each, External))
    known = list(filter(None, map(frame.catalog.job_classes.get, paths)))
    if known:
        # A queue's mixin in an Active Job lends it options, and makes it no other kind of job.
        return next((each for each in known if each.has_adapter), known[0])
    names = [last_name(each.path if isinstance(each, External) else each.name) for each in chain]
    for framework in frame.catalog.frameworks:
        if framework.class_names and any(matches(name, framework.class_names) for name in names):
            return framework
    return None


def class_jobs(body: Frame, elsewhere: list[Declaration]) -> Iterator[Job]:
    assert isinstance(body.node, Class) and body.parent
    # Resolving a class's bases loads their files, so first see whether it could have a job's body.
    if not body.is_ruby and DEFINITION not in body.node.mentions:
        return
    has_body = body.is_ruby or vocabulary(body.catalog).methods & body.bindings.names.keys()
    if not (has_body or _may_inherit_body(body.node, body)):
        return
    owner, home = attributes.type_of(body), body.parent.ref(body.node)
    framework = class_framework(owner, body)
    sites = [each for each in elsewhere if each.framework is framework]
    makers = [each for each in elsewhere if not each.only_configures]
    if makers and (framework is None or framework.class_names):
        framework, sites = makers[0].framework, makers[:1]
    mailer = None if framework else _gems_mailer(owner, home)
    framework = framework or mailer
    if framework is None or framework.class_names:
        framework = _plain_class_queue(owner, home) or framework
    if framework is None:
        return
    entries = [
        method
        for method in _entries(framework, owner, home)
        if has_body or not body.bindings.names.keys().isdisjoint(method.node.mentions.split())
    ]
    if not entries:
        return
    is_certain = body.is_ruby or all(
        isinstance(each, Type) or body.catalog.job_classes.get(each.path)
        for each in attributes.ancestors(owner)
    )
    options = class_options(owner, framework.option_calls, framework.option_methods)
    doubts = (UNREAD_BASE,) if mailer else ()
    declarations = [
        Declaration(framework, each.site, options | each.options, is_certain, owner, path=each.path)
        for each in sites
    ] or [Declaration(framework, home, options, is_certain, owner, doubts=doubts)]
    declaration, policy = resolved(declarations, home)
    for method in entries:
        if frame := calls.activation(method, Arguments(is_open=True), body):
            frame.passed |= _records_sent(method, framework, home)
            wrappers = [method.scope.ref(each) for each in method.node.decorators]
            yield Job(
                body.qualified_name, declaration, policy, frame, method.node.body, home, wrappers
            )


def has_unread_base(owner: Type, frame: Frame) -> bool:
    bases = (
        body.parent.value(base)
        for body in attributes.project_bodies(owner)
        if isinstance(body.node, Class) and body.parent
        for base in body.node.bases
    )
    # `Struct.new(...)` brings no work.
    paths = (each.path for each in bases if isinstance(each, External) and not each.steps)
    return not all(map(frame.catalog.knows, paths))


def _gems_mailer(owner: Type, home: Ref) -> Framework | None:
    """Only a mailer's class answers to a method of its instances, as in `Receipts.paid`."""
    frame = home.frame
    if not (frame.is_ruby and has_unread_base(owner, frame)):
        return None
    # A helper in another file may send it. That longer search is kept for the likely bases.
    is_likely = any("Mailer" in path_of(each) for each in attributes.ancestors(owner))
    for framework in (each for each in frame.catalog.frameworks if each.sent_by):
        searches = [()] if is_likely else [(word,) for word in framework.sent_by]
        uses = (use for words in searches for use in uses_of(home, None, *words))
        for sending in (e for use in uses if use.is_sure for e in sendings(use, framework)):
            name, *rest = [each for each in sending.methods if each != "with"] or [""]
            action = attributes.attribute(attributes.any_instance(owner), name, frame)
            is_action = isinstance(action, Callable) and not attributes.is_class_method(action)
            if is_action and not set(rest[:1]).isdisjoint(framework.sent_by):
                return framework
    return None


def _plain_class_queue(owner: Type, home: Ref) -> Framework | None:
    """A queue that takes any class, where this one has its mark, a mixin's send or a schedule."""
    frame = home.frame
    for framework in frame.catalog.frameworks if frame.is_ruby else ():
        is_used = framework.modules and frame.world.files_where("imports", *framework.modules)
        if framework.classes or not (is_used and any(_entries(framework, owner, home))):
            continue
        mixins = (each for each in attributes.project_bodies(owner) if each not in owner.bodies)
        targets = (target for each in mixins for target, _ in registrations_in(each, framework))
        is_sent = any(not spelling(each.expression).lstrip(":")[:1].isupper() for each in targets)
        is_marked = not class_options(owner).keys().isdisjoint(framework.marked_by)
        if is_marked or is_sent or schedule_of(Declaration(framework, home, {}), home, list):
            return framework
    return None


def _records_sent(method: Callable, framework: Framework, home: Ref) -> dict[str, Value]:
    """The parameters that every sender gives a record of the project's, which the job gets back."""
    names = [each.name for each in method.node.parameters if each.kind == "plain"]
    receivers = {spelling(receiver_of(e)) for e in walk(method.node.body) if isinstance(e, Call)}
    if not framework.passes_records or receivers.isdisjoint(names):
        return {}
    sent: dict[str, list[Value | None]] = defaultdict(list)
    for use in uses_of(home):
        for ref in use.chain if use.is_sure else ():
            if isinstance(ref.node, Call) and called_name(ref.node) in framework.enqueue_methods:
                given = calls.arguments(ref.node, ref.frame).positional
                for name, argument in zip(names, given, strict=False):
                    sent[name].append(argument.value)
    known = {name: either(values) for name, values in sent.items()}
    return {n: attributes.any_instance(v.type) for n, v in known.items() if isinstance(v, Instance)}


def _may_inherit_body(node: Class, frame: Frame) -> bool:
    """A Python class may fill in a hook that a base of the project's calls from the job's body."""
    world, known = frame.world, vocabulary(frame.catalog)

    def users() -> set[str]:
        return set(world.files_where("imports", *known.class_modules))

    for name in (last_name(spelling(each)) for each in node.bases):
        paths = world.files_where("defines", name)
        if paths and (name.endswith(known.bases) or world.remember("job users", users) & {*paths}):
            return True
    return False


def _entries(framework: Framework, owner: Type, home: Ref) -> Iterator[Callable]:
    """The methods that the worker calls, some of which the job or its senders name."""
    names = list(framework.methods)
    uses = uses_of(home) if framework.sent_by else ()
    ways = [each for use in uses for each in sendings(use, framework)]
    for method in framework.sent_by:
        sent = (each for each in ways if method in each.methods)
        names += sorted({name for each in sent for name in _called_before(method, each, owner)})
    for name in names:
        is_static = name.startswith("self.")
        receiver = owner if is_static else attributes.any_instance(owner)
        found = attributes.attribute(receiver, last_name(name), home.frame)
        if isinstance(found, Callable) and attributes.is_class_method(found) == is_static:
            yield found
            names += [each for each in _steps(found, framework) if each not in names]


def _called_before(last: str, sending: Sending, owner: Type) -> Iterator[str]:
    """The methods in a chain of calls. A name that is computed may be that of any public one."""
    for name, ref in sending.calls:
        call = ref.node
        assert isinstance(call, Call)
        if name == last:
            return
        if name not in _DYNAMIC_CALLS or not call.arguments:
            yield name
        elif isinstance(given := ref.frame.value(call.arguments[0]), Known):
            yield str(given.value)
        else:
            yield from (
                each.name
                for body in owner.bodies
                for each in body.bindings.definitions
                if isinstance(each, Function) and attributes.is_public(each, body)
            )


def _steps(method: Callable, framework: Framework) -> Iterator[str]:
    for node in walk(method.node.body) if framework.step_call else ():
        match node:
            case Call(arguments=[Constant(value=str(name)), *_], block=None):
                if spelling(node) == framework.step_call:
                    yield name

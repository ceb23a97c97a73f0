"""The handlers and callbacks that an Active Job declares."""

from collections.abc import Iterator
from math import inf

from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Handling, Job
from lint_retry.analysis.mentions import Mention, files_mentioning, mentions, parent_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, class_calls, project_bodies
from lint_retry.analysis.values.errors import error_classes
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Callable, Known, Ref, Type, members, number
from lint_retry.model.tree import (
    Assign,
    Branch,
    Call,
    Class,
    Constant,
    Function,
    Name,
    Raise,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_DEFAULT_ATTEMPTS = 5


def declarations(owner: Type, *names: str) -> Iterator[Ref]:
    """Calls such as `retry_on` in a class and its bases, in the order in which Ruby runs them."""
    for body in reversed(list(project_bodies(owner))):
        found = [each for each in class_calls(body) if called_name(each) in names]
        skipped = [
            each
            for node in walk(body.node.body if found else ())
            if isinstance(node, Branch) and in_production(node.test) is False
            for each in node.then
        ]
        yield from (body.ref(c) for c in found if not any(each.contains(c) for each in skipped))


def classes_of(declaration: Ref) -> list[Ref]:
    assert isinstance(declaration.node, Call)
    return calls.arguments(declaration.node, declaration.frame).positional


def _spelled_out(ref: Ref) -> list[Ref]:
    """A class may be named by a string, or be each of a list in turn."""
    node, frame = ref.node, ref.frame
    for binding in (
        frame.bindings.reaching(node.id, node.start)[0] if isinstance(node, Name) else ()
    ):
        if isinstance(binding.node, Call) and (listed := receiver_of(binding.node)):
            return list(map(as_constant, members(frame.ref(listed))))
    return list(map(as_constant, members(ref)))


def as_constant(ref: Ref) -> Ref:
    match ref.node.value if isinstance(ref.node, Assign) else ref.node:
        case Constant(start=start, end=end, value=str(name)) if name.lstrip(":")[:1].isupper():
            return ref.frame.ref(Name(start + 1, end - 1, name))
    return ref


def owners_of(job: Declaration) -> list[Type]:
    """The job's class, after that of the job which delivers it if it is a mailer."""
    option = job.option("delivery_job")
    owners = (as_constant(option).value if option else None, job.owner)
    return [each for each in owners if isinstance(each, Type)]


def handlers_of(job: Declaration) -> list[Handling]:
    """In the order in which they are tried. A mailer's come before its delivery job's."""
    names = ("retry_on", "discard_on", "rescue_from")
    own = (each for owner in owners_of(job) for each in declarations(owner, *names))
    return [_handling(each) for each in (*patches(job, *names), *own)][::-1]


def patches(job: Declaration, *names: str) -> Iterator[Ref]:
    """The declarations that a project's initializers add to the library's own base classes."""
    frame, bases = (job.home or job.site).frame, {"ActiveJob.Base", "active_job"}
    if job.framework.sent_by:
        bases.add("ActionMailer.MailDeliveryJob")
    for name in names:
        paths = (each for each in files_mentioning(frame, name) if "config/" in each)
        for found in mentions(name, paths, frame):
            call = parent_of(found)
            if isinstance(call, Call) and _patched(call, found[2:]) in bases:
                yield found[1]


def _patched(call: Call, outer: Mention) -> str:
    """The class that a call is made on, or the hook for which it waits."""
    if receiver := receiver_of(call):
        return spelling(receiver).lstrip(":")
    for ref in outer:
        match ref.node:
            case Class(name=name):
                return name.lstrip(":").replace("::", ".")
            case Call(arguments=[Constant(value=str(hook)), *_], block=Function()):
                return hook
            case Call(block=Function()) as opening:
                return _patched(opening, ())
    return ""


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


def handler_code(handling: Handling, job: Job) -> tuple[Function, Frame] | None:
    site = handling.site
    assert isinstance(site.node, Call)
    return callback_code(site, calls.arguments(site.node, site.frame).keywords.get("with"), job)


def around_callbacks(job: Job, owner: Type | None) -> Iterator[tuple[Ref, Function, Frame]]:
    """Each `around_perform` of a class that can be read, with its code."""
    for ref in declarations(owner, "around_perform") if owner and job.frame.is_ruby else ():
        if code := callback_code(ref, next(iter(classes_of(ref)), None), job):
            yield ref, *code


def _handling(site: Ref) -> Handling:
    call = site.node
    classes = error_classes(each for ref in classes_of(site) for each in _spelled_out(ref))
    assert isinstance(call, Call)
    if called_name(call) != "retry_on":
        return Handling(
            "rescue" if called_name(call) == "rescue_from" else "discard", classes, site
        )
    keywords = calls.arguments(call, site.frame).keywords
    value = keywords["attempts"].value if "attempts" in keywords else Known(_DEFAULT_ATTEMPTS)
    attempts = inf if value == Known("unlimited") else number(value)
    last = call.block.body[-1:] if call.block else []
    raises = any(isinstance(each, Raise) for each in last) or not (call.block or "&" in keywords)
    if attempts is not None and attempts <= 1:
        return Handling("pass" if raises else "discard", classes, site)
    return Handling("retry", classes, site, attempts, raises)

"""The handlers that an Active Job declares."""

from collections.abc import Iterator
from math import inf

from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Handling
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import class_calls, project_bodies
from lint_retry.analysis.values.errors import ErrorClass, error_classes
from lint_retry.analysis.values.kinds import Known, Ref, Type, members, number
from lint_retry.model.tree import (
    Assign,
    Branch,
    Call,
    Constant,
    Name,
    Raise,
    called_name,
    receiver_of,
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


def errors_of(declaration: Ref) -> list[ErrorClass]:
    return error_classes(each for ref in classes_of(declaration) for each in _spelled_out(ref))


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


def handlers_of(job: Declaration) -> list[Handling]:
    """In the order in which they are tried. A mailer's come before its delivery job's."""
    owners = [job.owner]
    if option := job.option("delivery_job"):
        sender = as_constant(option).value
        owners.insert(0, sender if isinstance(sender, Type) else None)
    names = ("retry_on", "discard_on", "rescue_from")
    return [
        _handling(each) for owner in filter(None, owners) for each in declarations(owner, *names)
    ][::-1]


def _handling(site: Ref) -> Handling:
    call, classes = site.node, errors_of(site)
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

"""Code that has the form of a job, but runs only as part of others. It is checked, not listed."""

from itertools import pairwise

from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.uses import body_of
from lint_retry.analysis.mentions import files_mentioning, mentions, parent_of, refers_to
from lint_retry.analysis.values.attributes import type_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Assign, Call, Class, Function, Name, called_name, spelling


def is_template(job: Job) -> bool:
    body = body_of(job.home)
    if body is None:
        return False
    if isinstance(body.node, Class):
        return (
            job.framework.is_middleware
            or _is_reopening(body)
            or _is_mixin(job)
            or _is_only_inherited(job, body)
        )
    return _is_wrapper(body, job.declaration.site.frame)


def _is_reopening(body: Frame) -> bool:
    """Of a Ruby class's bodies, the one with its base stands for it, or else one with methods."""

    def weight(each: Frame) -> tuple[bool, bool]:
        has_methods = any(isinstance(e, Function) for e in each.bindings.definitions)
        return isinstance(each.node, Class) and bool(each.node.bases), has_methods

    return max(type_of(body).bodies, key=weight).node is not body.node


def _is_mixin(job: Job) -> bool:
    """Only a module can be included, and a module has no instance for a worker to call."""
    parents = (parent_of(use.around) for use in job.uses if use.is_sure)
    is_static = job.frame.function is not None and job.frame.function.is_static
    return (job.frame.is_ruby and not is_static) and any(
        isinstance(each, Call) and called_name(each) in ("include", "prepend") for each in parents
    )


def _is_only_inherited(job: Job, body: Frame) -> bool:
    # `Base::LIMIT` and `Base.subclasses` only look into the class.
    firsts = ("".join(use.methods[:1]) for use in job.uses)
    is_used = not all(e[:1].isupper() or e in ("subclasses", "descendants") for e in firsts)
    if is_used or job.schedule or job.timetable:
        return False
    name = last_name(job.name)
    return any(
        isinstance(heir.node, Class) and base.node in heir.node.bases and refers_to(base, body.node)
        for found in mentions(name, files_mentioning(body, name), body)
        for base, heir in pairwise(found[:3])
    )


def _is_wrapper(body: Frame, registrar: Frame) -> bool:
    """It calls the function that a decorator was given, and what is decorated is listed."""
    outer = [each for each in body.enclosing() if each is not body and each.parent]
    given = {p.name for each in outer if each.function for p in each.function.parameters}
    called = (each.callee for each in body.nodes() if isinstance(each, Call))
    if not any(isinstance(each, Name) and each.id in given for each in called) and not (
        registrar.is_constructor and registrar.parent is body.parent
    ):
        return False
    # The decorator may have its wrapper made by another.
    outer += (each for each in registrar.enclosing() if each.function)
    names = {last_name(each.qualified_name) for each in outer}
    # So may an instance of its class be the decorator.
    names |= {
        last_name(spelling(target))
        for name in sorted(last_name(e.qualified_name) for e in outer if isinstance(e.node, Class))
        for found in mentions(name, files_mentioning(body, name), body)
        for each in found[1:4]
        for target in (each.node.targets if isinstance(each.node, Assign) else ())
    }
    return any(
        isinstance(each.node, Function)
        and any(e.contains(found[0].node) for e in each.node.decorators)
        for name in sorted(names)
        for found in mentions(name, files_mentioning(body, name), body)
        for each in found[1:]
    )

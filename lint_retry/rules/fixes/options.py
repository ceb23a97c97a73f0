"""Fixes to how a job asks for retries."""

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.jobs.versions import is_in_gem
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.summaries.exits import Exit
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import error_classes
from lint_retry.analysis.values.kinds import Items, Known, Ref
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Framework, Removed
from lint_retry.languages import layout
from lint_retry.model.finding import Fix
from lint_retry.model.tree import (
    Attribute,
    Call,
    Constant,
    Handler,
    Jump,
    Keyword,
    Name,
    Operation,
    Raise,
    spelling,
)
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.shapes import holders_of, is_inert

_REPEATABLE = "the job is safe to repeat"


def list_the_class(way_out: Exit, catch: Catch, job: Job) -> Fix | None:
    site = way_out.site
    if not (site and isinstance(site.node, Raise) and site.node.error):
        return None
    error = site.node.error
    named = site.frame.ref(error.callee if isinstance(error, Call) else error)
    if job.policy.mode is Mode.LISTED and not way_out.is_final and (found := _listed(named, job)):
        return found
    handlers = (each for each in holders_of(site.node, site.frame) if isinstance(each, Handler))
    parts = (*(error.arguments if isinstance(error, Call) else ()), *site.node.rest)
    if next(handlers, None) is not catch.handler:
        return None
    if not all(is_inert(each, site.frame, catch.handler.variable) for each in parts):
        return None
    edit = layout.replace(site.frame.source, site.node.start, site.node.end, "raise")
    check = f"nothing relies on {named.text}"
    return fix(site.frame, "raise the error unchanged", [edit], check=check)


def _listed(named: Ref, job: Job) -> Fix | None:
    option, name = job.policy.evidence, named.text
    if option is None or not _means_the_same(named, option):
        return None
    if any(each.catches(other) for each in job.policy.excluded for other in error_classes([named])):
        return None
    listed, source = option.expression, option.frame.source
    if isinstance(listed, Operation) and listed.operator == "list" and listed.operands:
        end = listed.operands[-1].end
        edit = layout.replace(source, end, end + source.text.startswith(",)", end), f", {name}")
    elif isinstance(listed, Name | Attribute) and not option.frame.is_ruby:
        old = "*" * isinstance(option.value, Items) + option.frame.ref(listed).text
        edit = layout.replace(source, listed.start, listed.end, f"({old}, {name})")
    else:
        return None
    return fix(option.frame, f"retry {name} too", [edit], check="it stands for no lasting failure")


def _means_the_same(named: Ref, option: Ref) -> bool:
    """Whether a class can be named in an option, which is evaluated as the file loads."""
    root = spelling(named.node).partition(".")[0]
    if named.frame.source is not option.frame.source or root in ("Exception", "RuntimeError"):
        return False
    for scope in named.frame.enclosing():
        if bindings := scope.bindings.names.get(root):
            return scope.parent is None and all(e.start <= option.node.start for e in bindings)
        if root in scope.parameter_names:
            return False
    return isinstance(named.node, Name | Attribute)


def rename_option(job: Job, option: Ref, meant: str) -> Fix | None:
    keyword, value = option.node, option.value
    if not isinstance(keyword, Keyword) or meant in job.declaration.options:
        return None
    if meant in job.framework.only:
        suits = isinstance(value, Items)
    else:
        suits = isinstance(value, Known) and type(value.value) is int
    source = option.frame.source
    start = source.text.index(keyword.name, keyword.start)
    edits = [layout.replace(source, start, start + len(keyword.name), meant)] * suits
    return fix(option.frame, f"write `{meant}`", edits, check=_REPEATABLE)


def turn_retries_on(job: Job, at: Ref) -> Fix | None:
    call, (keyword, _, value) = at.node, (job.framework.enable_with or "").partition("=")
    if not (isinstance(call, Call) and value) or job.declaration.first_option(
        job.framework.switches
    ):
        return None
    from lint_retry.languages.python import edits as python

    edits = python.add_argument(at.frame.source, call, keyword, value)
    check = f"the value suits it, and that {_REPEATABLE}"
    return fix(at.frame, "turn retries on", edits, check=check, is_complete=False)


def send_request(statement: Ref, keyword: str) -> Fix | None:
    node, frame = statement.node, statement.frame
    if isinstance(node, Raise) and node.rest:
        return None
    old = "return" if isinstance(node, Jump) else "raise" if isinstance(node, Raise) else ""
    new = keyword if old else f"{keyword} "
    edit = layout.replace(frame.source, node.start, node.start + len(old), new)
    return fix(frame, f"{keyword} the request", [edit], check=_REPEATABLE)


def name_the_error(resend: Ref, framework: Framework) -> Fix | None:
    call, frame = resend.node, resend.frame
    assert isinstance(call, Call) and framework.resend and framework.exhaustion
    passed, keyword = calls.arguments(call, frame), framework.resend.error
    error = call.arguments[0]
    if passed.positional != [frame.ref(error)] or keyword in passed.keywords:
        return None
    # Brackets round the error would end up round the keyword.
    if frame.source.text.count("(", call.callee.end, error.start) != 1:
        return None
    exhausted, check = last_name(framework.exhaustion.raises), None
    if frame.world.has_term(frame.source.path, exhausted):
        check = f"no handler waits for {exhausted}"
    elif passed.is_open:
        check = f"`{keyword}` is not passed twice"
    edit = layout.replace(frame.source, error.start, error.start, f"{keyword}=")
    return fix(frame, f"write `{keyword}=`", [edit], check=check)


def bind_task(job: Job) -> Fix | None:
    site, (option, _) = job.declaration.site, job.framework.bound_task or ("", "")
    if job.declaration.option(option):
        return None
    from lint_retry.languages.python import edits as python

    source, end = site.frame.source, site.node.end
    if isinstance(site.node, Call):
        edits = python.add_argument(source, site.node, option, "True")
    else:
        edits = [layout.replace(source, end, end, f"({option}=True)")]
    return fix(site.frame, "bind the task", edits, check="no caller passes a value for `self`")


def rename_value(option: Ref, entry: Removed) -> Fix | None:
    value, source = option.expression, option.frame.source
    start = source.text.find(entry.value, value.start, value.end)
    if not isinstance(value, Constant) or start < 0:
        return None
    edit = layout.replace(source, start, start + len(entry.value), entry.renamed_to)
    check = "each version that the gem supports knows it" if is_in_gem(option.frame) else None
    return fix(option.frame, f"write `:{entry.renamed_to}`", [edit], check=check)

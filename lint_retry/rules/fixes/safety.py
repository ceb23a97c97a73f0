"""The proof that a new `raise` changes nothing but whether the job is retried.

Each function gives what is left for a person to check, or None.
"""

from collections.abc import Iterable
from itertools import pairwise

from lint_retry.analysis.flow.solver import successors
from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.active_job import declarations
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.roles import Role
from lint_retry.analysis.summaries.work import deeds
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.analysis.values.kinds import External, path_of
from lint_retry.languages import layout
from lint_retry.model.tree import (
    Assign,
    Branch,
    Call,
    Class,
    Constant,
    Jump,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    Yield,
    called_name,
    receiver_of,
    spelling,
    walk,
)
from lint_retry.rules.fixes.building import comments_between
from lint_retry.rules.fixes.callers import has_callers
from lint_retry.rules.fixes.shapes import block_of, does_nothing, holders_of, with_its_await

_CALLBACKS = ("around_perform", "after_perform", "rescue_from")


def check_for_raise(catch: Catch, lost: ErrorClass | None) -> str | None:
    job = catch.job
    if not (job and lost and job.policy.is_asked and job.retries(lost)):
        return "the job is meant to fail, and is safe to repeat"
    if job.policy.doubts or not job.declaration.is_certain or catch.handler.form == "group":
        return "the error then reaches a retry"
    return _check_place(catch, job) or _check_handler(catch, job) or _check_callers(job)


def check_for_signal(catch: Catch, signal: ErrorClass) -> str | None:
    job, (*earlier, last) = catch.job, catch.handler.body or [catch.handler]
    if not (does_nothing(earlier, catch.frame) and isinstance(last, Raise)):
        return "it needs nothing that the handler does"
    if job is None or signal.name not in job.framework.retry_raised:
        return "the code around is ready for it"
    return _check_place(catch, job) or _check_callers(job)


def _check_place(catch: Catch, job: Job) -> str | None:
    if not _is_in_own_body(catch, job):
        return "all code that shares the handler is ready for the error"
    if _has_comment(catch):
        return "the handler's comment still holds"
    if _is_wrapped(catch, job):
        return "the code around the handler is ready for the error"
    if _skips_statements(catch):
        return "the statements after the handler may be skipped"
    return None


def _check_callers(job: Job) -> str | None:
    # With no queue, something calls it, if only from outside the project.
    is_called = job.framework.is_in_process or has_callers(job)
    return "the job's callers are ready for the error" if is_called else None


def _check_handler(catch: Catch, job: Job) -> str | None:
    frame, body = catch.frame, catch.handler.body
    closing = body[-1] if body and isinstance(body[-1], Jump) else None
    ways_out = [each for each in walk(body) if isinstance(each, Jump | Raise | Yield)]
    if any(each is not closing for each in ways_out) or (closing and closing.kind != "return"):
        return "each way out of the handler is right"
    if not all(type(each) is Constant and each.value is None for each in frame.bindings.returned):
        return "nothing needs the value that the job returns"
    below = list(reach(places_in(body, frame), lambda _place, _edge: True))
    if any(map(_skips_a_branch, below)):
        return "the branches that seem to be ruled out are never taken"
    acts = _changes_state(catch) or _does_more_than_report(catch)
    if acts or _may_enqueue({node for each in below for node in each.body}, job):
        return "the handler may run at every attempt"
    return None


def _is_in_own_body(catch: Catch, job: Job) -> bool:
    function, holder = job.frame.function, job.frame.parent
    if not (function and holder and catch.frame.node is function and job.body is function.body):
        return False
    return job.home.node in (function, holder.node) and not catch.place.calls()


def _has_comment(catch: Catch) -> bool:
    handler, source = catch.handler, catch.frame.source
    indent = layout.indent_at(source, handler.start)
    start = layout.start_of_comments(source, handler.start)
    end = layout.end_of_comments(source, handler.end, indent)
    is_followed_by_block = catch.frame.is_ruby and "\n=begin" in source.text[start : end + 8]
    return is_followed_by_block or bool(comments_between(catch.frame, start, end))


def _is_wrapped(catch: Catch, job: Job) -> bool:
    """A transaction would roll back, a handler might catch, a `finally` may not expect a retry."""
    statement, function, owner = catch.place.node, job.frame.function, job.declaration.owner
    assert function and job.frame.parent
    if not isinstance(statement, Try) or not does_nothing(statement.final, catch.frame):
        return True
    if any(isinstance(each, Jump) for each in statement.final) or job.frame.is_generator:
        return True
    is_method = isinstance(job.frame.parent.node, Class)
    if job.wrappers or len(function.decorators) > (0 if is_method and owner else 1):
        return True
    # A decorator of the project's own may put code around the function, or run it in place.
    paths = (path_of(job.frame.parent.value(each)) for each in function.decorators)
    if job.declaration.through or not all(paths):
        return True
    if owner and job.frame.is_ruby and next(declarations(owner, *_CALLBACKS), None):
        return True
    inner = [statement, *holders_of(statement, catch.frame)]
    return not all(
        isinstance(outer, Branch | Operation) and block_of(node, catch.frame)
        for node, outer in pairwise(inner)
    )


def _skips_statements(catch: Catch) -> bool:
    if any(isinstance(each, Jump) for each in catch.handler.body[-1:]):
        return False  # They were skipped before.
    for node in (catch.place.node, *holders_of(catch.place.node, catch.frame)):
        block = block_of(node, catch.frame)
        if not does_nothing(block[block.index(node) + 1 :], catch.frame):
            return True
    return False


def _changes_state(catch: Catch) -> bool:
    """Whether it stores something, or calls a method of one of the job's own values."""
    frame = catch.frame
    assert frame.function
    own = {*frame.bindings.names, *(each.name for each in frame.function.parameters)}
    for node in walk(catch.handler.body):
        if isinstance(node, Assign) and not all(isinstance(each, Name) for each in node.targets):
            return True
        if isinstance(node, Operation) and node.operator in ("del", "global", "nonlocal"):
            return True
        if isinstance(node, Call) and block_of(with_its_await(node, frame), frame):
            root, _, field = spelling(receiver := receiver_of(node)).partition(".")
            is_own = root in own - {catch.handler.variable} or field.startswith("@")
            if is_own and not _is_logger(frame.value(receiver)):
                return True
    return False


def _does_more_than_report(catch: Catch) -> bool:
    """Clean-up and messages count too: what ran once would run at every attempt."""
    found = deeds(places_in(catch.handler.body, catch.frame), with_cleanup=True)
    return any(each.role not in (Role.COMPUTES, Role.LOGS, Role.TRACKS) for each in found)


def _is_logger(value: object) -> bool:
    return isinstance(value, External) and value.path.startswith("logging.")


def _skips_a_branch(place: Place) -> bool:
    """An argument may be changed unseen, and an environment is only guessed at."""
    return place.step.kind == "test" and len(successors(place.step, place.frame)) == 1


def _may_enqueue(nodes: Iterable[Node], job: Job) -> bool:
    """With a retry too, each failure would then start two jobs."""
    methods = job.framework.enqueue_methods
    return any(isinstance(each, Call) and called_name(each) in methods for each in walk(nodes))

"""What `--list-jobs` says of a job."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.jobs.schedules import schedule_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.errors import error_class
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, path_of
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.model.tree import (
    Assign,
    Call,
    Constant,
    Handler,
    Jump,
    Node,
    Operation,
    Raise,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_DEEPEST_HELPER = 2


class Fact(NamedTuple):
    value: float | bool | None
    """None if it is not known."""
    site: Ref | None = None


def facts_of(job: Job) -> dict[str, Fact]:
    facts = {"attempts": _attempts(job), "manual_retry": _manual_retry(job)}
    if job.framework.is_in_process:
        return facts
    return facts | {
        "time_limit": _time_limit(job),
        "redelivered": _redelivered(job),
        "scheduled": _scheduled(job),
    }


def _attempts(job: Job) -> Fact:
    if job.skipped_as:
        return Fact(1, job.home)
    policy = job.policy
    return Fact(None if policy.doubts else policy.attempts, policy.attempts_at)


def _time_limit(job: Job) -> Fact:
    if limit := job.limit:
        return Fact(None if limit.doubts else limit.first_seconds, limit.site)
    return Fact(inf if job.is_surely_unlimited else None)


def _scheduled(job: Job) -> Fact:
    """A job's name that is kept in a string, and not just sent or routed, may go to a scheduler."""
    if schedule := job.schedule or schedule_of(job, repeats_work=False):
        return Fact(True, schedule)
    if job.framework.context_keywords and not job.declaration.is_certain:
        return Fact(None)
    for name, outer, *_ in (use.around for use in job.uses if use.around[1:]):
        node = outer.node
        is_key = (
            isinstance(node, Operation)
            and name.node in node.operands[::2]
            and node.operator == "dict"
        )
        is_sent = isinstance(node, Call) and called_name(node) in job.framework.enqueue_methods
        # A bare name is as likely to be a label in a log.
        is_full = isinstance(name.node, Constant) and not str(name.node.value).isidentifier()
        is_inside = name.frame.node is job.home.node
        if is_full and not (is_key or is_sent or is_inside or name.frame.is_ruby):
            return Fact(None, name)
    return Fact(False)


def _redelivered(job: Job) -> Fact:
    """Whether it runs again when its whole worker is killed in the middle of it."""
    queue = job.queue
    framework, adapter = queue.framework, None if queue is job.declaration else queue.site
    if option := queue.first_option(framework.redelivered_by):
        is_known = isinstance(option.value, Known) or isinstance(option.node, Call)
        return Fact(is_given(option) if is_known else None, option)
    if framework.redelivered != "if-retried":
        is_known = queue.is_certain or not framework.redelivered_by
        return Fact(framework.redelivered if is_known else None, adapter)
    policy = job.policy
    if policy.doubts or (framework.is_set_by_sender and queue.app):
        return Fact(None)
    may_run_again = policy.mode not in (Mode.OFF, Mode.EXPLICIT) or (policy.allowed or 1) > 1
    return Fact(may_run_again, policy.attempts_at)


def _manual_retry(job: Job) -> Fact:
    """Whether the job, a helper or its class asks for another run, or sends one on an error."""
    owner = job.declaration.owner
    bodies = [job.frame, *(project_bodies(owner) if owner else ())]
    site = next((each for body in bodies for each in _requests(body, job, 0)), None)
    return Fact(site is not None, site)


def _requests(frame: Frame, job: Job, depth: int) -> Iterator[Ref]:
    is_entry = frame is job.frame
    for node in walk(job.body if is_entry else frame.node.body, into_definitions=True):
        if _is_request(frame.ref(node), job):
            yield frame.ref(node)
        elif isinstance(node, Handler):
            yield from (frame.ref(each) for each in walk(node.body) if _sends_again(each, job))
        elif isinstance(node, Call) and frame.function and depth < _DEEPEST_HELPER:
            is_handed_task = any(spelling(each) in frame.passed for each in node.arguments)
            if is_handed_task or calls.may_be_local(node, frame):
                inner = calls.function_frame(node, frame)
                is_other_job = inner and inner.function and inner.function.decorators
                yield from _requests(inner, job, depth + 1) if inner and not is_other_job else ()


def _sends_again(node: Node, job: Job) -> bool:
    is_sent = isinstance(node, Call) and called_name(node) in job.framework.enqueue_methods
    receivers = spelling(node).split(".")[:-1]
    return is_sent and (
        last_name(job.name) in receivers or receivers[:2] in (["self"], ["self", "class"])
    )


def _is_request(ref: Ref, job: Job) -> bool:
    framework, frame = job.framework, ref.frame
    match node := ref.node:
        case Raise() if node.error and framework.retry_raised:
            error = error_class(frame.value(node.error), frame)
            return error is not None and any(
                matches(e, framework.retry_raised) for e in error.lineage
            )
        case Jump() if framework.retry_returned:
            made = path_of(frame.value(node.value)).removesuffix("()")
            return matches(made, framework.retry_returned)
        case Assign():
            return matches(f"{spelling(node.targets[0])}=", framework.retry_calls)
        case Call() if frame.is_ruby or receiver_of(node):
            if matches(f"?.{called_name(node)}", framework.retry_calls):
                # Many a library has a `retry`, which is not the job's.
                library = path_of(calls.callee(node, frame)).partition(".")[0]
                return frame.is_ruby or library in ("", "def", *framework.modules)
    return isinstance(node, Call) and calls.is_described(node, frame, frame.catalog.retries)

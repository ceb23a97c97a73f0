"""What `--list-jobs` says of a job."""

from collections.abc import Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.retries.triggers import UNREAD_OPTIONS, Triggers
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.kinds import Known, Ref
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import (
    Call,
    Constant,
    Handler,
    Operation,
    called_name,
    spelling,
    walk,
)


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
    if schedule := job.schedule or job.timetable:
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
    """Whether the job, or what runs for it, asks for another run or sends one on an error."""
    triggers = Triggers(job)
    if site := next(chain(triggers.requests(), _sent_again(job)), None):
        return Fact(True, site)
    return Fact(None if set(triggers.doubts()) - {UNREAD_OPTIONS} else False)


def _sent_again(job: Job) -> Iterator[Ref]:
    owner, name = job.declaration.owner, last_name(job.name)
    for frame in (job.frame, *(project_bodies(owner) if owner else ())):
        handlers = (
            e for e in walk(frame.node.body, into_definitions=True) if isinstance(e, Handler)
        )
        for node in walk(statement for each in handlers for statement in each.body):
            *receivers, method = spelling(node).split(".")
            is_itself = name in receivers or receivers[:2] in (["self"], ["self", "class"])
            if isinstance(node, Call) and is_itself and method in job.framework.enqueue_methods:
                yield frame.ref(node)

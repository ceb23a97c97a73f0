"""Whether a catch ends a failure, and which retry is lost by that."""

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries import amends
from lint_retry.analysis.retries.aftermath import is_raised_later
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.stakes import (
    can_fail,
    guards_the_block,
    leaves_work_unguarded,
    raises_only_others,
)
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.values.errors import (
    ErrorClass,
    classes_caught,
    ordinary_error,
)
from lint_retry.model.tree import Call, Handler, Jump, Loop, Try, called_name

_QUIET = ("fall", "return", "break", "continue")


def lost_retry(catch: Catch) -> ErrorClass | None:
    """A retried class that reaches a handler: a listed one before any other."""
    job = catch.job
    if job is None or not job.policy.is_retried or job.is_skipped_generator:
        return None
    if catch.form == "discard_on" and any(each in job.policy.listed for each in catch.classes):
        return None  # To discard the very class that a base retries is to override it.
    if listed := next(filter(catch.receives, job.policy.listed), None):
        return listed
    if catch.form == "discard_on":
        return None
    if catch.is_broad and job.policy.mode is Mode.ALL:
        return ordinary_error(catch.frame)
    is_failure = ordinary_error(catch.frame).catches
    named = (each for each in catch.classes if is_failure(each) and catch.receives(each))
    return next(filter(job.retries, named), None)


def is_transient(error: ErrorClass, catch: Catch) -> bool:
    return not error.lineage.isdisjoint(catch.frame.catalog.transient)


def can_swallow(catch: Catch, error: ErrorClass | None = None) -> bool:
    """Whether an error can end here and leave the job a success."""
    job, ways = catch.job, catch.exits_for(error)
    quiet = [each for each in ways if each.kind in _QUIET]
    if job and catch.frame is job.frame:
        results = (getattr(each.site and each.site.node, "value", None) for each in quiet)
        if all(job.runs_again_after(each and catch.frame.ref(each)) for each in results):
            return False
    is_cleanup = catch.place.step.context.is_cleanup
    if not quiet or (not catch.is_broad and not can_fail(catch)):
        return False
    # What a caller raises on seeing a helper's result is not the class that was listed.
    is_listed = job is not None and error in job.policy.listed and job.policy.mode is Mode.LISTED
    is_replaced = is_listed and catch.place.edge is not None and not amends.keeps_the_error(catch)
    return is_cleanup or not is_raised_later(catch) or (is_replaced and is_result_used(catch))


def is_result_used(catch: Catch) -> bool:
    places = (each for each in catch.place.outwards() if not each.is_in_wrapper)
    return any(each.step.use not in ("dropped", "returned") for each in places)


def names_listed_class(catch: Catch) -> bool:
    """Whether a narrow handler names a class that is listed for retry, or a base of one."""
    listed = catch.job.policy.listed if catch.job else []
    is_everything = catch.job is not None and catch.job.policy.mode is Mode.ALL
    ordinary = ordinary_error(catch.frame)
    specific = [each for each in listed if not (is_everything and each.catches(ordinary))]
    return not catch.is_broad and any(map(catch.receives, specific))


def let_out_earlier(catch: Catch) -> list[ErrorClass]:
    """The failures, other than signals, that the handlers before this one keep alive."""
    job, signals = catch.job, catch.frame.catalog.signals
    return [
        error
        for ref in catch.earlier
        if isinstance(ref.node, Handler)
        and any(each.keeps_failure for each in exits(ref.node.body, ref.frame, job))
        for error in classes_caught(ref.node, ref.frame)
        if not any(map(signals.get, error.lineage))
    ]


def is_asked(job: Job) -> bool:
    """A base class that lists a few classes for all its heirs says nothing of this job's errors."""
    site, home, ordinary = job.policy.asked_at, job.home, ordinary_error(job.frame)
    if site is None or not job.policy.handlers:
        return site is not None
    is_own = site.frame.source is home.frame.source and home.node.contains(site.node)
    return is_own or any(each.catches(ordinary) for each in job.policy.listed)


def kills_retry(catch: Catch) -> bool:
    """Whether retries are asked for, and no retried class can get past this handler's statement."""
    assert catch.job
    policy, node = catch.job.policy, catch.place.node
    if catch.job.framework.is_middleware:
        return guards_the_block(catch)
    if not (is_asked(catch.job) or names_listed_class(catch)) or leaves_work_unguarded(catch):
        return False
    if catch.is_broad:
        is_elsewhere = bool(policy.handlers) and raises_only_others(catch, policy.listed)
        return not (is_elsewhere or let_out_earlier(catch))
    handlers = node.handlers if isinstance(node, Try) else [catch.handler]
    quiet = [e for e in handlers if all(w.kind in _QUIET for w in exits(e.body, catch.frame))]
    ended = [each for handler in quiet for each in classes_caught(handler, catch.ref.frame)]
    is_each_ended = (any(each.catches(listed) for each in ended) for listed in policy.listed)
    return policy.mode is Mode.LISTED and all(is_each_ended)


def isolates_item(catch: Catch) -> bool:
    own, *outer = catch.place.outwards()
    stays = own.step.context.loop is not None and catch.can_exit("fall", "continue")
    stays = stays and not is_in_attempt_loop(catch)
    is_per_item = bool(catch.job and catch.job.runs_once_per_item and catch.is_in_body)
    return stays or is_per_item or any(each.step.context.loop for each in outer)


def is_in_attempt_loop(catch: Catch) -> bool:
    """A loop that tries one thing a few times, and then gives up without a word."""
    loop, statement = catch.place.step.context.loop, catch.place.node
    counter = loop.head if isinstance(loop, Loop) else loop
    is_counted = isinstance(counter, Call) and called_name(counter) in ("range", "times")
    if not is_counted or not isinstance(statement, Try):
        return False
    last = (statement.orelse or statement.body)[-1:]
    return any(isinstance(each, Jump) and each.kind != "continue" for each in last)

"""Whether a catch ends a failure, and the doubts about whether that mattered."""

from collections.abc import Iterator

from lint_retry.analysis.doubts import ONE_OF_SEVERAL, SAVES_FAILURE
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries import amends
from lint_retry.analysis.retries.aftermath import is_raised_later, later_work
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.stakes import (
    can_fail,
    guarded_work,
    is_a_sweep,
    is_main,
    is_whole_job,
    only_looks_up,
)
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.summaries.raises import raised_in
from lint_retry.analysis.values.errors import (
    ErrorClass,
    classes_caught,
    library_error,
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
    return is_cleanup or not is_raised_later(catch) or (is_replaced and _is_result_used(catch))


def doubts_about(catch: Catch, lost: ErrorClass | None) -> list[str]:
    """Why a swallow may be meant, or may do no harm. `lost` is the class that would be retried."""

    def find() -> list[str]:
        assert catch.job
        plain = [*_about_job(catch, catch.job), *_about_place(catch), *_about_class(catch, lost)]
        if plain or catch.job.framework.is_middleware:
            return plain
        # These take longer to find, and one is enough.
        return [*filter(None, [next(_about_work(catch, lost), None)])]

    return catch.frame.world.remember(("doubts", catch, lost), find)


def _about_job(catch: Catch, job: Job) -> Iterator[str]:
    yield from job.policy.doubts
    if catch.form == "discard_on" and not _is_asked_beside(catch, job):
        yield "a subclass may discard what its base retries"
    if job.policy.mode is Mode.OFF:
        yield "retries are switched off on purpose"


def _about_place(catch: Catch) -> Iterator[str]:
    if any(each.step.context.is_cleanup for each in catch.place.outwards()):
        yield "it guards clean-up"
    if isolates_item(catch):
        yield "it isolates one item of a loop"
    if catch.place.is_one_of_several:
        yield ONE_OF_SEVERAL
    if _is_result_used(catch):
        yield "the result is used, and may tell of the failure"


def _is_result_used(catch: Catch) -> bool:
    places = (each for each in catch.place.outwards() if not each.is_in_wrapper)
    return any(each.step.use not in ("dropped", "returned") for each in places)


def _about_class(catch: Catch, lost: ErrorClass | None) -> Iterator[str]:
    assert catch.job
    if any(each.keeps_failure for each in catch.exits_for(lost)):
        yield "it raises or retries on other paths"
    if lost is None and catch.job.policy.is_retried:
        yield "the errors that should be retried get through"
    elif not catch.is_broad and not names_listed_class(catch):
        yield "it takes a narrow class that the job does not list"
    elif not names_listed_class(catch) and _lets_some_out(catch):
        yield "an earlier clause lets chosen errors out"


def _about_work(catch: Catch, lost: ErrorClass | None) -> Iterator[str]:
    job = catch.job
    assert job
    if not any(guarded_work(catch)):
        yield "it guards nothing that is seen to fail"
    if not _is_asked(job) and only_looks_up(catch):
        yield "it guards only look-ups"
    if any(later_work(catch)):
        yield "other work follows"
    if amends.saves_failure(catch):
        yield SAVES_FAILURE
    if amends.does_other_work(catch) or amends.saves_a_stand_in(catch):
        yield "it seems to answer someone, or to do the work another way"
    if not names_listed_class(catch) and not is_main(catch):
        yield "most of the job's work lies outside it"
    if lost and not _may_be_raised(lost, catch):
        yield f"nothing is seen to raise {lost.label} here"
    if lost is None and amends.leaves_a_trace(catch):
        yield "it leaves a trace of the failure"
    if lost is None and not is_whole_job(catch):
        yield "the job has other work beside this helper"
    if job.schedule and not (lost and _is_asked(job)):
        yield "a schedule runs the job again"
    if is_a_sweep(catch) and not (lost and _is_asked(job)):
        yield "the job takes no arguments, and its next run seems to do the same work"
    if job.is_only_called_directly:
        yield "the job is only ever called in place"


def names_listed_class(catch: Catch) -> bool:
    """Whether a narrow handler names a class that is listed for retry, or a base of one."""
    listed = catch.job.policy.listed if catch.job else []
    is_everything = catch.job is not None and catch.job.policy.mode is Mode.ALL
    ordinary = ordinary_error(catch.frame)
    specific = [each for each in listed if not (is_everything and each.catches(ordinary))]
    return not catch.is_broad and any(map(catch.receives, specific))


def _lets_some_out(catch: Catch) -> bool:
    """Whether a handler before this one keeps a failure, and not just a signal, alive."""
    job, signals = catch.job, catch.frame.catalog.signals
    return any(
        any(each.keeps_failure for each in exits(ref.node.body, ref.frame, job))
        and not all(any(map(signals.get, e.lineage)) for e in classes_caught(ref.node, ref.frame))
        for ref in catch.earlier
        if isinstance(ref.node, Handler)
    )


def _may_be_raised(error: ErrorClass, catch: Catch) -> bool:
    """A library may raise its own classes, and a network its errors. Any other needs a `raise`."""
    assert catch.job
    listed = [each for each in catch.job.policy.listed if catch.receives(each)] or [error]
    if catch.job.policy.mode is Mode.ALL or names_listed_class(catch):
        return True
    transient = [library_error(each, catch.frame) for each in catch.frame.catalog.transient]
    for each in listed:
        is_of_library = "@" not in each.name and not each.name.isidentifier()
        if is_of_library or is_transient(each, catch) or any(map(each.catches, transient)):
            return True
    raised = raised_in(catch.guarded.nodes, catch.guarded.frame)
    return any(each.catches(found.what.error) for found in raised for each in listed)


def _is_asked(job: Job) -> bool:
    """A base class that lists a few classes for all its heirs says nothing of this job's errors."""
    site, home, ordinary = job.policy.asked_at, job.home, ordinary_error(job.frame)
    if site is None or not job.policy.handlers:
        return site is not None
    is_own = site.frame.source is home.frame.source and home.node.contains(site.node)
    return is_own or any(each.catches(ordinary) for each in job.policy.listed)


def _is_asked_beside(catch: Catch, job: Job) -> bool:
    return any(e.kind == "retry" and e.site.frame is catch.ref.frame for e in job.policy.handlers)


def kills_retry(catch: Catch) -> bool:
    """Whether retries are asked for, and no retried class can get past this handler's statement."""
    assert catch.job
    policy, node = catch.job.policy, catch.place.node
    if catch.job.framework.is_middleware:
        return True
    if not (_is_asked(catch.job) or names_listed_class(catch)) or not is_whole_job(catch):
        return False
    if catch.is_broad:
        return not _lets_some_out(catch)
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

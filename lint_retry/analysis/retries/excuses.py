"""The doubts about whether a swallow matters."""

from collections.abc import Iterator

from lint_retry.analysis.doubts import ONE_OF_SEVERAL, SAVES_FAILURE
from lint_retry.analysis.jobs.discovery import is_sent_by_sweep
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries import amends
from lint_retry.analysis.retries.aftermath import later_work
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.stakes import (
    guarded_work,
    guards_the_block,
    is_a_sweep,
    is_main,
    only_looks_up,
    raises_only_others,
)
from lint_retry.analysis.retries.swallows import (
    is_asked,
    is_result_used,
    is_transient,
    isolates_item,
    let_out_earlier,
    names_listed_class,
)
from lint_retry.analysis.summaries.raises import raised_in
from lint_retry.analysis.values.errors import (
    ErrorClass,
    library_error,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Node

_SORTED_EARLIER = "an earlier clause lets chosen errors out"


def doubts_about(catch: Catch, lost: ErrorClass | None) -> list[str]:
    """Why a swallow may be meant, or may do no harm. `lost` is the class that would be retried."""

    def find() -> list[str]:
        assert catch.job
        plain = [*_about_job(catch, catch.job), *_about_place(catch), *_about_class(catch, lost)]
        if catch.job.framework.is_middleware:
            return [*plain, *["the job does not run inside it"] * (not guards_the_block(catch))]
        if plain:
            return plain
        # These take longer to find, and one is enough.
        return [*filter(None, [next(_about_work(catch, lost), None)])]

    return catch.frame.world.remember(("doubts", catch, lost), find)


def _about_job(catch: Catch, job: Job) -> Iterator[str]:
    yield from job.policy.doubts
    if catch.form == "discard_on" and not _is_asked_beside(catch, job):
        yield "a subclass may discard what its base retries"
    if catch.form == "rescue_from" and _is_written_for(catch, job) and not is_asked(job):
        yield "the job's own class declares that its errors end here"
    if job.policy.mode is Mode.OFF:
        yield "retries are switched off on purpose"


def _about_place(catch: Catch) -> Iterator[str]:
    if any(each.step.context.is_cleanup for each in catch.place.outwards()):
        yield "it guards clean-up"
    if isolates_item(catch):
        yield "it isolates one item of a loop"
    if catch.place.is_one_of_several:
        yield ONE_OF_SEVERAL
    if is_result_used(catch) or _decides(catch):
        yield "the result is used, and may tell of the failure"


def _decides(catch: Catch) -> bool:
    """Whether the handler gives a result to a framework that acts on it."""
    job = catch.job
    is_read = job is not None and matches(job.declaration.path, job.framework.deciders)
    return is_read and catch.can_exit("return")


def _about_class(catch: Catch, lost: ErrorClass | None) -> Iterator[str]:
    assert catch.job
    if any(each.keeps_failure for each in catch.exits_for(lost)):
        yield "it raises or retries on other paths"
    if lost is None and catch.job.policy.is_retried:
        yield "the errors that should be retried get through"
    elif not catch.is_broad and not names_listed_class(catch):
        yield "it takes a narrow class that the job does not list"
    elif (let_out_earlier(catch) and not names_listed_class(catch)) or _is_sorted(lost, catch):
        yield _SORTED_EARLIER


def doubts_about_conversion(catch: Catch, lost: ErrorClass) -> Iterator[str]:
    """Why no error that should be retried may come to a handler that raises another."""
    if _is_sorted(lost, catch):
        yield _SORTED_EARLIER
    if not _may_be_raised(lost, catch):
        yield _not_raised(lost)


def _is_sorted(error: ErrorClass | None, catch: Catch) -> bool:
    """Whether an earlier clause lets out some kinds of this error, as those that may pass."""
    return error is not None and any(map(error.catches, let_out_earlier(catch)))


def _not_raised(error: ErrorClass) -> str:
    return f"nothing is seen to raise {error.label} here"


def _about_work(catch: Catch, lost: ErrorClass | None) -> Iterator[str]:
    job = catch.job
    assert job
    if not any(guarded_work(catch)):
        yield "it guards nothing that is seen to fail"
    if not is_asked(job) and only_looks_up(catch):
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
        yield _not_raised(lost)
    if lost is None and amends.leaves_a_trace(catch):
        yield "it leaves a trace of the failure"
    if job.schedule and not (lost and is_asked(job)):
        yield "a schedule runs the job again"
    if is_a_sweep(catch) and not (lost and is_asked(job)):
        yield "the job takes no arguments, and its next run seems to do the same work"
    if not (lost and is_asked(job)) and is_sent_by_sweep(job):
        yield "only a scheduled job sends it, and may send it again"
    if job.is_only_called_directly:
        yield "the job is only ever called in place"


def _may_be_raised(error: ErrorClass, catch: Catch) -> bool:
    """A library may raise its own classes, and a network its errors. Any other needs a `raise`."""
    assert catch.job
    listed = [each for each in catch.job.policy.listed if catch.receives(each)] or [error]
    if catch.job.policy.mode is Mode.ALL or names_listed_class(catch):
        return True
    if _is_seen_raising(catch.guarded.nodes, catch.guarded.frame, listed):
        return True
    if _is_seen_raising(catch.job.body, catch.job.frame, listed):
        return False  # The list is there for that other place, and works.
    if raises_only_others(catch, listed):
        return False
    transient = [library_error(each, catch.frame) for each in catch.frame.catalog.transient]
    return any(
        each.is_of_a_library or is_transient(each, catch) or any(map(each.catches, transient))
        for each in listed
    )


def _is_seen_raising(body: list[Node], frame: Frame, classes: list[ErrorClass]) -> bool:
    return any(each.catches(e.what.error) for e in raised_in(body, frame) for each in classes)


def _is_written_for(catch: Catch, job: Job) -> bool:
    """For this job alone, and not for a base's heirs or for every method of a mailer."""
    is_own = catch.declared_in is not None and catch.declared_in.node is job.home.node
    return is_own and bool(job.framework.methods)


def _is_asked_beside(catch: Catch, job: Job) -> bool:
    return any(e.kind == "retry" and e.site.frame is catch.ref.frame for e in job.policy.handlers)

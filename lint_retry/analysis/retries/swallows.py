"""Whether a catch ends a failure that mattered."""

from collections.abc import Iterator
from enum import Enum

from lint_retry.analysis.effort import Effort, effort, steps_of_work
from lint_retry.analysis.jobs.job import Mode
from lint_retry.analysis.retries.aftermath import is_raised_later, is_recorded_later
from lint_retry.analysis.retries.amends import has_fallback, records_failure, returns_failure
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.values.errors import ErrorClass, classes_caught, ordinary_error
from lint_retry.model.tree import (
    Call,
    Jump,
    Loop,
    Raise,
    Try,
    called_name,
    walk,
)

_MAIN_WORK_RATIO = 4


class Excuse(Enum):
    """Why a swallow is probably meant. `--strict` reports it all the same."""

    SOME_PATHS = "it raises or retries on other paths"
    ONE_ITEM = "it isolates one item of a loop"
    CLEANUP = "it guards clean-up"
    RECORDED = "it seems to save the failure"
    FALLBACK = "it seems to do the work another way"
    SIDE_STEP = "the job's real work seems to lie outside it"


def lost_retry(catch: Catch) -> ErrorClass | None:
    """The retried class that reaches a handler, if the handler can be blamed for that."""
    job = catch.job
    if job is None or not job.policy.is_retried or job.is_skipped_generator:
        return None
    if catch.form == "discard_on" and any(each in job.policy.listed for each in catch.classes):
        return None  # To discard the very class that a base retries is to override it.
    for listed in job.policy.listed:
        if catch.receives(listed):
            return listed
    if catch.form == "discard_on":
        return None
    if catch.is_broad and job.policy.mode is Mode.ALL:
        return ordinary_error(catch.frame)
    transient = set(catch.frame.catalog.transient)
    for named in catch.classes:
        if named.lineage & transient and job.retries(named) and catch.receives(named):
            return named
    return None


def can_swallow(catch: Catch) -> bool:
    ends_quietly = catch.can_exit("fall", "return", "break", "continue")
    return ends_quietly and (catch.place.is_cleanup or not is_raised_later(catch))


def excuse(catch: Catch) -> Excuse | None:
    def find() -> Excuse | None:
        # Only `--strict` shows the excuse. Otherwise the first will do, and the rest cost time.
        if catch.frame.world.project.options.strict:
            return min(_excuses(catch), key=list(Excuse).index, default=None)
        return next(_excuses(catch), None)

    return catch.frame.world.remember(("excuse", catch), find)


def is_plain_swallow(catch: Catch) -> bool:
    """Whether a job's failure ends here, with nothing to excuse it."""
    if catch.job is None or not can_swallow(catch):
        return False
    is_blamed = lost_retry(catch) or (catch.job.policy.mode is Mode.EXPLICIT and catch.is_broad)
    return bool(is_blamed) and excuse(catch) is None


def is_caught_further_out(error: ErrorClass, catch: Catch) -> bool:
    return any(
        caught.catches(error)
        for child, parent in catch.place.steps()
        if isinstance(parent.node, Try) and child.node in parent.node.body
        for handler in parent.node.handlers
        if not any(each.kind == "reraise" for each in exits(handler.body, parent.frame))
        for caught in classes_caught(handler, parent.frame)
    )


def _excuses(catch: Catch) -> Iterator[Excuse]:
    if catch.place.is_cleanup:
        yield Excuse.CLEANUP
    if _isolates_item(catch):
        yield Excuse.ONE_ITEM
    if _guards_side_step(catch):
        yield Excuse.SIDE_STEP
    if any(each.keeps_failure for each in catch.exits):
        yield Excuse.SOME_PATHS
    if records_failure(catch.handler.body, catch.frame) or is_recorded_later(catch):
        yield Excuse.RECORDED
    if catch.job and not catch.job.policy.is_retried and returns_failure(catch):
        yield Excuse.RECORDED
    if has_fallback(catch):
        yield Excuse.FALLBACK


def _isolates_item(catch: Catch) -> bool:
    loop = catch.place.loop
    if loop is None:
        return bool(catch.job and catch.job.runs_once_per_item and catch.is_in_body)
    leaves = loop.frame is catch.frame and not catch.can_exit("fall", "continue")
    return not leaves and not is_in_attempt_loop(catch)


def is_in_attempt_loop(catch: Catch) -> bool:
    """A loop that tries one thing a few times, and then gives up without a word."""
    if (loop := catch.place.loop) is None:
        return False
    node, statement = loop.node, catch.place.node
    counter = node.head if isinstance(node, Loop) else node
    is_counted = isinstance(counter, Call) and called_name(counter) in ("range", "times")
    if not is_counted or loop.frame is not catch.frame or not isinstance(statement, Try):
        return False
    last = (statement.orelse or statement.body)[-1:]
    return any(isinstance(each, Jump) and each.kind != "continue" for each in last)


def _guards_side_step(catch: Catch) -> bool:
    place, inside = catch.place, catch.guarded.effort
    before, after = place.effort_before(), place.effort_after()
    if isinstance(place.node, Try) and not place.is_in_wrapper:
        inside = max(inside, effort(place.node.orelse, place.frame))
    if _is_in_minor_helper(catch, inside):
        return True
    if inside is Effort.NONE:
        is_inert = not any(isinstance(e, Call | Raise) for e in walk(catch.guarded.nodes))
        return is_inert or max(before, after) > inside
    if inside is Effort.CHORE:
        return after >= Effort.LOOKUP or before in (Effort.CHORE, Effort.WORK)
    if not catch.can_exit("fall"):
        skipped, after = after, place.effort_after(returning=True)
        if skipped is Effort.WORK and after is not Effort.WORK:
            return False
    if Effort.WORK in (before, after):
        return after is Effort.WORK or not _outweighs_set_up(catch)
    return inside is not Effort.WORK and after >= inside


def _outweighs_set_up(catch: Catch) -> bool:
    """Whether the guarded code is so much of the job that what came before only prepared it."""
    place = catch.place
    if not isinstance(place.node, Try) or place.calls() or place.is_in_wrapper:
        return False
    before = sum(steps_of_work([node], holder.frame) for node, holder in place.before())
    return steps_of_work(place.node.body, place.frame) >= _MAIN_WORK_RATIO * max(before, 1)


def _is_in_minor_helper(catch: Catch, inside: Effort) -> bool:
    """A helper that is named for a chore, or shared code that gives up on a mere look-up."""
    assert catch.job
    if catch.place.frame.source is not catch.job.home.frame.source and catch.is_in_body:
        return inside is not Effort.WORK
    named = (effort([each.node], each.frame) for each in catch.place.calls())
    is_chore = catch.is_in_body and min(named, default=Effort.WORK) <= Effort.CHORE
    return is_chore and effort(catch.job.body, catch.job.frame) > Effort.CHORE


def is_beside_the_work(catch: Catch) -> bool:
    """Whether a catch is in a helper, and the job has other work."""
    calls = (parent for child, parent in catch.place.steps() if child.frame is not parent.frame)
    return any(each.has_other_work for each in calls)

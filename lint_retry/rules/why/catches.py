"""What the rules about retries lack, at a handler or at a job's declaration."""

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries import signals
from lint_retry.analysis.retries.aftermath import is_raised_later
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.requests import is_resend
from lint_retry.analysis.retries.stakes import can_fail
from lint_retry.analysis.retries.swallows import can_swallow, lost_retry
from lint_retry.analysis.scene import Scene
from lint_retry.analysis.scopes.kinds import Scopes
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.rules.why.witnesses import Missing, for_all

_OF_JOBS = ("LRT101", "LRT102", "LRT104")


def missing(scene: Scene) -> Missing:
    if scene.is_header:
        reason = "no retry option is seen to be without effect"
        yield "LRT105", reason if scene.jobs else "this definition is not known to be a job"
    readings = (each.ref for point in scene.points for each in scene.readings(point))
    if any(is_resend(ref, job.framework, job) for ref in readings for job in scene.jobs):
        yield "LRT106", "nothing is seen to be wrong with this retry call"
    for catch, scopes in scene.catches:
        yield "LRT103", _signal(catch, scopes)
        yield from _in_job(catch, catch.job) if catch.job else ()
    if scene.handlers and not any(catch.job for catch, _ in scene.catches):
        reason = "no job reaches this handler"
        if scene.jobs:
            reason = "a job comes here only to clean up, or in work whose failure is not its own"
        yield from for_all(reason, *_OF_JOBS, *["LRT103"] * (not scene.catches))


def _in_job(catch: Catch, job: Job) -> Missing:
    lost, name = lost_retry(catch), f"`{job.name}`"
    if lost is None:
        yield from for_all(f"{name} retries nothing that is caught here", "LRT101", "LRT104")
    elif not catch.can_exit("raise"):
        yield "LRT104", "the handler raises no other class"
    elif any(each.error and job.retries_converted(each.error, lost) for each in catch.exits):
        yield "LRT104", f"{name} retries what the handler raises"
    else:
        yield "LRT104", None
    if not can_swallow(catch, lost):
        yield from for_all(_survival(catch, lost), "LRT102", *["LRT101"] * bool(lost))
    elif lost:
        yield from (("LRT101", None), ("LRT102", f"{name} would be retried, so it is for LRT101"))
    elif job.policy.mode is Mode.OPAQUE:
        yield "LRT102", f"whether {name} is retried is decided at run time"
    else:
        yield "LRT102", None if catch.is_broad else "the handler takes only a narrow class"


def _survival(catch: Catch, lost: ErrorClass | None) -> str:
    """Why no failure ends at a catch."""
    if all(each.keeps_failure for each in (catch.exits_for(lost) if lost else catch.exits)):
        return "the handler raises again, or asks for a retry, on every path"
    if is_raised_later(catch):
        return "the job fails, or asks for a retry, further on"
    return (
        "the work is tried again" if can_fail(catch) else "nothing that it guards is seen to fail"
    )


def _signal(catch: Catch, scopes: Scopes) -> str | None:
    outside = (each for each in signals.from_outside(catch, scopes) if catch.receives(each.error))
    arriving = [*signals.raised_inside(catch), *outside, *filter(None, [signals.named_stop(catch)])]
    if not arriving:
        return "no retry request, time limit, shutdown or cancellation is seen to be caught here"
    if all(signals.is_passed_on(each, catch) for each in arriving):
        return f"the handler passes {arriving[0].error.label} on"
    return None if signals.carries_on(catch) else "no work follows the handler"

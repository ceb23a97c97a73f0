"""Where a catch is reported, and the notes that explain it."""

from collections.abc import Callable, Iterator, Sequence

from lint_retry.analysis.jobs.adapters import adapters_of
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.values.attributes import parents, project_bodies
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.analysis.values.kinds import Ref, Type
from lint_retry.model.finding import Cause, Finding, Fix, Note, Severity
from lint_retry.model.source import Source
from lint_retry.model.tree import Call
from lint_retry.rules.support.reporting import call_steps, note, report, span_of

SWALLOWED = "caught here and not raised again"
_FORMS = {
    "handler": "this handler",
    "suppress": "suppressing this error",
    "finally": "this jump out of the clean-up block",
    "exit": "this context manager",
    "rescue_from": "this `rescue_from`",
    "discard_on": "this `discard_on`",
}


def position(catch: Catch) -> Ref | None:
    """The handler if it is in the job's file; otherwise the job's line that leads to it."""
    if catch.job is None:
        return catch.guarded.applied_at or catch.ref
    home = catch.job.home
    direct = catch.guarded.applied_at or catch.ref
    for ref in (direct, *catch.place.calls()):
        if ref.frame.source is home.frame.source:
            return ref
    # An inherited `perform` is reported in the class that has it; a callback has no such job.
    is_callback = catch.job.frame.is_ruby and not catch.is_in_body
    if not is_callback or catch.job.frame.source is not home.frame.source:
        return None
    return next(_bringing_in(catch.ref.frame.source, catch.job), home)


def _bringing_in(source: Source, job: Job) -> Iterator[Ref]:
    """The base classes and mixins by which a job's class takes on code from a file."""
    for ref in parents(job.declaration.owner) if job.declaration.owner else ():
        bodies = project_bodies(ref.value) if isinstance(ref.value, Type) else ()
        if ref.frame.source is job.home.frame.source and any(e.source is source for e in bodies):
            yield ref


def subject(catch: Catch) -> str:
    """The catch, as the subject of a message at its position."""
    at = position(catch)
    if at == catch.ref:
        return _FORMS[catch.form]
    if at and not isinstance(at.node, Call) and at != catch.guarded.applied_at:
        return "an inherited callback"
    is_wrapper = at == catch.guarded.applied_at
    return "this wrapper" if is_wrapper else f"a handler in `{catch.frame.qualified_name}`"


def policy_note(job: Job, error: ErrorClass | None) -> Note:
    policy = job.policy
    evidence = policy.evidence or job.declaration.site
    if error is None:
        said = {Mode.OFF: "retries are switched off", Mode.LISTED: "only these are retried"}
        return note(evidence, said.get(policy.mode, "a job with no automatic retry"))
    if policy.mode is Mode.LISTED:
        return note(evidence, f"{error.label} should be retried")
    if job.framework.has_adapter and evidence in (e.site for e in adapters_of(job.declaration)):
        return note(evidence, "this adapter retries errors")
    return note(evidence, "errors are retried" + ("" if policy.evidence else " by default"))


def report_catch(
    code: str,
    catch: Catch,
    message: str,
    *,
    help: str,
    notes: list[Note],
    fix: Callable[[], Fix | None] | None,
    doubts: Sequence[str] = (),
    severity: Severity | None = None,
    outcome: str = SWALLOWED,
) -> list[Finding]:
    at = position(catch)
    if at is None:
        return []
    steps = [each for each in catch.place.calls() if each != at and isinstance(each.node, Call)]
    notes = [*notes, *call_steps(steps)]
    if at != catch.ref:
        notes.append(note(catch.ref, outcome, is_step=True))
    label = outcome if at == catch.ref else ""
    is_outside = catch.job is not None and at.frame.function is None
    within = catch.job.name if catch.job and is_outside else ""
    handler = f"the handler in `{catch.frame.qualified_name}`"
    cause = None if at == catch.ref else Cause(span_of(catch.ref), handler)
    return [
        report(
            code,
            at,
            message,
            help=help,
            notes=notes,
            fix=fix,
            label=label,
            within=within,
            cause=cause,
            doubts=doubts,
            severity=severity,
        )
    ]

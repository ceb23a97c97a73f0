"""Lists of retried classes that the errors of a job's libraries do not match."""

from collections.abc import Iterator
from itertools import chain
from math import inf

from msgspec import Struct

from lint_retry.analysis.doubts import ONE_OF_SEVERAL
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.triggers import is_written_on
from lint_retry.analysis.summaries.raises import Raised, raised_in
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.summaries.waits import waits_at
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import ErrorClass, library_error
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import library_of
from lint_retry.model.tree import Call


class Mismatch(Struct, frozen=True):
    option: Ref
    listed: ErrorClass
    raised: Reached[Raised]
    doubts: tuple[str, ...]


def mismatch(job: Job) -> Mismatch | None:
    policy, lookalikes = job.policy, job.frame.catalog.lookalikes
    option = policy.evidence
    has_predicate = policy.sees_through_wrapping and not policy.handlers
    if policy.mode is not Mode.LISTED or has_predicate or option is None:
        return None
    has_builtin = any(each.name in lookalikes.values() for each in policy.listed)
    kinds = _kinds_retried(job)
    if not ((has_builtin or kinds) and is_written_on(job, option)):
        return None
    raised = list(raised_in(job.body, job.frame))
    found = chain(
        _builtins(job, option, raised),
        _strangers(job, option, raised, kinds),
        _timeouts(job, option, raised, kinds),
    )
    return min(found, key=lambda each: len(each.doubts), default=None)


def _kinds_retried(job: Job) -> dict[str, ErrorClass]:
    """The kinds of call, such as HTTP requests, for whose errors some class is listed."""
    frame = job.frame
    return {
        entry.name: listed
        for listed in reversed(job.policy.listed)
        for entry in frame.catalog.all_blocking
        for error in (library_error(name, frame) for name in entry.raises)
        if error.catches(listed) or listed.catches(error)
        if error.is_of_a_library
    }


def _kind_of(raised: Reached[Raised]) -> str:
    *_, point = raised.points()
    call, frame = point.node, point.frame
    entry = isinstance(call, Call) and frame.catalog.blocking(calls.callee_path(call, frame))
    return entry.name if entry else ""


def _builtins(job: Job, option: Ref, raised: list[Reached[Raised]]) -> Iterator[Mismatch]:
    """A builtin class is listed, where a library raises its own of the same meaning."""
    policy, frame = job.policy, job.frame
    by_libraries = (each.what.error for each in raised if each.what.is_by_library)
    served = {library_of(each.name) for each in by_libraries if job.retries(each)}
    for name, builtin in frame.catalog.lookalikes.items():
        own, listed = library_error(name, frame), library_error(builtin, frame)
        if listed not in policy.listed or any(listed.catches(each.what.error) for each in raised):
            continue
        if any(each.catches(own) for each in (*policy.listed, *policy.excluded)):
            continue
        for each in raised:
            if each.what.is_by_library and each.what.error.catches(own):
                doubts = {
                    ONE_OF_SEVERAL: each.is_one_of_several,
                    "the list may be meant for other calls": served - {library_of(name)},
                    "a listed class is not known": not all(e.is_certain for e in policy.listed),
                    "a decorator may change the error": job.wrappers,
                }
                yield Mismatch(option, listed, each, tuple(k for k, v in doubts.items() if v))


def _strangers(
    job: Job, option: Ref, raised: list[Reached[Raised]], kinds: dict[str, ErrorClass]
) -> Iterator[Mismatch]:
    """Only one client's classes are listed, and the job is seen to use only another."""
    listed = {library_of(each.name) for each in job.policy.listed}
    clients = set(map(library_of, job.frame.catalog.lookalikes))
    if listed <= clients and listed.isdisjoint(library_of(e.what.error.name) for e in raised):
        for each in raised:
            if (kin := kinds.get(_kind_of(each))) and not job.retries(each.what.error):
                doubt = "code that cannot be read may raise the listed classes"
                yield Mismatch(option, kin, each, (doubt,))


def _timeouts(
    job: Job, option: Ref, raised: list[Reached[Raised]], kinds: dict[str, ErrorClass]
) -> Iterator[Mismatch]:
    """Some errors of a kind of call are listed, but not the one for its running out of time."""
    policy = job.policy
    decided = [*policy.listed, *policy.excluded, *(e for h in policy.handlers for e in h.classes)]
    for each in raised:
        error, (*_, point) = each.what.error, each.points()
        if "Timeout" not in error.label or not (kin := kinds.get(_kind_of(each))):
            continue
        can_expire = any(wait.seconds != inf for wait in waits_at(point))
        if can_expire and not any(e.catches(error) or error.catches(e) for e in decided):
            yield Mismatch(option, kin, each, ("a call that timed out may not be safe to repeat",))

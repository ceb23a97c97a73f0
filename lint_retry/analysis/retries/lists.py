"""Lists of retried classes that the errors of a job's libraries do not match."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.doubts import ONE_OF_SEVERAL
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.triggers import is_written_on
from lint_retry.analysis.summaries.raises import Raised, raised_in
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values.errors import ErrorClass, library_error
from lint_retry.analysis.values.kinds import Ref


class Mismatch(Struct, frozen=True):
    option: Ref
    listed: ErrorClass
    raised: Reached[Raised]
    doubts: tuple[str, ...]


def mismatch(job: Job) -> Mismatch | None:
    policy, lookalikes = job.policy, job.frame.catalog.lookalikes
    option = policy.evidence
    is_listed = policy.mode is Mode.LISTED and policy.listed
    if not is_listed or policy.sees_through_wrapping or option is None:
        return None
    has_builtin = any(each.name in lookalikes.values() for each in policy.listed)
    is_for_clients = {_library(e.name) for e in policy.listed} <= set(map(_library, lookalikes))
    if not ((has_builtin or is_for_clients) and is_written_on(job, option)):
        return None
    raised = list(raised_in(job.body, job.frame))
    found = _builtins(job, option, raised) if has_builtin else _strangers(job, option, raised)
    return min(found, key=lambda each: len(each.doubts), default=None)


def _library(path: str) -> str:
    return path.partition(".")[0]


def _builtins(job: Job, option: Ref, raised: list[Reached[Raised]]) -> Iterator[Mismatch]:
    """A builtin class is listed, where a library raises its own of the same meaning."""
    policy, frame = job.policy, job.frame
    by_libraries = (each.what.error for each in raised if each.what.is_by_library)
    served = {_library(each.name) for each in by_libraries if job.retries(each)}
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
                    "the list may be meant for other calls": served - {_library(name)},
                    "a listed class is not known": not all(e.is_certain for e in policy.listed),
                    "a decorator may change the error": job.wrappers,
                }
                yield Mismatch(option, listed, each, tuple(k for k, v in doubts.items() if v))


def _strangers(job: Job, option: Ref, raised: list[Reached[Raised]]) -> Iterator[Mismatch]:
    """Only one client's classes are listed, and the job is seen to use only another."""
    listed = job.policy.listed
    if {_library(e.name) for e in listed} & {_library(e.what.error.name) for e in raised}:
        return
    catalog = job.frame.catalog
    kinds = {e.name for e in catalog.all_blocking if _raises_from(e.raises, listed[0].name)}
    for each in (each for each in raised if each.what.is_by_library):
        entries = (e for e in catalog.all_blocking if each.what.error.name in e.raises)
        if any(entry.name in kinds for entry in entries) and not job.retries(each.what.error):
            doubt = "code that cannot be read may raise the listed classes"
            yield Mismatch(option, listed[0], each, (doubt,))


def _raises_from(classes: tuple[str, ...], kin: str) -> bool:
    return _library(kin) in map(_library, classes)

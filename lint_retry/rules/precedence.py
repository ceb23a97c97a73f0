"""Running the rules, so that one defect gives one finding."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules import (
    blocking_on_loop,
    blocking_under_mask,
    blocking_under_shield,
    broken_retry,
    defeated_timeout,
    enqueue_before_commit,
    inert_retry,
    lock_across_await,
    lock_across_fork,
    lock_across_wait,
    lock_across_yield,
    lock_without_expiry,
    lost_failure,
    swallowed_retry,
    swallowed_signal,
    unawaited_coroutine,
    unbounded_wait,
    unreleased_lock,
    unretried_reraise,
)

Check = Callable[[Subject], Iterator[Finding]]

_CATCHES = (
    swallowed_signal.check,
    swallowed_retry.check,
    unretried_reraise.check,
    lost_failure.check,
)
_WAITS = (
    blocking_under_mask.check,
    blocking_under_shield.check,
    defeated_timeout.check,
    blocking_on_loop.check,
)
_HOLDS = (
    lock_across_await.check,
    lock_across_yield.check,
    lock_across_wait.check,
    lock_across_fork.check,
)


def run_rules(file: Subject) -> list[Finding]:
    def run(*checks: Check) -> list[Finding]:
        return _one_for_each_place([each for check in checks for each in check(file)])

    waits = _innermost(run(*_WAITS))
    # A hold is reported at its first sure boundary. Its first note says which hold it is.
    boundaries = sorted(run(*_HOLDS), key=lambda each: (bool(each.doubts), each.span))
    held = {each.notes[0].span for each in boundaries if not each.doubts}
    return [
        *_retries(run(broken_retry.check), run(*_CATCHES), run(inert_retry.check)),
        *waits,
        *_one_for_each_call(unbounded_wait.check(file), waits),
        *unawaited_coroutine.check(file),
        *_first_for_each(boundaries, lambda each: each.notes[0].span),
        *(each for each in run(lock_across_yield.check_endings) if each.span not in held),
        *run(unreleased_lock.check),
        *run(lock_without_expiry.check),
        *enqueue_before_commit.check(file),
    ]


def _retries(broken: list[Finding], catches: list[Finding], inert: list[Finding]) -> list[Finding]:
    """A handler that cannot run, or that retries in vain, is said to be that and no more. One that
    swallows errors is not also said to hide an earlier handler."""
    sure = [each for each in broken if not each.doubts]
    explained = {span for e in sure for span in (e.span, *(note.span for note in e.notes))}
    catches = [each for each in catches if each.span not in explained]
    swallows = {each.span for each in catches if not each.doubts}
    return [*broken, *catches, *(each for each in inert if each.notes[0].span not in swallows)]


def _one_for_each_place(findings: list[Finding]) -> list[Finding]:
    """The first that is sure. Beside it, those in doubt that have another cause.

    A signal that may be dropped does not hide a failure that may be lost: either doubt can be
    dispelled alone, and to let the signal through leaves the failure where it was.
    """
    sure = _first_for_each((e for e in findings if not e.doubts), lambda each: each.span.start)
    settled = set(map(_defect, sure))
    open_ = (each for each in findings if each.doubts and _defect(each) not in settled)
    return [*sure, *_first_for_each(open_, lambda each: (_defect(each), each.code == "LRT103"))]


def _one_for_each_call(findings: Iterable[Finding], waits: list[Finding]) -> list[Finding]:
    """However many jobs reach it, and none if the call surely does a worse harm."""
    worse = {each.cause.span for each in waits if each.cause and not each.doubts}
    ordered = sorted(findings, key=lambda each: (len(each.doubts), each.span))
    others = (each for each in ordered if each.cause and each.cause.span not in worse)
    return _first_for_each(others, lambda each: each.cause)


def _defect(finding: Finding) -> Hashable:
    """Each handler below a call is a defect of its own. All the waits below it have one remedy."""
    return finding.span.start, finding.cause if finding.code.startswith("LRT1") else None


def _first_for_each(
    findings: Iterable[Finding], key: Callable[[Finding], Hashable]
) -> list[Finding]:
    kept: dict[Hashable, Finding] = {}
    for finding in findings:
        kept.setdefault(key(finding), finding)
    return list(kept.values())


def _innermost(findings: list[Finding]) -> list[Finding]:
    """Drops a finding whose chain of calls passes through the same finding further down."""
    ends = {(each.code, each.span): _end_of(each) for each in findings}
    return [
        finding
        for finding in findings
        if not any(
            ends.get((finding.code, note.span), (0, 0))[1] == _end_of(finding)[1]
            and ends[finding.code, note.span][0] < _end_of(finding)[0]
            for note in finding.notes
            if note.is_step
        )
    ]


def _end_of(finding: Finding) -> tuple[int, Hashable]:
    """How long a finding's chain is, and the wait at its end."""
    steps = [finding.span, *(note.span for note in finding.notes if note.is_step)]
    return len(steps), steps[-1]

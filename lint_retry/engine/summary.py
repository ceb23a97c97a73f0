"""Gathers the results of all files, with paths that start from the working folder."""

import os
from collections import Counter, defaultdict
from functools import cache

from msgspec import Struct, field
from msgspec.structs import replace

from lint_retry.engine.causes import entry_into
from lint_retry.engine.files import absolute, relative
from lint_retry.engine.packing import digest
from lint_retry.engine.review import Reviewer, Verdict, is_failing
from lint_retry.engine.roots import repository_of
from lint_retry.engine.session import Results
from lint_retry.engine.tasks import UNREADABLE, Checked, Failed
from lint_retry.engine.workspace import Target
from lint_retry.model.finding import NO_ENTRY_POINT, Finding, JobListing
from lint_retry.model.source import Position, Span
from lint_retry.rules.registry import rule


class Summary(Struct):
    files: int = 0
    findings: list[Finding] = []
    fingerprints: list[str] = []
    jobs: list[JobListing] = []
    withheld: Counter[Verdict] = field(default_factory=Counter)
    unentered: int = 0
    """Findings that are held back only because no entry point is known."""
    fails: bool = False
    """Some finding is as severe as `fail-on` asks."""
    unanalysed: int = 0
    """Files whose LRT001 is not reported."""
    warnings: list[str] = []
    failures: list[Finding] = []
    """Faults of lint-retry's own, each as the LRT001 of its file."""


def summarise(results: Results, reviewer: Reviewer, neighbours: Results | None = None) -> Summary:
    """Of `neighbours`, only the findings count that the files of `results` cause."""
    summary = Summary(files=len(results), warnings=_warnings(results))
    top_of = cache(lambda root: repository_of(root) or root)
    taken: Counter[bytes] = Counter()
    files = {each.file for each in results}
    everything = (neighbours or {}) | results
    eventful = (each for each, result in everything.items() if _has_news(result))
    for target in sorted(eventful, key=lambda each: each.shown):
        checked = everything[target]
        if isinstance(checked, Failed):
            if target in results:
                summary.failures.append(failure_finding(target.shown, checked))
            else:
                summary.warnings.append(f"{target.shown}: {checked.message}")
            continue
        if target in results:
            _add_file(summary, target, checked)
        for finding, verdict in reviewer.review(target, checked.findings):
            path = relative(target.file, top_of(target.workspace.root))
            identity = f"{finding.code}\0{path}\0{finding.anchor}".encode(errors="surrogatepass")
            taken[identity] += 1
            if not entry_into(files, target, finding):
                continue
            if verdict is Verdict.REPORTED:
                summary.fails |= is_failing(target, finding)
                summary.findings.append(_relocated(finding, target))
                summary.fingerprints.append(digest(b"%b\0%d" % (identity, taken[identity])))
            elif finding.code == UNREADABLE:
                # It is accepted, so it fails no run, but whatever is added to the file goes unseen.
                summary.unanalysed += 1
                summary.warnings.append(f"{target.shown}: {finding.message}")
            else:
                summary.withheld[verdict] += 1
                summary.unentered += verdict is Verdict.HELD and finding.doubts == (NO_ENTRY_POINT,)
    return summary


def _has_news(result: Checked | Failed) -> bool:
    return isinstance(result, Failed) or bool(result.findings or result.jobs)


def _warnings(results: Results) -> list[str]:
    """One line for the files that share a warning, as generated files do by the hundred."""
    paths: dict[str, list[str]] = defaultdict(list)
    for path, warning in sorted(
        (target.shown, checked.warning)
        for target, checked in results.items()
        if isinstance(checked, Checked) and checked.warning
    ):
        paths[warning].append(path)
    return [
        f"{first}{f' and {len(others)} more' if others else ''}: {warning}"
        for warning, (first, *others) in paths.items()
    ]


def _add_file(summary: Summary, target: Target, checked: Checked) -> None:
    if any(each.code == UNREADABLE for each in checked.findings):
        summary.unanalysed += UNREADABLE not in target.codes
    jobs = sorted(checked.jobs, key=lambda job: job.span)
    summary.jobs += (_relocated_job(job, target) for job in jobs)


def failure_finding(path: str, failure: Failed) -> Finding:
    return rule(UNREADABLE).finding(
        Span(path, Position(1, 1), Position(1, 1)),
        failure.message,
        help="report this fault, and exclude the file until it is mended",
        anchor="",
    )


def _relocated(finding: Finding, target: Target) -> Finding:
    fix = finding.fix
    if fix is not None:
        edits = tuple(replace(each, span=_moved(each.span, target)) for each in fix.edits)
        fix = replace(fix, edits=edits)
    notes = tuple(replace(each, span=_moved(each.span, target)) for each in finding.notes)
    cause = finding.cause and replace(finding.cause, span=_moved(finding.cause.span, target))
    return replace(finding, span=_moved(finding.span, target), notes=notes, fix=fix, cause=cause)


def _relocated_job(job: JobListing, target: Target) -> JobListing:
    answers = {
        name: replace(each, span=each.span and _moved(each.span, target))
        for name, each in job.answers.items()
    }
    return replace(job, span=_moved(job.span, target), answers=answers)


def _moved(span: Span, target: Target) -> Span:
    return replace(span, path=relative(absolute(span.path, target.workspace.root), os.getcwd()))

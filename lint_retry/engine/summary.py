"""Gathers the results of all files, with paths that start from the working folder."""

import os
from collections import Counter
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.engine.files import absolute, relative
from lint_retry.engine.packing import digest
from lint_retry.engine.review import Reviewer, Verdict
from lint_retry.engine.roots import repository_of
from lint_retry.engine.session import Results
from lint_retry.engine.tasks import UNREADABLE, Failed
from lint_retry.engine.workspace import Target
from lint_retry.model.finding import Finding, JobListing, Severity
from lint_retry.model.source import Position, Span
from lint_retry.rules.registry import rule


class Summary(Struct):
    files: int = 0
    findings: list[Finding] = []
    fingerprints: list[str] = []
    jobs: list[JobListing] = []
    hidden: int = 0
    """Findings that are in the baseline."""
    held: int = 0
    """Findings that `--strict` would add."""
    fails: bool = False
    """Some finding is as severe as `fail-on` asks."""
    unanalysed: int = 0
    """Files whose LRT001 is not reported."""
    warnings: list[str] = []
    failures: list[Finding] = []
    """Faults of lint-retry's own, each as the LRT001 of its file."""


def summarise(results: Results, reviewer: Reviewer) -> Summary:
    summary = Summary(files=len(results))
    top_of = cache(lambda root: repository_of(root) or root)
    taken: Counter[bytes] = Counter()
    for target in sorted(results, key=lambda each: each.shown):
        checked = results[target]
        if isinstance(checked, Failed):
            summary.failures.append(failure_finding(target.shown, checked))
            continue
        if checked.warning:
            summary.warnings.append(f"{target.shown}: {checked.warning}")
        if any(each.code == UNREADABLE for each in checked.findings):
            summary.unanalysed += UNREADABLE not in target.codes
        jobs = sorted(checked.jobs, key=lambda job: job.span)
        summary.jobs += (replace(job, span=_moved(job.span, target)) for job in jobs)
        for finding, verdict in reviewer.review(target, checked.findings):
            path = relative(target.file, top_of(target.workspace.root))
            identity = f"{finding.code}\0{path}\0{finding.anchor}".encode(errors="surrogatepass")
            taken[identity] += 1
            if finding.code == UNREADABLE and verdict is not Verdict.REPORTED:
                # It is accepted, so it fails no run, but whatever is added to the file goes unseen.
                summary.unanalysed += 1
                summary.warnings.append(f"{target.shown}: {finding.message}")
                continue
            summary.hidden += verdict is Verdict.BASELINED
            summary.held += verdict is Verdict.HELD
            if verdict is Verdict.REPORTED:
                summary.fails |= finding.severity in (Severity.ERROR, target.workspace.fail_on)
                summary.findings.append(_relocated(finding, target))
                summary.fingerprints.append(digest(b"%b\0%d" % (identity, taken[identity])))
    return summary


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


def _moved(span: Span, target: Target) -> Span:
    return replace(span, path=relative(absolute(span.path, target.workspace.root), os.getcwd()))

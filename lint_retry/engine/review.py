"""Decides which findings are reported: selection, the baseline, `--since`, then `--strict`."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from lint_retry.engine.baseline import Baseline, Key, Place, place_of
from lint_retry.engine.files import is_within
from lint_retry.engine.session import Results
from lint_retry.engine.tasks import UNREADABLE, Checked
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.finding import Applicability, Finding, Severity


class Verdict(Enum):
    REPORTED = auto()
    BASELINED = auto()
    OLD = auto()
    """The merge base of `--since` has it too."""
    HELD = auto()
    """It is in doubt, and only `--strict` would report it."""


class Survey(NamedTuple):
    """What a run can tell of the entries of a baseline."""

    results: Results
    folders: Sequence[str]
    """Those that were named, in which a missing file is a deleted one."""
    may_hide: Callable[[str], bool]
    """Whether a file that was not analysed may be why a finding of this one is missing."""


class _Difference(NamedTuple):
    baseline: Baseline
    stale: Counter[Key]
    """Entries that the run looked for and did not find."""
    new: Counter[Key]


class Reviewer:
    def __init__(self, uses_baseline: bool) -> None:
        self.old: set[tuple[Target, Finding]] = set()
        self._uses_baseline = uses_baseline
        self._by_place: dict[Place, Baseline] = {}
        self._by_workspace: dict[Workspace, Baseline] = {}

    def baseline(self, workspace: Workspace) -> Baseline:
        if workspace not in self._by_workspace:
            place = place_of(workspace)
            if place not in self._by_place:
                self._by_place[place] = Baseline(place)
            self._by_workspace[workspace] = self._by_place[place]
        return self._by_workspace[workspace]

    def open(self, workspaces: Sequence[Workspace]) -> None:
        """Reads their baselines now, so that a damaged one is refused before any work."""
        for workspace in workspaces if self._uses_baseline else ():
            self.baseline(workspace)

    def review(self, target: Target, findings: Sequence[Finding]) -> list[tuple[Finding, Verdict]]:
        """Each selected finding, worded as it is shown, with what becomes of it."""
        codes = target.codes if findings else ()
        copies: Counter[tuple[str, str]] = Counter()
        reviewed = []
        old = {each for each in findings if (target, each) in self.old} if self.old else ()
        # Of equal copies, the baseline hides the first that are old and not in doubt.
        for finding in sorted(findings, key=lambda f: (f not in old, bool(f.doubts), f.span)):
            copies[finding.code, finding.anchor] += 1
            # A rule that is left out is looked up too, so that its entries follow their code.
            if self.is_baselined(target, finding, copies[finding.code, finding.anchor]):
                verdict = Verdict.BASELINED
            elif finding in old:
                verdict = Verdict.OLD
            else:
                verdict = Verdict.HELD if is_held(target, finding) else Verdict.REPORTED
            if finding.code in codes:
                reviewed.append((_with_doubts(finding), verdict))
        return sorted(reviewed, key=lambda each: (each[0].span.start, each[0].code))

    def new_findings(self, target: Target, checked: Checked) -> list[Finding]:
        reviewed = self.review(target, checked.findings)
        return [finding for finding, verdict in reviewed if verdict is Verdict.REPORTED]

    def count_stale(self, survey: Survey) -> int:
        return sum(each.stale.total() for each in self._compare(survey))

    def write(self, survey: Survey) -> list[Baseline]:
        """Renews the entries that this run can speak for, and keeps all others."""
        changes = list(self._compare(survey))
        # Of several projects, one that has nothing to record gets no file.
        needed = [each for each in changes if each.baseline.exists or each.new] or changes[:1]
        for baseline, stale, new in needed:
            baseline.write(baseline.counts - stale + new)
        return [each.baseline for each in needed]

    def prune(self, survey: Survey) -> dict[Baseline, int]:
        """Drops stale entries, and accepts nothing. Gives the number dropped from each file."""
        dropped = {}
        for baseline, stale, _ in self._compare(survey):
            if baseline.exists:
                baseline.write(baseline.counts - stale)
                dropped[baseline] = stale.total()
        return dropped

    def is_baselined(self, target: Target, finding: Finding, copy: int) -> bool:
        if not self._uses_baseline:
            return False
        baseline = self.baseline(target.workspace)
        return baseline.holds(baseline.key(target.file, finding), copy)

    def _compare(self, survey: Survey) -> Iterator[_Difference]:
        results, folders, may_hide = survey
        for baseline in self._by_place.values():
            looked_for: dict[str, frozenset[str]] = {}
            found: dict[Verdict, Counter[Key]] = defaultdict(Counter)
            for target, checked in results.items():
                if isinstance(checked, Checked) and self.baseline(target.workspace) is baseline:
                    reviewed = self.review(target, checked.findings)
                    for finding, verdict in reviewed:
                        found[verdict][baseline.key(target.file, finding)] += 1
                    codes = target.workspace.codes
                    if not checked.is_whole:  # Its other findings may be back once it parses.
                        codes &= {UNREADABLE, *(finding.code for finding, _ in reviewed)}
                    looked_for[target.file] = codes
            covered = {
                key: count
                for key, count in baseline.counts.items()
                if key.code in looked_for.get(file := baseline.file_of(key), ())
                or (file not in looked_for and _is_deleted(file, folders))
            }
            stale = Counter(covered) - found[Verdict.BASELINED]
            for key in list(stale):
                if key.code != UNREADABLE and may_hide(baseline.file_of(key)):
                    del stale[key]
            yield _Difference(baseline, stale, found[Verdict.REPORTED])


def is_held(target: Target, finding: Finding) -> bool:
    return bool(finding.doubts) and not target.workspace.is_strict


def is_failing(target: Target, finding: Finding) -> bool:
    return finding.severity in (Severity.ERROR, target.workspace.fail_on)


def _with_doubts(finding: Finding) -> Finding:
    if not finding.doubts:
        return finding
    return replace(finding, message=f"{finding.message} (strict: {'; '.join(finding.doubts)})")


def _is_deleted(file: str, folders: Sequence[str]) -> bool:
    return any(is_within(file, folder) for folder in folders) and not os.path.lexists(file)


def is_fixable(finding: Finding, *, unsafe: bool = False) -> bool:
    if finding.fix is None:
        return False
    return (
        finding.fix.is_complete if unsafe else finding.fix.applicability is Applicability.AUTOMATIC
    )

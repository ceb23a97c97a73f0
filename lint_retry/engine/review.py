"""Decides which findings are reported: selection, the baseline, then `--strict`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from msgspec.structs import replace

from lint_retry.engine.baseline import Baseline, Key, Place, place_of
from lint_retry.engine.files import is_within
from lint_retry.engine.session import Results
from lint_retry.engine.tasks import UNREADABLE, Checked
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.finding import Applicability, Finding


class Verdict(Enum):
    REPORTED = auto()
    BASELINED = auto()
    HELD = auto()
    """It is in doubt, and only `--strict` would report it."""


class Reviewer:
    def __init__(self, uses_baseline: bool) -> None:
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
        copies: Counter[tuple[str, str]] = Counter()
        reviewed = []
        # Of equal copies, the baseline hides the first that are not in doubt.
        for finding in sorted(selected(target, findings), key=lambda each: bool(each.doubts)):
            copies[finding.code, finding.anchor] += 1
            if copies[finding.code, finding.anchor] <= self._allowed(target, finding):
                verdict = Verdict.BASELINED
            else:
                verdict = Verdict.HELD if is_held(target, finding) else Verdict.REPORTED
            reviewed.append((_with_doubts(finding), verdict))
        return sorted(reviewed, key=lambda each: (each[0].span.start, each[0].code))

    def new_findings(self, target: Target, checked: Checked) -> list[Finding]:
        reviewed = self.review(target, checked.findings)
        return [finding for finding, verdict in reviewed if verdict is Verdict.REPORTED]

    def count_stale(self, results: Results, folders: Sequence[str]) -> int:
        return sum(
            (Counter({key: baseline.counts[key] for key in covered}) - Counter(current)).total()
            for baseline, covered, current in self._compare(results, folders)
        )

    def write(self, results: Results, folders: Sequence[str]) -> list[Baseline]:
        """Renews the entries that this run can speak for, and keeps all others."""
        changes = list(self._compare(results, folders))
        # Of several projects, one that has nothing to record gets no file.
        needed = [each for each in changes if each[0].exists or each[2]] or changes[:1]
        for baseline, covered, current in needed:
            baseline.write(covered, current)
        return [baseline for baseline, _, _ in needed]

    def _allowed(self, target: Target, finding: Finding) -> int:
        if not self._uses_baseline:
            return 0
        baseline = self.baseline(target.workspace)
        return baseline.counts[baseline.key(target.file, finding)]

    def _compare(
        self, results: Results, folders: Sequence[str]
    ) -> Iterator[tuple[Baseline, list[Key], list[Key]]]:
        """For each baseline, the entries that this run looked for, and the findings it has."""
        for baseline in self._by_place.values():
            looked_for: dict[str, frozenset[str]] = {}
            current = []
            for target, checked in results.items():
                if isinstance(checked, Checked) and self.baseline(target.workspace) is baseline:
                    file, findings = target.file, selected(target, checked.findings)
                    codes = target.workspace.codes
                    if checked.is_whole:
                        looked_for[file] = codes
                    else:  # Its other findings may be back as soon as it parses.
                        looked_for[file] = codes & {UNREADABLE, *(each.code for each in findings)}
                    current += [
                        baseline.key(file, each)
                        for each, verdict in self.review(target, findings)
                        if verdict is not Verdict.HELD
                    ]
            covered = [
                key
                for key in baseline.counts
                if key.code in looked_for.get(file := baseline.file_of(key), ())
                or (file not in looked_for and _is_deleted(file, folders))
            ]
            yield baseline, covered, current


def selected(target: Target, findings: Sequence[Finding]) -> list[Finding]:
    codes = target.codes if findings else ()
    chosen = (each for each in findings if each.code in codes)
    return sorted(chosen, key=lambda each: (each.span.start, each.code))


def is_held(target: Target, finding: Finding) -> bool:
    return bool(finding.doubts) and not target.workspace.is_strict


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

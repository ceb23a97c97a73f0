"""Works out the fixes in memory, proves each, and only then touches a file."""

import os
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from lint_retry.engine.files import is_within, read_bytes, replace
from lint_retry.engine.review import Reviewer, is_fixable
from lint_retry.engine.session import Drafts, Results, Session
from lint_retry.engine.splicing import compatible, splice
from lint_retry.engine.stack import call_on_deep_stack
from lint_retry.engine.tasks import Checked, Content, Failed
from lint_retry.engine.workspace import Target
from lint_retry.languages.reading import check_syntax
from lint_retry.model.finding import Finding
from lint_retry.model.source import UnreadableError

MAX_ROUNDS = 25
_CHANGED = "it changed on disk during the run"

_Identity = tuple[str, str, str | None]


class Repair(Struct):
    before: Content
    after: Content
    fixed: list[Finding]


class Fixer:
    """Rounds span all files, because a fix in one can end or reveal a finding in another."""

    def __init__(
        self, session: Session, reviewer: Reviewer, drafts: Drafts, *, unsafe: bool
    ) -> None:
        self.repairs: dict[Target, Repair] = {}
        self.warnings: list[str] = []
        self._session = session
        self._reviewer = reviewer
        self._drafts = drafts
        self._is_unsafe = unsafe
        self._refused: set[tuple[Target, _Identity]] = set()
        self._left_alone: set[Target] = set()

    def settle(self, results: Results) -> None:
        targets = list(results)
        # A link and the file behind it are one file, to be fixed once.
        by_file = sorted(targets, key=lambda each: not os.path.islink(each.file))
        own = set({os.path.realpath(each.file): each for each in by_file}.values())
        self._left_alone.update(set(targets) - own)
        for rounds in range(MAX_ROUNDS + 1):
            trials = {each: trial for each in targets if (trial := self._try(each, results[each]))}
            if not trials:
                return
            if rounds == MAX_ROUNDS:
                for target in trials:
                    self._leave(target, f"its fixes did not settle in {MAX_ROUNDS} rounds")
                return
            after = self._session.check(targets, {**self.drafts(), **_contents(trials)})
            held = [each for each in trials if self._keep(each, trials[each], results, after)]
            is_valid = len(held) == len(trials)
            results = after if is_valid else self._session.check(targets, self.drafts())

    def write(self) -> None:
        for target, repair in list(self.repairs.items()):
            try:
                if read_bytes(target.file) != repair.before.data:
                    self._leave(target, _CHANGED)
                elif not os.access(target.file, os.W_OK):
                    self._leave(target, "it is read-only")
                else:
                    replace(target.file, repair.after.data)
            except UnreadableError as error:
                self._leave(target, error.cause)
            except OSError as error:
                self._leave(target, f"it cannot be written: {error.strerror}")

    def drafts(self) -> Drafts:
        return {**self._drafts, **_contents(self.repairs)}

    def fixed(self) -> dict[str, list[Finding]]:
        return {target.shown: repair.fixed for target, repair in self.repairs.items()}

    def _try(self, target: Target, checked: Checked | Failed) -> Repair | None:
        """One round's edits to one file."""
        if isinstance(checked, Failed) or target in self._left_alone:
            return None
        fixable = [
            finding
            for finding in self._reviewer.new_findings(target, checked)
            if is_fixable(finding, unsafe=self._is_unsafe)
            and (target, _identity(finding)) not in self._refused
        ]
        if not fixable:
            return None
        try:
            if not checked.is_whole:
                raise UnreadableError("it was only partly parsed")
            if target not in self._drafts and not _is_in_project(target):
                raise UnreadableError("it is a link to a file outside the project")
            earlier = self.repairs.get(target)
            content = earlier.after if earlier else self._drafts.get(target)
            content = content or Content.read(target.file)
            if content.digest != checked.reads[target.path]:
                raise UnreadableError(_CHANGED)
            if _fault(content, compatible(fixable)):
                fixable = [each for each in fixable if self._works_alone(target, content, each)]
            chosen = compatible(fixable)
            return Repair(content, splice(content, chosen), chosen) if chosen else None
        except UnreadableError as error:
            self._leave(target, error.cause)
            return None

    def _works_alone(self, target: Target, content: Content, finding: Finding) -> bool:
        if fault := _fault(content, [finding]):
            self._refuse(target, finding, f"the result would not be valid ({fault})")
        return not fault

    def _keep(self, target: Target, trial: Repair, before: Results, after: Results) -> bool:
        """Adopts a trial if the file still parses and each of its findings is gone."""
        old, new = before[target], after[target]
        if not (isinstance(old, Checked) and isinstance(new, Checked) and new.is_whole):
            self._leave(target, "the result could not be analysed")
            return False
        staying = Counter(map(_identity, trial.fixed)) - _gone(old.findings, new.findings)
        for finding in trial.fixed:
            if _identity(finding) in staying:
                self._refuse(target, finding, "the finding would remain")
        if not staying:
            repair = self.repairs.setdefault(target, Repair(trial.before, trial.before, []))
            repair.after = trial.after
            repair.fixed += trial.fixed
        return not staying

    def _refuse(self, target: Target, finding: Finding, cause: str) -> None:
        self._refused.add((target, _identity(finding)))
        place = f"{target.shown}:{finding.span.start.row}"
        self.warnings.append(f"{place}: {finding.code} was not fixed: {cause}")

    def _leave(self, target: Target, cause: str) -> None:
        self._left_alone.add(target)
        self.repairs.pop(target, None)
        self.warnings.append(f"{target.shown} was not fixed: {cause}")


def _is_in_project(target: Target) -> bool:
    return is_within(os.path.realpath(target.file), os.path.realpath(target.workspace.root))


def _contents(repairs: dict[Target, Repair]) -> Drafts:
    return {target: repair.after for target, repair in repairs.items()}


def _identity(finding: Finding) -> _Identity:
    return finding.code, finding.anchor, finding.cause.label if finding.cause else None


def _gone(old: Sequence[Finding], new: Sequence[Finding]) -> Counter[_Identity]:
    """Those that ended, or fell into doubt: a new `raise` leaves an early `return` to --strict."""

    def count(findings: Sequence[Finding], *, strict: bool) -> Counter[_Identity]:
        return Counter(_identity(each) for each in findings if strict or not each.doubts)

    ended = count(old, strict=True) - count(new, strict=True)
    return ended | (count(old, strict=False) - count(new, strict=False))


def _fault(content: Content, findings: Sequence[Finding]) -> str | None:
    try:
        source = splice(content, findings).source("")
        call_on_deep_stack(lambda: check_syntax(source))
    except UnreadableError as error:
        return error.cause
    return None

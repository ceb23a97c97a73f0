"""Answers --why: what the analyses know at a line, and what a run then does with it."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.config import UsageError
from lint_retry.engine.causes import check, rest_of_project
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import language_of_file, locate, relative
from lint_retry.engine.review import Reviewer, Verdict
from lint_retry.engine.session import Results, Session
from lint_retry.engine.settings import Request
from lint_retry.engine.suppressions import UNUSED
from lint_retry.engine.tasks import UNREADABLE, Checked, Content, Failed
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.explanation import Account, Explanation, Why
from lint_retry.model.finding import Finding, Severity
from lint_retry.model.source import UnreadableError


def why(path: str, row: int, request: Request, session: Session) -> Why:
    """Checks the whole project first, which shows the files whose checks come to this one."""
    file = locate(path)
    line = _line(file, path, row)
    discovery, reviewer = Discovery(request), Reviewer(request.uses_baseline)
    target = discovery.target(file)
    reviewer.open([target.workspace])
    others = dict.fromkeys([*discovery.neighbours([target]), *rest_of_project([target])])
    results = check(session, [target, *(e for e in others if e != target)], {}, lambda _: ())
    readers: dict[Workspace, list[str]] = {target.workspace: []}
    for other, result in results.items():
        reads = result.reads if isinstance(result, Checked) and other != target else ()
        if relative(file, other.workspace.root) in reads:
            readers.setdefault(other.workspace, []).append(other.path)
    run = _Run(discovery, reviewer, results)
    accounts = []
    for workspace, paths in readers.items():
        seen_as = Target.of(workspace, file)
        explanation = session.explain(seen_as, row, paths)
        if isinstance(explanation, Failed):
            raise RuntimeError(explanation.cause)
        if seen_as == target:
            explanation = _with_own_findings(explanation, results[target], row)
        accounts.append(run.account(seen_as, explanation))
    return Why(target.shown, row, line, tuple(run.remarks(target)), tuple(accounts))


def _line(file: str, path: str, row: int) -> str:
    if not os.path.isfile(file):
        raise UsageError(f"{path}: no such file")
    if not language_of_file(file):
        raise UsageError(f"{path} is neither Python nor Ruby")
    try:
        lines = Content.read(file).source(path).text.removesuffix("\n").split("\n")
    except UnreadableError:
        return ""
    if row > len(lines):
        raise UsageError(f"{path} ends at line {len(lines)}")
    return lines[row - 1]


def _with_own_findings(explanation: Explanation, result: Checked | Failed, row: int) -> Explanation:
    """Those that no rule of the analyses makes: of the file itself, and of its comments."""
    own = [
        each
        for each in (result.findings if isinstance(result, Checked) else ())
        if each.code == UNREADABLE or (each.code == UNUSED and each.span.start.row == row)
    ]
    return replace(explanation, findings=(*own, *explanation.findings))


class _Run(Struct):
    discovery: Discovery
    reviewer: Reviewer
    results: Results

    def remarks(self, target: Target) -> Iterator[str]:
        if target.path not in target.workspace.members:
            yield (
                "This file is ignored by git or vendored: it is checked only when it is named, "
                "and no call from another file is followed into it."
            )
        elif self.discovery.is_excluded(target):
            yield "This file is excluded: it supplies facts, but is checked only when it is named."
        result = self.results[target]
        if isinstance(result, Checked) and result.warning:
            yield f"In this file, {result.warning}."

    def account(self, target: Target, explanation: Explanation) -> Account:
        workspace = target.workspace
        fates = (self._fate(Target(workspace, e.span.path), e) for e in explanation.findings)
        unselected = frozenset(explanation.missing) - target.codes
        return Account(workspace.root, explanation, tuple(fates), unselected)

    def _fate(self, target: Target, finding: Finding) -> str:
        def is_it(other: Finding) -> bool:
            return all(getattr(other, e) == getattr(finding, e) for e in ("code", "span", "cause"))

        result = self.results.get(target)
        if not isinstance(result, Checked):
            return "not reported, because its file was not analysed"
        if finding.code not in target.workspace.codes:
            return "not reported, because the rule is not selected"
        if finding.code not in target.codes:
            return "not reported, because the rule is ignored for its file"
        reviewed = self.reviewer.review(target, result.findings)
        verdict = next((verdict for each, verdict in reviewed if is_it(each)), None)
        if verdict is None:
            return "silenced by a comment"
        if verdict is Verdict.BASELINED:
            return f"hidden by {self.reviewer.baseline(target.workspace).shown}"
        if verdict is Verdict.HELD:
            return "in doubt, so only --strict reports it"
        if target.path not in target.workspace.members or self.discovery.is_excluded(target):
            return "reported only when its file is named"
        return f"reported as {'an error' if finding.severity is Severity.ERROR else 'a warning'}"

"""Findings as the protocol's diagnostics and code actions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from lint_retry.engine.silencing import silencing_edit
from lint_retry.engine.suppressions import UNUSED
from lint_retry.engine.tasks import UNREADABLE, Content
from lint_retry.lsp.checking import Report
from lint_retry.lsp.places import Text, Texts
from lint_retry.model.finding import Applicability, Edit, Finding, Severity

NAME = "lint-retry"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
}


class Shown(NamedTuple):
    """What the editor has been told of a document."""

    report: Report
    text: Text
    diagnostics: list[types.Diagnostic]
    """One for each finding, in the same order."""


def shown(report: Report, texts: Texts) -> Shown:
    text, target = texts.own(report), report.target
    diagnostics = [
        types.Diagnostic(
            range=text.range(finding.span),
            message=f"{finding.message}\nhelp: {finding.help}",
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            source=NAME,
            related_information=[
                types.DiagnosticRelatedInformation(texts.location(note.span, target), note.message)
                for note in finding.notes
            ],
        )
        for finding in report.findings
        if target
    ]
    return Shown(report, text, diagnostics)


def actions(known: Shown, within: types.Range, *, is_versioned: bool) -> list[types.CodeAction]:
    """For the findings on these lines. An editor refuses a versioned edit if the text has moved."""
    document = known.report.document

    def change(edits: Sequence[Edit]) -> types.WorkspaceEdit:
        changes = [known.text.edit(each) for each in edits]
        if not is_versioned:
            return types.WorkspaceEdit(changes={document.uri: changes})
        name = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(name, changes)])

    return [
        types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            diagnostics=[diagnostic],
            is_preferred=is_preferred,
            edit=change(edits),
        )
        for finding, diagnostic in zip(known.report.findings, known.diagnostics, strict=True)
        if within.start.line <= diagnostic.range.start.line <= within.end.line
        for title, edits, is_preferred in _remedies(finding, known.report)
    ]


def _remedies(finding: Finding, report: Report) -> Iterator[tuple[str, Sequence[Edit], bool]]:
    if fix := finding.fix:
        is_automatic = fix.applicability is Applicability.AUTOMATIC
        verb = "Fix" if is_automatic else "Suggested for"
        yield f"{verb} {finding.code}: {fix.message}", fix.edits, is_automatic
    if finding.code not in (UNREADABLE, UNUSED):
        content = Content.of_text(report.document.language, report.document.text)
        if edit := silencing_edit(content.source(finding.span.path), finding):
            yield f"Ignore {finding.code} ({finding.name}) here", [edit], False

"""reviewdog's diagnostic format. reviewdog itself puts the working folder before each path."""

from lint_retry.model.finding import Applicability, Finding, Fix
from lint_retry.model.run import Run
from lint_retry.model.source import Position, Source, Span
from lint_retry.output.documents import Object, dump
from lint_retry.output.lines import line_at
from lint_retry.output.preview import edited


def render(run: Run) -> str:
    diagnostics = [_diagnostic(finding, run) for finding in run.findings]
    return dump({"source": {"name": "lint-retry"}, "diagnostics": diagnostics})


def _diagnostic(finding: Finding, run: Run) -> Object:
    lines = [finding.message, f"help: {finding.help}"]
    suggestions = []
    if (fix := finding.fix) and (source := run.sources(finding.span.path)):
        suggestions.append(_suggestion(fix, source))
        if fix.applicability is Applicability.SUGGESTED:
            lines.append(f"suggestion (check it before you apply it): {fix.message}")
    return {
        "message": "\n".join(lines),
        "location": _location(finding.span, run),
        "severity": finding.severity.upper(),
        "code": {"value": finding.code},
        "suggestions": suggestions,
        "related_locations": [
            {"message": note.message, "location": _location(note.span, run)}
            for note in finding.notes
        ],
    }


def _suggestion(fix: Fix, source: Source) -> Object:
    """One for the whole fix: each suggestion is applied alone, and half a fix is broken code."""
    whole = Span(source.path, fix.edits[0].span.start, fix.edits[-1].span.end)
    return {"range": _range(whole, source), "text": edited(source, fix.edits)}


def _location(span: Span, run: Run) -> Object:
    return {"path": span.path, "range": _range(span, run.sources(span.path))}


def _range(span: Span, source: Source | None) -> Object:
    return {"start": _position(span.start, source), "end": _position(span.end, source)}


def _position(position: Position, source: Source | None) -> Object:
    """Columns count UTF-8 bytes, so there is none without the text."""
    if source is None:
        return {"line": position.row}
    before = line_at(source, position.row)[: position.column - 1]
    return {"line": position.row, "column": len(before.encode(errors="replace")) + 1}

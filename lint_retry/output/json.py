"""One array that holds everything about every finding."""

from lint_retry.model.finding import Cause, Finding, Fix
from lint_retry.model.run import Run
from lint_retry.model.source import Position, Span
from lint_retry.output.documents import Object, dump


def render(run: Run) -> str:
    return dump([_finding(finding) for finding in run.findings])


def location(position: Position) -> Object:
    return {"row": position.row, "column": position.column}


def _finding(finding: Finding) -> Object:
    return {
        "code": finding.code,
        "name": finding.name,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        "filename": finding.span.path,
        **_range(finding.span),
        "notes": [
            {"message": note.message, "filename": note.span.path, **_range(note.span)}
            for note in finding.notes
        ],
        "fix": _fix(finding.fix) if finding.fix else None,
        "cause": _cause(finding.cause) if finding.cause else None,
        "doubts": list(finding.doubts),
    }


def _cause(cause: Cause) -> Object:
    return {"label": cause.label, "filename": cause.span.path, **_range(cause.span)}


def _fix(fix: Fix) -> Object:
    return {
        "message": fix.message,
        "applicability": fix.applicability,
        "edits": [{"content": edit.content, **_range(edit.span)} for edit in fix.edits],
    }


def _range(span: Span) -> Object:
    return {"location": location(span.start), "end_location": location(span.end)}

"""Annotations for GitHub Actions, and the step summary that lists them all."""

import html
import re

from lint_retry.model.finding import Finding, Severity
from lint_retry.model.run import Run
from lint_retry.output.escaping import inline
from lint_retry.output.places import Repository

_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
# GitHub drops a summary of over 1 MiB whole. The rest is room for the text around the rows.
_MAX_ROW_BYTES = 1_000_000
_QUOTED_CODE = re.compile("`([^`]+)`")


def render(run: Run) -> str:
    repository = Repository(run.folder)
    return "".join(_annotation(finding, repository) for finding in _worst_first(run))


def step_summary(run: Run) -> str:
    """The table is HTML, because GitHub reads no Markdown inside it."""
    if not run.findings:
        return "## lint-retry\n\nNo findings.\n"
    repository = Repository(run.folder)
    rows = []
    size = 0
    for finding in _worst_first(run):
        row = _summary_row(finding, repository)
        size += len(row.encode())
        if size > _MAX_ROW_BYTES:
            break
        rows.append(row)
    summary = (
        "## lint-retry\n\n<table>\n<tr><th>Rule</th><th>Place</th><th>Finding</th></tr>\n"
        f"{''.join(rows)}</table>\n"
    )
    if len(rows) < len(run.findings):
        summary += f"\nOnly {len(rows)} of {len(run.findings)} findings fit; the log has all.\n"
    return summary


def _worst_first(run: Run) -> list[Finding]:
    """GitHub shows only the first annotations of a step."""
    return sorted(run.findings, key=lambda finding: finding.severity is not Severity.ERROR)


def _annotation(finding: Finding, repository: Repository) -> str:
    span = finding.span
    properties = {
        "title": f"{finding.code} {finding.name}",
        "file": repository.path(span),
        "line": span.start.row,
        "endLine": span.end.row,
        "col": span.start.column,
        "endColumn": span.end.column,
    }
    # The log shows the text alone, so it repeats the place. Notes come last: long text is cut.
    lines = [
        f"{repository.place(span)}: {finding.code} {inline(finding.message)}",
        f"help: {inline(finding.help)}",
        *(f"note: {repository.place(note.span)}: {inline(note.message)}" for note in finding.notes),
    ]
    head = ",".join(
        f"{key}={inline(str(value).translate(_PROPERTY_ESCAPES))}"
        for key, value in properties.items()
    )
    text = "\n".join(lines).translate(_DATA_ESCAPES)
    return f"::{finding.severity} {head}::{text}\n"


def _summary_row(finding: Finding, repository: Repository) -> str:
    return (
        f"<tr><td>{finding.severity} {finding.code}</td>"
        f"<td><code>{html.escape(repository.place(finding.span))}</code></td>"
        f"<td>{_prose(finding.message)}<br>help: {_prose(finding.help)}</td></tr>\n"
    )


def _prose(text: str) -> str:
    return _QUOTED_CODE.sub(r"<code>\1</code>", html.escape(inline(text)))

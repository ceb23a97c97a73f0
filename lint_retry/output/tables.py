"""The lists of --list-rules and --statistics, as tables or as JSON."""

from collections import Counter
from collections.abc import Sequence

from lint_retry.model.finding import Finding
from lint_retry.output.documents import dump
from lint_retry.output.escaping import plain
from lint_retry.output.terminal import width
from lint_retry.rules.registry import CODES, rule

_RULE_FIELDS = ("code", "name", "severity", "summary")
_STATISTICS_FIELDS = ("count", "code", "name")


def render_rules(as_json: bool) -> str:
    rows = [(each.code, each.name, each.severity, each.summary) for each in map(rule, CODES)]
    return _records(_RULE_FIELDS, rows, as_json)


def render_statistics(findings: Sequence[Finding], as_json: bool) -> str:
    """The commonest rule comes first."""
    counts = Counter(sorted((finding.code, finding.name) for finding in findings))
    rows = [(count, code, name) for (code, name), count in counts.most_common()]
    return _records(_STATISTICS_FIELDS, rows, as_json)


def _records(fields: Sequence[str], rows: Sequence[Sequence[object]], as_json: bool) -> str:
    if as_json:
        return dump([dict(zip(fields, row, strict=True)) for row in rows])
    return table(fields, rows)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    if not rows:
        return ""
    cells = [[heading.upper() for heading in headings]]
    cells += ([plain(str(cell)) for cell in row] for row in rows)
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    padded = (
        [cell + " " * (full - width(cell)) for cell, full in zip(row, widths, strict=True)]
        for row in cells
    )
    return "".join("  ".join(row).rstrip() + "\n" for row in padded)

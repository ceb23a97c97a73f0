"""`noqa` comments, read with flake8's own patterns so that the command and the plugin agree."""

from lint_retry.languages.python.comments import Layout
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language, Source

Findings = tuple[Finding, ...]


def split_by_noqa(source: Source, findings: Findings) -> tuple[Findings, Findings]:
    """Those that stand, and those that are silenced."""
    if not findings or "noqa" not in source.text.lower():
        return findings, ()
    from flake8.defaults import NOQA_FILE, NOQA_INLINE_REGEXP  # type: ignore[import-untyped]

    lines = source.text.split("\n")
    is_python = source.language is Language.PYTHON
    if is_python and any(map(NOQA_FILE.match, lines)):
        return (), findings
    joined = Layout(source).joined if is_python else dict(enumerate(lines, 1))

    def is_silenced(finding: Finding) -> bool:
        noqa = NOQA_INLINE_REGEXP.search(joined.get(finding.span.start.row, ""))
        if noqa is None or noqa["codes"] is None:
            return noqa is not None
        return finding.code.startswith(tuple(noqa["codes"].replace(",", " ").split()))

    return (
        tuple(each for each in findings if not is_silenced(each)),
        tuple(filter(is_silenced, findings)),
    )

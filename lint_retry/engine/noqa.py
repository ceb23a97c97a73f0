"""`noqa` comments, read with flake8's own patterns so that the command and the plugin agree."""

from collections.abc import Callable
from functools import cache

from lint_retry.languages.python.comments import Layout
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language, Source, Span

Findings = tuple[Finding, ...]


def split_by_noqa(source: Source, findings: Findings) -> tuple[Findings, Findings]:
    """Those that stand, and those that are silenced."""
    if not findings:
        return (), ()
    silences = noqa_of(source)
    return (
        tuple(each for each in findings if not silences(each.code, each.span)),
        tuple(each for each in findings if silences(each.code, each.span)),
    )


def noqa_of(source: Source) -> Callable[[str, Span], bool]:
    """Says whether a rule is silenced at a place."""
    if "noqa" not in source.text.lower():
        return lambda *_: False
    from flake8.defaults import NOQA_FILE, NOQA_INLINE_REGEXP  # type: ignore[import-untyped]

    lines = source.text.split("\n")
    is_python = source.language is Language.PYTHON
    if is_python and any(map(NOQA_FILE.match, lines)):
        return lambda *_: True
    joined = cache(lambda: Layout(source).joined)

    def silences(code: str, span: Span) -> bool:
        row = span.start.row
        near = "\n".join(lines[max(row - 2, 0) : row + 1])
        # Tokenizing a file costs more than checking it, and few rows are joined to another.
        may_be_joined = is_python and any(each in near for each in ("\\\n", '"""', "'''"))
        noqa = NOQA_INLINE_REGEXP.search(joined().get(row, "") if may_be_joined else lines[row - 1])
        if noqa is None or noqa["codes"] is None:
            return noqa is not None
        return code.startswith(tuple(noqa["codes"].replace(",", " ").split()))

    return silences

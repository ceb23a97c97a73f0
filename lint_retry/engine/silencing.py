"""Writing the comment that silences a finding."""

from lint_retry.engine.stack import call_on_deep_stack
from lint_retry.languages.comments import comments
from lint_retry.model.finding import Edit, Finding
from lint_retry.model.source import Position, Source


def silencing_edit(source: Source, finding: Finding) -> Edit | None:
    """On the nearest line above where a comment can stand, or else at the end of its own."""
    comment, row = f"# lint-retry: ignore[{finding.code}]", finding.span.start.row
    own = start = source.offset(Position(row, 1))
    while source.text.endswith("\\\n", 0, start):
        start = source.line_start(start - 1)
    line = source.text[start : source.line_end(start)]
    indent = line.removesuffix(line.lstrip())
    for offset, content in (
        (start, f"{indent}{comment}\n"),
        (source.line_end(own), f"  {comment}"),
    ):
        if not source.text.endswith("\\", 0, offset) and _covers(source, offset, content, row):
            return Edit(source.span(offset, offset), content)
    return None


def _covers(source: Source, offset: int, content: str, row: int) -> bool:
    """Whether it would be a comment about that row, and not a part of some string."""
    text = source.text[:offset] + content + source.text[offset:]
    found = call_on_deep_stack(lambda: comments(Source(source.path, source.language, text)))
    mark, row = offset + content.index("#"), row + content.count("\n")
    return any(each.start <= mark < each.end and row in each.rows for each in found)

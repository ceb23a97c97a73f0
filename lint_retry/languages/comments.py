"""A file's comments, told from strings that look like them, with the code that each is about."""

from msgspec import Struct

from lint_retry.model.source import Language, Source


class Comment(Struct, frozen=True):
    start: int
    end: int
    rows: range
    """Its own row, or the next row of code if it stands alone; with the rest of that statement."""


def comments(source: Source) -> list[Comment]:
    if source.language is Language.PYTHON:
        from lint_retry.languages.python.comments import Layout

        layout = Layout(source)
        spans, statements = layout.comments, layout.statements
    else:
        from lint_retry.languages.ruby.comments import comment_spans

        spans = [each for each in comment_spans(source.text) if source.text[each[0]] == "#"]
        statements = {}

    found = []
    next_code_row: dict[int, int] = {}
    for start, end in reversed(spans):
        row = subject = source.position(start).row
        is_alone = not source.text[source.line_start(start) : start].strip()
        if is_alone:
            subject = next_code_row[row] = next_code_row.get(row + 1, row + 1)
        # A formatter may wrap a line, and leave its comment above the first row or on the last.
        rows = statements.get(subject, range(0))
        is_at_edge = rows and subject == (rows[0] if is_alone else rows[-1])
        found.append(Comment(start, end, rows if is_at_edge else range(subject, subject + 1)))
    return found[::-1]

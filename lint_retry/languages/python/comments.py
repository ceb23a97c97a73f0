"""Python's comments and line structure."""

from tokenize import COMMENT, NEWLINE, NL

from lint_retry.languages.python.tokens import tokens
from lint_retry.model.source import Source


class Layout:
    def __init__(self, source: Source) -> None:
        self.comments: list[tuple[int, int]] = []
        self.statements: dict[int, range] = {}
        """For each row, the rows of its logical line."""
        self.joined = dict(enumerate(source.text.split("\n"), 1))
        """For each row, its text with the rows that a backslash or a string joins to it."""
        first_row, row, line_start = None, 1, 0
        for kind, start, end in tokens(source.text):
            if kind == COMMENT:
                self.comments.append((start, end))
            elif kind in (NEWLINE, NL):
                next_row = source.position(start).row + 1
                self.joined |= dict.fromkeys(range(row, next_row), source.text[line_start:start])
                row, line_start = next_row, start + 1
                if kind == NEWLINE and first_row:
                    rows = range(first_row, next_row)
                    self.statements |= dict.fromkeys(rows, rows)
                    first_row = None
            elif first_row is None:
                first_row = source.position(start).row

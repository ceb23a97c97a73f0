"""Python's tokens, for any version of Python and for invalid code too."""

import tokenize
import warnings
from contextlib import suppress
from typing import NamedTuple


class Token(NamedTuple):
    kind: int
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    """After an error, `tokenize` starts afresh on the next line. It is shown no indentation."""
    lines = iter(text.split("\n"))
    starts: list[int] = []
    next_start = 0

    def read_line() -> str:
        nonlocal next_start
        if (line := next(lines, None)) is None:
            return ""
        code = line.lstrip(" \t\f")
        starts.append(next_start + len(line) - len(code))
        next_start += len(line) + 1
        return f"{code}\n"

    found = []
    while next_start <= len(text):
        starts.clear()
        with (
            warnings.catch_warnings(action="ignore"),
            suppress(tokenize.TokenError, SyntaxError, ValueError),
        ):
            for kind, _, (row, column), (end_row, end_column), _ in tokenize.generate_tokens(
                read_line
            ):
                if end_row <= len(starts):
                    start, end = starts[row - 1] + column, starts[end_row - 1] + end_column
                    found.append(Token(kind, start, end))
    return found

"""Python's comments and line structure.

`tokenize` would stop at the first error, and reads newer syntax only on a newer host.
"""

import re

from lint_retry.model.source import Source

_TOKEN = re.compile(
    r"""
      (?P<comment> \#.* )
    | (?P<quote> "{3} | '{3} ) (?: [^\\"']++ | \\[\s\S] | (?!(?P=quote)) ["'] )*+ (?P=quote)?
    | " (?: [^\\"\n]++ | \\[\s\S] )*+ "?
    | ' (?: [^\\'\n]++ | \\[\s\S] )*+ '?
    | \\\n
    | (?P<open> [(\[{] ) | (?P<close> [)\]}] ) | (?P<newline> \n | \Z )
    """,
    re.VERBOSE,
)


class Layout:
    def __init__(self, source: Source) -> None:
        self.comments: list[tuple[int, int]] = []
        self.statements: dict[int, range] = {}
        """For each row, the rows of its logical line."""
        self.joined: dict[int, str] = {}
        """For each row, its text with the rows that a backslash or a string joins to it."""
        depth = start = 0
        row = first_row = 1
        for token in _TOKEN.finditer(source.text):
            if token.lastgroup == "comment":
                self.comments.append(token.span())
            elif token.lastgroup == "open":
                depth += 1
            elif token.lastgroup == "close":
                depth = max(depth - 1, 0)
            elif token.lastgroup == "newline":
                line = source.text[start : token.start()]
                next_row = row + line.count("\n") + 1
                self.joined |= dict.fromkeys(range(row, next_row), line)
                if depth == 0:
                    rows = range(first_row, next_row)
                    self.statements |= dict.fromkeys(rows, rows)
                    first_row = next_row
                row, start = next_row, token.end()

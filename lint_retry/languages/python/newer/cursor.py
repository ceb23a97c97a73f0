"""Positions for libcst's nodes, which carry none.

libcst's own position provider costs twice the parse, and is wrong after whitespace that libcst
drops. Lowering visits every word and string in source order, so it finds each in the text instead.
"""

from lint_retry.languages.python.offsets import find_token
from lint_retry.model.source import MAX_DEPTH, PastLimitError, Source


class Cursor:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.text = source.text
        self.offset = 0
        self.depth = 0

    def take(self, token: str) -> int:
        """Moves past the next `token` outside comments, and returns where it starts."""
        start = find_token(self.text, token, self.offset)
        self.offset = start + len(token)
        return start

    def take_all(self, *tokens: str) -> int:
        starts = [self.take(token) for token in tokens]
        return starts[0]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise PastLimitError.too_deep(self._source.position(self.offset))

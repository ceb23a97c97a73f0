"""Source text, and positions in it."""

import re
from bisect import bisect_right
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

MAX_SIZE = 2 * 1024 * 1024
MAX_DEPTH = 500


class Language(StrEnum):
    PYTHON = "python"
    RUBY = "ruby"


class Position(Struct, frozen=True, order=True):
    """Rows and columns count from 1; columns are code points."""

    row: int
    column: int


class Span(Struct, frozen=True, order=True):
    """A range of a file. The end is exclusive."""

    path: str
    start: Position
    end: Position


class Source:
    """A file's text, with no BOM and with every line ending in LF. Offsets index `text`."""

    def __init__(self, path: str, language: Language, text: str) -> None:
        self.path = path
        self.language = language
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> Position:
        row = bisect_right(self._line_starts, offset)
        return Position(row, offset - self._line_starts[row - 1] + 1)

    def offset(self, position: Position) -> int:
        return self._line_starts[position.row - 1] + position.column - 1

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, self.position(start), self.position(end))

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end


class UnreadableError(Exception):
    """A file cannot be read, decoded or parsed."""

    def __init__(self, cause: str, position: Position | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.position = position or Position(1, 1)

    @classmethod
    def at_gap(cls, position: Position) -> "UnreadableError":
        return cls("lint-retry's Ruby grammar cannot read the code", position)


class PastLimitError(UnreadableError):
    """A file is larger than MAX_SIZE or nests deeper than MAX_DEPTH."""

    @classmethod
    def too_large(cls, limit: int = MAX_SIZE) -> "PastLimitError":
        return cls(f"it is larger than the limit of {limit >> 20} MiB")

    @classmethod
    def too_deep(cls, position: Position) -> "PastLimitError":
        return cls(f"it nests deeper than the limit of {MAX_DEPTH} levels", position)

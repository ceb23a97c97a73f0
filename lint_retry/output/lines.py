"""Lines of source as they are shown: tabs widened, control codes spelt out, long ones trimmed."""

from msgspec import Struct

from lint_retry.model.source import Position, Source
from lint_retry.output.escaping import inline
from lint_retry.output.terminal import width

_MAX_LINE = 140
GAP = "..."
_LEAD = 30
_TAB = "    "


def line_at(source: Source, row: int) -> str:
    """Empty past the end of the file, where a parser may place an error."""
    if row > source.position(len(source.text)).row:
        return ""
    start = source.offset(Position(row, 1))
    return source.text[start : source.line_end(start)]


class Viewport(Struct, frozen=True):
    """The part of a line that is shown. Indices count code points from 0."""

    line: str
    start: int

    @classmethod
    def around(cls, line: str, index: int) -> "Viewport":
        is_early = index < _MAX_LINE // 2
        return cls(line, 0 if is_early else max(0, min(index - _LEAD, len(line) - _MAX_LINE)))

    @property
    def end(self) -> int:
        return min(self.start + _MAX_LINE, len(self.line))

    def holds(self, index: int) -> bool:
        return index < self.end or self.end == len(self.line)

    def text(self) -> str:
        return self._up_to(self.end) + (GAP if self.end < len(self.line) else "")

    def cell(self, index: int) -> int:
        """How far from the left edge the character at `index` is shown."""
        return width(self._up_to(min(index, self.end)))

    def _up_to(self, index: int) -> str:
        shown = inline(self.line[self.start : index].replace("\t", _TAB))
        return GAP + shown if self.start else shown

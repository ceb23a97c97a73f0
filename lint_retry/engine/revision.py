"""How the lines of a file relate to those of an earlier version."""

from difflib import SequenceMatcher

from lint_retry.engine.tasks import Content
from lint_retry.model.source import Position, Span, UnreadableError


class Revision:
    """Indentation and line ends make no difference."""

    def __init__(self, before: Content | None, after: Content) -> None:
        self._lines = _lines(after)
        self.old_rows: dict[int, int] = {}
        """For each row that is as it was, or was edited in place, where it was."""
        self.changed: list[int] = []
        """The rows that are new, and the row above each removal."""
        old, new = ([line.strip() for line in each] for each in (_lines(before), self._lines))
        for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
            rows = range(start + 1, end + 1)
            if len(rows) == old_end - old_start:
                self.old_rows |= {row: row - start + old_start for row in rows}
            if kind != "equal":
                self.changed += [row for row in rows if new[row - 1]] or [max(start, 1)]

    def line(self, path: str, row: int) -> Span:
        text = self._lines[row - 1]
        start = len(text) - len(text.lstrip()) + 1
        return Span(path, Position(row, start), Position(row, start + len(text.strip())))


def _lines(content: Content | None) -> list[str]:
    try:
        return content.source("").text.split("\n") if content else []
    except UnreadableError:
        return [""]

"""How the lines of a file relate to those of an earlier version."""

from difflib import SequenceMatcher, get_close_matches

from lint_retry.engine.tasks import Content
from lint_retry.model.source import Position, Span, UnreadableError


class Revision:
    """Indentation and line ends make no difference."""

    def __init__(self, before: Content | None, after: Content) -> None:
        self._lines = _lines(after)
        self._old = [line.strip() for line in _lines(before)]
        self._origins: dict[int, range] = {}
        """For each row, the indexes of the old lines that it is, or that it replaces."""
        self.changed: list[int] = []
        """The rows that are new, and the row above each removal."""
        new = [line.strip() for line in self._lines]
        for kind, first, last, start, end in SequenceMatcher(None, self._old, new).get_opcodes():
            rows = range(start + 1, end + 1)
            if kind == "equal":
                self._origins |= {row: range(at, at + 1) for at, row in enumerate(rows, first)}
            else:
                self._origins |= dict.fromkeys(rows, range(first, last))
                self.changed += [row for row in rows if new[row - 1]] or [max(start, 1)]

    def old_row(self, row: int) -> int | None:
        """Where a line was, if it is as it was or was only edited."""
        rows = {self._old[at]: at + 1 for at in self._origins.get(row, ())}
        alike = get_close_matches(self._lines[row - 1].strip(), rows, n=1) if rows else []
        return rows[alike[0]] if alike else None

    def line(self, path: str, row: int) -> Span:
        text = self._lines[row - 1]
        start = len(text) - len(text.lstrip()) + 1
        return Span(path, Position(row, start), Position(row, start + len(text.strip())))


def _lines(content: Content | None) -> list[str]:
    try:
        return content.source("").text.split("\n") if content else []
    except UnreadableError:
        return [""]

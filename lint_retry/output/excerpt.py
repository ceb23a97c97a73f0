"""The lines of one file that a finding is about, underlined and labelled."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lint_retry.model.source import Source, Span
from lint_retry.output.gutter import Line, Row
from lint_retry.output.lines import GAP, Viewport, line_at
from lint_retry.output.terminal import Paint, Style

_MAX_ROWS = 4


class Label(Struct, frozen=True):
    span: Span
    messages: list[str]
    mark: str = "-"
    style: Style = Style.FRAME


class _Underline(Struct, frozen=True):
    """A label's part of one line. Only the last part carries the messages."""

    start: int
    end: int
    messages: list[str]
    label: Label


def excerpt(source: Source, labels: Iterable[Label], paint: Paint) -> Iterator[Line]:
    underlines = defaultdict(list)
    for label in labels:
        for row, underline in _underlines(source, label):
            underlines[row].append(underline)
    previous = None
    for row in sorted(underlines):
        if previous == row - 2:
            yield Row(Viewport.around(line_at(source, row - 1), 0).text(), row - 1)
        elif previous not in (None, row - 1):
            yield paint(GAP, Style.FRAME)
        yield from _labelled_line(line_at(source, row), row, underlines[row], paint)
        previous = row


def _underlines(source: Source, label: Label) -> Iterator[tuple[int, _Underline]]:
    start, end = label.span.start, label.span.end
    rows = [
        row for row in range(start.row, end.row + (end.column > 1)) if line_at(source, row).strip()
    ] or [start.row]
    if len(rows) > _MAX_ROWS:
        rows = [*rows[:2], rows[-1]]
    for row in rows:
        line = line_at(source, row)
        first = start.column - 1 if row == start.row else len(line) - len(line.lstrip())
        last = end.column - 1 if row == end.row else len(line.rstrip())
        yield row, _Underline(first, last, label.messages if row == rows[-1] else [], label)


def _labelled_line(
    line: str, row: int, underlines: list[_Underline], paint: Paint
) -> Iterator[Row]:
    """A line that is too long to show all of its labels at once is shown again for the rest."""
    viewport = None
    for underline in sorted(underlines, key=lambda underline: underline.start):
        if viewport is None or not viewport.holds(underline.start):
            viewport = Viewport.around(line, underline.start)
            yield Row(viewport.text(), row)
        left = viewport.cell(underline.start)
        marks = underline.label.mark * max(viewport.cell(underline.end) - left, 1)
        for message in underline.messages or [""]:
            yield Row(" " * left + paint(f"{marks} {message}".rstrip(), underline.label.style))
            marks = " " * len(marks)

"""What a fix would change, as the lines of a diff."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lint_retry.model.finding import Edit, Fix
from lint_retry.model.source import Position, Source
from lint_retry.output.gutter import Line, Row
from lint_retry.output.lines import GAP, Viewport, line_at
from lint_retry.output.terminal import Paint, Style

_MAX_RUN = 12
_KEPT_AT_EACH_END = 4


def edited(source: Source, edits: Sequence[Edit]) -> str:
    """What replaces the text from the start of the first edit to the end of the last."""
    pieces: list[str] = []
    done = source.offset(edits[0].span.start)
    for edit in edits:
        pieces += source.text[done : source.offset(edit.span.start)], edit.content
        done = source.offset(edit.span.end)
    return "".join(pieces)


def preview(source: Source, fix: Fix, paint: Paint) -> Iterator[Line]:
    """Numbers are those of the file as it is, so an added line has none."""
    gap = paint(GAP, Style.FRAME)
    hunks: list[list[Line]] = []
    for edits in _neighbours(fix.edits):
        top, old, new = _before_and_after(source, edits)
        hunks += _hunks(old, new, top, gap)
    for index, hunk in enumerate(hunks):
        if index:
            yield gap
        yield from hunk


def _neighbours(edits: Sequence[Edit]) -> list[list[Edit]]:
    """Edits that are far apart are compared apart, since comparing costs the square of the size."""
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit.span.start.row - groups[-1][-1].span.end.row <= _MAX_RUN:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _before_and_after(source: Source, edits: list[Edit]) -> tuple[int, list[str], list[str]]:
    """The first row, then the lines that the edits touch and one more on each side."""
    start, end = edits[0].span.start, edits[-1].span.end
    top = max(start.row - 1, 1)
    head = source.text[source.offset(Position(top, 1)) : source.offset(start)]
    tail = f"{line_at(source, end.row)[end.column - 1 :]}\n{line_at(source, end.row + 1)}"
    old = source.text[source.offset(start) : source.offset(end)]
    return top, (head + old + tail).split("\n"), (head + edited(source, edits) + tail).split("\n")


def _hunks(old: list[str], new: list[str], top: int, gap: str) -> Iterator[list[Line]]:
    for changes in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        hunk: list[Line] = []
        for change in changes:
            kind, old_start, old_end, new_start, new_end = change
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if kind != "equal":
                focus = _first_difference(removed[0], added[0]) if kind == "replace" else 0
                hunk += _run(removed, top + old_start, "-", focus, gap)
                hunk += _run(added, None, "+", focus, gap)
            elif change not in (changes[0], changes[-1]) or added[0].strip():
                hunk += _run(added, top + old_start, "|", 0, gap)
        yield hunk


def _first_difference(old: str, new: str) -> int:
    shared = min(len(old), len(new))
    return next((index for index in range(shared) if old[index] != new[index]), shared)


def _run(lines: list[str], top: int | None, sign: str, focus: int, gap: str) -> list[Line]:
    """`focus` is where the first line changes, which must be shown however long the line is."""
    rows: list[Line] = [
        Row(Viewport.around(line, 0 if index else focus).text(), top and top + index, sign)
        for index, line in enumerate(lines)
    ]
    if len(rows) > _MAX_RUN:
        rows[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END] = [gap]
    return rows

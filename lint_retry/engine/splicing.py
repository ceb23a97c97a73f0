"""Applies edits to a file's own bytes, so that all else in it stays as it was."""

from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence

from lint_retry.engine.tasks import Content
from lint_retry.languages.reading import LINE_END, encoding_of
from lint_retry.model.finding import Edit, Finding
from lint_retry.model.source import Position, UnreadableError


def compatible(findings: Iterable[Finding]) -> list[Finding]:
    """As many as can be fixed at once. Two fixes may share an edit, such as an import."""
    chosen = []
    taken: list[Edit] = []

    def index_of(edit: Edit) -> int:
        return bisect_left(taken, edit.span.start, key=lambda each: each.span.end)

    def fits(edit: Edit) -> bool:
        after = taken[index_of(edit) :][:2]
        return not after or edit in after or edit.span.end < after[0].span.start

    for finding in findings:
        if all(map(fits, edits := _edits([finding]))):
            chosen.append(finding)
            for edit in reversed(edits):
                if edit not in taken[index_of(edit) :][:2]:
                    taken.insert(index_of(edit), edit)
    return chosen


def splice(content: Content, findings: Sequence[Finding]) -> Content:
    """Raises UnreadableError if the file's encoding cannot hold the result."""
    data, source = content.data, content.source("")
    encoding = encoding_of(data, content.language)
    line_ends = list(LINE_END[content.language].finditer(data))
    starts = [len(BOM_UTF8) * data.startswith(BOM_UTF8), *(each.end() for each in line_ends)]

    def offset(position: Position) -> int:
        before = source.text[source.offset(Position(position.row, 1)) : source.offset(position)]
        return starts[position.row - 1] + len(before.encode(encoding))

    def line_end(row: int) -> bytes:
        return line_ends[min(row, len(line_ends)) - 1][0] if line_ends else b"\n"

    pieces, expected = [], []
    done = Position(1, 1)
    try:
        for edit in _edits(findings):
            start = edit.span.start
            new = edit.content.encode(encoding).replace(b"\n", line_end(start.row))
            # Bytes of a Ruby comment that are not text could not be written back.
            data[offset(start) : offset(edit.span.end)].decode(encoding)
            pieces += [data[offset(done) : offset(start)], new]
            expected += [source.text[source.offset(done) : source.offset(start)], edit.content]
            done = edit.span.end
        result = Content(
            content.language, b"".join([data[: starts[0]], *pieces, data[offset(done) :]])
        )
        # An encoding with shift states need not spell a prefix as the file does.
        if result.source("").text == "".join(expected) + source.text[source.offset(done) :]:
            return result
    except UnicodeError:
        pass
    raise UnreadableError(f"the edit cannot be written in {encoding}")


def _edits(findings: Iterable[Finding]) -> list[Edit]:
    edits = (edit for finding in findings if finding.fix for edit in finding.fix.edits)
    return sorted(dict.fromkeys(edits), key=lambda edit: edit.span)

"""From our spans to the protocol's, which count lines and characters in other ways."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from lint_retry.engine.files import absolute
from lint_retry.engine.tasks import Content
from lint_retry.engine.workspace import Target
from lint_retry.languages.reading import LINE_END
from lint_retry.lsp.checking import Report
from lint_retry.model.finding import Edit
from lint_retry.model.source import Language, Position, Span, UnreadableError

_ROW_END = {language: re.compile(each.pattern.decode()) for language, each in LINE_END.items()}
# The protocol ends its lines as Python does. To Ruby, a CR alone ends none.
_LINE_END = _ROW_END[Language.PYTHON]


class Text:
    """A file's text as the editor has it."""

    def __init__(self, uri: str, language: Language, text: str, codec: PositionCodec) -> None:
        self.uri = uri
        self._text = text
        self._codec = codec
        self._lines = [0, *(each.end() for each in _LINE_END.finditer(text))]
        row_ends = list(_ROW_END[language].finditer(text))
        self._rows = [int(text.startswith("\ufeff")), *(each.end() for each in row_ends)]
        self._line_end = row_ends[0][0] if row_ends else "\n"

    def range(self, span: Span) -> types.Range:
        return types.Range(self._position(span.start), self._position(span.end))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.content.replace("\n", self._line_end))

    def _position(self, position: Position) -> types.Position:
        # A file that is not open may have shrunk since it was checked.
        offset = self._rows[min(position.row, len(self._rows)) - 1] + position.column - 1
        line = bisect_right(self._lines, offset) - 1
        before = self._text[self._lines[line] : offset]
        return types.Position(line, self._codec.client_num_units(before))


class Texts:
    """Those of the open documents, and of any other file that a finding points to."""

    def __init__(self, reports: Iterable[Report], codec: PositionCodec) -> None:
        self._codec = codec
        self._open = {each.target.file: each.document for each in reports if each.target}
        self._texts: dict[str, Text] = {}

    def own(self, report: Report) -> Text:
        document = report.document
        return Text(document.uri, document.language, document.text, self._codec)

    def location(self, span: Span, target: Target) -> types.Location:
        file = absolute(span.path, target.workspace.root)
        if file not in self._texts:
            self._texts[file] = self._read(file)
        return types.Location(self._texts[file].uri, self._texts[file].range(span))

    def _read(self, file: str) -> Text:
        if document := self._open.get(file):
            return Text(document.uri, document.language, document.text, self._codec)
        language, text = Language.PYTHON, ""
        with suppress(UnreadableError):
            source = Content.read(file).source(file)
            language, text = source.language, source.text
        return Text(Path(file).as_uri(), language, text, self._codec)

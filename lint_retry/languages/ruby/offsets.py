"""From tree-sitter's byte offsets to offsets in the text."""

import re
from bisect import bisect_left

from tree_sitter import Node

from lint_retry.model.source import Source


class Offsets:
    def __init__(self, source: Source) -> None:
        self.data = source.text.encode(errors="replace")
        self._length = len(source.text)
        self._continuation_bytes = [
            each.start() for each in re.finditer(rb"[\x80-\xbf]", self.data)
        ]

    def _convert(self, byte: int) -> int:
        return min(byte - bisect_left(self._continuation_bytes, byte), self._length)

    def start(self, node: Node) -> int:
        return self._convert(node.start_byte)

    def end(self, node: Node) -> int:
        return self._convert(node.end_byte)

    def span(self, node: Node) -> tuple[int, int]:
        return self._convert(node.start_byte), self._convert(node.end_byte)

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

"""From tree-sitter's byte offsets to offsets in the text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import attrgetter

from tree_sitter import Node

_CONTINUATION = re.compile(rb"[\x80-\xbf]")


class Offsets:
    """`data` is what the grammar reads: the text with `insertions`, each an offset and a word."""

    def __init__(self, text: str, insertions: Sequence[tuple[int, str]] = ()) -> None:
        # The newline tells a heredoc that ends the file from one that never ends.
        if not text.endswith("\n"):
            insertions = [*insertions, (len(text), "\n")]
        data, done = bytearray(), 0
        self._extra_bytes: list[int] = []
        for offset, word in insertions:
            data += text[done:offset].encode(errors="replace")
            self._extra_bytes += range(len(data), len(data) + len(word))
            data += word.encode()
            done = offset
        self.data = bytes(data) + text[done:].encode(errors="replace")
        if not text.isascii():
            self._extra_bytes += (each.start() for each in _CONTINUATION.finditer(self.data))
            self._extra_bytes.sort()
        self.span: Callable[[Node], tuple[int, int]] = (
            self._shifted if self._extra_bytes else attrgetter("byte_range")
        )

    def _shifted(self, node: Node) -> tuple[int, int]:
        start, end = node.byte_range
        extra = self._extra_bytes
        return start - bisect_left(extra, start), end - bisect_left(extra, end)

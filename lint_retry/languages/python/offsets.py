"""Offsets in the text: for `ast`'s positions, and for the punctuation between its nodes."""

import re
from bisect import bisect_left
from itertools import accumulate
from typing import Any

_BLANK = r"(?:[\s\\]|\#.*)*+"
_SPACE = re.compile(_BLANK)
_REST_OF_HEADER = re.compile(rf"(?:{_BLANK}[^\s\\#:]+)*")
_PARENTHESIS = re.compile(r"\#.*|[()]")
_WIDE = re.compile(r"[^\0-\x7f]")


class _WideLine:
    """The start of a line that is not ASCII. Adding a column in bytes gives an offset."""

    def __init__(self, start: int, line: str) -> None:
        self._start = start
        self._extra_bytes: list[int] = []
        for wide in _WIDE.finditer(line):
            first = wide.start() + len(self._extra_bytes)
            self._extra_bytes += range(first + 1, first + len(wide[0].encode()))

    def __add__(self, column: int) -> int:
        return self._start + column - bisect_left(self._extra_bytes, column)


def line_starts(text: str, first: int = 0) -> list[Any]:
    """`line_starts(text)[node.lineno] + node.col_offset` is where a node starts."""
    lines = text.split("\n")
    starts: list[Any] = [0, *accumulate([len(line) + 1 for line in lines], initial=first)]
    if not text.isascii():
        for row, line in enumerate(lines, 1):
            if not line.isascii():
                starts[row] = _WideLine(starts[row], line)
    return starts


# What follows reads only the gaps between nodes, where there are no strings.


def find_token(text: str, token: str, offset: int) -> int:
    """Where the next `token` outside comments starts."""
    start = text.index(token, offset)
    while (comment := text.find("#", offset, start)) >= 0:
        offset = text.index("\n", comment)
        if offset > start:
            start = text.index(token, offset)
    return start


def parentheses(text: str, kind: str, start: int, end: int) -> list[int]:
    if text.find(kind, start, end) < 0:
        return []
    return [each.start() for each in _PARENTHESIS.finditer(text, start, end) if each[0] == kind]


def after_parentheses(text: str, start: int, end: int) -> int:
    """Just past the last parenthesis that closes in a gap; or the gap's start."""
    closing = parentheses(text, ")", start, end)
    return closing[-1] + 1 if closing else start


def next_token(text: str, offset: int) -> int:
    return _end_of(_SPACE, text, offset)


def header_end(text: str, offset: int) -> int:
    """The end of the last token before the next colon."""
    return _end_of(_REST_OF_HEADER, text, offset)


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset

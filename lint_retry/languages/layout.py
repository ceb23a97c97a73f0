"""Lines and indentation, for writing edits in either language."""

import re

from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import Node

_INDENT = re.compile(r"[ \t\f]*")


def replace(source: Source, start: int, end: int, content: str) -> Edit:
    return Edit(source.span(start, end), content)


def insert(source: Source, offset: int, content: str) -> Edit:
    return replace(source, offset, offset, content)


def indent_at(source: Source, offset: int) -> str:
    match = _INDENT.match(source.text, source.line_start(offset))
    return match[0] if match else ""


def starts_line(source: Source, offset: int) -> bool:
    return not source.text[source.line_start(offset) : offset].strip()


def ends_line(source: Source, offset: int) -> bool:
    rest = source.text[offset : source.line_end(offset)].strip(" \t;")
    return not rest or rest.startswith("#")


def has_own_lines(source: Source, node: Node) -> bool:
    return starts_line(source, node.start) and ends_line(source, node.end)


def indent_step(source: Source, offset: int, default: str) -> str:
    """One level of indentation, as the code around an offset writes it."""
    own = indent_at(source, offset)
    start = source.line_start(offset)
    lines = reversed(source.text[source.line_start(max(start - 20_000, 0)) : start].split("\n"))
    for line in (each for each in lines if each.strip() and not each.lstrip().startswith("#")):
        outer = line[: len(line) - len(line.lstrip())]
        if len(outer) < len(own) and own.startswith(outer):
            return own[len(outer) :]
    return default


def start_of_comments(source: Source, offset: int) -> int:
    """The start of a line, or of the lines of comment just above it."""
    start = source.line_start(offset)
    while start and source.text[source.line_start(start - 1) : start].lstrip().startswith("#"):
        start = source.line_start(start - 1)
    return start


def end_of_comments(source: Source, offset: int, indent: str) -> int:
    """The end of a line, or of the lines of comment below it that are deeper than `indent`."""
    below = re.compile(rf"(?:(?:\n[ \t]*)*\n{re.escape(indent)}[ \t]+#.*)*")
    found = below.match(source.text, source.line_end(offset))
    assert found
    return found.end()

"""Lines and indentation, for writing edits in either language."""

import re
from collections.abc import Sequence

from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import Constant, Node, Operation, walk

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
    lines = reversed(source.text[: source.line_start(offset)].split("\n")[-200:])
    for line in (each for each in lines if each.strip() and not each.lstrip().startswith("#")):
        outer = line[: len(line) - len(line.lstrip())]
        if len(outer) < len(own) and own.startswith(outer):
            return own[len(outer) :]
    return default


def remove_statement(source: Source, node: Node) -> Edit:
    """Removes a statement with its line, but keeps a comment that follows it."""
    end = source.line_end(node.end)
    if (comment := source.text.find("#", node.end, end)) >= 0:
        return replace(source, node.start, comment, "")
    return replace(source, source.line_start(node.start) - 1, end, "")


def reindent(
    source: Source, start: int, end: int, nodes: Sequence[Node], old: str, new: str
) -> list[Edit]:
    """Changes the indentation of the lines that start in a range, except inside strings."""
    strings = [
        each
        for each in walk(nodes, into_definitions=True)
        if isinstance(each, Constant) or (isinstance(each, Operation) and each.operator == "format")
        if "\n" in source.text[each.start : each.end]
    ]
    lines = re.compile(rf"^{re.escape(old)}(?=.*\S)", re.M).finditer(
        source.text, start, source.line_end(end)
    )
    return [
        replace(source, line.start(), line.end(), new)
        for line in lines
        if not any(each.start < line.start() < each.end for each in strings)
    ]


def add_argument(source: Source, arguments: Sequence[Node], call_end: int, text: str) -> Edit:
    """Adds a last argument to a call."""
    if arguments:
        is_bare = source.text[call_end - 1] != ")"
        between = source.text[arguments[-1].end : call_end - 1]
        return insert(
            source, call_end if is_bare else arguments[-1].end + between.rfind(")") + 1, f", {text}"
        )
    if source.text[call_end - 1] == ")":
        return insert(source, call_end - 1, text)
    return insert(source, call_end, f"({text})")

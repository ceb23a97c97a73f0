"""Transforms one statement or expression with libcst, and gives the difference as edits."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from typing import Any, Generic, TypeVar

import libcst as cst

from lint_retry.languages import layout
from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import Handler, Node

N = TypeVar("N", bound=cst.CSTNode)
Change = Callable[[N], cst.CSTNode | Sequence[cst.CSTNode]]

_LINE = re.compile(r"\n[^\n]*|[^\n]+")
_WORD = re.compile(r"#[^\n]*|\w+|.", re.DOTALL)


class _Outermost(cst.CSTTransformer, Generic[N]):
    """Changes the nodes of some kinds that lie inside no other."""

    def __init__(self, kinds: tuple[type[N], ...], change: Change[N]) -> None:
        self._kinds = kinds
        self._change = change

    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, self._kinds)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if not isinstance(updated_node, self._kinds):
            return updated_node
        changed = self._change(updated_node)
        return changed if isinstance(changed, cst.CSTNode) else cst.FlattenSentinel(changed)


def rewrite_lines(
    source: Source, first: Node, last: Node, kinds: tuple[type[N], ...], change: Change[N]
) -> list[Edit]:
    """Rewrites the statements, or the `except` clause, from one node to another."""
    indent = layout.indent_at(source, first.start)
    # Something to be indented under, and for a clause something to belong to.
    before = "while _:\n" * bool(indent) + f"{indent}try: _\n" * isinstance(first, Handler)
    start, end = source.line_start(first.start), source.line_end(last.end)
    return _rewrite(source, start, end, before, "\n", _Outermost(kinds, change))


def rewrite_call(source: Source, call: Node, change: Change[cst.Call]) -> list[Edit]:
    return _rewrite(source, call.start, call.end, "[", "]\n", _Outermost((cst.Call,), change))


def _rewrite(
    source: Source, start: int, end: int, before: str, after: str, transformer: cst.CSTTransformer
) -> list[Edit]:
    old = source.text[start:end]
    try:
        module = cst.parse_module(before + old + after)
        text = module.visit(transformer).code
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError):
        return []  # libcst refuses a few things that Python takes.
    if module.code != before + old + after:
        return []  # And it drops some odd spacing, which is not ours to change.
    new = text.removeprefix(before).removesuffix(after)
    return [layout.replace(source, start + a, start + b, part) for a, b, part in _changes(old, new)]


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, a, b))))


def _changes(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """The ranges that differ, line by line and without the words that stay at either end."""
    olds, news = _LINE.findall(old), _LINE.findall(new)
    starts = [0, *accumulate(map(len, olds))]
    for kind, i, i_end, j, j_end in SequenceMatcher(None, olds, news).get_opcodes():
        pairs = [(i, "".join(olds[i:i_end]), "".join(news[j:j_end]))]
        if i_end - i == j_end - j:
            pairs = [(i + n, olds[i + n], news[j + n]) for n in range(i_end - i)]
        for row, was, becomes in pairs if kind != "equal" else ():
            a, b = _WORD.findall(was), _WORD.findall(becomes)
            head = _shared(a, b)
            tail = _shared(a[head:][::-1], b[head:][::-1])
            at = starts[row] + len("".join(a[:head]))
            gone, added = "".join(a[head : len(a) - tail]), "".join(b[head : len(b) - tail])
            if gone != added:
                yield at, at + len(gone), added

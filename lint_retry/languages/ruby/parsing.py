"""Parsing Ruby with tree-sitter."""

import re

from tree_sitter import Node

from lint_retry.languages.ruby.grammar import root_of
from lint_retry.languages.ruby.lowering import Lowering
from lint_retry.languages.ruby.offsets import Offsets
from lint_retry.languages.ruby.respelling import respelled
from lint_retry.model.source import Source
from lint_retry.model.tree import Gap, Tree

# Words that go on with, or close, what another has opened.
_CLOSER = re.compile(rb"(?:end|else|elsif|ensure|rescue|when)(?![\w?!:])")
_NAMING = {"method", "singleton_method", "setter", "alias", "undef"}


def parse_ruby(source: Source) -> Tree:
    root, offsets = syntax_tree(source)
    gaps = _gaps(root, offsets) or _stray_closer(root, offsets)
    return Tree(Lowering(source, offsets).body(root), gaps)


def syntax_tree(source: Source) -> tuple[Node, Offsets]:
    """Of the file as written, or as respelled if the grammar reads more of that."""
    offsets = Offsets(source.text)
    root = root_of(offsets)
    if not root.has_error:
        return root, offsets
    other = respelled(source.text)
    return min((root, offsets), (root_of(other), other), key=lambda each: _extent(_gaps(*each)))


def _extent(gaps: list[Gap]) -> int:
    return sum(each.end - each.start + 1 for each in gaps)


def _gaps(root: Node, offsets: Offsets) -> list[Gap]:
    gaps = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        faulty = [each for each in node.children if each.has_error]
        if faulty and not node.is_error:
            pending += reversed(faulty)
            continue
        first = node
        while child := next((each for each in first.children if each.has_error), None):
            first = child
        gaps.append(Gap(*offsets.span(node), offsets.span(first)[0]))
    # A heredoc with no end takes the rest of the file, and the grammar calls that no error.
    node = root
    while node.child_count:
        parent, node = node, node.children[-1]
        if node.type == "heredoc_end" and node.start_byte == node.end_byte:
            start, end = offsets.span(parent)
            gaps.append(Gap(start, end, start))
    return gaps


def _stray_closer(root: Node, offsets: Offsets) -> list[Gap]:
    """The grammar reads an `end` that closes nothing as a variable, and calls that no error."""
    for word in _CLOSER.finditer(offsets.data):
        node = root.descendant_for_byte_range(*word.span())
        is_word = node is not None and node.type == "identifier" and node.byte_range == word.span()
        if node and is_word and not _names_a_method(node):
            start, end = offsets.span(node)
            # The slip may lie anywhere above, and misplace all below it.
            return [Gap(0, end, start)]
    return []


def _names_a_method(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.type in _NAMING:
        return True
    has_receiver = parent.child_by_field_name("receiver") is not None
    return has_receiver and parent.child_by_field_name("method") == node

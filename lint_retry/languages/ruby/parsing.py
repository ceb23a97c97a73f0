"""Parsing Ruby with tree-sitter."""

from functools import cache

import tree_sitter_ruby
from tree_sitter import Language, Node, Parser

from lint_retry.languages.ruby.lowering import Lowering
from lint_retry.languages.ruby.offsets import Offsets
from lint_retry.model.source import Source
from lint_retry.model.tree import Tree


@cache
def _grammar() -> Language:
    return Language(tree_sitter_ruby.language())


def syntax_tree(source: Source) -> tuple[Node, Offsets]:
    offsets = Offsets(source)
    # The newline tells a heredoc that ends the file from one that never ends.
    return Parser(_grammar()).parse(offsets.data + b"\n").root_node, offsets


def parse_ruby(source: Source) -> Tree:
    root, offsets = syntax_tree(source)
    return Tree(Lowering(source, offsets).body(root), _first_error(root, offsets))


def _first_error(root: Node, offsets: Offsets) -> int | None:
    node = root
    if root.has_error:
        while child := next((each for each in node.children if each.has_error), None):
            node = child
        return offsets.start(node)
    # A heredoc with no end takes the rest of the file, and the grammar calls that no error.
    while node.child_count:
        parent, node = node, node.children[-1]
        if node.type == "heredoc_end" and node.start_byte == node.end_byte:
            return offsets.start(parent)
    return None

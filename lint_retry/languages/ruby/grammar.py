"""tree-sitter's grammar for Ruby."""

import tree_sitter_ruby
from tree_sitter import Language, Node, Parser

from lint_retry.languages.ruby.offsets import Offsets

_GRAMMAR = Language(tree_sitter_ruby.language())

KINDS = {each: _GRAMMAR.node_kind_for_id(each) for each in range(_GRAMMAR.node_kind_count)}
"""The type of node for each `kind_id`, which is quicker to ask a node for."""


def root_of(offsets: Offsets) -> Node:
    return Parser(_GRAMMAR).parse(offsets.data).root_node

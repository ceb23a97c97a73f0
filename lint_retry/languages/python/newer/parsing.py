"""Parsing Python with libcst."""

import libcst as cst

from lint_retry.languages.python.newer.depth import refuse_extreme_depth
from lint_retry.languages.python.newer.respelling import respelled
from lint_retry.languages.python.newer.statements import StatementLowering
from lint_retry.model.source import Source
from lint_retry.model.tree import Tree

_INVALID = (
    cst.ParserSyntaxError,
    cst.CSTValidationError,
    cst.CSTLogicError,
    SyntaxError,
    UnicodeError,
)


def parse_newer(source: Source) -> Tree | None:
    """None if no version of Python accepts it."""
    refuse_extreme_depth(source)
    if (tree := _parsed(source)) or (text := respelled(source.text)) == source.text:
        return tree
    return _parsed(Source(source.path, source.language, text))


def _parsed(source: Source) -> Tree | None:
    try:
        return Tree(StatementLowering(source).statements(cst.parse_module(source.text).body))
    except _INVALID:
        return None

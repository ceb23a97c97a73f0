"""Parsing Python with libcst."""

import libcst as cst

from lint_retry.languages.python.depth import refuse_extreme_depth
from lint_retry.languages.python.statements import StatementLowering
from lint_retry.model.source import Position, Source, UnreadableError
from lint_retry.model.tree import Tree


def parse_python(source: Source) -> Tree:
    refuse_extreme_depth(source)
    try:
        module = cst.parse_module(source.text)
    except cst.ParserSyntaxError as error:
        cause = error.message.removeprefix("parser error: ").partition("\n")[0]
        position = Position(max(error.raw_line, 1), error.raw_column + 1)
        raise UnreadableError(f"libcst cannot parse it: {cause}", position) from None
    except (cst.CSTValidationError, cst.CSTLogicError, SyntaxError, UnicodeError) as error:
        raise UnreadableError(f"libcst cannot parse it: {error}") from None
    return Tree(StatementLowering(source).statements(module.body))

"""Parsing Python: with `ast`, which is six times as quick as libcst, wherever it can."""

import ast
import warnings

from lint_retry.languages.python.statements import StatementLowering
from lint_retry.model.source import PastLimitError, Position, Source, UnreadableError
from lint_retry.model.tree import Tree


def parse_python(source: Source) -> Tree:
    if (nul := source.text.find("\0")) >= 0:
        raise UnreadableError("it holds a NUL byte, so it is not text", source.position(nul))
    with warnings.catch_warnings(action="ignore"):
        try:
            # Given a real file name, CPython would reopen it to place an error.
            return Tree(StatementLowering(source).block(ast.parse(source.text, "").body))
        except (RecursionError, MemoryError):
            raise PastLimitError.too_deep(Position(1, 1)) from None
        except UnicodeError as error:
            raise UnreadableError(f"it is not text: {error}") from None
        except SyntaxError as error:
            from lint_retry.languages.python.newer.parsing import parse_newer

            if tree := parse_newer(source):
                return tree
            position = Position(max(error.lineno or 1, 1), max(error.offset or 1, 1))
            raise UnreadableError(f"syntax error: {error.msg}", position) from None

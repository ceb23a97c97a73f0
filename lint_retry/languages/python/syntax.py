"""The quick syntax check, by CPython's own parser."""

import ast
import symtable
import warnings

from lint_retry.languages.python.depth import refuse_extreme_depth
from lint_retry.model.source import PastLimitError, Position, Source, UnreadableError


def check_python(source: Source) -> None:
    if (nul := source.text.find("\0")) >= 0:
        raise UnreadableError("it holds a NUL byte, so it is not text", source.position(nul))
    try:
        with warnings.catch_warnings(action="ignore"):
            _parse_quickly(source.text)
    except (RecursionError, MemoryError):
        refuse_extreme_depth(source)
        raise PastLimitError.too_deep(Position(1, 1)) from None
    except SyntaxError as error:
        if not _is_newer_syntax(source):
            position = Position(max(error.lineno or 1, 1), max(error.offset or 1, 1))
            raise UnreadableError(f"syntax error: {error.msg}", position) from None


def _parse_quickly(text: str) -> None:
    """Given a real file name, CPython would reopen it to place the error."""
    try:
        symtable.symtable(text, "", "exec")  # The cheapest pass: it builds no tree and no code.
    except SyntaxError:
        ast.parse(text, "")  # A fault of scope, such as a stray `await`, does not hinder analysis.


def _is_newer_syntax(source: Source) -> bool:
    from lint_retry.languages.python.parsing import parse_python

    try:
        parse_python(source)
    except PastLimitError:
        raise
    except UnreadableError:
        return False
    return True

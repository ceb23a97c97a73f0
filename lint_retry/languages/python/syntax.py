"""The quick syntax check, by CPython's own compiler. Nothing that it compiles is run."""

import ast
import warnings

from lint_retry.languages.python.depth import refuse_extreme_depth
from lint_retry.model.source import PastLimitError, Position, Source, UnreadableError


def check_python(source: Source) -> None:
    if (nul := source.text.find("\0")) >= 0:
        raise UnreadableError("it holds a NUL byte, so it is not text", source.position(nul))
    try:
        error = _compile(source, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if error is None:
            return
        is_host_grammar = _compile(source, ast.PyCF_ONLY_AST) is None
    except (RecursionError, MemoryError):
        refuse_extreme_depth(source)
        raise PastLimitError.too_deep(Position(1, 1)) from None
    if is_host_grammar or not _is_newer_syntax(source):
        position = Position(max(error.lineno or 1, 1), max(error.offset or 1, 1))
        raise UnreadableError(f"syntax error: {error.msg}", position)


def _compile(source: Source, flags: int) -> SyntaxError | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            # Given a real file name, CPython would reopen it to place the error.
            compile(source.text, "", "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            return error
    return None


def _is_newer_syntax(source: Source) -> bool:
    from lint_retry.languages.python.parsing import parse_python

    try:
        parse_python(source)
    except PastLimitError:
        raise
    except UnreadableError:
        return False
    return True

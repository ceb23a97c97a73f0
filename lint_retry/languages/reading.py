"""From a file's name and bytes to its tree."""

import io
import re
import tokenize
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from posixpath import basename, splitext

from lint_retry.model.source import (
    MAX_SIZE,
    Language,
    PastLimitError,
    Position,
    Source,
    UnreadableError,
)
from lint_retry.model.tree import Tree

LINE_END = {Language.PYTHON: re.compile(rb"\r\n?|\n"), Language.RUBY: re.compile(rb"\r?\n")}

_BY_NAME = {
    ".py": Language.PYTHON,
    **dict.fromkeys((".rb", ".rake", ".ru", "Gemfile", "Rakefile"), Language.RUBY),
}
_RUBY_MAGIC_COMMENT = re.compile(rb"(?:#!.*\n)?[ \t]*#.*?coding[ \t]*[:=][ \t]*([\w.-]+)", re.I)
# Emacs adds the kind of line end to an encoding's name, and Ruby drops it.
_LINE_END_SUFFIX = re.compile(r"-(?:unix|dos|mac)$")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
# Ruby's names that Python lacks. Ruby allows any bytes in the comments of a US-ASCII file.
_RUBY_CODECS = {
    "ascii-8bit": "latin-1",
    "binary": "latin-1",
    "us-ascii": "latin-1",
    "windows-31j": "cp932",
    "sjis": "cp932",
}


def language_of(path: str) -> Language | None:
    name = basename(path)
    return _BY_NAME.get(splitext(name)[1].lower() or name)


def encoding_of(data: bytes, language: Language) -> str:
    if language is Language.RUBY:
        comment = _RUBY_MAGIC_COMMENT.match(data)
        name = _LINE_END_SUFFIX.sub("", comment[1].decode().lower()) if comment else "utf-8"
        return _RUBY_CODECS.get(name, name)
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
    except SyntaxError as error:
        raise UnreadableError(f"it cannot be decoded: {error.msg}") from None


def decode(data: bytes, language: Language) -> str:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise UnreadableError(f"it is saved as UTF-16, which {language.title()} does not read")
    if language is Language.RUBY and b"\n" not in data and b"\r" in data.strip():
        raise UnreadableError("its lines end in CR alone, so Ruby reads them as one line")
    encoding = encoding_of(data, language)
    data = LINE_END[language].sub(b"\n", data) if b"\r" in data else data
    if (
        language is Language.RUBY
        and (rest := data.partition(b"\n__END__\n")[2])
        and not rest.isascii()
    ):
        data = data.removesuffix(rest)  # Ruby stops reading there, and what follows may be binary.
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise UnreadableError(f"it cannot be decoded: unknown encoding: {encoding}") from None
    except UnicodeDecodeError as error:
        if language is Language.RUBY and (text := _with_bad_comments(data, encoding)):
            return text
        lines = data[: error.start].decode(encoding, "replace").split("\n")
        raise UnreadableError(
            f"it is not valid {encoding}: {error.reason} (0x{data[error.start]:02x})",
            Position(len(lines), len(lines[-1]) + 1),
        ) from None


def _with_bad_comments(data: bytes, encoding: str) -> str | None:
    """Ruby allows any bytes in a comment. Each that cannot be decoded becomes `?`."""
    from lint_retry.languages.ruby.comments import comment_spans

    escaped = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    text, count = _ESCAPED_BYTE.subn("?", escaped)
    if "\0" in text or len(text) > MAX_SIZE:
        return None
    in_comments = sum(len(_ESCAPED_BYTE.findall(escaped, *each)) for each in comment_spans(text))
    return text if in_comments == count else None


def parse(source: Source) -> Tree:
    """Raises UnreadableError for invalid Python, and for a file that is past a limit."""
    if len(source.text.encode(errors="replace")) > MAX_SIZE:
        raise PastLimitError.too_large()
    if source.language is Language.PYTHON:
        from lint_retry.languages.python.parsing import parse_python

        return parse_python(source)
    from lint_retry.languages.ruby.parsing import parse_ruby

    return parse_ruby(source)


def check_syntax(source: Source) -> None:
    """Like `parse`, but Ruby that is read only in part is refused too."""
    if gaps := parse(source).gaps:
        raise UnreadableError.at_gap(source.position(gaps[0].lost_at))

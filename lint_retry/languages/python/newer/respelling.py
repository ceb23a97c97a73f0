"""Valid Python that libcst refuses, spelled at the same length in a way that it accepts."""

import re
from itertools import pairwise
from tokenize import NAME, STRING

from lint_retry.languages.python.tokens import tokens

_LONE_BACKSLASH = re.compile(r"(?<!\\\n)^([ \t]*)\\$", re.MULTILINE)
_PARENTHESISED_TARGET = re.compile(r"^([ \t]*)\(([\w.]+)\)(?= *: *\S)", re.MULTILINE)


def respelled(text: str) -> str:
    letters = list(text)
    # libcst cannot join adjacent t-strings, which have the same tree as f-strings.
    for prefix, string in pairwise(tokens(text)):
        word = text[prefix.start : string.start].lower()
        if (prefix.kind, string.kind) == (NAME, STRING) and word in ("t", "rt", "tr"):
            letters[prefix.start : string.start] = word.replace("t", "f")
    text = _LONE_BACKSLASH.sub(r"\1 ", "".join(letters))
    return _PARENTHESISED_TARGET.sub(r"\1\2  ", text)

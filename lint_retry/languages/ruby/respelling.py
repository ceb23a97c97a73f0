"""Valid Ruby that the grammar lacks, spelled in a way that it knows.

Only the grammar sees the result, and only if it could not read the file as written.
"""

import re

from lint_retry.languages.ruby.comments import comment_spans
from lint_retry.languages.ruby.offsets import Offsets

# Ruby 4.0: a line that goes on from the last with `||` or `&&`.
_BEFORE_LEADING_OPERATOR = re.compile(r"(?<=\S)[ \t]*+\n\s*+(?=\|\||&&|(?:and|or)\s)")
# Ruby 3.1: `call a, &` as the last words of a body.
_CLOSING_BLOCK_PASS = re.compile(r"(?<=[ ,])&(?=\s+(?:end|rescue|ensure|else|elsif|when)\b)")
# Ruby 3.1: `def log(m) = puts m`, whose body is a call with no parentheses.
_ENDLESS_COMMAND = re.compile(
    r"""
    \bdef\ [\w.]++[?!]?+ (?: \( (?: [^()\n]++ | \([^()\n]*+\) )*+ \) )? [ \t]*+
    (?P<equals>=) \s*+ [\w.:@$]++[?!]?+ \ ++ (?!do\b) (?= [\w"':@$\[] | [*&]+\w | -> | <<[~-] )
    (?: .* [,(\[{\\] [ \t]*+ \n )*+ .* (?: \n [ \t]*+ [)\]}] .* )*+
    """,
    re.VERBOSE,
)


def respelled(text: str) -> Offsets:
    text = _BEFORE_LEADING_OPERATOR.sub(_blank, _without_comments(text))
    insertions = [(each.end(), ";end") for each in _ENDLESS_COMMAND.finditer(text)]
    insertions += ((each.end(), "_") for each in _CLOSING_BLOCK_PASS.finditer(text))
    return Offsets(_ENDLESS_COMMAND.sub(_with_semicolon, text), sorted(insertions))


def _without_comments(text: str) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in comment_spans(text):
        if text[start] == "#":
            pieces += (text[done:start], " " * (end - start))
            done = end
    return "".join(pieces) + text[done:]


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _with_semicolon(match: re.Match[str]) -> str:
    at = match.start("equals") - match.start()
    return f"{match[0][:at]};{match[0][at + 1 :]}"

"""Refuses, before libcst sees it, a file that is deep enough to overflow libcst's stack.

The count here is a generous estimate from tokens. The exact limit is applied while lowering.
"""

import re

from lint_retry.model.source import MAX_DEPTH, PastLimitError, Source

_EXTREME = 5 * MAX_DEPTH

_TOKEN = re.compile(
    r"""
    (?P<skip>\#.*|\\\n)
    | (?P<string>
        '''(?:[^'\\]++|\\(?s:.)|'(?!''))*+''' | \"\"\"(?:[^"\\]++|\\(?s:.)|"(?!""))*+\"\"\"
        | '(?:[^'\\\n]++|\\(?s:.))*+' | "(?:[^"\\\n]++|\\(?s:.))*+" )
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<comma>[,;])
    | (?P<line>\n(?P<indent>[ \t]*+)(?:(?P<elif>elif\b)|(?P<blank>(?=[\#\n])))?)
    | (?P<link>[-+*/%@&|^~.<>]|\b(?:and|or|not|if|for|lambda|await)\b)
    """,
    re.VERBOSE,
)
_FIELD = re.compile(r"\{(?!\{)[^{}]{500,}")


def refuse_extreme_depth(source: Source) -> None:
    _measure(source, 0, len(source.text))


def _measure(source: Source, start: int, end: int) -> None:
    text = source.text
    outer: list[int] = []
    elifs: dict[int, int] = {}
    depth = 0
    for token in _TOKEN.finditer(text, start, end):
        match token.lastgroup:
            case "link":
                depth += 1
            case "open":
                depth += 1
                outer.append(depth)
            case "close" if outer:
                depth = outer.pop()
            case "comma":
                depth = outer[-1] if outer else 0
            case "line" if not outer and token["blank"] is None:
                indent = len(token["indent"])
                depth = elifs[indent] = elifs.get(indent, 0) + 1 if token["elif"] else 0
            case "string" if set(text[max(token.start() - 2, 0) : token.start()]) & set("fFtT"):
                for field in _FIELD.finditer(text, *token.span()):
                    _measure(source, *field.span())
        if depth > _EXTREME or len(outer) > MAX_DEPTH:
            raise PastLimitError.too_deep(source.position(token.start()))

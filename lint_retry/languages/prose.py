"""Blanking comments and long strings, for the checks that look at text and not at a tree."""

import re

from lint_retry.model.source import Language, Source

_SHORT_STRING = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_LONG_STRING = (
    r"""'''(?:[^\\']++|\\(?s:.)|'(?!''))*+'''|\"\"\"(?:[^\\"]++|\\(?s:.)|"(?!""))*+\"\"\""""
)
_PROSE = {
    Language.PYTHON: (
        rf"""((?:[^#'"]++|(?!'''|\"\"\")(?:{_SHORT_STRING}|['"]))*+)"""
        rf"(\#.*|{_LONG_STRING}|.?)"
    ),
    Language.RUBY: (
        rf"""((?:[^#'"\n]++|\n(?!=begin)|{_SHORT_STRING}|['"])*+)(\#.*|\n=begin(?s:.*?\n=end|.*)|)"""
    ),
}


def code_of(source: Source) -> str:
    """The text with spaces in place of its prose. Offsets stay as they are."""
    return re.sub(
        _PROSE[source.language], lambda match: match[1] + " " * len(match[2]), source.text
    )

"""Colour, and the width of text, on a terminal."""

import unicodedata
from collections.abc import Callable
from enum import StrEnum

from lint_retry.model.finding import Severity


class Style(StrEnum):
    """The values are ANSI parameters."""

    STRONG = "1"
    ERROR = "1;31"
    WARNING = "1;33"
    FRAME = "1;34"
    HELP = "1;36"
    REMOVED = "31"
    ADDED = "32"


Paint = Callable[[str, Style], str]
SEVERITY_STYLES = {Severity.ERROR: Style.ERROR, Severity.WARNING: Style.WARNING}


def painter(colour: bool) -> Paint:
    return lambda text, style: f"\x1b[{style}m{text}\x1b[0m" if colour else text


def width(text: str) -> int:
    """The cells that printable text takes."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1

"""The numbered margin that excerpts and diffs share."""

from msgspec import Struct

from lint_retry.output.terminal import Paint, Style

_SIGN_STYLES = {"-": Style.REMOVED, "+": Style.ADDED}


class Row(Struct, frozen=True):
    """A line beside the margin. Its text is ready to print."""

    text: str = ""
    number: int | None = None
    sign: str = "|"


class Heading(Struct, frozen=True):
    """Names the file of the rows below it."""

    arrow: str
    place: str


Line = Row | Heading | str
"""A string is printed as it is, across the margin."""


def lay_out(lines: list[Line], paint: Paint) -> str:
    margin = max(len(str(line.number or "")) if isinstance(line, Row) else 1 for line in lines)
    return "".join(_draw(line, margin, paint) + "\n" for line in lines)


def _draw(line: Line, margin: int, paint: Paint) -> str:
    if isinstance(line, str):
        return line
    if isinstance(line, Heading):
        return f"{'':{margin}}{paint(line.arrow, Style.FRAME)} {line.place}"
    number = f"{line.number or '':>{margin}}"
    if style := _SIGN_STYLES.get(line.sign):
        return f"{paint(number, Style.FRAME)} {paint(f'{line.sign} {line.text}'.rstrip(), style)}"
    return f"{paint(f'{number} {line.sign}', Style.FRAME)} {line.text}".rstrip()

"""Keeps file names and source text from acting on a terminal or a CI log."""

import re

_RAW_BYTES = re.compile("[\udc80-\udcff]+")
# Control codes, line separators, marks that reorder text, and what XML cannot hold.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
# GitHub's and Azure's runners obey these anywhere in a line.
_COMMAND_BRACKET = re.compile(r"(?:(?<=##)|(?<=##vso))\[")
_LEADING_COMMAND = re.compile(r"^(\s*)::")


def plain(text: str) -> str:
    """Text that is safe anywhere in one line, even at its start."""
    return _LEADING_COMMAND.sub(r"\1\\::", inline(text))


def inline(text: str) -> str:
    """Text that is safe in one line after something else, so that Ruby's `::Name` can stay."""
    visible = _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], well_formed(text))
    return hide_commands(visible, r"\[")


def hide_commands(text: str, bracket: str) -> str:
    """Writes the `[` that opens a runner's command as `bracket`, a format's own escape for it."""
    return _COMMAND_BRACKET.sub(lambda _: bracket, text)


def well_formed(text: str) -> str:
    r"""Text that UTF-8 can hold: a byte of a file name that is not UTF-8 is spelt as `\xff`."""
    decoded = _RAW_BYTES.sub(
        lambda match: match[0].encode(errors="surrogateescape").decode(errors="backslashreplace"),
        text,
    )
    return decoded.encode(errors="backslashreplace").decode()

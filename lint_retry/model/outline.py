"""What one file tells the rest of its project."""

import re
from typing import Literal

Outline = str
"""Sorted terms, one to a line, so that most edits leave it unchanged. A term is a name that the
file mentions, a mark, or a name with one of the roles below."""

Role = Literal[
    "defines",  # A function or class, at any depth.
    "async",  # A function that is defined with `async def`.
    "constant",  # A class, or a variable with a capital or a `$`.
    "inherits",  # The last name of a base class or mixin.
    "imports",  # A module, gem or required file, and each of its prefixes.
    "sets",  # An attribute of anything but `self`.
    "applies",  # A function whose first argument is a bare name, as in `app.task(send)`.
    "runs-block",  # A method that yields, or takes a block.
    "file",  # Never in an outline: the name of a file, for questions about which files exist.
]

# Marks for syntax that a definition holds. No name can be spelt like them.
ASYNC = "<async>"
BLOCK = "<block>"
DEFINITION = "<definition>"
GLOBAL = "<global>"
WITH = "<with>"

_WORD = re.compile(r"\w+[?!]?")


def term(role: Role, name: str) -> str:
    return f"{role} {name}"


def words_of(text: str) -> list[str]:
    """The names in a string, such as a dotted path or a command's options. Prose has none."""
    if text.isascii() and text.isidentifier():
        return [text]
    if " " not in text or "=" in text:
        return _WORD.findall(text)
    head = text.partition(" ")[0]  # As in `PruneJob.perform_later 30`.
    return _WORD.findall(head) if "." in head[:-1] else []


def terms_of(outline: Outline) -> list[str]:
    return outline.split("\n") if outline else []

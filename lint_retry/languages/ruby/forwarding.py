"""The arguments that Ruby passes on unwritten: by a bare `super`, `...`, `*` or `**`.

A splat parameter with no name is a variable that is named after its stars.
"""

from collections.abc import Sequence
from typing import Final

from lint_retry.model.tree import Keyword, Name, Node, Operation, Parameter

SPLATS: Final = ("*", "**")


def splat(start: int, end: int, stars: str, name: str) -> Node:
    return Operation(start, end, stars, [Name(end, end, name)])


def passed_on(parameters: Sequence[Parameter], at: int) -> list[Node]:
    arguments: list[Node] = []
    for each in parameters:
        if each.kind in SPLATS:
            arguments.append(splat(at, at, each.kind, each.name))
        elif each.kind == "keyword":
            arguments.append(Keyword(at, at, each.name, Name(at, at, each.name)))
        elif each.kind == "plain":
            arguments.append(Name(at, at, each.name))
    return arguments

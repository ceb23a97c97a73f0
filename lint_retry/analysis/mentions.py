"""The places where a project's code writes a word, each with what surrounds it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Ref, Type
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Class,
    Constant,
    Function,
    Import,
    Keyword,
    Name,
    Node,
    Tree,
    header_of,
    is_definition,
    spelling,
)

Mention: TypeAlias = Sequence[Ref]
"""The node that holds the word, then each node around it."""


def files_mentioning(frame: Frame, *words: str) -> list[str]:
    """The files in a frame's language that have all of these words. Other tests are left out."""
    world, home = frame.world, frame.source
    paths = set(world.mentioning(words[0]))
    for word in words[1:]:
        paths.intersection_update(world.mentioning(word) if paths else ())
    return [
        path
        for path in sorted(paths)
        if (path == home.path or not is_test_file(path)) and path.endswith(".py") != frame.is_ruby
    ]


def mentions(word: str, paths: Iterable[str], frame: Frame) -> Iterator[Mention]:
    for module in filter(None, map(frame.world.module, paths)):
        yield from mentions_in(word, module)


def mentions_in(word: str, module: Frame) -> Iterator[Mention]:
    """The text shows where to look, so that no tree is walked whole."""

    def offsets() -> list[int]:
        # A pattern that starts with its literal text is searched for many times faster.
        pattern = rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)"
        found: dict[Node, int] = {}
        for match in re.finditer(pattern, module.source.text):
            for node, _ in _covering(match.start(), module)[-1:]:
                if word in _written(node):
                    found.setdefault(node, match.start())
        return list(found.values())

    return (around(each, module) for each in module.once(("written", word, module.node), offsets))


def mentions_of_alias(statement: Assign, name: str, module: Frame) -> Iterator[Mention]:
    """The uses of what an import binds, if that is another name than this."""
    alias = spelling(statement.targets[0])
    found = mentions_in(alias, module) if alias != name else ()
    return (each for each in found if not statement.contains(each[0].node))


def parent_of(mention: Mention) -> Node | None:
    return mention[1].node if mention[1:] else None


def refers_to(ref: Ref, definition: Node | Tree) -> bool | None:
    """Whether an expression is this function or class. None if its value is not known."""
    match value := ref.value:
        case Callable():
            return value.node is definition
        case Type():
            return any(each.node is definition for each in value.bodies)
    return None if value is None else False


def full_names(name: str, body: Frame) -> list[str]:
    """The paths by which other code can spell what a frame's file defines."""
    if body.is_ruby:
        return [name]
    return [f"{each}.{name}" for each in body.world.project.modules.dotted_names(body.source.path)]


def around(offset: int, frame: Frame) -> list[Ref]:
    """The nodes that cover an offset, innermost first."""
    found = []
    for node, entered in _covering(offset, frame):
        found.append(Ref(node, frame))
        frame = frame.child(entered) if entered else frame
    return found[::-1]


def _covering(offset: int, frame: Frame) -> list[tuple[Node, Function | Class | None]]:
    """Outermost first. Beside each is the definition whose body is entered there, if any."""

    def find() -> list[tuple[Node, Function | Class | None]]:
        found: list[tuple[Node, Function | Class | None]] = []
        nodes: Sequence[Node] = frame.node.body
        while node := _first_covering(nodes, offset):
            if isinstance(node, Function | Class) and is_definition(node):
                is_inside = _first_covering(node.body, offset) is not None
                found.append((node, node if is_inside else None))
                nodes = node.body if is_inside else header_of(node)
            else:
                found.append((node, None))
                nodes = node.children()
        return found

    return frame.once(("covering", offset, frame.node), find)


def _first_covering(nodes: Sequence[Node], offset: int) -> Node | None:
    for node in nodes:
        if offset < node.end:
            decorators = node.decorators if isinstance(node, Function | Class) else ()
            if (decorators[0] if decorators else node).start <= offset:
                return node
    return None


def _written(node: Node) -> str:
    match node:
        case Name():
            return node.id
        case Attribute() | Keyword():
            return node.name
        case Import():
            return node.member or ""
        case Constant(value=str(text)):
            return text
    return ""

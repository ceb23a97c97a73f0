"""The places where a project's code writes a word, each with what surrounds it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.index.written import WrittenWords
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Ref, Type
from lint_retry.model.outline import DEFINITION
from lint_retry.model.tree import (
    Assign,
    Class,
    Function,
    Node,
    Tree,
    header_of,
    is_definition,
    spelling,
)

Mention: TypeAlias = Sequence[Ref]
"""The node that holds the word, then each node around it."""
_Way: TypeAlias = list[tuple[Node, Function | Class | None]]
"""Nodes, outermost first. Beside each is the definition whose body is entered there, if any."""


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


def mentions_in(word: str, frame: Frame) -> Iterator[Mention]:
    """In a frame's own code and in its definitions, in the order in which they are written."""

    def find() -> list[_Way]:
        return sorted(_ways_to(word, frame.node, frame), key=lambda way: way[-1][0].start)

    return (_along(way, frame) for way in frame.once(("written", word, frame.node), find))


def mentions_of_alias(statement: Assign, name: str, module: Frame) -> Iterator[Mention]:
    """The uses of what an import binds, if that is another name than this."""
    alias = spelling(statement.targets[0])
    return mentions_in(alias, module) if alias != name else iter(())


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
    return _along(_covering(offset, frame), frame)


def _along(way: _Way, frame: Frame) -> list[Ref]:
    found = []
    for node, entered in way:
        found.append(Ref(node, frame))
        frame = frame.child(entered) if entered else frame
    return found[::-1]


def _covering(offset: int, frame: Frame) -> _Way:
    def find() -> _Way:
        found: _Way = []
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


def _ways_to(word: str, scope: Tree | Class | Function, frame: Frame) -> Iterator[_Way]:
    """A definition is entered only if its outline allows the word. Outlines hold no phrases."""
    written = frame.once(("words", scope), lambda: WrittenWords(scope.body))
    for node in written.holding(word):
        yield [(each, None) for each in (*written.above(node), node)]
    for inner in written.definitions:
        if word in inner.mentions or DEFINITION in inner.mentions or " " in word:
            for rest in _ways_to(word, inner, frame):
                yield [*((each, None) for each in written.above(inner)), (inner, inner), *rest]

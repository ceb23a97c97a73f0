"""Where one body of code writes each word."""

from collections.abc import Sequence

from lint_retry.model.outline import words_of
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
    header_of,
    is_definition,
)


class WrittenWords:
    """The bodies of its definitions are left out. A string with spaces is also one word."""

    def __init__(self, body: Sequence[Node]) -> None:
        self.definitions: list[Function | Class] = []
        self._holders: dict[str, list[Node]] = {}
        self._parents: dict[Node, Node | None] = dict.fromkeys(body)
        pending = list(body)
        for node in pending:
            for word in _words(node):
                self._holders.setdefault(word, []).append(node)
            if isinstance(node, Function | Class) and is_definition(node):
                self.definitions.append(node)
                inner: Sequence[Node] = header_of(node)
            elif type(node) is Assign and type(node.value) is Import:
                inner = (node.value,)  # Its target is the same word, or a new name.
            else:
                inner = node.children()
            for each in inner:
                if each not in self._parents:
                    self._parents[each] = node
                    pending.append(each)

    def holding(self, word: str) -> Sequence[Node]:
        return self._holders.get(word, ())

    def above(self, node: Node) -> list[Node]:
        """Outermost first."""
        found = []
        while parent := self._parents[node]:
            found.append(node := parent)
        return found[::-1]


def _words(node: Node) -> Sequence[str] | set[str]:
    if type(node) is Name:
        return (node.id.removeprefix("::"),)
    if type(node) is Attribute or type(node) is Keyword:
        return (node.name,)
    if type(node) is Constant and type(node.value) is str:
        return {node.value, *words_of(node.value)}
    return (node.member,) if type(node) is Import and node.member else ()

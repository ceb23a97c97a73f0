"""A frame is a module, a class body, or a function with what is known of its arguments."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from lint_retry.analysis.index.bindings import Bindings
from lint_retry.analysis.values.kinds import Arguments, Items, Ref, Table, Value
from lint_retry.catalog.index import Catalog
from lint_retry.model.outline import DEFINITION
from lint_retry.model.source import Language, Source
from lint_retry.model.tree import (
    Class,
    Function,
    Node,
    Tree,
    header_of,
    is_definition,
    spelling,
    walk,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.world import World

T = TypeVar("T")


class Frame:
    """Ruby blocks have no frame of their own: they share their method's."""

    def __init__(
        self,
        world: World,
        source: Source,
        node: Tree | Class | Function,
        parent: Frame | None = None,
        receiver: Value | None = None,
    ) -> None:
        self.world = world
        self.source = source
        self.node = node
        self.function = node if isinstance(node, Function) else None
        self.parent = parent
        self.receiver = receiver
        self.is_ruby = source.language is Language.RUBY
        self.catalog: Catalog = parent.catalog if parent else world.project.catalog(source.language)
        self._about_tree: dict[Hashable, Any] = world.project.about_tree(source.path)
        self.passed: dict[str, Ref | Value] = {}
        self.memo: dict[object, Value | None] = {}
        self._children: dict[Node, Frame] = {}

    def value(self, node: Node | None) -> Value | None:
        if node is None:
            return None
        if node not in self.memo:
            self.memo[node] = None  # A value that depends on itself is unknown.
            self.memo[node] = self.world.evaluate(node, self)
        return self.memo[node]

    def ref(self, node: Node) -> Ref:
        return Ref(node, self)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """An answer that depends on this file's tree alone, and so serves every world."""
        if key not in self._about_tree:
            self._about_tree[key] = compute()
        answer: T = self._about_tree[key]
        return answer

    @property
    def bindings(self) -> Bindings:
        found: Bindings | None = self._about_tree.get(self.node)
        return found or self.once(self.node, lambda: Bindings(self.node.body))

    def mentions(self, names: Collection[str]) -> bool:
        """Whether its own code, without the bodies of its definitions, has one of these names."""
        node = self.node
        own = self.once(("mentions", node), lambda: set(node.mentions.split()))
        return not own.isdisjoint(names)

    @property
    def parameter_names(self) -> Collection[str]:
        function = self.function
        return [each.name for each in function.parameters] if function else ()

    @property
    def is_generator(self) -> bool:
        return not self.is_ruby and bool(self.bindings.yields)

    @property
    def is_async(self) -> bool:
        return isinstance(self.node, Function) and self.node.is_async

    @property
    def module(self) -> Frame:
        return self.parent.module if self.parent else self

    @cached_property
    def qualified_name(self) -> str:
        if isinstance(self.node, Tree) or self.parent is None:
            return ""
        name, outer = self.node.name, self.parent.qualified_name
        if name.startswith("::") or not outer:
            return name.removeprefix("::")
        if not self.is_ruby:
            return f"{outer}.{name}"
        return f"{outer}::{name}" if isinstance(self.node, Class) else f"{outer}#{name}"

    def enclosing(self) -> Iterator[Frame]:
        """This frame and those around it, innermost first."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent

    def child(self, node: Function | Class) -> Frame:
        """The frame of a definition made here, with nothing known of its arguments."""
        if node not in self._children:
            self._children[node] = Frame(self.world, self.source, node, self)
        return self._children[node]

    def descendants(self) -> Iterator[Frame]:
        """This frame, and one for every definition inside it."""
        yield self
        for definition in self.bindings.definitions if DEFINITION in self.node.mentions else ():
            yield from self.child(definition).descendants()

    def nodes(self) -> Iterator[Node]:
        """Its own code, with the decorators, bases and defaults of its definitions."""
        for node in walk(self.node.body):
            yield node
            if isinstance(node, Function | Class) and is_definition(node):
                yield from walk(header_of(node))

    def nodes_near(self, names: Collection[str]) -> Iterator[Ref]:
        """The nodes of this frame and of each inside it that mentions one of these names."""
        frames = (each for each in self.descendants() if each.mentions(names))
        return (frame.ref(node) for frame in frames for node in frame.nodes())

    def has_decorator(self, *names: str) -> bool:
        decorators = () if isinstance(self.node, Tree) else self.node.decorators
        return any(spelling(each).rpartition(".")[2] in names for each in decorators)

    @property
    def takes_receiver(self) -> bool:
        """Whether this is a Python method whose first parameter is the instance or class."""
        is_method = self.parent is not None and isinstance(self.parent.node, Class)
        return is_method and not self.is_ruby and not self.has_decorator("staticmethod")

    @property
    def constructor_name(self) -> str:
        return "initialize" if self.is_ruby else "__init__"

    @property
    def is_constructor(self) -> bool:
        return self.function is not None and self.function.name == self.constructor_name

    def bind(self, arguments: Arguments) -> Frame:
        """Gives this function's parameters the arguments of a call."""
        assert self.function and self.parent
        positional, keywords = list(arguments.positional), dict(arguments.keywords)
        skipped = self.takes_receiver and self.receiver is not None
        for parameter in self.function.parameters[skipped:]:
            name = parameter.name
            if parameter.kind == "*":
                self.passed[name], positional = Items(positional, arguments.is_open), []
            elif parameter.kind == "**":
                self.passed[name] = Table(list(keywords.items()), arguments.is_open)
            elif parameter.kind == "plain" and positional:
                self.passed[name] = positional.pop(0)
            elif name in keywords:
                self.passed[name] = keywords.pop(name)
            elif parameter.default and not arguments.is_open:
                self.passed[name] = self.parent.ref(parameter.default)
        return self

"""A frame is a module, a class body, or a function with what is known of its arguments."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from lint_retry.analysis.index.bindings import Bindings
from lint_retry.analysis.values.kinds import Arguments, Items, Known, Ref, Table, Value
from lint_retry.catalog.index import Catalog
from lint_retry.model.outline import DEFINITION
from lint_retry.model.source import Language, Source
from lint_retry.model.tree import (
    Class,
    Function,
    Keyword,
    Node,
    Parameter,
    Tree,
    header_of,
    is_definition,
    spelling,
    walk,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.world import World

T = TypeVar("T")
ABSENT: Any = object()


class Code:
    """What a definition's own text shows. It serves each of its frames, in every world."""

    def __init__(self, node: Tree | Class | Function, outer: Code | None, is_ruby: bool) -> None:
        self._node = node
        parameters = node.parameters if isinstance(node, Function) else ()
        self.parameters = {each.name: each for each in reversed(parameters)}
        decorators = () if isinstance(node, Tree) else node.decorators
        self.decorators = [spelling(each).rpartition(".")[2] for each in decorators]
        is_method = outer is not None and isinstance(outer._node, Class) and not is_ruby
        self.takes_receiver = is_method and "staticmethod" not in self.decorators

    @cached_property
    def bindings(self) -> Bindings:
        return Bindings(self._node.body)

    @cached_property
    def words(self) -> set[str]:
        return set(self._node.mentions.split())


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
        self.module: Frame = parent.module if parent else self
        self.receiver = receiver
        self.is_ruby: bool = parent.is_ruby if parent else source.language is Language.RUBY
        self.catalog: Catalog = parent.catalog if parent else world.project.catalog(source.language)
        self._about_tree: dict[Hashable, Any] = (
            parent._about_tree if parent else world.project.about_tree(source.path)
        )
        if node not in self._about_tree:
            self._about_tree[node] = Code(node, parent.code if parent else None, self.is_ruby)
        self.code: Code = self._about_tree[node]
        self.passed: dict[str, Ref | Value] = {}
        self.memo: dict[object, Value | None] = {}
        self._answers: dict[Hashable, Any] = {}
        world.frames.append(self)

    def forget(self) -> None:
        """Breaks the cycles that it is part of. It is of no more use."""
        del self.memo, self._answers, self.passed, self.receiver, self.module

    def value(self, node: Node | None) -> Value | None:
        if node is None:
            return None
        memo = self.memo
        if node in memo:
            return memo[node]
        memo[node] = None  # A value that depends on itself is unknown.
        value = memo[node] = self.world.evaluate(node, self)
        return value

    def ref(self, node: Node) -> Ref:
        return Ref(node, self)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """An answer about this frame."""
        if key not in self._answers:
            self._answers[key] = compute()
        answer: T = self._answers[key]
        return answer

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """An answer that depends on this file's tree alone, and so serves every world."""
        answer: T = self._about_tree.get(key, ABSENT)
        if answer is ABSENT:
            answer = self._about_tree[key] = compute()
        return answer

    @property
    def bindings(self) -> Bindings:
        return self.code.bindings

    def mentions(self, names: Collection[str]) -> bool:
        """Whether its own code, without the bodies of its definitions, has one of these names."""
        return not self.code.words.isdisjoint(names)

    @property
    def parameter_names(self) -> Collection[str]:
        return self.code.parameters

    def has_variable(self, name: str) -> bool:
        return name in self.bindings.names or name in self.parameter_names

    @property
    def is_generator(self) -> bool:
        return not self.is_ruby and bool(self.code.bindings.yields)

    @property
    def is_async(self) -> bool:
        return self.function is not None and self.function.is_async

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
        if node not in self._answers:
            self._answers[node] = Frame(self.world, self.source, node, self)
        frame: Frame = self._answers[node]
        return frame

    def descendants(self) -> list[Frame]:
        """This frame, and one for every definition inside it."""
        if DEFINITION not in self.node.mentions:
            return [self]

        def find() -> list[Frame]:
            children = map(self.child, self.bindings.definitions)
            return [self, *(each for child in children for each in child.descendants())]

        return self.remember("descendants", find)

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
        return any(each in names for each in self.code.decorators)

    @property
    def takes_receiver(self) -> bool:
        """Whether this is a Python method whose first parameter is the instance or class."""
        return self.code.takes_receiver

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
        skipped = self.code.takes_receiver and self.receiver is not None
        parameters = self.function.parameters[skipped:]
        for index, parameter in enumerate(parameters):
            name, spare = parameter.name, len(positional)
            if self.is_ruby and spare and not (_is_required(parameter) or arguments.is_open):
                # Ruby fills the required parameters first, wherever they stand.
                spare = max(spare - sum(map(_is_required, parameters[index:])), 0)
            if parameter.kind == "*":
                self.passed[name] = Items(positional[:spare], arguments.is_open)
                del positional[:spare]
            elif parameter.kind == "**":
                self.passed[name] = Table(list(keywords.items()), arguments.is_open)
            elif parameter.kind == "plain" and spare > arguments.unplaced:
                self.passed[name] = positional.pop(0)
            elif name in keywords:
                given = keywords.pop(name)
                if not (arguments.is_open and _may_be_overridden(given)):
                    self.passed[name] = given
            elif parameter.default and not arguments.is_open:
                self.passed[name] = Ref(parameter.default, self.parent)
        return self


def _is_required(parameter: Parameter) -> bool:
    return parameter.kind == "plain" and parameter.default is None


def _may_be_overridden(given: Ref) -> bool:
    """A literal from a table of options, where part of that table could not be read."""
    return type(given.node) is not Keyword and isinstance(given.value, Known)

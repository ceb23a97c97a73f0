"""The kinds of value. `None` stands for a value that is not known."""

from __future__ import annotations

from collections import abc
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Parameter
from lint_retry.model.tree import Function, Handler, Keyword, Node

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


class Ref(Struct, frozen=True):
    """A node, with the frame that gives its names their meaning. Evaluated only when asked."""

    node: Node
    frame: Frame

    @property
    def value(self) -> Value | None:
        return self.frame.value(self.node)

    @property
    def expression(self) -> Node:
        return self.node.value if type(self.node) is Keyword else self.node

    @property
    def text(self) -> str:
        return self.frame.source.text[self.node.start : self.node.end]


class Arguments(Struct):
    positional: list[Ref] = []
    keywords: dict[str, Ref] = {}
    is_open: bool = False
    """A splat that could not be read may pass anything else."""
    unplaced: int = 0
    """How many of `positional` come after such a splat, and so at places that are not known."""

    @property
    def placed(self) -> list[Ref]:
        return self.positional[: -self.unplaced] if self.unplaced else self.positional

    def __iter__(self) -> abc.Iterator[Ref]:
        yield from self.positional
        yield from self.keywords.values()

    def __add__(self, later: Arguments) -> Arguments:
        positional, keywords = self.positional + later.positional, self.keywords | later.keywords
        unplaced = self.unplaced + len(later.positional) if self.unplaced else later.unplaced
        return Arguments(positional, keywords, self.is_open or later.is_open, unplaced)

    def get(self, parameter: Parameter) -> Ref | None:
        outer, _, inner = (parameter.keyword or "").partition(".")
        if ref := self.keywords.get(outer):
            return named_parts(ref.value).get(inner) if inner else ref
        if parameter.position and parameter.position <= len(self.placed):
            return self.positional[parameter.position - 1]
        return None


class Known(Struct, frozen=True):
    value: str | int | float | bool | None


class Items(Struct, eq=False):
    refs: list[Ref]
    is_open: bool = False
    """It may hold more than `refs`."""


class Table(Struct, eq=False):
    pairs: list[tuple[Ref | str, Ref]]
    is_open: bool = False


class Step(Struct, frozen=True, eq=False):
    """A call on the way to a library value."""

    callee: str
    arguments: Arguments
    site: Ref


class External(Struct, frozen=True, eq=False):
    """Something in a library, named by its path, with the calls that made it."""

    path: str
    steps: tuple[Step, ...] = ()
    root: Callable | None = None
    """For a path that starts with `def`: the decorated function whose attribute this is."""

    @property
    def name(self) -> str:
        return last_name(self.path)

    @property
    def arguments(self) -> Arguments:
        return self.steps[-1].arguments if self.steps else Arguments()


class Callable(Struct, frozen=True):
    """A function of the project. `scope` is the frame in which it was defined."""

    node: Function
    scope: Frame
    receiver: Value | None = None


class Partial(Struct, frozen=True, eq=False):
    function: Value | None
    arguments: Arguments


class Generator(Struct, frozen=True, eq=False):
    """A call to a generator function, which may be a context manager."""

    frame: Frame


class Type(Struct, eq=False):
    """A class or Ruby module of the project. Ruby may open one in several places."""

    name: str
    bodies: list[Frame]
    lineage: Lineage | None = None
    any_instance: Instance | None = None


class Lineage(Struct, eq=False):
    """The classes in which a member is looked for, nearest first."""

    classes: list[Type | External]
    bodies: list[Frame]
    library: External | None
    """The one that is taken to have whatever the project's classes lack."""
    owners: dict[str, list[Frame]] = {}
    """For each name that has been asked for, the bodies that define or set it."""


class Instance(Struct, eq=False):
    type: Type
    made_with: Arguments | None = None
    frames: dict[Function, Frame] = {}


class Super(Struct, frozen=True):
    instance: Instance
    after: Type


class Caught(Struct, frozen=True):
    """The exception that a handler has caught."""

    handler: Handler


class Package(Struct, frozen=True):
    """A Python module or package of the project: its path without `.py` or `/__init__.py`."""

    stem: str


class OneOf(Struct, frozen=True):
    """One of several classes, instances or functions of the project, as from a table."""

    options: tuple[Type | Instance | Callable, ...]


Value: TypeAlias = (
    OneOf
    | Known
    | Items
    | Table
    | External
    | Callable
    | Partial
    | Generator
    | Type
    | Instance
    | Super
    | Caught
    | Package
)


def path_of(value: Value | None) -> str:
    return value.path if type(value) is External else ""


def number(value: Value | None) -> float | None:
    if type(value) is Known and isinstance(value.value, int | float):
        return value.value
    return None


def truth(value: Value | None) -> bool | None:
    return bool(value.value) if isinstance(value, Known) else None


def members(ref: Ref, is_single: abc.Callable[[Ref], bool] = lambda _: False) -> list[Ref]:
    """The items of a collection, however nested, or else the thing itself."""
    found, pending, seen = [], [(ref, frozenset[Node]())], set()
    while pending:
        each, outer = pending.pop()
        if is_single(each) or not isinstance(value := each.value, Items):
            found.append(each)
        elif value not in seen:
            seen.add(value)
            # A function that returns a list of its own results unfolds without end.
            inner = outer | {each.node}
            pending += ((item, inner) for item in reversed(value.refs) if item.node not in inner)
    return found


def named_parts(value: Value | None) -> dict[str, Ref]:
    """The entries of a mapping with string keys, or the keywords that built a library object."""
    if isinstance(value, External):
        return value.arguments.keywords
    parts = {}
    for key, ref in value.pairs if isinstance(value, Table) else ():
        known = Known(key) if isinstance(key, str) else key.value
        if isinstance(known, Known) and isinstance(known.value, str):
            parts[known.value] = ref
    return parts

"""The kinds of value. `None` stands for a value that is not known."""

from __future__ import annotations

from collections import abc
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Parameter
from lint_retry.model.tree import Function, Handler, Keyword, Node

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


@dataclass(frozen=True, slots=True)
class Ref:
    """A node, with the frame that gives its names their meaning. Evaluated only when asked."""

    node: Node
    frame: Frame

    @property
    def value(self) -> Value | None:
        return self.frame.value(self.node)

    @property
    def expression(self) -> Node:
        return self.node.value if isinstance(self.node, Keyword) else self.node

    @property
    def text(self) -> str:
        return self.frame.source.text[self.node.start : self.node.end]


@dataclass(slots=True)
class Arguments:
    positional: list[Ref] = field(default_factory=list)
    keywords: dict[str, Ref] = field(default_factory=dict)
    is_open: bool = False
    """A splat that could not be read may pass anything else."""

    def __iter__(self) -> abc.Iterator[Ref]:
        yield from self.positional
        yield from self.keywords.values()

    def get(self, parameter: Parameter) -> Ref | None:
        outer, _, inner = (parameter.keyword or "").partition(".")
        if ref := self.keywords.get(outer):
            return named_parts(ref.value).get(inner) if inner else ref
        if parameter.position and parameter.position <= len(self.positional):
            return self.positional[parameter.position - 1]
        return None


@dataclass(frozen=True, slots=True)
class Known:
    value: str | int | float | bool | None


@dataclass(slots=True, eq=False)
class Items:
    refs: list[Ref]
    is_open: bool = False
    """It may hold more than `refs`."""


@dataclass(slots=True, eq=False)
class Table:
    pairs: list[tuple[Ref | str, Ref]]
    is_open: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A call on the way to a library value."""

    callee: str
    arguments: Arguments
    site: Ref


@dataclass(frozen=True, slots=True, eq=False)
class External:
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


@dataclass(frozen=True, slots=True)
class Callable:
    """A function of the project. `scope` is the frame in which it was defined."""

    node: Function
    scope: Frame
    receiver: Value | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Partial:
    function: Value | None
    arguments: Arguments


@dataclass(frozen=True, slots=True, eq=False)
class Generator:
    """A call to a generator function, which may be a context manager."""

    frame: Frame


@dataclass(slots=True, eq=False)
class Type:
    """A class or Ruby module of the project. Ruby may open one in several places."""

    name: str
    bodies: list[Frame]
    ancestors: list[Type | External] | None = None
    any_instance: Instance | None = None


@dataclass(slots=True, eq=False)
class Instance:
    type: Type
    made_with: Arguments | None = None
    frames: dict[Function, Frame] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Super:
    instance: Instance
    after: Type


@dataclass(frozen=True, slots=True)
class Caught:
    """The exception that a handler has caught."""

    handler: Handler


@dataclass(frozen=True, slots=True)
class Package:
    """A Python module or package of the project: its path without `.py` or `/__init__.py`."""

    stem: str


@dataclass(frozen=True, slots=True)
class OneOf:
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
    return value.path if isinstance(value, External) else ""


def number(value: Value | None) -> float | None:
    if isinstance(value, Known) and isinstance(value.value, int | float):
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

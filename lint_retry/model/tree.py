"""The tree to which both languages are lowered.

As in Ruby, any node can be a statement or an expression. Nodes compare by identity. `start` and
`end` are offsets into the source text.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Literal, TypeAlias

from msgspec import Struct, msgpack
from msgspec.structs import replace

LONGEST_TEXT = 200
_ITERATORS = {
    "each", "find_each", "find_in_batches", "in_batches", "reverse_each", "map", "flat_map",
    "filter_map", "collect", "select", "reject", "times", "upto", "step", "loop", "reduce",
    "inject", "foreach", "sum", "count", "with_index", "with_object", "to_h", "transform_values",
}  # fmt: skip


_numbers = count()


# A number for a tag keeps a packed tree small. Only the build that packed it unpacks it.
class Base(Struct, eq=False, tag=lambda _: next(_numbers), array_like=True, gc=False):
    start: int
    end: int

    def children(self) -> Sequence[Node]:
        """In the order of evaluation."""
        return ()

    def contains(self, other: Base) -> bool:
        return self.start <= other.start and other.end <= self.end


def _present(*nodes: Node | None) -> list[Node]:
    return list(filter(None, nodes))


class Name(Base):
    """A variable, a Ruby constant, or a Ruby method called with no receiver."""

    id: str


class Attribute(Base):
    """`a.b`, and Ruby's `A::B`. Ruby's `@b` is the attribute `@b` of `self`."""

    owner: Node
    name: str

    def children(self) -> Sequence[Node]:
        return (self.owner,)


class Constant(Base):
    """A literal. Ruby's symbols are strings. A string is cut at `LONGEST_TEXT`."""

    value: str | int | float | bool | None


class Operation(Base):
    """Any other expression. Operators with a meaning to the analyses:

    `list` (any sequence or set), `dict` (keys and values in turn), `index`, `*` and `**` (splats),
    `format` (an interpolated string), `and`, `or`, `not`, arithmetic and comparisons by their own
    spelling, `pass`, `global`, `do` (statements in sequence, as in a Ruby `begin`), and `data` (a
    large table of literals, which are left out). `===` is Ruby's, and a class pattern in Python.
    """

    operator: str
    operands: list[Node]

    def children(self) -> Sequence[Node]:
        return self.operands


class Keyword(Base):
    name: str
    value: Node

    def children(self) -> Sequence[Node]:
        return (self.value,)


class Call(Base):
    """In Ruby every `a.b` is a call. A block passed as `&b` is the keyword `&`."""

    callee: Node
    arguments: list[Node]
    block: Function | None = None

    def children(self) -> Sequence[Node]:
        if self.block is None:
            return (self.callee, *self.arguments)
        return (self.callee, *self.arguments, self.block)


class Import(Base):
    """The value that an import binds: a module, or a member of one. `level` counts dots."""

    module: str
    member: str | None = None
    level: int = 0


class Assign(Base):
    """`operator` is that of an augmented assignment, such as `+` or `||`."""

    targets: list[Node]
    value: Node | None
    annotation: Node | None = None
    operator: str = ""

    def children(self) -> Sequence[Node]:
        return self.targets if self.value is None else (self.value, *self.targets)


class Parameter(Base):
    name: str
    kind: Literal["plain", "keyword", "*", "**", "&"] = "plain"
    default: Node | None = None
    annotation: Node | None = None


class Function(Base):
    """A definition, lambda or Ruby block. It starts at `def`, after any decorators."""

    name: str
    kind: Literal["def", "lambda", "block"]
    parameters: list[Parameter]
    statements: list[Node] | bytes
    """Read `body`. From the cache they come packed, since a check enters few of a file's own."""
    decorators: list[Node] = []
    returns: Node | None = None
    is_async: bool = False
    is_static: bool = False
    """Ruby's `def self.name`."""
    mentions: str = ""
    """The names and marks of its own code, between spaces. Set when the file is outlined."""

    @property
    def body(self) -> list[Node]:
        if isinstance(self.statements, bytes):
            self.statements = _decoder().decode(self.statements)
        return self.statements

    def children(self) -> Sequence[Node]:
        return (*self.decorators, *self.body)


class Class(Base):
    """A class or Ruby module. A Ruby name may be qualified: `A::B`."""

    name: str
    bases: list[Node]
    body: list[Node]
    decorators: list[Node] = []
    mentions: str = ""

    def children(self) -> Sequence[Node]:
        return (*self.decorators, *self.bases, *self.body)


class Handler(Base):
    """`header_end` is where the classes and the variable end."""

    header_end: int
    classes: list[Node]
    variable: str | None
    body: list[Node]
    form: Literal["clause", "group", "modifier"] = "clause"

    def children(self) -> Sequence[Node]:
        return (*self.classes, *self.body)


class Try(Base):
    body: list[Node]
    handlers: list[Handler]
    orelse: list[Node]
    final: list[Node]

    def children(self) -> Sequence[Node]:
        return (*self.body, *self.handlers, *self.orelse, *self.final)


class Raise(Base):
    error: Node | None
    rest: list[Node] = []
    """Python's cause; Ruby's message and further arguments."""

    def children(self) -> Sequence[Node]:
        return _present(self.error, *self.rest)


class Jump(Base):
    """Ruby's `next` is `continue`."""

    kind: Literal["return", "break", "continue", "retry"]
    value: Node | None = None

    def children(self) -> Sequence[Node]:
        return () if self.value is None else (self.value,)


class Branch(Base):
    """`if`, `unless` and conditional expressions. A `match` or `case` is a chain of these."""

    test: Node
    then: list[Node]
    orelse: list[Node]

    def children(self) -> Sequence[Node]:
        return (self.test, *self.then, *self.orelse)


class Loop(Base):
    """`head` is what a `for` iterates, or the test of a `while`, which has no target."""

    target: Node | None
    head: Node
    body: list[Node]
    orelse: list[Node] = []
    is_async: bool = False
    form: Literal["statement", "comprehension", "lazy"] = "statement"

    def children(self) -> Sequence[Node]:
        return _present(self.head, self.target, *self.body, *self.orelse)


class With(Base):
    """One context manager. Several in one statement nest."""

    manager: Node
    target: Node | None
    body: list[Node]
    is_async: bool = False

    def children(self) -> Sequence[Node]:
        return _present(self.manager, self.target, *self.body)


class Await(Base):
    value: Node

    def children(self) -> Sequence[Node]:
        return (self.value,)


class Yield(Base):
    """In Python it suspends a generator; in Ruby it calls the method's block."""

    values: list[Node]
    is_delegating: bool = False
    """Python's `yield from`."""

    def children(self) -> Sequence[Node]:
        return self.values


Node: TypeAlias = (
    Name
    | Attribute
    | Constant
    | Operation
    | Keyword
    | Call
    | Import
    | Assign
    | Function
    | Class
    | Handler
    | Try
    | Raise
    | Jump
    | Branch
    | Loop
    | With
    | Await
    | Yield
)


class Gap(Struct, array_like=True):
    """Ruby that the grammar could not read. The tree holds what it made of it."""

    start: int
    end: int
    lost_at: int


class Tree(Struct, eq=False, array_like=True):
    body: list[Node]
    gaps: list[Gap] = []
    mentions: str = ""


def with_packed_bodies(node: Node) -> Node:
    """A copy of a function or a class, for the cache. Any other node is left as it is."""
    if isinstance(node, Class):
        return replace(node, body=list(map(with_packed_bodies, node.body)))
    if isinstance(node, Function):
        with suppress(UnicodeEncodeError):  # An editor's text may have half a character in a name.
            return replace(node, statements=msgpack.encode(node.body))
    return node


@cache
def _decoder() -> msgpack.Decoder[list[Node]]:
    return msgpack.Decoder(list[Node])


def walk(nodes: Iterable[Node], *, into_definitions: bool = False) -> Iterator[Node]:
    """Every node, parents first. Ruby blocks are always entered: they are part of their method."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if type(node) is Name or type(node) is Constant:  # Half of all nodes.
            continue
        if type(node) is Attribute:
            stack.append(node.owner)
        elif into_definitions or not is_definition(node):
            stack += node.children()[::-1]


def blocks_of(node: Node) -> list[list[Node]]:
    """The sequences of statements that a node holds directly."""
    match node:
        case Branch():
            return [node.then, node.orelse]
        case Try():
            return [node.body, node.orelse, node.final]
        case Loop() if node.form == "statement":
            return [node.body, node.orelse]
        case Function() | Class() | Handler() | With():
            return [node.body]
        case Operation(operator="do"):
            return [node.operands]
    return []


def header_of(node: Function | Class) -> list[Node]:
    """What a definition evaluates in the scope around it."""
    if isinstance(node, Class):
        return [*node.decorators, *node.bases]
    parts = (part for each in node.parameters for part in (each.default, each.annotation))
    return _present(*node.decorators, *parts)


def is_definition(node: Node) -> bool:
    return type(node) is Class or (type(node) is Function and node.kind != "block")


def is_loop(node: Node) -> bool:
    """A loop, or one of Ruby's methods that run their block for each item."""
    if isinstance(node, Call) and node.block:
        name = called_name(node)
        return name in _ITERATORS or name.startswith("each_") or name.endswith("_each")
    return isinstance(node, Loop)


def is_stored_block(call: Call) -> bool:
    return spelling(call) in ("lambda", "proc", "Proc.new", "trap", "Signal.trap", "at_exit")


def is_empty(body: Sequence[Node]) -> bool:
    """Whether a function only stands in for another, with `pass`, `...` or a `raise`."""
    return all(
        isinstance(each, Constant | Raise) or (isinstance(each, Operation) and not each.operands)
        for each in body
    )


def ends_abruptly(block: Sequence[Node]) -> bool:
    return bool(block) and isinstance(block[-1], Jump | Raise)


def conjuncts(test: Node) -> list[Node]:
    if type(test) is Operation and test.operator == "and":
        return [each for operand in test.operands for each in conjuncts(operand)]
    return [test]


def spelling(node: Node | None) -> str:
    """The names along an expression: `a.b(c).d[e]` gives `a.b.d`."""
    if type(node) is Name:
        return node.id
    if type(node) is Attribute:
        owner = spelling(node.owner)
        return f"{owner}.{node.name}" if owner else node.name
    match node:
        case Call():
            return spelling(node.callee)
        case Await():
            return spelling(node.value)
        case Operation(operator="index"):
            return spelling(node.operands[0])
    return ""


def called_name(call: Call) -> str:
    callee = call.callee
    if type(callee) is Attribute:
        return callee.name
    return callee.id if type(callee) is Name else ""


def receiver_of(call: Call) -> Node | None:
    return call.callee.owner if isinstance(call.callee, Attribute) else None

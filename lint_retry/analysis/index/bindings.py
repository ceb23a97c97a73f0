"""Where each name of a scope is bound. This depends on the tree alone."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import Struct

from lint_retry.model.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Class,
    Constant,
    Function,
    Handler,
    Import,
    Jump,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Try,
    With,
    Yield,
    called_name,
    conjuncts,
    is_definition,
    receiver_of,
    spelling,
)

_MOST_CANDIDATES = 8
_START = attrgetter("start")
_ADDERS = {"append", "add", "push", "<<"}


class Binding(Struct, frozen=True, gc=False):
    node: Node | None
    """The statement that binds; for a block's first parameter, the call. None if unreadable."""
    start: int
    sure_until: int
    """Code between `start` and here cannot run without passing this binding."""


class Store(Struct, frozen=True):
    """`mapping[key] = value`, which may be any one of a statement's targets."""

    key: Node
    value: Node
    end: int


class Bindings:
    def __init__(self, body: Sequence[Node]) -> None:
        self.names: dict[str, list[Binding]] = defaultdict(list)
        self.attributes: dict[str, list[Assign]] = defaultdict(list)
        """Assignments to attributes, by spelling: `self.lock`."""
        self.added: dict[str, list[Node]] = defaultdict(list)
        """What is appended to each collection, or stored under a key."""
        self.updates: dict[str, list[Store | Call]] = defaultdict(list)
        """What changes each mapping: `options[key] = value`, `setdefault` and `update`."""
        self.globals: set[str] = set()
        self.definitions: list[Function | Class] = []
        self.returned: list[Node] = []
        self.yields: list[Yield] = []
        self._visit_all(body, 2**62)

    def reaching(self, name: str, offset: int) -> tuple[list[Binding], bool]:
        """The bindings that a use at `offset` may see, latest first, and whether one is sure."""
        bindings = self.names.get(name)
        if not bindings:
            return [], False
        if len(bindings) == 1 and bindings[0].start <= offset <= bindings[0].sure_until:
            return [bindings[0]], True  # The usual case, and a quick one.
        count = bisect_right(bindings, offset, key=_START)
        found = []
        for binding in reversed(bindings[max(count - _MOST_CANDIDATES, 0) : count]):
            is_sure = offset <= binding.sure_until
            if is_sure or not isinstance(binding.node, Call):
                found.append(binding)
            if is_sure:
                return found, True
        return found, False

    def _bind(self, target: Node | None, node: Node | None, start: int, until: int) -> None:
        if isinstance(target, Name):
            self.names[target.id].append(Binding(node, start, until))
        elif isinstance(target, Attribute) and isinstance(node, Assign):
            self.attributes[spelling(target)].append(node)
        elif isinstance(target, Operation) and target.operator == "index":
            if isinstance(node, Assign) and node.value:
                self.added[spelling(target)].append(node.value)
                self.updates[spelling(target)].append(Store(target.operands[-1], node, node.end))
        elif isinstance(target, Operation):
            for index, part in enumerate(target.operands):
                self._bind(part, _unpacked(node, index), start, until)

    def _visit_all(self, nodes: Iterable[Node], until: int) -> None:
        for node in nodes:
            # Most nodes bind nothing, and `match` is slow to find that out.
            if type(node) is Keyword:
                node = node.value
            while type(node) is Attribute:
                node = node.owner
            if type(node) is Name or type(node) is Constant or type(node) is Import:
                continue
            if type(node) is Call:
                self._visit_call(node, until)
            elif type(node) is Operation and node.operator != "global":
                self._visit_all(node.operands, until)
            elif type(node) is Assign:
                self._visit_all(node.children(), until)
                sure_until = node.end if node.operator == "||" else until
                for target in node.targets:
                    self._bind(target, node, node.end, sure_until)
            else:
                self._visit(node, until)

    def _visit_optional(self, *blocks: Sequence[Node]) -> None:
        for block in blocks:
            if block:
                self._visit_all(block, block[-1].end)

    def _visit(self, node: Node, until: int) -> None:
        match node:
            case Function() | Class() if is_definition(node):
                self.definitions.append(node)
                self.names[node.name].append(Binding(node, node.end, until))
            case Branch():
                first, *rest = conjuncts(node.test)
                self._visit_all((first,), until)
                self._visit_all(rest, (node.then or [node.test])[-1].end)
                self._visit_optional(node.then, node.orelse)
            case Try():
                self._visit_optional(node.body, *([each] for each in node.handlers), node.orelse)
                self._visit_all(node.final, until)
            case Handler():
                if node.variable:
                    self.names[node.variable].append(Binding(node, node.header_end, node.end))
                self._visit_all(node.body, until)
            case Loop():
                self._visit_all((node.head,), until)
                start = node.head.end if node.form == "statement" else node.start
                self._bind(node.target, node, start, node.end)
                self._visit_optional(node.body, node.orelse)
            case With():
                self._visit_all((node.manager,), until)
                self._bind(node.target, node, node.manager.end, until)
                self._visit_all(node.body, until)
            case _:
                self._note(node)
                self._visit_all(node.children(), until)

    def _visit_call(self, call: Call, until: int) -> None:
        self._visit_all((call.callee, *call.arguments), until)
        name = called_name(call)
        if name in _ADDERS and len(call.arguments) == 1:
            self.added[spelling(receiver_of(call))].append(call.arguments[0])
        elif name in ("setdefault", "update"):
            self.updates[spelling(receiver_of(call))].append(call)
        if block := call.block:
            for index, parameter in enumerate(block.parameters):
                binder = call if index == 0 else None
                self.names[parameter.name].append(Binding(binder, block.start, block.end))
            self._visit_optional(block.body)

    def _note(self, node: Node) -> None:
        if isinstance(node, Yield):
            self.yields.append(node)
        elif isinstance(node, Jump) and node.kind == "return" and node.value:
            self.returned.append(node.value)
        elif isinstance(node, Operation) and node.operator == "global":
            self.globals.update(map(spelling, node.operands))


def _unpacked(statement: Node | None, index: int) -> Node | None:
    """`a, b = value` binds `b` as `value[1]` would."""
    if not isinstance(statement, Assign) or (value := statement.value) is None:
        return None
    return Operation(
        value.start, value.end, "index", [value, Constant(value.end, value.end, index)]
    )

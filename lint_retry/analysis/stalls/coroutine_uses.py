"""What code does with the result of a call, and whether that may suit a coroutine."""

import re
from collections.abc import Iterable, Iterator, Sequence
from types import CoroutineType

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import error_classes
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Ref,
    members,
    path_of,
)
from lint_retry.analysis.values.names import END
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Constant,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Try,
    With,
    blocks_of,
    is_definition,
    spelling,
    walk,
)

_COMPARISONS = {"==", "===", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"}
_TESTS = {"assert", "not", "and", "or", *_COMPARISONS}
_AWAITABLES = ("Awaitable", "Coroutine")
_UNIONS = ("typing.Union[", "typing.Optional[")
_READ_VARIABLES = ("eval", "exec", "locals", "vars")
_MISUSES = ("AttributeError", "TypeError")
"""What taking a coroutine apart raises."""
_COROUTINE_ATTRIBUTES = frozenset(dir(CoroutineType))


def candidates(block: Sequence[Node]) -> Iterator[tuple[Call, Node]]:
    """The calls whose results are dropped, tested, taken apart, named or returned, and by what."""
    for node in block:
        if type(node) is Assign:
            if type(node.value) is Call and _variable_of(node):
                yield node.value, node
            yield from _calls_taken_apart(node)
        elif not is_definition(node):
            if type(node) is Jump and type(node.value) is Call:
                yield node.value, node
            for each in _tested(_condition(node)):
                if type(each) is Call:
                    yield each, node
                yield from _calls_taken_apart(each)
            for inner in (*blocks_of(node), *([node.handlers] if type(node) is Try else ())):
                yield from candidates(inner)


def _calls_taken_apart(node: Node | None) -> Iterator[tuple[Call, Node]]:
    """Along the chain that a statement starts with, as in `await connect().cursor()`."""
    while node is not None and type(node) is not Name:
        if type(part := taken_apart(node)) is Call:
            yield part, node
        if type(node) is Call:
            node = node.callee
        else:
            node = part or (node.value if isinstance(node, Assign | Await | Jump) else None)


def taken_apart(node: Node) -> Node | None:
    """What a node indexes, iterates, unpacks or asks for an attribute that no coroutine has."""
    match node:
        case Attribute() if node.name not in _COROUTINE_ATTRIBUTES:
            return node.owner
        case Operation(operator="index"):
            return node.operands[0]
        case Loop(is_async=False) if node.target:
            return node.head
        case Assign(targets=[Operation(operator="list")]):
            return node.value
    return None


def _variable_of(statement: Node) -> str | None:
    match statement:
        case Assign(targets=[Name(id=name)]):
            return name
    return None


def may_be_run_later(statement: Node, frame: Frame) -> bool:
    """Whether it is returned to be run, or its variable is handed on before it is taken apart."""
    if type(statement) is Jump:
        return not frame.is_async or names_awaitable(_declared_result(frame))
    if (name := _variable_of(statement)) is None:
        return False
    if frame.function is None:
        return True
    nodes = [node for each in frame.descendants() for node in each.nodes()]
    uses = {each for each in nodes if type(each) is Name and each.id == name}
    parts = uses.intersection(map(taken_apart, nodes))
    others = uses.difference(parts, *map(_tested_or_set, nodes))
    if not others:
        return False
    first = min(each.start for each in others)
    earlier = (each for each in walk(frame.node.body) if each in parts and each.start < first)
    fatal = (each for each in earlier if not _is_attempt(each, frame))
    return not any(_is_only_binding(statement, name, each.start, frame) for each in fatal)


def _is_attempt(part: Node, frame: Frame) -> bool:
    """Whether the code is ready to find that what it takes apart is a coroutine."""
    for node in walk(frame.node.body):
        if not (isinstance(node, Try | With) and any(each.contains(part) for each in node.body)):
            continue
        if isinstance(node, Try):
            named = [each for handler in node.handlers for each in handler.classes]
            awaited = (spelling(each) for each in walk(node.handlers) if type(each) is Await)
            if type(part) is Name and part.id in awaited:
                return True
        else:
            call = node.manager
            is_quiet = isinstance(call, Call) and calls.is_described(
                call, frame, frame.catalog.suppressors
            )
            named = list(call.children()[1:]) if is_quiet else []
        if any(each.name in _MISUSES for each in error_classes(map(frame.ref, named))):
            return True
    return False


def doubts_about_use(call: Call, statement: Node, frame: Frame) -> Iterator[str]:
    """Why what is done with the coroutine may be meant for one."""
    name, nodes = _variable_of(statement), list(walk(frame.node.body))
    parts = filter(None, map(taken_apart, nodes))
    own = (each for each in parts if each is call or (type(each) is Name and each.id == name))
    if any(_is_attempt(each, frame) for each in own):
        yield "the code expects that its result may not be taken apart"
    if name and any(_reads_variables(each, frame) for each in nodes if each.end > call.end):
        yield "the variable may be read by its name"
    if type(statement) is Jump and _may_give_anything(frame):
        yield "a caller may await what is returned"


def _reads_variables(node: Node, frame: Frame) -> bool:
    if not (isinstance(node, Call) and (path := calls.callee_path(node, frame)) in _READ_VARIABLES):
        return False
    return path != "vars" or not node.arguments


def _declared_result(frame: Frame) -> Ref | None:
    returns = frame.function and frame.function.returns
    return frame.parent.ref(returns) if frame.parent and returns else None


def _named_types(annotation: Ref) -> Iterator[Ref]:
    """The names in an annotation, which may be quoted, and what an alias joins with `|`."""
    for node in walk([annotation.node]):
        names: list[Node] = [node] if isinstance(node, Name | Attribute) else []
        if isinstance(node, Constant) and isinstance(node.value, str):
            names += (Name(END, END, each) for each in re.findall(r"\w+", node.value))
        for ref in map(annotation.frame.ref, names):
            yield from (ref, *members(ref))


def names_awaitable(annotation: Ref | None) -> bool:
    named = _named_types(annotation) if annotation else ()
    spellings = (f"{spelling(each.node)} {path_of(each.value)}" for each in named)
    return any(name in each for each in spellings for name in _AWAITABLES)


def _may_give_anything(frame: Frame) -> bool:
    declared = _declared_result(frame)
    if declared is None or path_of(declared.value) in ("object", "typing.Any"):
        return True
    # What an alias of a union holds is not known.
    names = (each for each in _named_types(declared) if spelling(each.node) != "None")
    return any(e.value is None or path_of(e.value).startswith(_UNIONS) for e in names)


def _is_only_binding(statement: Node, name: str, offset: int, frame: Frame) -> bool:
    bindings, is_sure = frame.bindings.reaching(name, offset)
    is_only = is_sure or name not in frame.parameter_names
    return is_only and [each.node for each in bindings] == [statement]


def _tested_or_set(node: Node) -> Iterable[Node]:
    if isinstance(node, Branch | Loop):
        return _tested(_condition(node))
    if isinstance(node, Operation) and node.operator == "do":
        return node.operands[:1]  # The subject of a `match`.
    return node.targets if isinstance(node, Assign) else ()


def _condition(statement: Node) -> Node:
    if isinstance(statement, Loop) and statement.target is None:
        return statement.head
    return statement.test if isinstance(statement, Branch) else statement


def _tested(node: Node) -> Iterator[Node]:
    if type(node) is Operation and node.operator in _TESTS:
        yield from (part for each in node.operands for part in _tested(each))
    else:
        yield node

"""Evaluating an expression."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lint_retry.analysis.values import (
    annotations,
    attributes,
    names,
    python_imports,
    results,
    ruby_constants,
    spawns,
)
from lint_retry.analysis.values.kinds import (
    Callable,
    Caught,
    External,
    Instance,
    Items,
    Known,
    OneOf,
    Ref,
    Table,
    Type,
    Value,
    named_parts,
    number,
    truth,
)
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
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
    spelling,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_MOST_ITEMS = 20_000
_MOST_OPTIONS = 128  # Generated code has tables of thousands of classes.


def evaluate(node: Node, frame: "Frame") -> Value | None:
    # Most nodes are these two, and `match` is slow to tell.
    if type(node) is Name or type(node) is Attribute:
        if frame.is_ruby and (path := ruby_constants.constant_path(node)):
            return ruby_constants.constant(path, frame)
        if isinstance(node, Name):
            return names.look_up(node, frame)
        owner = frame.value(node.owner)
        if (
            frame.function
            and type(owner) not in (Instance, Type)
            and frame.code.bindings.attributes
        ):
            stored = _stored_before(node, frame)
            if stored and not isinstance(stored, Known):
                return stored
        return owner and attributes.attribute(owner, node.name, frame)
    match node:
        case Call():
            return results.result(node, frame)
        case Constant():
            return Known(node.value)
        case Assign():
            return names.assigned(node, frame)
        case Operation():
            return _operation(node, frame)
        case Keyword():
            return frame.value(node.value)
        case Import():
            return python_imports.imported(node, frame)
        case Function():
            return Callable(node, frame)
        case Handler():
            return Caught(node)
        case Class():
            return attributes.type_of(frame.child(node))
        case Await():
            return spawns.awaited(frame.value(node.value), frame)
        case Branch():
            return either(frame.value(arm[-1]) for arm in (node.then, node.orelse) if arm)
        case Try() if node.body:
            return frame.value(node.body[-1])
        case Loop() if node.form != "statement":
            return Items([frame.ref(node.body[-1])], is_open=True)
    return None


def _stored_before(node: Attribute, frame: "Frame") -> Value | None:
    """What this function has put on an object that is not the project's: `request.state.db`."""
    assignments = frame.bindings.attributes.get(spelling(node), ())
    return either(frame.value(each) for each in assignments if each.end <= node.start)


def either(values: Iterable[Value | None]) -> Value | None:
    """What is known of something that has one of several values.

    An object is worth more than the `None` or the unknown beside it, as in `lock or Lock()`. A
    constant is known only if every value is that constant.
    """
    values = list(values)
    if len(values) == 1:
        return values[0]
    if not any(values):
        return None
    objects = [each for each in values if each is not None and not isinstance(each, Known)]
    objects = [each for each in objects if not _is_identity(each)] or objects
    first, *rest = objects or values or [None]
    if all(_are_alike(first, each) for each in rest):
        return first
    flat = [e for each in objects for e in (each.options if isinstance(each, OneOf) else [each])]
    options = {getattr(e, "type", e): e for e in flat if isinstance(e, Type | Instance | Callable)}
    is_all_own = all(isinstance(each, Type | Instance | Callable) for each in flat)
    return OneOf(tuple(options.values())) if options and is_all_own else None


def _is_identity(value: Value) -> bool:
    """The decorator that does nothing, which a factory returns when its feature is off."""
    if not isinstance(value, Callable) or len(value.node.parameters) != 1 or not value.node.body:
        return False
    first = value.node.body[0]
    result = first.value if isinstance(first, Jump) else first
    return isinstance(result, Name) and result.id == value.node.parameters[0].name


def _are_alike(one: Value | None, other: Value | None) -> bool:
    if isinstance(one, External) and isinstance(other, External):
        return one.path == other.path
    return one == other or getattr(one, "type", 0) is getattr(other, "type", 1)


def element(collection: Value | None) -> Value | None:
    if isinstance(collection, Items):
        return either(ref.value for ref in collection.refs[:_MOST_OPTIONS])
    return None


def _operation(node: Operation, frame: "Frame") -> Value | None:
    operands = node.operands
    match node.operator:
        case "list":
            return _items(operands, frame)
        case "dict":
            return _table(operands, frame)
        case "do" if operands:
            return frame.value(operands[-1])
        case "*" if len(operands) == 1:
            return frame.value(operands[0])
        case "or":
            first = frame.value(operands[0])
            if truth(first) is not None:
                return first if truth(first) else frame.value(operands[1])
            return either((first, frame.value(operands[1])))
        case "-" if len(operands) == 1:
            amount = number(frame.value(operands[0]))
            return None if amount is None else Known(-amount)
        case "index" if len(operands) > 1:
            return _subscript(node, frame)
        case "+" | "-" | "*" | "/" | "|" if len(operands) == 2:
            return _combination(node, frame)
    return None


def _items(operands: list[Node], frame: "Frame") -> Items:
    items = Items([])
    for operand in operands:
        if not is_splat(operand, "*"):
            items.refs.append(frame.ref(operand))
        elif isinstance(inner := frame.value(operand), Items) and len(inner.refs) < _MOST_ITEMS:
            items.refs += inner.refs
            items.is_open |= inner.is_open
        else:
            items.refs.append(frame.ref(operand))
            items.is_open = True
    return items


def _table(operands: list[Node], frame: "Frame") -> Table:
    table = Table([])
    for key, value in zip(operands[::2], operands[1::2], strict=True):
        if not is_splat(value, "**"):
            table.pairs.append((frame.ref(key), frame.ref(value)))
            continue
        inner = frame.value(next(iter(value.children()), None))
        table.pairs += named_parts(inner).items()
        table.is_open |= not isinstance(inner, Table) or inner.is_open
    return table


def is_splat(node: Node, stars: str) -> bool:
    return type(node) is Operation and node.operator == stars and len(node.operands) < 2


def _subscript(node: Operation, frame: "Frame") -> Value | None:
    owner = frame.value(node.operands[0])
    if isinstance(owner, External):
        if owner.path == "collections.defaultdict()" and owner.arguments.positional:
            return results.call_factory(owner.arguments.positional[0])
        if owner.name in annotations.WRAPPERS:
            return frame.value(node.operands[1])
        return attributes.extend(owner, "[]", frame)
    if not isinstance(owner, Items | Table):
        return owner if isinstance(owner, Type) else None
    if isinstance(owner, Table):
        return entry(owner, frame.ref(node.operands[1]), spelling(node))
    index = number(frame.value(node.operands[1]))
    is_exact = isinstance(index, int) and not owner.is_open and 0 <= index < len(owner.refs)
    return owner.refs[int(index or 0)].value if is_exact else element(owner)


def entry(table: Table, key: Ref, name: str) -> Value | None:
    """What a table has under a key. `name` is how the table is spelt there."""
    if isinstance(key.value, Known) and (found := named_parts(table).get(str(key.value.value))):
        return found.value
    added = map(key.frame.ref, key.frame.bindings.added.get(name, ()))
    value = element(Items([*(ref for _, ref in table.pairs), *added]))
    return None if isinstance(value, Known) else value


def _combination(node: Operation, frame: "Frame") -> Value | None:
    left, right = map(frame.value, node.operands)
    first, second = number(left), number(right)
    if first is not None and second is not None:
        compute = _ARITHMETIC.get(node.operator)
        return Known(compute(float(first), second)) if compute and second else None
    for each in (left, right) if node.operator == "|" else ():
        if isinstance(each, External) and matches(each.path, frame.catalog.pipes):
            return each
    if node.operator == "|" or (node.operator == "+" and Items in (type(left), type(right))):
        return Items([frame.ref(operand) for operand in node.operands])
    return None

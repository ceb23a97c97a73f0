"""What a call runs, and with which arguments."""

from functools import cache
from typing import TYPE_CHECKING

from lint_retry.analysis.values import (
    attributes,
    expressions,
)
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    Items,
    OneOf,
    Partial,
    Ref,
    Table,
    Type,
    Value,
    named_parts,
)
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.model.tree import (
    Assign,
    Call,
    Function,
    Import,
    Keyword,
    Name,
    Operation,
    called_name,
    receiver_of,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


def arguments(call: Call, frame: "Frame") -> Arguments:
    passed, placed = Arguments(), None
    for node in call.arguments:
        if type(node) is Keyword:
            passed.keywords[node.name] = Ref(node, frame)
        elif type(node) is not Operation:
            passed.positional.append(Ref(node, frame))
        elif expressions.is_splat(node, "*"):
            items = frame.value(node)
            passed.positional += items.refs if isinstance(items, Items) else ()
            if placed is None and (not isinstance(items, Items) or items.is_open):
                passed.is_open, placed = True, len(passed.positional)
        elif expressions.is_splat(node, "**"):
            table = frame.value(next(iter(node.children()), None))
            passed.keywords.update(named_parts(table))
            passed.is_open |= not isinstance(table, Table) or table.is_open
        else:
            passed.positional.append(frame.ref(node))
    if placed is not None:
        passed.unplaced = len(passed.positional) - placed
    return passed


def callee(call: Call, frame: "Frame") -> Value | None:
    if not frame.is_ruby:
        return frame.value(call.callee)
    memo, key = frame.memo, ("callee", call)
    if key in memo:
        return memo[key]
    memo[key] = None
    function = memo[key] = _ruby_callee(call, frame)
    return function


def may_be_own(call: Call, frame: "Frame") -> bool:
    """False if its name alone shows that a call runs no code of the project."""
    if not frame.is_ruby:
        return True
    name = called_name(call)
    return name in ("call", "new", "super") or frame.world.defines(name)


def _ruby_callee(call: Call, frame: "Frame") -> Value | None:
    name, receiver = called_name(call), receiver_of(call)
    if name == "super":
        method = next((each.function for each in frame.enclosing() if each.function), None)
        return (
            attributes.attribute(attributes.super_of(frame), method.name, frame) if method else None
        )
    owner = frame.value(receiver) if receiver else attributes.self_of(frame)
    if name == "call" or name == "new":
        example = owner.options[0] if type(owner) is OneOf else owner
        if type(example) is (Callable if name == "call" else Type):
            return owner
    method_value = attributes.attribute(owner, name, frame)
    if receiver or type(method_value) is Callable:
        return method_value
    module = frame.module
    for binding in module.bindings.names.get(name, ()):
        if isinstance(binding.node, Function):
            return Callable(binding.node, module)
    kernel = External(frame.catalog.canonical(f"Kernel.{name}"))
    return kernel if method_value is None or frame.catalog.knows(kernel.path) else method_value


def callee_path(call: Call, frame: "Frame") -> str:
    """The library path that is called, or `?.name` when that is not known."""
    value = callee(call, frame)
    if isinstance(value, External):
        return value.path
    return f"?.{called_name(call)}" if value is None else ""


def original_name(call: Call, frame: "Frame") -> str:
    """The called name, or the one that `import ... as` has renamed."""
    if type(call.callee) is Name and not frame.is_ruby:
        return imported_name(call.callee.id, frame)
    return called_name(call)


def imported_name(name: str, frame: "Frame") -> str:
    scope: Frame | None = frame
    while scope:
        bindings = scope.code.bindings.names.get(name)
        if bindings and type(node := bindings[0].node) is Assign and type(node.value) is Import:
            return node.value.member or name
        scope = scope.parent
    return name


def is_described(call: Call, frame: "Frame", patterns: tuple[str, ...]) -> bool:
    """Whether a call is one that the catalog or the configuration names."""
    if not matches(original_name(call, frame), _last_names(patterns)):
        return False
    return any(matches(name, patterns) for name in names_of(call, frame))


@cache
def _last_names(patterns: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(last_name, patterns))


def names_of(call: Call, frame: "Frame") -> list[str]:
    """Every path by which a catalog entry might name what is called, in the project or not."""
    function = callee(call, frame)
    if not isinstance(function, Callable):
        return [callee_path(call, frame)]
    scope, name = function.scope, function.node.name
    owner = scope.qualified_name
    if frame.is_ruby:
        return [f"{owner or 'Kernel'}{step}.{name}" for step in ("", ".new()")]
    inside = [f"{owner}.{name}", f"{owner}().{name}"] if owner else [name]
    modules = frame.world.project.modules.dotted_names(scope.source.path)
    return [f"{module}.{each}" for module in modules for each in inside]


def activation(function: Value | None, passed: Arguments, frame: "Frame") -> "Frame | None":
    """The frame in which a call to something of the project runs."""
    match function:
        case Callable() if function.node.kind != "block":
            scope = function.scope
            return type(scope)(
                scope.world, scope.source, function.node, scope, function.receiver
            ).bind(passed)
        case Partial():
            return activation(function.function, function.arguments + passed, frame)
        case Type():
            return attributes.constructor(Instance(function, passed), frame)
    return None


def called_frame(call: Call, frame: "Frame") -> "Frame | None":
    def find() -> "Frame | None":
        function = callee(call, frame)
        if not isinstance(function, Callable | Partial | Type):
            return None
        return activation(function, arguments(call, frame), frame)

    return frame.remember(("frame", call), find)


def function_frame(call: Call, frame: "Frame") -> "Frame | None":
    """Like `called_frame`, but not for a constructor."""
    return None if isinstance(callee(call, frame), Type) else called_frame(call, frame)


def special_method(instance: Value | None, frame: "Frame", *names: str) -> "Frame | None":
    """The frame of the first of these methods that a project instance has."""
    for name in names if isinstance(instance, Instance) else ():
        if inner := activation(attributes.attribute(instance, name, frame), Arguments(), frame):
            return inner
    return None

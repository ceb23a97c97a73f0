"""Calls: what is called, with which arguments, and what comes back."""

from functools import cache
from typing import TYPE_CHECKING

from lint_retry.analysis.values import (
    annotations,
    attributes,
    expressions,
    models,
    ruby_constants,
    ruby_stores,
)
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Generator,
    Instance,
    Items,
    Known,
    OneOf,
    Partial,
    Ref,
    Step,
    Super,
    Table,
    Type,
    Value,
    named_parts,
    number,
    path_of,
)
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Function,
    Import,
    Keyword,
    Name,
    Operation,
    called_name,
    receiver_of,
    spelling,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

_MOST_CONTEXTS = 16  # For one value. Two calls at each of n levels would otherwise take 2**n.
_COPIES = {"freeze", "dup", "to_a", "copy", "compact", "uniq", "flatten"}
_ADAPTERS = {"asgiref.sync.async_to_sync", "django.utils.decorators.method_decorator"}
_COLLECTIONS = {"tuple", "list", "set", "frozenset"}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}


def arguments(call: Call, frame: "Frame") -> Arguments:
    passed = Arguments()
    for node in call.arguments:
        if type(node) is Keyword:
            passed.keywords[node.name] = Ref(node, frame)
        elif type(node) is not Operation:
            passed.positional.append(Ref(node, frame))
        elif expressions.is_splat(node, "*"):
            items = frame.value(node)
            passed.positional += items.refs if isinstance(items, Items) else ()
            passed.is_open |= not isinstance(items, Items) or items.is_open
        elif expressions.is_splat(node, "**"):
            table = frame.value(next(iter(node.children()), None))
            passed.keywords.update(named_parts(table))
            passed.is_open |= not isinstance(table, Table) or table.is_open
        else:
            passed.positional.append(frame.ref(node))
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
        return attributes.attribute(_super(frame), method.name, frame) if method else None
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
            return activation(function.function, _merged(function.arguments, passed), frame)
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


def _merged(first: Arguments, second: Arguments) -> Arguments:
    return Arguments(
        first.positional + second.positional,
        first.keywords | second.keywords,
        first.is_open or second.is_open,
    )


def result(call: Call, frame: "Frame") -> Value | None:
    function = callee(call, frame)
    if type(function) is Callable:
        inner = called_frame(call, frame)
        return returned(inner) if inner else None
    if frame.is_ruby or type(call.callee) is Attribute:
        builtin = _method_result(call, frame)
        if builtin:
            return builtin
    if mapped := models.result_of(call, frame):
        return mapped
    if function is None:
        return None
    path = path_of(function)
    if path.rpartition(".")[0] == "Kernel" and not frame.catalog.describes(path):
        return None  # A method that is found nowhere may as well be one that a macro defines.
    return apply(function, arguments(call, frame), frame.ref(call))


def apply(function: Value | None, passed: Arguments, site: Ref) -> Value | None:
    frame = site.frame
    match function:
        case External():
            return _builtin_result(function.path, passed, frame) or External(
                frame.catalog.canonical(function.path + "()"),
                (*function.steps, Step(function.path, passed, site)),
                function.root,
            )
        case Type():
            return Instance(function, passed)
        case OneOf():
            classes = (each for each in function.options if isinstance(each, Type))
            return expressions.either(Instance(each, passed) for each in classes)
        case Partial():
            return apply(function.function, _merged(function.arguments, passed), site)
        case Callable():
            inner = activation(function, passed, frame)
            return returned(inner) if inner else None
    return None


def call_factory(factory: Ref) -> Value | None:
    return apply(factory.value, Arguments(), factory)


def _builtin_result(path: str, passed: Arguments, frame: "Frame") -> Value | None:
    positional = passed.positional
    if path == "functools.partial" and positional:
        return Partial(
            positional[0].value, Arguments(positional[1:], passed.keywords, passed.is_open)
        )
    if path in _ADAPTERS and positional:
        return positional[0].value
    if path == "typing.cast" and len(positional) == 2:
        return positional[1].value
    if path in _COLLECTIONS:
        items = positional[0].value if positional else Items([])
        return None if _is_stream(path_of(items), frame) else items
    if path == "dict" and not positional:
        return Table(list(passed.keywords.items()), passed.is_open)
    return _super(frame) if path == "super" else None


def _is_stream(path: str, frame: "Frame") -> bool:
    """Whether it waits as its items are taken, which a collection made of them no longer does."""
    is_lazy = matches(path.removesuffix("()"), frame.catalog.lazy)
    return is_lazy or frame.catalog.blocking(f"{path}.__iter__") is not None


def _method_result(call: Call, frame: "Frame") -> Value | None:
    """Methods of the languages' own types."""
    name, receiver = called_name(call), receiver_of(call)
    owner = frame.value(receiver) if receiver else attributes.self_of(frame)
    if name in _COPIES and isinstance(owner, Items | Table | Known):
        return owner
    if type(owner) is Table and name in ("get", "fetch") and call.arguments:
        return expressions.entry(owner, frame.ref(call.arguments[0]), spelling(receiver))
    if name == "setdefault" and len(call.arguments) == 2:
        return frame.value(call.arguments[1])
    if not frame.is_ruby:
        return None
    if name in ("constantize", "safe_constantize"):
        return expressions.either(ruby_constants.named_at_run_time(receiver, frame))
    if (amount := number(owner)) is not None and name.removesuffix("s") in _SECONDS:
        return Known(amount * _SECONDS[name.removesuffix("s")])
    if call.block and call.block.body and name in ("map", "new") and not isinstance(owner, Type):
        is_list = name == "map" or (isinstance(receiver, Name) and receiver.id == "Array")
        return Items([frame.ref(call.block.body[-1])], is_open=True) if is_list else None
    if type(owner) is Type and matches(path_of(callee(call, frame)), frame.catalog.finders):
        return attributes.any_instance(owner)
    if owner and not (call.arguments or call.block) and (kept := _kept(call, owner, frame)):
        return kept
    if call.block and receiver is None and name in ("lambda", "proc"):
        return Callable(call.block, frame)
    if type(owner) is Instance and not call.arguments:
        # Any `attr_reader`, whichever macro declared it.
        return owner.type if name == "class" else attributes.attribute(owner, f"@{name}", frame)
    return None


def _kept(call: Call, owner: Value | None, frame: "Frame") -> Value | None:
    kept = ruby_stores.kept_on(owner, called_name(call), frame)
    return kept or ruby_stores.pooled(callee(call, frame))


def _super(frame: "Frame") -> Super | None:
    instance = attributes.self_of(frame)
    body = next((each for each in frame.enclosing() if isinstance(each.node, Class)), None)
    if body and isinstance(instance, Instance):
        return Super(instance, attributes.type_of(body))
    return None


def returned(frame: "Frame") -> Value | None:
    world, function = frame.world, frame.function
    assert function and frame.parent
    if frame.is_generator:
        return Generator(frame)
    if function in world.returning:
        return None
    world.followed[function] = times = world.followed.get(function, 0) + 1
    scope = frame.parent
    frame = frame if times <= _MOST_CONTEXTS else scope.child(function)
    last = function.body[-1:] if frame.is_ruby or function.kind == "lambda" else []
    world.returning[function] = frame
    value = expressions.either(map(frame.value, [*frame.bindings.returned, *last]))
    del world.returning[function]
    return annotations.with_annotation(value, function.returns, scope)


def special_method(instance: Value | None, frame: "Frame", *names: str) -> "Frame | None":
    """The frame of the first of these methods that a project instance has."""
    for name in names if isinstance(instance, Instance) else ():
        if inner := activation(attributes.attribute(instance, name, frame), Arguments(), frame):
            return inner
    return None


def entered(manager: Value | None, frame: "Frame") -> Value | None:
    """What `with manager as name` binds."""
    if isinstance(manager, Generator):
        yields = manager.frame.bindings.yields
        return expressions.either(manager.frame.value(v) for each in yields for v in each.values)
    if enter := special_method(manager, frame, "__enter__", "__aenter__"):
        return returned(enter)
    if isinstance(manager, External) and manager.path == "contextlib.closing()":
        return next((ref.value for ref in manager.arguments), None)
    return manager

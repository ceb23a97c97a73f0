"""What a call gives back."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from lint_retry.analysis.values import (
    annotations,
    attributes,
    calls,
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
    Table,
    Type,
    Value,
    number,
    path_of,
)
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import (
    Attribute,
    Call,
    Name,
    called_name,
    receiver_of,
    spelling,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

_MOST_CONTEXTS = 16  # For one value. Two calls at each of n levels would otherwise take 2**n.
_COPIES = {"freeze", "dup", "to_a", "copy", "compact", "uniq", "flatten"}
_COLLECTIONS = {"tuple", "list", "set", "frozenset"}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}


def result(call: Call, frame: "Frame") -> Value | None:
    function = calls.callee(call, frame)
    if type(function) is Callable:
        inner = calls.called_frame(call, frame)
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
    return apply(function, calls.arguments(call, frame), frame.ref(call))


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
            return apply(function.function, function.arguments + passed, site)
        case Callable():
            inner = calls.activation(function, passed, frame)
            return returned(inner) if inner else None
    return None


def call_factory(factory: Ref) -> Value | None:
    return apply(factory.value, Arguments(), factory)


def _builtin_result(path: str, passed: Arguments, frame: "Frame") -> Value | None:
    positional = passed.positional
    if path == "functools.partial" and positional:
        return Partial(positional[0].value, replace(passed, positional=positional[1:]))
    if positional and matches(path, frame.catalog.adapters):
        return positional[0].value
    if path == "typing.cast" and len(positional) == 2:
        return positional[1].value
    if path in _COLLECTIONS:
        items = positional[0].value if positional else Items([])
        return None if _is_stream(path_of(items), frame) else items
    if path == "dict" and not positional:
        return Table(list(passed.keywords.items()), passed.is_open)
    return attributes.super_of(frame) if path == "super" else None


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
    if type(owner) is Type and matches(path_of(calls.callee(call, frame)), frame.catalog.finders):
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
    return kept or ruby_stores.pooled(calls.callee(call, frame))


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


def entered(manager: Value | None, frame: "Frame") -> Value | None:
    """What `with manager as name` binds."""
    if isinstance(manager, Generator):
        yields = manager.frame.bindings.yields
        return expressions.either(manager.frame.value(v) for each in yields for v in each.values)
    if enter := calls.special_method(manager, frame, "__enter__", "__aenter__"):
        return returned(enter)
    if isinstance(manager, External) and manager.path == "contextlib.closing()":
        return next((ref.value for ref in manager.arguments), None)
    return manager

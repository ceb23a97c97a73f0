"""Looking a variable up."""

import builtins
from typing import TYPE_CHECKING

from lint_retry.analysis.index.bindings import Binding, Store
from lint_retry.analysis.values import (
    annotations,
    attributes,
    calls,
    expressions,
    python_imports,
    ruby_stores,
)
from lint_retry.analysis.values.kinds import External, Items, Ref, Table, Value, named_parts
from lint_retry.model.outline import GLOBAL
from lint_retry.model.tree import Assign, Call, Class, Loop, Name, With, called_name, receiver_of

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

END = 2**61
"""An offset after every statement, for a name used from another scope."""


def look_up(name: Name, frame: "Frame") -> Value | None:
    if frame.is_ruby and name.id == "self":
        return attributes.self_of(frame)
    if name.id not in frame.bindings.globals and _binds(frame, name.id, name.start):
        return variable(name.id, frame, name.start)
    # A name from outside has one value throughout the frame.
    key = ("outer", name.id)
    if key not in frame.memo:
        frame.memo[key] = _outer(name, frame)
    return frame.memo[key]


def _outer(name: Name, frame: "Frame") -> Value | None:
    for scope in frame.enclosing():
        is_seen = scope is not frame and not isinstance(scope.node, Class)
        if is_seen and name.id not in scope.bindings.globals and _binds(scope, name.id, END):
            return variable(name.id, scope)
    if frame.is_ruby:
        return ruby_stores.global_variable(name.id, frame) if name.id[0] == "$" else None
    if hasattr(builtins, name.id) or name.id in frame.catalog.bases:
        return External(frame.catalog.canonical(name.id))
    return python_imports.starred(name.id, scope) or variable(name.id, scope)


def _binds(scope: "Frame", name: str, offset: int) -> bool:
    if scope.function:
        return name in scope.bindings.names or name in scope.parameter_names
    return bool(scope.bindings.reaching(name, offset)[0])


def variable(name: str, scope: "Frame", offset: int = END) -> Value | None:
    if scope.parent is None and not scope.is_ruby:
        described = python_imports.described_by_project(name, scope)
        if described:
            return described
    bindings, is_sure = scope.bindings.reaching(name, offset)
    values = [_bound_value(binding, scope) for binding in bindings]
    if scope.function and not is_sure:
        values += _parameter(name, scope)
    elif scope.parent is None and offset == END:
        values += [variable(name, each) for each in _global_setters(scope).get(name, ())]
    value = expressions.either(values)
    if isinstance(value, Items) and (added := scope.bindings.added.get(name)):
        return Items([*value.refs, *map(scope.ref, added)], is_open=True)
    if isinstance(value, Table) and (updates := scope.bindings.updates.get(name)):
        return _updated(value, [each for each in updates if each.end <= offset], scope)
    return value


def _updated(table: Table, updates: list[Store | Call], frame: "Frame") -> Table:
    result = Table(list(table.pairs), table.is_open)
    for update in updates:
        if isinstance(update, Store):
            result.pairs.append((frame.ref(update.key), frame.ref(update.value)))
            continue
        passed = calls.arguments(update, frame)
        if called_name(update) == "setdefault" and len(passed.positional) == 2:
            result.pairs.insert(0, (passed.positional[0], passed.positional[1]))
            continue
        others = [each.value for each in passed.positional]
        result.pairs += [pair for each in others for pair in named_parts(each).items()]
        result.pairs += passed.keywords.items()
        result.is_open |= passed.is_open or not all(isinstance(each, Table) for each in others)
    return result


def _global_setters(module: "Frame") -> dict[str, list["Frame"]]:
    def find() -> dict[str, list["Frame"]]:
        setters: dict[str, list[Frame]] = {}
        has_any = module.world.has_term(module.source.path, GLOBAL)
        for frame in module.descendants() if has_any else ():
            for name in frame.bindings.globals if frame.parent and frame.mentions([GLOBAL]) else ():
                setters.setdefault(name, []).append(frame)
        return setters

    return module.world.remember(("globals", module), find)


def _parameter(name: str, frame: "Frame") -> list[Value | None]:
    assert frame.function and frame.parent
    for index, parameter in enumerate(frame.function.parameters):
        if parameter.name != name:
            continue
        passed = frame.passed.get(name)
        if passed is None and index == 0 and frame.takes_receiver:
            return [attributes.self_of(frame)]
        value = passed.value if isinstance(passed, Ref) else passed
        annotation = parameter.annotation if parameter.kind in ("plain", "keyword") else None
        return [annotations.with_annotation(value, annotation, frame.parent)]
    return []


def _bound_value(binding: Binding, frame: "Frame") -> Value | None:
    match node := binding.node:
        case With():
            return calls.entered(frame.value(node.manager), frame)
        case Loop():
            return expressions.element(frame.value(node.head))
        case Call():
            iterated = expressions.element(frame.value(receiver_of(node)))
            return iterated or ruby_stores.block_argument(node, frame)
    return frame.value(node)


def assigned(node: Assign, frame: "Frame") -> Value | None:
    if node.operator not in ("", "||"):
        return None
    return annotations.with_annotation(frame.value(node.value), node.annotation, frame)

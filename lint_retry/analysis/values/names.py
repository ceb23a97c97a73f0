"""Looking a variable up."""

import builtins
from typing import TYPE_CHECKING

from lint_retry.analysis.index.bindings import Binding
from lint_retry.analysis.values import (
    annotations,
    attributes,
    expressions,
    python_imports,
    results,
    ruby_stores,
    tables,
)
from lint_retry.analysis.values.kinds import External, Items, Ref, Table, Value
from lint_retry.model.outline import GLOBAL
from lint_retry.model.tree import (
    Assign,
    Call,
    Class,
    Loop,
    Name,
    With,
    receiver_of,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

END = 2**61
"""An offset after every statement, for a name used from another scope."""


def look_up(name: Name, frame: "Frame") -> Value | None:
    if frame.is_ruby and name.id == "self":
        return attributes.self_of(frame)
    if _binds(frame, name.id, name.start):
        return variable(name.id, frame, name.start)
    # A name from outside has one value throughout the frame.
    if name.id not in frame.memo:
        frame.memo[name.id] = _outer(name.id, frame)
    return frame.memo[name.id]


def _outer(name: str, frame: "Frame") -> Value | None:
    scope = frame
    while scope.parent:
        scope = scope.parent
        if type(scope.node) is not Class and _binds(scope, name, END):
            return variable(name, scope)
    if frame.is_ruby:
        return ruby_stores.global_variable(name, frame) if name[0] == "$" else None
    if hasattr(builtins, name) or name in frame.catalog.bases:
        return External(frame.catalog.canonical(name))
    return python_imports.starred(name, scope) or variable(name, scope)


def _binds(scope: "Frame", name: str, offset: int) -> bool:
    code = scope.code
    bindings = code.bindings
    if name not in bindings.names:
        return name in code.parameters and name not in bindings.globals
    return name not in bindings.globals and bool(
        scope.function or bindings.reaching(name, offset)[0]
    )


def variable(name: str, scope: "Frame", offset: int = END) -> Value | None:
    if scope.parent is None and scope.catalog.has_own_entries and not scope.is_ruby:
        described = python_imports.described_by_project(name, scope)
        if described:
            return described
    known, values, is_sure = scope.code.bindings, [], False
    if name in known.names:
        bindings, is_sure = known.reaching(name, offset)
        for binding in bindings:
            values.append(_bound_value(binding, scope))
        stars = known.names.get("*") if scope.parent is None else None
        if stars and bindings and bindings[0].start < stars[-1].start <= offset:
            values += filter(None, [python_imports.starred(name, scope)])
    if scope.function and not is_sure:
        values += [_parameter(name, scope)] if name in scope.code.parameters else ()
    elif scope.parent is None and offset == END:
        for setter in _global_setters(scope).get(name, ()):
            values.append(variable(name, setter))
    value = values[0] if len(values) == 1 else expressions.either(values)
    if type(value) is Items and (added := known.added.get(name)):
        return Items([*value.refs, *map(scope.ref, added)], is_open=True)
    return tables.as_changed(value, name, scope, offset) if type(value) is Table else value


def _global_setters(module: "Frame") -> dict[str, list["Frame"]]:
    def find() -> dict[str, list["Frame"]]:
        setters: dict[str, list[Frame]] = {}
        has_any = module.world.has_term(module.source.path, GLOBAL)
        for frame in module.descendants() if has_any else ():
            for name in frame.bindings.globals if frame.parent and frame.mentions([GLOBAL]) else ():
                setters.setdefault(name, []).append(frame)
        return setters

    return module.remember("globals", find)


def _parameter(name: str, frame: "Frame") -> Value | None:
    assert frame.function and frame.parent
    parameter, passed = frame.code.parameters[name], frame.passed.get(name)
    if passed is None and frame.code.takes_receiver and parameter is frame.function.parameters[0]:
        return attributes.self_of(frame)
    value = _argument(passed, frame) if isinstance(passed, Ref) else passed
    annotation = parameter.annotation if parameter.kind in ("plain", "keyword") else None
    return annotations.with_annotation(value, annotation, frame.parent)


def _argument(passed: Ref, callee: "Frame") -> Value | None:
    """An argument is evaluated before its call, so `f(f(x))` is no recursion."""
    returning = callee.world.returning
    if returning.get(callee.node) is not callee:
        return passed.value
    del returning[callee.node]
    value = passed.value
    returning[callee.node] = callee
    return value


def _bound_value(binding: Binding, frame: "Frame") -> Value | None:
    match node := binding.node:
        case Assign():
            pass  # Most are, and each pattern that fails takes time.
        case With():
            return results.entered(frame.value(node.manager), frame)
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

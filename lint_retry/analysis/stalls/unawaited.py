"""Calls whose coroutine nothing can run, since it is dropped or taken for its result."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.stalls.coroutine_functions import doubts_about_callees, is_coroutine
from lint_retry.analysis.stalls.coroutine_uses import (
    candidates,
    doubts_about_use,
    may_be_run_later,
    names_awaitable,
)
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    External,
    OneOf,
    Ref,
    truth,
)
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.outline import ASYNC
from lint_retry.model.shapes import shape_of
from lint_retry.model.tree import (
    Assign,
    Branch,
    Call,
    Class,
    Name,
    Node,
    conjuncts,
    receiver_of,
    spelling,
    walk,
)


class Unawaited(Struct, frozen=True):
    call: Ref
    statement: Node
    """The call itself if it is dropped. Otherwise, what uses its result."""
    definition: Ref | None
    """None for a coroutine of a library."""
    doubts: tuple[str, ...]


def unawaited_calls(module: Frame) -> Iterator[Unawaited]:
    if module.is_ruby or not module.world.is_mentioned(ASYNC):
        return
    for frame in module.descendants():
        if frame.function is None or frame.function.kind == "def":
            for call, statement in candidates(frame.node.body):
                if found := _unawaited(call, statement, frame):
                    yield found


def _unawaited(call: Call, statement: Node, frame: Frame) -> Unawaited | None:
    name, catalog = calls.original_name(call, frame), frame.catalog
    if not (name in vocabulary(catalog).coroutines or frame.world.files_where("async", name)):
        return None
    function = calls.callee(call, frame)
    options = function.options if isinstance(function, OneOf) else (function,)
    coroutines = [each for each in options if isinstance(each, Callable) and is_coroutine(each)]
    match function:
        case External() if matches(function.path, catalog.coroutines):
            definition, doubts = None, []
        case _ if [each.node.name for each in coroutines] == [name] * len(options):
            definition = coroutines[0].scope.ref(coroutines[0].node)
            doubts = list(doubts_about_callees(coroutines))
        case _:
            return None
    if may_be_run_later(statement, frame) or _holds_coroutine(spelling(receiver_of(call)), frame):
        return None
    doubts += (*_branch_doubts(call, frame), *doubts_about_use(call, statement, frame))
    return Unawaited(frame.ref(call), statement, definition, tuple(doubts))


def _branch_doubts(call: Call, frame: Frame) -> Iterator[str]:
    """Code that serves both plain functions and coroutines chooses between them."""
    shape = shape_of(call)
    for node in (each for each in walk(frame.node.body) if isinstance(each, Branch)):
        for own, other, needs in ((node.then, node.orelse, True), (node.orelse, node.then, False)):
            if not any(each.contains(call) for each in own):
                continue
            used = {each for each in walk(other) if isinstance(each, Call)}
            used -= {each for each, at in candidates(other) if not may_be_run_later(at, frame)}
            if shape in map(shape_of, used):
                yield "another branch runs it, so this one may be for a plain function"
            flags = (e for e in (conjuncts(node.test) if needs else [node.test]) if type(e) is Name)
            if any(truth(frame.value(each)) is (not needs) for each in flags):
                yield "a constant switches its branch off"


def _holds_coroutine(variable: str, frame: Frame) -> bool:
    """A coroutine has the value of its result, but `close` and `send` are then its own methods."""
    owner = next((each for each in frame.enclosing() if isinstance(each.node, Class)), frame)
    assignments = [frame.ref(e.node) for e in frame.bindings.names.get(variable, ()) if e.node]
    for method in owner.descendants():
        assignments += map(method.ref, method.bindings.attributes.get(variable, ()))
    declared = [e.frame.ref(a) for e in assignments if (a := getattr(e.node, "annotation", None))]
    if (given := frame.code.parameters.get(variable)) and given.annotation and frame.parent:
        declared.append(frame.parent.ref(given.annotation))
    return any(map(names_awaitable, declared)) or any(
        isinstance(function := calls.callee(call, each.frame), Callable) and is_coroutine(function)
        for each in assignments
        if isinstance(each.node, Assign) and isinstance(call := each.node.value, Call)
    )

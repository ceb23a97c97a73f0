"""Calls whose coroutine nothing can run, since it is dropped or taken for its result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from types import CoroutineType

from msgspec import Struct

from lint_retry.analysis.graph.overrides import overrides
from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.values import calls, results
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.errors import error_classes
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    OneOf,
    Ref,
    Type,
    members,
    path_of,
    truth,
)
from lint_retry.analysis.values.names import END
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.outline import ASYNC
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Class,
    Constant,
    Function,
    Jump,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Try,
    With,
    blocks_of,
    conjuncts,
    is_definition,
    is_empty,
    receiver_of,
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
        return not frame.is_async or _names_awaitable(_declared_result(frame))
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


def _use_doubts(call: Call, statement: Node, frame: Frame) -> Iterator[str]:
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


def _names_awaitable(annotation: Ref | None) -> bool:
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


def _unawaited(call: Call, statement: Node, frame: Frame) -> Unawaited | None:
    name, catalog = calls.original_name(call, frame), frame.catalog
    if not (name in vocabulary(catalog).coroutines or frame.world.files_where("async", name)):
        return None
    function = calls.callee(call, frame)
    options = function.options if isinstance(function, OneOf) else (function,)
    coroutines = [each for each in options if isinstance(each, Callable) and _is_coroutine(each)]
    match function:
        case External() if matches(function.path, catalog.coroutines):
            definition, doubts = None, []
        case _ if [each.node.name for each in coroutines] == [name] * len(options):
            definition = coroutines[0].scope.ref(coroutines[0].node)
            doubts = list(_doubts(coroutines))
        case _:
            return None
    if may_be_run_later(statement, frame) or _holds_coroutine(spelling(receiver_of(call)), frame):
        return None
    doubts += (*_branch_doubts(call, frame), *_use_doubts(call, statement, frame))
    return Unawaited(frame.ref(call), statement, definition, tuple(doubts))


def _is_coroutine(function: Callable) -> bool:
    return function.node.is_async and not function.scope.child(function.node).is_generator


def _doubts(functions: list[Callable]) -> Iterator[str]:
    """Why a call to one of these may do the work after all."""
    methods = [each for function in functions for each in (function, *overrides(function))]
    if not all(map(_is_coroutine, methods)):
        yield "a subclass has a plain method of that name"
    if all(is_empty(each.node.body) for each in methods):
        yield "only its declaration is known"
    if not all(map(_stays_coroutine, methods)):
        yield "a decorator may run it"
    if any(map(_may_be_replaced, functions)):
        yield "it may be replaced by a function that runs it"


def _stays_coroutine(function: Callable) -> bool:
    return all(_keeps(function.scope.ref(each), function) for each in function.node.decorators)


def _keeps(decorator: Ref, function: Callable) -> bool:
    """Whether a decorator gives back a coroutine function."""
    scope = decorator.frame
    if wrapper := wrapping_frame(decorator.value, Arguments([scope.ref(function.node)]), scope):
        result = results.returned(wrapper) if wrapper.function else None
        return isinstance(result, Callable) and result.node.is_async
    return _is_inert(decorator)


def _is_inert(decorator: Ref) -> bool:
    path = path_of(decorator.value).removesuffix("()")
    return matches(path, decorator.frame.catalog.keep_coroutines)


def _may_be_replaced(function: Callable) -> bool:
    """By an assignment to its name, or by what builds its class."""
    name, world, receiver = function.node.name, function.scope.world, function.receiver
    # A function's value is followed through this adapter, as if it were not there.
    adapting = {*world.mentioning("async_to_sync")} & {*world.mentioning(name)}
    if not all(map(is_test_file, (*adapting, *world.files_where("sets", name)))):
        return True
    bodies = project_bodies(receiver.type) if isinstance(receiver, Instance) else [function.scope]
    return any(_replaces(name, each) for each in bodies)


def _replaces(name: str, body: Frame) -> bool:
    if not all(isinstance(each.node, Function) for each in body.bindings.names.get(name, ())):
        return True
    if not (isinstance(body.node, Class) and body.parent):
        return False
    is_assigned = any(f"self.{name}" in each.bindings.attributes for each in body.descendants())
    return is_assigned or _may_be_rebuilt(body.node, body.parent)


def _may_be_rebuilt(owner: Class, scope: Frame) -> bool:
    """By a decorator, or by the project's own metaclass or hook for subclasses."""
    metaclasses = (e.value for e in owner.bases if isinstance(e, Keyword) and e.name == "metaclass")
    return (
        not all(_is_inert(scope.ref(each)) for each in owner.decorators)
        or any(isinstance(scope.value(each), Type) for each in metaclasses)
        or "__init_subclass__" in scope.child(owner).bindings.names
    )


def _branch_doubts(call: Call, frame: Frame) -> Iterator[str]:
    """Code that serves both plain functions and coroutines chooses between them."""
    text = frame.ref(call).text
    for node in (each for each in walk(frame.node.body) if isinstance(each, Branch)):
        for own, other, needs in ((node.then, node.orelse, True), (node.orelse, node.then, False)):
            if not any(each.contains(call) for each in own):
                continue
            used = {each for each in walk(other) if isinstance(each, Call)}
            used -= {each for each, at in candidates(other) if not may_be_run_later(at, frame)}
            if any(frame.ref(each).text == text for each in used):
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
    return any(map(_names_awaitable, declared)) or any(
        isinstance(function := calls.callee(call, each.frame), Callable) and _is_coroutine(function)
        for each in assignments
        if isinstance(each.node, Assign) and isinstance(call := each.node.value, Call)
    )

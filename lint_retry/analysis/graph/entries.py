"""The functions and blocks that a library starts to run: routes, handlers, callbacks and hooks."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.mentions import full_names
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import (
    ancestors,
    calls_naming,
    is_public,
    type_of,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Callable, External, Ref, Type
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import PatternTable, matches
from lint_retry.catalog.schema import EntryPoint
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import (
    Attribute,
    Call,
    Class,
    Function,
    Node,
    called_name,
    spelling,
    walk,
)


class Entrance(Struct, frozen=True):
    point: EntryPoint
    site: Ref
    """The decorator, registration or definition that makes it one."""


class EntryTables:
    """The catalog's entry points that hold in one project."""

    def __init__(self, points: list[EntryPoint]) -> None:
        self.points = points
        self.decorators = PatternTable((each.decorators, each) for each in points)
        self.calls = PatternTable((each.calls, each) for each in points if not each.keywords)
        self.call_names = tuple(last_names(p for each in points for p in each.calls))
        plain = [each for each in points if each.runs_plain]
        self.plain_calls = last_names(p for each in plain for p in each.calls)
        self.plain_decorators = last_names(p for each in plain for p in each.decorators)
        self.plain_methods = tuple(name for each in plain for name in each.methods)
        self.keywords = {name for each in points for name in each.keywords}


def entry_tables(frame: Frame) -> EntryTables:
    points = frame.catalog.entry_points

    def find(world: World) -> EntryTables:
        return EntryTables([e for e in points if not e.only_with or world.imports(*e.only_with)])

    key = ("entry points", frame.source.language)
    return frame.world.remember(key, lambda: frame.world.shared(key, "", find))


def declared_entry(frame: Frame) -> Entrance | None:
    """What a function's own definition shows: a decorator, its class, or its parameters."""
    function, scope = frame.function, frame.parent
    if function is None or scope is None:
        return None
    for decorator in map(scope.ref, function.decorators):
        if point := decorator_entry(decorator) or _wrapped_entry(decorator, function):
            return Entrance(point, decorator)
    points = (each for each in entry_tables(frame).points if _describes(each, function, scope))
    return next((Entrance(each, scope.ref(function)) for each in points), None)


def call_entry(call: Call, frame: Frame, keyword: str = "") -> Entrance | None:
    """What a call makes of its block, or of a function among its arguments."""
    tables, point = entry_tables(frame), None
    if keyword in tables.keywords:
        paths, named = _paths(call, frame), (e for e in tables.points if keyword in e.keywords)
        point = next((e for e in named if any(matches(path, e.calls) for path in paths)), None)
    if not point and matches(calls.original_name(call, frame), tables.call_names):
        point = _first(tables.calls, _paths(call, frame))
    if not point and isinstance(call.callee, Call):
        point = decorator_entry(frame.ref(call.callee))
    return Entrance(point, frame.ref(call)) if point else None


def is_loop_callback(frame: Frame) -> bool:
    """Whether a library runs a plain function on its loop. Its own file must show that."""
    tables, function, module = entry_tables(frame), frame.function, frame.module
    assert function
    is_named = matches(function.name, tables.plain_methods) or (
        function.decorators and frame.has_decorator(*tables.plain_decorators)
    )
    if is_named and (entry := declared_entry(frame)):
        return entry.point.runs_plain
    return function in frame.world.remember(("callbacks", module), lambda: {*_callbacks(module)})


def _callbacks(module: Frame) -> Iterator[Function]:
    names = entry_tables(module).plain_calls
    for ref in (
        module.nodes_near(names) if module.world.has_term(module.source.path, *names) else ()
    ):
        if isinstance(call := ref.node, Call) and called_name(call) in names:
            entry = call_entry(call, ref.frame)
            given = map(ref.frame.value, call.arguments) if entry and entry.point.runs_plain else ()
            yield from [each.node for each in given if isinstance(each, Callable)][:1]


def decorator_entry(decorator: Ref) -> EntryPoint | None:
    node = decorator.expression
    call = node if isinstance(node, Call) else Call(node.start, node.end, node, [])
    return _first(entry_tables(decorator.frame).decorators, _paths(call, decorator.frame))


def _paths(call: Call, frame: Frame) -> list[str]:
    paths = [each.removesuffix("()") for each in calls.names_of(call, frame)]
    if isinstance(made := calls.callee(call, frame), Type):
        paths += _lineage(made)
    if isinstance(call.callee, Attribute):
        names = spelling(call).split(".")
        paths += (".".join(["?", *names[-count:]]) for count in (2, 1))
    return paths


def _first(table: PatternTable[EntryPoint], paths: Iterable[str]) -> EntryPoint | None:
    return next(filter(None, map(table.get, paths)), None)


def _wrapped_entry(decorator: Ref, function: Function) -> EntryPoint | None:
    """A decorator of the project that is handed a library's, or that applies one itself."""
    node, scope = decorator.node, decorator.frame
    wrapper = wrapping_frame(decorator.value, Arguments([scope.ref(function)]), scope)
    if wrapper is None:
        return None
    handed = calls.arguments(node, scope) if isinstance(node, Call) else ()
    given = (each for each in handed if isinstance(each.value, External))
    applied = (wrapper.ref(each) for each in _decorators_in(wrapper.node.body))
    return next(filter(None, map(decorator_entry, (*given, *applied))), None)


def _decorators_in(body: list[Node]) -> Iterator[Node]:
    for node in walk(body):
        if isinstance(node, Function):
            yield from node.decorators
        elif isinstance(node, Call) and isinstance(node.callee, Call):
            yield node.callee


def _describes(point: EntryPoint, function: Function, scope: Frame) -> bool:
    if point.methods and not matches(function.name, point.methods):
        return False
    if point.classes:
        lineage = _lineage(type_of(scope)) if isinstance(scope.node, Class) else ()
        is_heir = any(matches(each, point.classes) for each in lineage)
        return is_heir and _is_exposed(point, function, scope)
    own = function.parameters[scope.child(function).takes_receiver :] if point.parameters else ()
    return bool(own) and tuple(each.name.lstrip("_") for each in own) == point.parameters


def _is_exposed(point: EntryPoint, function: Function, body: Frame) -> bool:
    naming = () if function.is_static else calls_naming(function, body)
    return is_public(function, body) or any(matches(called_name(e), point.named_by) for e in naming)


def _lineage(owner: Type) -> Iterator[str]:
    """Every path by which an entry may name a class or one of its bases."""
    for each in ancestors(owner):
        if isinstance(each, External):
            yield each.path.removesuffix("[]")
        else:
            yield from full_names(each.name, each.bodies[0])

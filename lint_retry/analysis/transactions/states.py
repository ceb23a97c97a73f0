"""The methods that a model is given for its fields, as by an enum, and which fields they mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from lint_retry.analysis.transactions.databases import paths_of
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Instance, Known, Ref, members, named_parts
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Database, States
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Constant,
    Node,
    called_name,
    receiver_of,
    walk,
)


def state_fields(call: Call, frame: Frame, database: Database) -> frozenset[str]:
    """For `pack!`, the column and the states of each model that declares it."""
    name, world = called_name(call), frame.world
    if not (database.states and name.endswith("!") and paths_of(call, frame, database)):
        return frozenset()
    words, declare = [e.declared_by for e in database.states], partial(_declared, database)
    paths = (each for each in world.mentioning(name[:-1]) if world.has_term(each, *words))
    tables = (world.shared(("states", database.name), each, declare) for each in paths)
    return frozenset(field for table in tables for field in table.get(name[:-1], ()))


def watched_fields(code: Iterable[Node], database: Database) -> Iterator[str]:
    """Those whose change it asks about, by `saved_change_to_status?` or a symbol for that."""
    for node in walk(code, into_definitions=True) if database.change_tests else ():
        name = called_name(node) if isinstance(node, Call) else ""
        name = node.value if isinstance(node, Constant) and isinstance(node.value, str) else name
        test = next((each for each in database.change_tests if matches(name, (each,))), "")
        before, _, after = test.partition("*")
        match name.removeprefix(before).removesuffix(after) if test else None, node:
            case "attribute", Call(arguments=[Constant(value=field), *_]):
                yield str(field)
            case str(field), _:
                yield field


def is_in_state(test: Call, frame: Frame, database: Database) -> bool | None:
    """The answer to `packed?`, for a record that was built with a state that a caller gave."""
    name = called_name(test)
    record = frame.value(receiver_of(test)) if name.endswith("?") else None
    if not (isinstance(record, Instance) and record.made_with and paths_of(test, frame, database)):
        return None
    enums = {each.declared_by: each for each in database.states if not each.events}
    for body in attributes.project_bodies(record.type):
        for call in (each for each in attributes.class_calls(body) if called_name(each) in enums):
            fields = dict(_values(call, body, enums[called_name(call)])).get(name[:-1], ())
            for column, ref in record.made_with.keywords.items():
                # A function that writes the first state itself is likely to go on and change it.
                is_handed_in = column in fields and not isinstance(ref.expression, Constant)
                if is_handed_in and isinstance(state := ref.value, Known) and state.value in fields:
                    return state.value == name[:-1]
    return None


def _declared(database: Database, world: World) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    entries, module = {e.declared_by: e for e in database.states}, world.module(world.path)
    for body in module.descendants() if module else ():
        for call in attributes.class_calls(body) if isinstance(body.node, Class) else ():
            if entry := entries.get(called_name(call)):
                for name, fields in (_events if entry.events else _values)(call, body, entry):
                    found[name] |= fields
    return found


def _values(call: Call, body: Frame, _entry: States) -> Iterator[tuple[str, set[str]]]:
    """`enum :status, [:packed]`, `enum :status, packed: 1` and `enum status: {packed: 1}`."""
    passed = calls.arguments(call, body)
    if passed.positional:
        first, *rest = passed.positional
        columns = dict.fromkeys(_names(first), _names(rest[0]) if rest else [*passed.keywords])
    else:
        columns = {column: _names(ref) for column, ref in passed.keywords.items()}
    for column, values in columns.items():
        yield from ((each, {column, *values}) for each in values)


def _events(call: Call, body: Frame, entry: States) -> Iterator[tuple[str, set[str]]]:
    passed = calls.arguments(call, body)
    given = passed.keywords.get(entry.column or "") or next(iter(passed.positional), None)
    columns = (_names(given) if given else []) or filter(None, [entry.default_column])
    shared = set(columns)
    for event in walk(call.block.body if call.block else ()):
        if isinstance(event, Call) and called_name(event) == entry.events and event.arguments:
            inside = list(walk(event.block.body if event.block else ()))
            states = {str(each.value) for each in inside if isinstance(each, Constant)}
            targets = (e for each in inside if isinstance(each, Assign) for e in each.targets)
            fields = shared | states | {e.name for e in targets if isinstance(e, Attribute)}
            yield from ((each, fields) for each in _names(body.ref(event.arguments[0])))


def _names(ref: Ref) -> list[str]:
    if isinstance(call := ref.expression, Call) and ref.value is None and receiver_of(call):
        return _names(ref.frame.ref(call.callee.children()[0]))  # `STATES.index_by(&:itself)`
    values = (each.value for each in members(ref))
    return [*named_parts(ref.value), *(str(e.value) for e in values if isinstance(e, Known))]

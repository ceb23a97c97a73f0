"""What a table that is kept in a variable holds, after the code has changed it."""

from typing import TYPE_CHECKING

from lint_retry.analysis.index.bindings import Store
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import Ref, Table, named_parts
from lint_retry.model.tree import Call, Name, called_name, walk

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


def as_changed(table: Table, name: str, scope: "Frame", offset: int) -> Table:
    if updates := scope.bindings.updates.get(name):
        table = _updated(table, [each for each in updates if each.end <= offset], scope)
    if scope.function and _is_filled_elsewhere(name, scope, offset):
        return Table(table.pairs, is_open=True)
    return table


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


def _is_filled_elsewhere(name: str, frame: "Frame", offset: int) -> bool:
    """Whether a table has been handed to a function of the project that changes it."""

    def takers() -> list[Call]:
        found = (each for each in walk(frame.node.body) if type(each) is Call)
        return [e for e in found if any(_is_named(Ref(a, frame), name) for a in e.arguments)]

    earlier = (e for e in frame.once(("takers", name, frame.node), takers) if e.end <= offset)
    return any(
        isinstance(given, Ref) and _is_named(given, name) and parameter in inner.bindings.updates
        for inner in filter(None, (calls.called_frame(each, frame) for each in earlier))
        for parameter, given in inner.passed.items()
    )


def _is_named(ref: Ref, name: str) -> bool:
    return type(node := ref.expression) is Name and node.id == name

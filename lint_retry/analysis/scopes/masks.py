"""Reading what a mask defers from its arguments."""

from collections.abc import Iterator

from lint_retry.analysis.roles import Role, guessed_role
from lint_retry.analysis.scopes.kinds import TERMINATION, TIMEOUTS, Mask
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Known,
    Ref,
    Table,
    members,
    path_of,
)
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Call, Loop, Name, Raise, called_name, walk

_NUMBERS = {Known(2): "SIGINT", Known(15): "SIGTERM"}
_RUBY_INTERRUPTS = {
    **dict.fromkeys(("Object", "BasicObject", "Exception"), TERMINATION | {TIMEOUTS}),
    "SignalException": TERMINATION,
    "Interrupt": frozenset({"SIGINT"}),
}


def read_masks(reader: str | None, site: Ref, passed: Arguments) -> list[Mask]:
    if reader is None:
        return [Mask(site, "deferred", TERMINATION)]
    if reader == "handle-interrupt":
        return list(_handle_interrupt(site, passed))
    if len(arguments := list(passed)) != 2:
        return []
    return [(_sigmask if reader == "sigmask" else _handler)(site, *arguments)]


def _signals(ref: Ref) -> frozenset[str] | None:
    """The termination signals among those named, or None if some cannot be read."""
    node, frame = ref.expression, ref.frame
    if isinstance(node, Name):
        for binding in frame.bindings.reaching(node.id, node.start)[0]:
            if isinstance(binding.node, Loop):
                ref = frame.ref(binding.node.head)
    names = set()
    for value in (each.value for each in members(ref)):
        if path_of(value) == "signal.valid_signals()":
            return TERMINATION
        if isinstance(value, Known):
            names.add(_NUMBERS.get(value, ""))
        elif isinstance(value, External) and value.name.startswith("SIG"):
            names.add(value.name)
        else:
            return None
    return TERMINATION & names


def _sigmask(site: Ref, how: Ref, which: Ref) -> Mask:
    signals, nothing = _signals(which), frozenset[str]()
    match last_name(path_of(how.value)):
        case "SIG_BLOCK":
            return Mask(site, "blocked", signals or nothing, description="blocked")
        case "SIG_SETMASK" if signals:
            return Mask(site, "blocked", signals, TERMINATION - signals, "blocked")
        case "SIG_UNBLOCK" if signals is not None:
            return Mask(site, "blocked", nothing, signals)
    return Mask(site, "blocked", nothing, TERMINATION)


def _handler(site: Ref, which: Ref, handler: Ref) -> Mask:
    signals, value = _signals(which), handler.value
    if signals and last_name(path_of(value)) == "SIG_IGN":
        return Mask(site, "handled", signals, description="ignored")
    if signals and isinstance(value, Callable) and _only_records(value):
        called = (called_name(each) for each in walk(value.node.body) if isinstance(each, Call))
        return Mask(
            site, "handled", signals, description="only recorded", ended_by=frozenset(called)
        )
    return Mask(site, "handled", frozenset(), TERMINATION if signals is None else signals)


def _only_records(handler: Callable) -> bool:
    frame = handler.scope.child(handler.node)
    nodes = list(walk(handler.node.body))
    return not any(isinstance(each, Raise) for each in nodes) and all(
        called_name(each) in ("set", "add")
        or guessed_role(each, frame, is_result_used=False) in (Role.COMPUTES, Role.LOGS)
        for each in nodes
        if isinstance(each, Call)
    )


def _handle_interrupt(site: Ref, passed: Arguments) -> Iterator[Mask]:
    table = passed.positional[0].value if passed.positional else None
    for key, timing in table.pairs if isinstance(table, Table) else ():
        interrupts = _RUBY_INTERRUPTS.get(path_of(key.value)) if isinstance(key, Ref) else None
        if interrupts and timing.value in (Known("never"), Known("on_blocking")):
            yield Mask(site, "deferred", interrupts, spares_yielding=timing.value != Known("never"))
        elif interrupts:
            yield Mask(site, "deferred", frozenset(), interrupts)
    if not isinstance(table, Table):
        yield Mask(site, "deferred", frozenset(), TERMINATION | {TIMEOUTS})

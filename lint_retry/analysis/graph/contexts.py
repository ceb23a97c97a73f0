"""Sharing one summary between the calls to a function that tell it the same things."""

from collections.abc import Hashable, Iterable

from lint_retry.analysis.flow.conditions import is_none
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    Caught,
    External,
    Instance,
    Items,
    Known,
    Ref,
    Table,
    Type,
    Value,
    named_parts,
    path_of,
)
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Operation

_MOST_CONTEXTS = 64  # So that a recursion which makes a new lock or closure comes to an end.


def shared_frame(frame: Frame | None) -> Frame | None:
    """The first frame with arguments like this one's."""
    if frame is None or frame.function is None or frame.parent is None:
        return frame
    function, parent, receiver = frame.function, frame.parent, frame.receiver

    def find() -> Frame:
        owner = receiver.type if isinstance(receiver, Instance) else receiver
        seen: dict[Hashable, Frame] = frame.world.remember(("contexts", function, owner), dict)
        passed = tuple((name, _gist(each, frame)) for name, each in frame.passed.items())
        key = (parent, _gist(receiver, frame), passed)
        if key not in seen and len(seen) >= _MOST_CONTEXTS:
            return parent.child(function)
        return seen.setdefault(key, frame)

    return frame.world.remember(("shared", frame), find)


def _gist(passed: Ref | Value | None, frame: Frame, *, is_part: bool = False) -> Hashable:
    """As much of an argument as could change what a function waits on or locks."""
    if is_none(passed):
        return "None"  # Unlike a setting that starts as None, it outweighs an annotation.
    value = passed.value if isinstance(passed, Ref) else passed
    if value is None:
        return None
    match value:
        case Known(value=str(text)):
            return bool(text)
        case Known() if isinstance(passed, Ref) and _is_counter(passed, frame):
            return Known
        case Caught():
            return Caught
        case Known() | Callable():
            return value
        case External():
            is_telling = value.root or frame.catalog.describes(value.path)
            return (value.path, value.root, value.steps[-1:]) if is_telling else None
        case Instance() if _may_keep_a_lock(value.type):
            return value
        case Instance():
            parts = () if is_part else value.made_with or ()
            known = tuple(_gist(each, frame, is_part=True) for each in parts)
            return value.type, value.made_with is None, known if any(known) else ()
        case Table():
            # A `**` parameter holds arguments. Of any other mapping, only its limits are read.
            limits = vocabulary(frame.catalog).limits
            pairs = (e for e in named_parts(value).items() if e[0] in limits or value is passed)
            return _of_parts(value.is_open, pairs, frame, is_part=is_part)
        case Items():
            items = (e for e in value.refs if value is passed or path_of(e.value))
            return _of_parts(value.is_open, enumerate(items), frame, is_part=is_part)
    return value


def _is_counter(passed: Ref, frame: Frame) -> bool:
    """Whether it is computed in a recursion, which would give a new value at each turn."""
    callers = [passed.frame] if isinstance(passed.expression, Operation) else []
    for caller in callers:
        origins = (each.frame for each in caller.passed.values() if isinstance(each, Ref))
        callers += {each for each in origins if each not in callers}
    return any(each.node is frame.node for each in callers)


def _of_parts(
    is_open: bool, parts: Iterable[tuple[Hashable, Ref]], frame: Frame, *, is_part: bool
) -> Hashable:
    inner = ((key, is_part or _gist(each, frame, is_part=True)) for key, each in parts)
    return is_open, tuple(inner)


def _may_keep_a_lock(owner: Type) -> bool:
    """Each instance of such a class is told from every other, since its lock is."""

    def find() -> bool:
        known = vocabulary(owner.bodies[0].catalog)
        frames = (each for body in project_bodies(owner) for each in body.descendants())
        return any(each.mentions(known.locks) or each.mentions(known.acquires) for each in frames)

    return owner.bodies[0].world.remember(("keeps a lock", owner), find)

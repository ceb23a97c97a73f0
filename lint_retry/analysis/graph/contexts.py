"""Sharing one summary between the calls to a function that tell it the same things."""

from collections.abc import Hashable, Iterable
from functools import partial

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
    return frame.remember("shared", partial(_first_alike, frame))


def _first_alike(frame: Frame) -> Frame:
    function, parent, receiver = frame.function, frame.parent, frame.receiver
    assert function and parent
    owner = receiver.type if isinstance(receiver, Instance) else receiver
    seen: dict[Hashable, Frame] = frame.world.remember(("contexts", function, owner), dict)
    passed = [(name, _gist(each, frame)) for name, each in frame.passed.items()]
    key = (parent, _gist(receiver, frame), *passed)
    if len(seen) >= _MOST_CONTEXTS and key not in seen:
        return parent.child(function)
    return seen.setdefault(key, frame)


def _gist(passed: Ref | Value | None, frame: Frame, *, is_part: bool = False) -> Hashable:
    """As much of an argument as could change what a function waits on or locks."""
    if is_none(passed):
        return "None"  # Unlike a setting that starts as None, it outweighs an annotation.
    match value := passed.value if isinstance(passed, Ref) else passed:
        case None:
            return None
        case Instance():
            return _of_instance(value, frame, is_part=is_part)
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
        case Table():
            # A `**` parameter holds arguments. Of any other mapping, only its limits are read.
            limits = vocabulary(frame.catalog).limits
            pairs = (e for e in named_parts(value).items() if e[0] in limits or value is passed)
            return _of_parts(value.is_open, pairs, frame, is_part=is_part)
        case Items():
            items = (e for e in value.refs if value is passed or path_of(e.value))
            return _of_parts(value.is_open, enumerate(items), frame, is_part=is_part)
    return value


def _of_instance(instance: Instance, frame: Frame, *, is_part: bool) -> Hashable:
    if _may_keep_a_lock(instance.type):
        return instance
    if instance.made_with is None or is_part:
        return instance.type, instance.made_with is None, ()
    known = tuple([_gist(each, frame, is_part=True) for each in instance.made_with])
    return instance.type, False, known if any(known) else ()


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
        return any(map(_mentions_a_lock, project_bodies(owner)))

    return owner.bodies[0].remember(("keeps a lock", owner), find)


def _mentions_a_lock(body: Frame) -> bool:
    def find() -> bool:
        known = vocabulary(body.catalog)
        words = known.locks | known.acquires
        return any(each.mentions(words) for each in body.descendants())

    return body.once(("mentions a lock", body.node), find)

"""Sharing one summary between the calls to a function that tell it the same things."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from functools import partial
from typing import TypeGuard

from msgspec import Struct

from lint_retry.analysis.values.attributes import any_instance, project_bodies
from lint_retry.analysis.values.constants import constant, is_none
from lint_retry.analysis.values.error_uses import mentions_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Caught,
    External,
    Instance,
    Items,
    Known,
    Ref,
    Table,
    Type,
    Value,
)
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Operation

_Whole = External | Instance | Table | Items
_MOST_PARTS = 128  # A recursive function's result can unfold without end.
_FEW_VALUES, _MANY_CONTEXTS = 8, 64
_MOST_CONTEXTS = 96  # So that a recursion which makes a new lock or closure comes to an end.


class _Context(Struct, frozen=True):
    scope: Frame | None
    receiver: Hashable
    passed: tuple[tuple[str, Hashable], ...]


def shared_frame(frame: Frame | None) -> Frame | None:
    """The first frame with arguments like this one's."""
    if frame is None or frame.function is None or frame.parent is None:
        return frame
    return frame.remember("shared", partial(_first_alike, frame))


def _first_alike(frame: Frame) -> Frame:
    function, parent, receiver = frame.function, frame.parent, frame.receiver
    assert function and parent
    owner = receiver.type if isinstance(receiver, Instance) else receiver
    # Most functions are called once, and then nothing need be evaluated to compare it.
    first = frame.world.remember(("first call", function, owner), lambda: frame)
    if first is frame:
        return frame
    seen = first.remember("contexts", lambda: {_context(first): first})
    context = _context(frame)
    if len(seen) > _FEW_VALUES and context not in seen:
        frame = _without_what_varies(frame, seen)
        context = _context(frame)
    if len(seen) >= _MOST_CONTEXTS and context not in seen:
        return parent.child(function)
    return seen.setdefault(context, frame)


def _context(frame: Frame) -> _Context:
    passed = tuple([(name, _gist(each, frame)) for name, each in frame.passed.items()])
    return _Context(frame.parent, _gist(frame.receiver, frame), passed)


def _without_what_varies(frame: Frame, seen: Collection[_Context]) -> Frame:
    """A helper that is given a new list or message at each call still knows its client."""
    variety = Counter(name for name, _ in {each for context in seen for each in context.passed})
    receiver = frame.receiver
    if _has_parts(receiver) and len({each.receiver for each in seen}) > _FEW_VALUES:
        receiver = _without_parts(receiver)
    plain = Frame(frame.world, frame.source, frame.node, frame.parent, receiver)
    for name, passed in frame.passed.items():
        if variety[name] <= _FEW_VALUES:
            plain.passed[name] = passed
        elif type(passed) is Ref and _has_parts(whole := _surface(passed, frame)):
            plain.passed |= {name: kept} if (kept := _without_parts(whole)) else {}
        elif len(seen) < _MANY_CONTEXTS:
            plain.passed[name] = passed
    return plain


def _without_parts(whole: _Whole) -> Instance | None:
    return any_instance(whole.type) if isinstance(whole, Instance) else None


def _gist(passed: Ref | Value | None, frame: Frame) -> Hashable:
    """Arguments have one gist only if either would give the same findings in the other's place."""
    surface = _surface(passed, frame)
    if not _has_parts(surface):
        return surface
    first: dict[Hashable, Hashable] = frame.world.remember("wholes", dict)
    if surface not in first:
        first[surface] = first.setdefault(_unfolded(surface, frame), surface)
    return first[surface]


def _surface(passed: Ref | Value | None, frame: Frame) -> Hashable:
    if is_none(passed):
        return "None"  # Unlike a setting that starts as None, it outweighs an annotation.
    if type(passed) is Ref and (fixed := constant(passed)):
        return "constant", fixed  # It can decide a branch.
    match value := passed.value if isinstance(passed, Ref) else passed:
        case None:
            return None, _tells_of_error(passed)
        case External() if value.root or frame.catalog.describes(value.path):
            return value.path, value.root, value.steps[-1:]
        case External() if "(" in value.path.removesuffix("()"):
            # No entry is about it, and it holds no option.
            return frame.catalog.covers(value.path), _tells_of_error(passed)
        case Known() if isinstance(passed, Ref) and _is_counter(passed, frame):
            return Known
        case Caught():
            return Caught
    return value


def _tells_of_error(passed: Ref | Value | None) -> bool:
    """A helper's `raise` is an answer to a caught error only if it is told something of that."""
    return isinstance(passed, Ref) and mentions_error(passed.node, passed.frame)


def _has_parts(surface: Hashable) -> TypeGuard[_Whole]:
    if type(surface) is Instance:
        return not _may_keep_a_lock(surface.type)
    return isinstance(surface, _Whole)


def _unfolded(whole: _Whole, frame: Frame) -> Hashable:
    """Its parts, outermost first. A whole for which there is no room stands for itself alone."""
    found: list[Hashable] = [whole]
    for at, each in enumerate(found):
        if _has_parts(each):
            shape, parts = _taken_apart(each)
            if len(found) + len(parts) <= _MOST_PARTS:
                found[at] = shape, len(parts)
                found += [e if isinstance(e, str) else _surface(e, frame) for e in parts]
    return tuple(found)


def _taken_apart(whole: _Whole) -> tuple[Hashable, Sequence[Ref | str]]:
    match whole:
        case Items():
            return (Items, whole.is_open), whole.refs
        case Table():
            return (Table, whole.is_open), [each for pair in whole.pairs for each in pair]
        case External():
            return _made_by(whole.path, whole.arguments)
    return _made_by(whole.type, whole.made_with) if whole.made_with else (whole.type, ())


def _made_by(maker: Hashable, given: Arguments) -> tuple[Hashable, list[Ref]]:
    return (maker, given.is_open, given.unplaced, *given.keywords), list(given)


def _is_counter(passed: Ref, frame: Frame) -> bool:
    """Whether it is computed in a recursion, which would give a new value at each turn."""
    callers = [passed.frame] if isinstance(passed.expression, Operation) else []
    for caller in callers:
        origins = (each.frame for each in caller.passed.values() if isinstance(each, Ref))
        callers += {each for each in origins if each not in callers}
    return any(each.node is frame.node for each in callers)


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

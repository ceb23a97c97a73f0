"""Sharing one summary between the calls to a function that tell it the same things."""

from collections.abc import Hashable

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    External,
    Instance,
    Items,
    Known,
    Ref,
    Table,
    Value,
    named_parts,
    path_of,
)

_MOST_CONTEXTS = 8


def shared_frame(frame: Frame | None) -> Frame | None:
    """The first frame with arguments like this one's. Past a few, one with no arguments."""
    if frame is None or frame.function is None or frame.parent is None:
        return frame
    function, parent = frame.function, frame.parent

    def find() -> Frame:
        seen: dict[Hashable, Frame] = frame.world.remember(("contexts", function), dict)
        passed = tuple((name, _gist(each, frame)) for name, each in frame.passed.items())
        key = (parent, _gist(frame.receiver, frame), passed)
        if key not in seen and len(seen) >= _MOST_CONTEXTS:
            return parent.child(function)
        return seen.setdefault(key, frame)

    return frame.world.remember(("shared", frame), find)


def _gist(passed: Ref | Value | None, frame: Frame) -> Hashable:
    """As much of an argument as could change what a function waits on or locks."""
    value = passed.value if isinstance(passed, Ref) else passed
    match value:
        case Known(value=str()):
            return None
        case Known() | Callable():
            return value
        case External():
            return (value.path, value.steps[-1:]) if frame.catalog.covers(value.path) else None
        case Instance():
            return value if value.made_with and any(value.made_with) else value.type
        case Table():
            return value.is_open, tuple(named_parts(value))
        case Items():
            return value.is_open, tuple(path_of(each.value) for each in value.refs[:8])
    return value

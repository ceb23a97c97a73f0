"""A library's objects that wait as a `for` loop takes their items."""

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, External, Step
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Assign, Await, Loop, Name, Node


def call_behind(loop: Node, frame: Frame) -> tuple[External, Step] | None:
    """The library's call in which a loop waits, where the code does not make that call itself."""
    if not isinstance(loop, Loop) or loop.is_async or loop.target is None or frame.is_ruby:
        return None
    is_awaited = frame.is_async and _is_awaited(loop.head, frame)
    if not (is_awaited or frame.world.mentioning(*vocabulary(frame.catalog).iterables)):
        return None
    if not isinstance(stream := frame.value(loop.head), External) or not stream.steps:
        return None
    if frame.catalog.blocking(path := f"{stream.path}.__iter__"):
        return External(path, stream.steps), Step(path, Arguments(), frame.ref(loop.head))
    # A lazy call that is made in a thread returns at once, and leaves its wait to the loop.
    *makers, call = stream.steps
    is_lazy = stream.path == f"{call.callee}()" and matches(call.callee, frame.catalog.lazy)
    return (External(call.callee, tuple(makers)), call) if is_awaited and is_lazy else None


def _is_awaited(node: Node, frame: Frame) -> bool:
    bindings = frame.bindings.names.get(node.id, ()) if isinstance(node, Name) else ()
    assigned = (each.node.value for each in bindings if isinstance(each.node, Assign))
    return any(isinstance(each, Await) for each in (node, *assigned))

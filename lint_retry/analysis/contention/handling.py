"""What code does with a lock besides taking and releasing it."""

from collections.abc import Iterator

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import steps_of
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.locks import Lock, lock_of
from lint_retry.analysis.scopes.points import Point
from lint_retry.model.tree import Attribute, Call, Class, Name, called_name, receiver_of, spelling

_WAITS = ("wait", "wait_for", "wait_until", "wait_while")


def is_asked_first(hold: Hold) -> bool:
    """Whether its taker tests the lock, as with `locked()`, and so may never wait for it."""
    site = hold.site
    steps = (each for each in steps_of(site.frame.node.body, site.frame) if each.kind == "test")
    earlier = (Point(each, site.frame) for each in steps if each.node.end <= site.node.start)
    return any(_is_call_on(hold.lock, each) for each in earlier)


def is_lent_before(hold: Hold, point: Point) -> bool:
    """Whether the holder has waited on the lock's condition, which lets others take the lock."""
    return any(
        _is_call_on(hold.lock, Point(each, point.frame)) for each in _waits_between(hold, point)
    )


def _waits_between(hold: Hold, point: Point) -> Iterator[Step]:
    for step in steps_of(point.frame.node.body, point.frame):
        is_wait = type(call := step.node) is Call and called_name(call) in _WAITS
        if is_wait and hold.site.node.start < call.start and call.end <= point.node.start:
            yield step


def _is_call_on(lock: Lock, point: Point) -> bool:
    """As its receiver, or as the argument of Ruby's `ConditionVariable#wait`."""
    call = point.node
    parts = [receiver_of(call), *call.arguments[:1]] if type(call) is Call else []
    found = (lock_of(point.frame.ref(each)) for each in parts if each)
    return any(each and each.identity == lock.identity for each in found)


def is_replaced(lock: Lock) -> bool:
    """Whether a second place assigns its variable, as a hook that runs after a fork does."""
    node, frame = lock.ref.node, lock.ref.frame
    if type(node) is Name:
        setters = [each for each in frame.module.descendants() if node.id in each.bindings.globals]
        return any(node.id in each.bindings.names for each in setters)
    owner = next((each for each in frame.enclosing() if type(each.node) is Class), None)
    if owner is None or type(node) is not Attribute:
        return False
    return sum(spelling(node) in each.bindings.attributes for each in owner.descendants()) > 1

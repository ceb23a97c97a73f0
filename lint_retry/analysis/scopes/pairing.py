"""What ends a hold, where that is no plain call on the lock."""

from collections.abc import Collection, Hashable

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.places import Place, reach
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of
from lint_retry.model.shapes import shape_of
from lint_retry.model.tree import Attribute, Call, Node, called_name, receiver_of, spelling, walk


def gives_back(step: Step, hold: Hold, results: Collection[str]) -> bool:
    """`results` are the names under which the function keeps what its acquires returned."""
    call, taker, frame, kind = step.node, hold.site.node, hold.site.frame, hold.lock.kind
    if not (isinstance(call, Call) and isinstance(taker, Call)):
        return False
    is_same_object = spelling(receiver_of(call)) == spelling(receiver_of(taker))
    if not kind.keyed_with:
        return is_same_object and called_name(call) in kind.release
    given, taken_with = _arguments(call, frame), _arguments(taker, frame)
    if hold.site == hold.lock.taken_by:
        is_same_key = shape_of(hold.lock.ref.node) in given
    else:
        others = given.keys() - taken_with.keys()
        is_given_back = all(frame.ref(given[each]).text in results for each in others)
        is_same_key = is_given_back if given else is_same_object
    places = reach([Place(step, frame, frame.node.body)]) if is_same_key else ()
    return any(
        isinstance(each.node, Call)
        and called_name(each.node) in kind.release
        and frame.catalog.keyed_locks.get(path_of(each.frame.value(receiver_of(each.node)))) is kind
        for each in places
    )


def is_left_to_callback(lock: Lock, frame: Frame) -> bool:
    """Whether a function hands on the release, as a method or inside a function of its own."""
    names = lock.kind.release

    def find() -> bool:
        if any(each.mentions(names) for each in frame.descendants() if each is not frame):
            return True
        nodes = list(walk(frame.node.body)) if frame.mentions(names) else []
        called = {each.callee for each in nodes if isinstance(each, Call)}
        return any(isinstance(e, Attribute) and e.name in names and e not in called for e in nodes)

    return frame.function is not None and frame.once(("callback", frame.node, names), find)


def _arguments(call: Call, frame: Frame) -> dict[Hashable, Node]:
    return {shape_of(node): node for node in (frame.ref(e).expression for e in call.arguments)}

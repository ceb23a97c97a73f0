"""Which call ends a hold that a helper took, or that only a key on a server stands for."""

from collections.abc import Collection

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.places import Place, reach
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of
from lint_retry.model.tree import Call, called_name, receiver_of, spelling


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
        is_same_key = hold.lock.ref.text in given
    else:
        is_same_key = given <= {*taken_with, *results} if given else is_same_object
    places = reach([Place(step, frame, frame.node.body)]) if is_same_key else ()
    return any(
        isinstance(each.node, Call)
        and called_name(each.node) in kind.release
        and frame.catalog.keyed_locks.get(path_of(each.frame.value(receiver_of(each.node)))) is kind
        for each in places
    )


def _arguments(call: Call, frame: Frame) -> set[str]:
    return {frame.ref(frame.ref(each).expression).text for each in call.arguments}

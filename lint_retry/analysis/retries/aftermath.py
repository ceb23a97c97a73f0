"""What the code after a catch does on seeing that the work failed."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.retries.amends import records_failure
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.places import Place
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import (
    Assign,
    Branch,
    Call,
    Loop,
    Node,
    Operation,
    Raise,
    Try,
    called_name,
    receiver_of,
    spelling,
    walk,
)


def is_raised_later(catch: Catch) -> bool:
    framework = catch.job.framework if catch.job else None
    ways_out = (exits([each.node], each.frame, framework) for each in _reactions(catch))
    return any(each.keeps_failure for ways in ways_out for each in ways)


def is_recorded_later(catch: Catch) -> bool:
    return any(records_failure([each.node], each.frame) for each in _reactions(catch))


def _reactions(catch: Catch) -> Iterator[Ref]:
    """Later statements that always raise, or that use what the handler or its `try` wrote."""
    clues = _written([*catch.handler.body, *catch.guarded.nodes])
    for child, parent in catch.place.steps():
        if isinstance(parent.node, Assign):
            clues |= _written([parent.node])
        elif isinstance(parent.node, Branch) and child.node is parent.node.test:
            yield parent.ref
    for node, holder in _later(catch):
        if isinstance(node, Raise) or not clues.isdisjoint(map(spelling, walk([node]))):
            yield holder.frame.ref(node)
            clues |= _written([node])


def _later(catch: Catch) -> Iterator[tuple[Node, Place]]:
    place = catch.place
    yield from place.after(returning=not catch.can_exit("fall", "continue", "break"))
    for child, parent in ((place, place), *place.steps()):
        if isinstance(parent.node, Try) and child.node not in parent.node.final:
            yield from ((node, parent) for node in parent.node.final)
        elif isinstance(parent.node, Loop):
            yield from ((node, parent) for node in parent.node.orelse)


def _written(block: Sequence[Node]) -> set[str]:
    names: set[str] = set()
    for node in walk(block):
        for target in node.targets if isinstance(node, Assign) else ():
            is_tuple = isinstance(target, Operation) and target.operator == "list"
            names.update(map(spelling, target.children() if is_tuple else [target]))
        if isinstance(node, Call) and called_name(node) in ("append", "add", "push", "<<"):
            names.add(spelling(receiver_of(node)))
    return names - {""}

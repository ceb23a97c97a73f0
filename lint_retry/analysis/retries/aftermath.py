"""What runs after a catch, and what it does on seeing that the work failed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import following
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.roles import Role
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.summaries.work import Deed, deeds
from lint_retry.model.tree import (
    Assign,
    Call,
    Jump,
    Node,
    Operation,
    Raise,
    called_name,
    receiver_of,
    spelling,
    walk,
)


def places_from(start: Step | None, beside: Place) -> list[Place]:
    """What can run from a step on, in the function of a place."""
    return [replace(beside, step=each) for each in following(start, beside.frame)]


def after(place: Place) -> list[Place]:
    """What follows a call or a whole statement, in its own function."""
    step = place.step
    later = places_from(step.other if step.kind == "enter" else step.next, place)
    return [each for each in later if not step.node.contains(each.node)]


def work_after(place: Place) -> Iterator[Deed]:
    return _work(after(place))


def resumed(catch: Catch) -> list[Place]:
    """What runs once the error has ended, in the function that caught it."""
    place = catch.place
    if catch.form != "handler":
        return after(place) if catch.form in ("suppress", "exit") else []
    landing = place.step.on_error
    while landing and landing.node is not catch.handler:
        landing = landing.on_error
    later = places_from(landing, place)
    return [e for e in later if e.step.context.is_final or not place.node.contains(e.node)]


def rest_of_job(catch: Catch) -> Iterator[list[Place]]:
    """The same, and then what follows in each caller."""
    yield resumed(catch)
    yield from (after(each) for each in list(catch.place.outwards())[1:])


def later_work(catch: Catch) -> Iterator[Deed]:
    """Stores to a record are none: marking the job as done makes a swallow worse."""
    return (deed for places in rest_of_job(catch) for deed in _work(places))


def _work(places: list[Place]) -> Iterator[Deed]:
    own = (each for each in places if not each.is_in_wrapper)
    return (each for each in deeds(own) if each.role is Role.WORKS)


def is_raised_later(catch: Catch) -> bool:
    """Whether the job fails or asks for a retry after all, on every path or on seeing a trace."""
    return catch.frame.world.remember(("raised later", catch), lambda: _is_raised_later(catch))


def _is_raised_later(catch: Catch) -> bool:
    for places in rest_of_job(catch):
        if places and all(each.step.kind != "end" for each in places) and _has_raise(places):
            return True
    for place in reactions(catch):
        statement = place.step.owner or place.node
        if any(each.keeps_failure for each in exits([statement], place.frame, catch.job)):
            return True
    return False


def _has_raise(places: list[Place]) -> bool:
    return any(isinstance(each.node, Raise) for each in places)


def reactions(catch: Catch) -> Iterator[Place]:
    """The later tests and statements that use what the handler or its `try` wrote or returned."""
    code = (*catch.handler.body, *catch.guarded.nodes)
    clues = set(catch.frame.once(("written", *code), lambda: _written(code)))
    for origin, places in zip(catch.place.outwards(), rest_of_job(catch), strict=True):
        step = origin.step
        first = step.other if step.kind == "enter" else step.next
        if first and step.use == "assigned":
            clues |= _written([first.node])
        elif first and step.use == "tested":
            yield replace(origin, step=first)
        for place in places if clues else ():
            is_use = place.step.kind in ("run", "test") and not isinstance(place.node, Jump)
            if is_use and not clues.isdisjoint(_spelt(place)):
                yield place
                clues |= _written_at(place)
        # A caller sees only the attributes of an object.
        clues = {each for each in clues if "." in each or origin.is_in_wrapper}


def _spelt(place: Place) -> set[str]:
    node = place.node
    return place.frame.once(("spelt", node), lambda: set(map(spelling, walk([node]))))


def _written_at(place: Place) -> set[str]:
    return place.frame.once(("written", place.node), lambda: _written([place.node]))


def _written(block: Sequence[Node]) -> set[str]:
    names: set[str] = set()
    for node in walk(block):
        for target in node.targets if isinstance(node, Assign) else ():
            is_tuple = isinstance(target, Operation) and target.operator == "list"
            names.update(map(spelling, target.children() if is_tuple else [target]))
        if isinstance(node, Call) and called_name(node) in ("append", "add", "push", "<<"):
            names.add(spelling(receiver_of(node)))
    return names - {""}

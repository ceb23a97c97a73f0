"""How much of a job's work is lost when an error ends at a catch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from lint_retry.analysis.flow.solver import preceding, steps_of
from lint_retry.analysis.graph.places import Place, places_in
from lint_retry.analysis.graph.wrapping import block_calls
from lint_retry.analysis.retries.aftermath import after, resumed
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.roles import Role
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.raises import ended_by, raised_at
from lint_retry.analysis.summaries.work import Deed, deeds
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import ErrorClass, ordinary_error
from lint_retry.catalog.patterns import library_of
from lint_retry.model.tree import Assign, Call, Function, Name, Node, Raise, Try, walk

_WEIGHTS = {Role.WORKS: 1, Role.SAVES: 0.25}
_ENOUGH_WORK = 40


def guarded_work(catch: Catch) -> Iterator[Deed]:
    """The work whose errors can arrive here."""
    frame, error = catch.guarded.frame, ordinary_error(catch.frame)
    places = places_in(catch.guarded.nodes, frame)
    open_ = (each for each in places if ended_by(error, each.step.on_error, frame) is None)
    found = (each for each in deeds(open_) if not isinstance(each.place.node, Assign))
    return (each for each in found if each.role not in (Role.LOGS, Role.TRACKS))


def can_fail(catch: Catch) -> bool:
    steps = steps_of(catch.guarded.nodes, catch.guarded.frame)
    return any(isinstance(each.node, Raise) for each in steps) or any(guarded_work(catch))


def raises_only_others(catch: Catch, classes: list[ErrorClass]) -> bool:
    """Whether the catalog says what each guarded call raises, and that is none of these."""
    points = (Point(each.place.step, each.place.frame) for each in guarded_work(catch))
    for raised in (list(raised_at(point)) for point in points):
        if not raised or any(_may_mean(a, b.error, catch) for a in classes for b in raised):
            return False
    return True


def _may_mean(listed: ErrorClass, raised: ErrorClass, catch: Catch) -> bool:
    """The catalog names only a call's usual errors, so any class of that library will do."""
    if listed.catches(raised) or listed.name in catch.frame.catalog.lookalikes.values():
        return True
    return library_of(listed.name) == library_of(raised.name)


def guards_library_of(error: ErrorClass, catch: Catch) -> bool:
    """Whether the guarded work has a call into the library that defines a class."""
    places = (each.place for each in guarded_work(catch))
    paths = (calls.callee_path(e.node, e.frame) for e in places if isinstance(e.node, Call))
    return library_of(error.name) in map(library_of, paths)


def is_main(catch: Catch) -> bool:
    """Whether what is guarded, or skipped by the handler, is at least half of the job's work."""
    lost = max(_weight(chain(guarded_work(catch), deeds(_skipped(catch)))), 1)
    return _weight(deeds(_beside(catch)), lost) <= lost


def guards_the_block(catch: Catch) -> bool:
    """Whether middleware runs the job in the guarded code, or hands it down to be run there."""
    above = list(catch.place.outwards())[1:]
    parts = [(catch.guarded.nodes, catch.guarded.frame), *(([e.node], e.frame) for e in above)]
    return all(frame.function and _uses_block(nodes, frame.function) for nodes, frame in parts)


def _uses_block(nodes: Sequence[Node], function: Function) -> bool:
    runs, names = block_calls(function), [e.name for e in function.parameters if e.kind == "&"]
    return any(each in runs or (type(each) is Name and each.id in names) for each in walk(nodes))


def leaves_work_unguarded(catch: Catch) -> bool:
    """Whether the job does more than the guarded code, and can still fail there."""
    beside = (each for each in deeds(_beside(catch)) if each.is_effect)
    return any(each.role is Role.WORKS for each in chain(deeds(_skipped(catch)), beside))


def only_looks_up(catch: Catch) -> bool:
    """Whether nothing that is lost would have changed anything."""
    lost = chain(guarded_work(catch), deeds(_skipped(catch)))
    return not any(each.is_effect or each.is_wait for each in lost)


def is_a_sweep(catch: Catch) -> bool:
    """A job that is given nothing, and goes through what it finds, will find the same next time."""
    assert catch.job
    function = catch.job.frame.function
    given = function.parameters[catch.job.frame.takes_receiver :] if function else []
    places = (place for deed in guarded_work(catch) for place in deed.place.outwards())
    return not given and any(each.step.context.loop for each in places)


def _beside(catch: Catch) -> Iterator[Place]:
    """What runs on the way here, or instead."""
    yield from (place for each in catch.place.outwards() for place in _before(each))
    yield from _other_branches(catch)


def _other_branches(catch: Catch) -> Iterator[Place]:
    """What runs only on the paths that do not come here."""
    for place in (each for each in catch.place.outwards() if not each.is_in_wrapper):
        on_path = {each.step for each in (*_before(place), *after(place))}
        for each in steps_of(place.body, place.frame):
            if each not in on_path and not place.node.contains(each.node):
                yield replace(place, step=each)


def _before(place: Place) -> Iterator[Place]:
    steps = () if place.is_in_wrapper else steps_of(place.body, place.frame)
    earlier = preceding(place.step, steps, place.frame)
    return (replace(place, step=each) for each in earlier if not place.node.contains(each.node))


def _skipped(catch: Catch) -> list[Place]:
    place, still_run = catch.place, {each.step for each in resumed(catch)}
    if place.is_in_wrapper or not isinstance(place.node, Try):
        return []
    later = [each for each in after(place) if each.step not in still_run]
    return [*places_in(place.node.orelse, place.frame), *later]


def _weight(found: Iterable[Deed], enough: float = _ENOUGH_WORK) -> float:
    """A call whose result is used only prepares the work, and most stores only announce it."""
    total = 0.0
    for deed in found:
        total += _WEIGHTS.get(deed.role, 0) * deed.is_effect
        if total > enough:
            break
    return total

"""How much of a job's work is lost when an error ends at a catch."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from lint_retry.analysis.flow.solver import preceding, steps_of
from lint_retry.analysis.graph.places import Place, places_in
from lint_retry.analysis.retries.aftermath import after, resumed
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.roles import Role
from lint_retry.analysis.summaries.raises import ended_by
from lint_retry.analysis.summaries.work import Deed, deeds
from lint_retry.analysis.values.errors import ordinary_error
from lint_retry.model.tree import Assign, Raise, Try

_PLENTY = 40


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


def is_main(catch: Catch) -> bool:
    """Whether what is guarded, or skipped by the handler, is at least half of the job's work.

    A call whose result is used has only prepared the work, and a store has only announced it.
    """
    before = (place for each in catch.place.outwards() for place in _before(each))
    done = _count(each for each in deeds(before) if each.role is Role.WORKS and each.is_effect)
    skipped = (each for each in deeds(_skipped(catch)) if each.role is Role.WORKS)
    guarded = (each for each in guarded_work(catch) if each.role is not Role.CLEANS)
    return _count(chain(guarded, skipped), done) >= done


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


def _count(found: Iterable[Deed], most: int = _PLENTY) -> int:
    return sum(1 for _ in islice(found, most))

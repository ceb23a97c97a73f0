"""The locks that code waits for, itself or in what it calls."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from math import inf

from lint_retry.analysis.contention.holds import patience
from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import (
    graph_of,
    on_failure,
    reachable,
    successors,
    unavoidable,
)
from lint_retry.analysis.scopes.kinds import Hold, Scopes, Timeout, of_kind
from lint_retry.analysis.scopes.locks import lock_of
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.model.tree import Call, called_name, receiver_of


def acquires_below(
    point: Point, owned: frozenset[Hashable] = frozenset()
) -> list[Reached[Hashable]]:
    """The locks that are waited for at a point or in what it calls, by a holder of `owned`."""
    is_open = partial(_is_open_to_holder, owned)
    search = point.frame.world.remember(
        ("acquires", owned), lambda: Search(_taken, leaves=lambda _, each: is_open(each))
    )
    return search.at(point) if is_open(point) else []


def sure_acquires_below(point: Point) -> list[Reached[Hashable]]:
    """Those that are on every path through the functions that it calls."""
    world = point.frame.world
    return world.remember("sure acquires", lambda: Search(_taken, leaves=_is_sure)).at(point)


def has_limit(scopes: Scopes) -> bool:
    """A job's own time limit does not count: it ends a deadlock by failing the job."""
    return any(isinstance(each.site.node, Call) for each in of_kind(Timeout, scopes))


def owned_at(point: Point) -> frozenset[Hashable]:
    """The locks held at a point that can be asked whether the caller holds them."""
    locks = (each.lock for each in of_kind(Hold, point.scopes))
    return frozenset(each.identity for each in locks if each.kind.ownership_checks)


def always_runs(point: Point) -> bool:
    frame = point.frame
    code = point.spawned_in or frame.node

    def find() -> set[Step]:
        holding = {each.step for each in regions(frame).points if each.takes}
        return unavoidable(code.body, frame, holding.__contains__)

    return point.step in frame.remember(("unavoidable", code), find)


def _taken(point: Point) -> Iterator[Hashable]:
    """A wait with a timeout gives up, so it is no part of a deadlock."""
    if point.takes and patience(point.takes) == inf:
        yield point.takes.identity


def _is_open_to_holder(owned: frozenset[Hashable], point: Point) -> bool:
    """False for what runs only after `owned?` has said no of one of these locks."""
    if not owned:
        return True
    frame, code = point.frame, point.spawned_in or point.frame.node
    checks = {name for each in frame.catalog.all_locks for name in each.ownership_checks}

    def advance(step: Step) -> Sequence[Step]:
        node, ways = step.node, successors(step, frame)
        is_check = step.kind == "test" and isinstance(node, Call) and called_name(node) in checks
        owner = receiver_of(node) if isinstance(node, Call) and is_check else None
        asked = lock_of(frame.ref(owner)) if owner else None
        return ways[:1] if asked and asked.identity in owned else (*ways, *on_failure(step))

    def find() -> set[Step]:
        return set(reachable([graph_of(code.body, frame).entry], advance))

    return not frame.mentions(checks) or point.step in frame.remember(("open", code, owned), find)


def _is_sure(_lock: Hashable, point: Point) -> bool:
    return always_runs(point)

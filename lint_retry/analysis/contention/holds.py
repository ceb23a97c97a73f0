"""What happens while a lock is held."""

from collections.abc import Hashable, Iterator
from math import inf

from lint_retry.analysis.contention.children import Child, started, waited_for
from lint_retry.analysis.flow.awaiting import runs_coroutine
from lint_retry.analysis.mentions import mentions_in
from lint_retry.analysis.scopes.kinds import Hold, Release, Scopes, of_kind
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.summaries.waits import is_suspension, library_wait
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, External, Step
from lint_retry.model.tree import Await, Call, Function, Node, walk


def holds_at(point: Point) -> list[Hold]:
    """The holds at a point on locks that somebody else could wait for."""
    return [
        hold
        for hold in point.scopes
        if type(hold) is Hold
        if (lock := hold.lock).is_catalogued and not (lock.kind.keyed_with or lock.is_private)
    ]


def patience(lock: Lock) -> float | None:
    """How long its taker waits for a lock. None for a limit of unknown length."""
    site, value = lock.taken_by or lock.ref, lock.ref.value
    passed = (
        calls.arguments(site.node, site.frame)
        if lock.taken_by and isinstance(site.node, Call)
        else Arguments()
    )
    if lock.is_tried:
        return 0
    if isinstance(value, External) and site.frame.catalog.blocking(path := f"{value.path}.acquire"):
        waits = library_wait(External(path, value.steps), Step(path, passed, site))
        return next((each.seconds for each in waits), 0)
    return None if any(passed) else inf


def suspends(point: Point) -> bool:
    """Whether a coroutine gives way here. Awaiting one that never does so itself does not."""
    return _gives_way(point.node, point.frame, set())


def _gives_way(node: Node, frame: Frame, seen: set[Function]) -> bool:
    awaited = node.value if isinstance(node, Await) else None
    inner = calls.called_frame(awaited, frame) if isinstance(awaited, Call) else None
    function = inner.function if inner and inner.is_async else None
    if inner is None or function is None or function.decorators:
        return is_suspension(node)
    if function in seen:
        return False
    seen.add(function)
    body = list(walk(function.body))
    is_placeholder = inner.takes_receiver and not any(isinstance(each, Call) for each in body)
    return is_placeholder or any(_gives_way(each, inner, seen) for each in body)


def is_released(lock: Lock, scopes: Scopes) -> bool:
    return any(
        each.lock and each.lock.identity == lock.identity for each in of_kind(Release, scopes)
    )


def is_still_held(hold: Hold, reached: Reached[Hashable]) -> bool:
    """Whether the helpers on the way down leave a hold alone."""
    return not is_released(hold.lock, reached.scopes[len(reached.point.scopes) :])


def runs_on_own_loop(coroutine: Frame) -> bool:
    """Whether its file hands a coroutine to `asyncio.run` or the like, which starts it alone."""

    def find() -> bool:
        uses = mentions_in(coroutine.function.name, coroutine.module) if coroutine.function else ()
        return any(runs_coroutine(each.node, each.frame) for use in uses for each in use[2:3])

    return coroutine.world.remember(("own loop", coroutine), find)


def awaited_children(point: Point, hold: Hold) -> list[Reached[Child]]:
    search = point.frame.world.remember("joins", lambda: Search(waited_for))
    found = [each for each in search.at(point) if is_still_held(hold, each)]
    # A task group that is opened under the lock waits for its tasks before the lock is released.
    group = (
        point.frame.value(point.node)
        if isinstance(point.node, Call) and hold.lock.kind.blocks == "task"
        else None
    )
    if isinstance(group, External) and len(group.steps) > 1:
        opened = group.steps[-2]
        is_inside = (
            opened.site.frame is point.frame and opened.site.node.start > hold.site.node.start
        )
        if is_inside and not opened.callee.endswith("loop"):
            found += [Reached(each, point) for each in started(point) if each.kind == "task"]
    return found


def _forks(point: Point) -> Iterator[Child]:
    return (each for each in started(point) if each.kind == "fork")


def forked_children(point: Point, hold: Hold) -> list[Reached[Child]]:
    search = point.frame.world.remember("forks", lambda: Search(_forks))
    return [each for each in search.at(point) if is_still_held(hold, each)]


def child_points(fork: Reached[Child], hold: Hold, points: list[Point]) -> list[Point] | None:
    """What a forked child runs while its copy of the lock is held, if that can be read."""
    call = fork.what.made_at.node
    if isinstance(call, Call) and not call.arguments and not call.block:
        return [
            each for each in points if hold in each.scopes and each.node.start > fork.point.node.end
        ]
    return fork.what.points() if fork.what.frame else None

"""What happens while a lock is held, and whether other code takes the same lock."""

from collections.abc import Hashable, Iterable, Iterator
from math import inf

from lint_retry.analysis.contention.children import Child, started, waited_for
from lint_retry.analysis.scopes.kinds import Hold, Release, Scopes, of_kind
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.summaries.waits import waits_at
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import External
from lint_retry.model.tree import Await, Call, Loop, Node, With, walk


def holds_at(point: Point) -> list[Hold]:
    """The holds at a point on locks that somebody else could want."""
    return [each for each in of_kind(Hold, point.scopes) if not each.lock.is_private]


def _is_suspension(node: Node) -> bool:
    return isinstance(node, Await) or (isinstance(node, With | Loop) and node.is_async)


def suspends(point: Point) -> bool:
    """Whether a coroutine gives way here. Awaiting one that never awaits does not."""
    node = point.node
    if isinstance(node, Await) and isinstance(node.value, Call):
        inner = calls.called_frame(node.value, point.frame)
        if inner and inner.function and inner.is_async and not inner.function.decorators:
            body = list(walk(inner.node.body))
            is_placeholder = (
                not any(isinstance(each, Call) for each in body) and inner.takes_receiver
            )
            return is_placeholder or any(map(_is_suspension, body))
    return _is_suspension(node)


def _releases(lock: Lock, scopes: Scopes) -> bool:
    return any(
        each.lock and each.lock.identity == lock.identity for each in of_kind(Release, scopes)
    )


def is_still_held(hold: Hold, reached: Reached[Hashable]) -> bool:
    """Whether the helpers on the way down leave a hold alone."""
    return not _releases(hold.lock, reached.scopes[len(reached.point.scopes) :])


def _taken(point: Point) -> Iterator[Hashable]:
    """A wait with a timeout gives up, so it is no part of a deadlock."""
    if point.takes and all(each.seconds == inf for each in waits_at(point)):
        yield point.takes.identity


def acquisition(lock: Lock, points: Iterable[Point]) -> Reached[Hashable] | None:
    """The first of these points that leads to taking the lock, without releasing it first."""
    if lock.is_one_of_many:
        return None
    search = lock.ref.frame.world.remember("acquisitions", lambda: Search(_taken))
    reached = (each for point in points for each in search.at(point))
    return next(
        (e for e in reached if e.what == lock.identity and not _releases(lock, e.scopes)), None
    )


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

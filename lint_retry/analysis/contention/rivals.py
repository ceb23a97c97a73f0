"""Whether other code waits for a lock that is held, and how sure that is."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from msgspec import Struct

from lint_retry.analysis.contention.acquires import (
    acquires_below,
    always_runs,
    has_limit,
    owned_at,
    sure_acquires_below,
)
from lint_retry.analysis.contention.holds import is_released
from lint_retry.analysis.doubts import IN_A_GENERATOR, WAIT_IS_LIMITED
from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import (
    reachable,
    steps_of,
    successors,
)
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached
from lint_retry.model.shapes import shape_of
from lint_retry.model.tree import Call, Node, is_loop, receiver_of, spelling


class Rival(Struct, frozen=True):
    """The way to an acquire of the same lock."""

    reached: Reached[Hashable]
    doubts: tuple[str, ...]


def rival_in(hold: Hold, points: Iterable[Point]) -> Rival | None:
    """The surest acquire in the code of another thread, task or process."""
    return _surest(hold, [(each, always_runs(each)) for each in points])


def looping_rival_in(hold: Hold, points: Iterable[Point]) -> Rival | None:
    """The same, for a worker that takes the lock in each turn of its loop."""
    return _surest(hold, [(each, True) for each in points if _runs_in_each_turn(each)])


def rival_below(hold: Hold, point: Point) -> Rival | None:
    """The holder's own acquire, at a point or in what that calls."""
    # The coroutines that it awaits are its children.
    is_own = point.node is hold.site.node or (point.is_awaited and not point.takes)
    rival = None if is_own else _surest(hold, [(point, hold not in point.unsure)], owned_at(point))
    if rival and _is_in_other_block(point, hold):
        return Rival(rival.reached, (*rival.doubts, "the block may be run later, or elsewhere"))
    return rival


def _surest(
    hold: Hold, starts: list[tuple[Point, bool]], owned: frozenset[Hashable] = frozenset()
) -> Rival | None:
    lock = hold.lock
    if lock.is_one_of_many:
        return None
    found = []
    for point, is_run in starts:
        sometimes = acquires_below(point, owned)
        if any(each.what == lock.identity for each in sometimes):
            found += [
                Rival(each, tuple(_doubts(hold, each, is_sure=is_sure)))
                for ways, is_sure in ((sure_acquires_below(point), is_run), (sometimes, False))
                for each in ways
                if each.what == lock.identity and not is_released(lock, each.scopes)
            ]
    return min(found, key=lambda each: len(each.doubts), default=None)


def _doubts(hold: Hold, reached: Reached[Hashable], *, is_sure: bool) -> Iterator[str]:
    if not is_sure or reached.is_one_of_several:
        yield "only some paths take the lock again"
    if reached.may_run_later:
        yield IN_A_GENERATOR
    if has_limit(reached.scopes):
        yield WAIT_IS_LIMITED
    *way, last = reached.points()
    is_same_object = (
        spelling(hold.site.node).startswith("self.") or hold.site.frame.is_ruby
    ) and all(_is_on_self(each.node) for each in way)
    is_same_name = last.takes and shape_of(last.takes.ref.node) == shape_of(hold.lock.ref.node)
    if hold.lock.is_by_key or (
        hold.lock.is_of_any_instance and not (is_same_object and is_same_name)
    ):
        yield "it may be another lock that the same line makes"


def _is_on_self(node: Node) -> bool:
    return isinstance(node, Call) and spelling(receiver_of(node)) in ("", "self", "super")


def _runs_in_each_turn(point: Point) -> bool:
    """Whether its function always enters a loop that cannot come round without passing it."""
    frame, loop = point.frame, point.step.context.loop
    steps = steps_of((point.spawned_in or frame.node).body, frame) if loop else ()
    turn = next((each for each in steps if each.kind == "loop" and each.node is loop), None)
    if turn is None or not always_runs(Point(turn, frame, spawned_in=point.spawned_in)):
        return False

    def advance(step: Step) -> Sequence[Step]:
        return () if step is point.step else successors(step, frame)

    return turn not in reachable(successors(turn, frame), advance)


def _is_in_other_block(point: Point, hold: Hold) -> bool:
    known = {hold.site.node, *(each.site.node for each in point.scopes)}
    landing = point.step.on_error
    while landing and landing.node.start > hold.site.node.start:
        node = landing.node
        if isinstance(node, Call) and not (node in known or is_loop(node)):
            return True
        landing = landing.on_error
    return False

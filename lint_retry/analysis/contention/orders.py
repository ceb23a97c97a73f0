"""The pairs of locks that are taken in opposite orders."""

from collections.abc import Hashable, Iterable, Iterator

from msgspec import Struct

from lint_retry.analysis.contention.acquires import acquires_below, has_limit, owned_at
from lint_retry.analysis.contention.children import started
from lint_retry.analysis.contention.holds import holds_at, is_still_held
from lint_retry.analysis.doubts import ONE_OF_SEVERAL, WAIT_IS_LIMITED
from lint_retry.analysis.graph.callers import Caller, callers, routes
from lint_retry.analysis.mentions import files_mentioning
from lint_retry.analysis.scopes.effects import opens_scopes
from lint_retry.analysis.scopes.kinds import Hold, Scopes, of_kind
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values.frames import Frame
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Node, spelling


class Nesting(Struct, frozen=True, eq=False):
    """A wait for one lock while another is held."""

    hold: Hold
    reached: Reached[Hashable]
    inner: Lock

    @property
    def order(self) -> tuple[Node | None, Node | None]:
        return _origin(self.hold.lock), _origin(self.inner)

    @property
    def held(self) -> set[Node]:
        return _origins(self.reached.scopes)

    def excludes(self, other: "Nesting") -> bool:
        """A lock that both sides hold lets only one of them in."""
        own, others = (each.held | _held_by_callers(each.reached.point) for each in (self, other))
        return not own.isdisjoint(others)


class Inversion(Struct, frozen=True, eq=False):
    own: Nesting
    other: Nesting
    doubts: list[str]


def inversions(module: Frame, points: list[Point]) -> Iterable[Inversion]:
    """The surest one for each pair of locks. `points` are those of the module."""
    nestings, found = list(_nestings(points)), list[Inversion]()
    for own in nestings:
        for path in _users(own):
            others = nestings if path == module.source.path else _nestings_in(path, module)
            found += (
                Inversion(own, each, list(_doubts(own, each)))
                for each in others
                if each.order == own.order[::-1] and not own.excludes(each)
            )
    found.sort(key=lambda each: (-len(each.doubts), each.own.reached.point.node.start))
    return {frozenset(each.own.order): each for each in found}.values()


def _origin(lock: Lock) -> Node | None:
    """The line that makes a single lock. Locks from two lines are surely two."""
    is_single = lock.capacity == 1 and not (lock.kind.is_external or lock.is_one_of_many)
    return lock.made_at.node if lock.made_at and is_single else None


def _origins(scopes: Scopes) -> set[Node]:
    return set(filter(None, (_origin(each.lock) for each in of_kind(Hold, scopes))))


def _held_by_callers(point: Point) -> set[Node]:
    """The locks that are held at every call that leads to a point."""
    frame = point.frame
    known: dict[Frame, set[Node]] = frame.world.remember("held by callers", dict)
    if frame not in known:
        known[frame] = set()  # Ends a cycle.
        held = [_held_at(each) for each in callers(frame) if not each.is_guess]
        known[frame] = set.intersection(*held) if held else set()
    return set() if point.spawned_in else known[frame]


def _held_at(caller: Caller) -> set[Node]:
    runs_here = caller.kind in ("call", "await")
    points = (each for each in regions(caller.frame).points if runs_here or each.spawned_in)
    around = (each for each in points if each.node.contains(caller.site.node))
    call = min(around, key=lambda each: each.node.end - each.node.start, default=None)
    return _origins(call.scopes) | _held_by_callers(call) if call else set()


def _nestings(points: Iterable[Point]) -> Iterator[Nesting]:
    for point in points:
        holds = [each for each in holds_at(point) if _origin(each.lock)]
        for reached in acquires_below(point, owned_at(point)) if holds else ():
            *_, last = reached.points()
            assert last.takes
            for hold in (each for each in holds if is_still_held(each, reached)):
                nesting = Nesting(hold, reached, last.takes)
                if _origin(last.takes) not in (None, *nesting.held):
                    yield nesting


def _nestings_in(path: str, frame: Frame) -> list[Nesting]:
    def find() -> list[Nesting]:
        module = frame.world.module(path)
        frames = filter(opens_scopes, module.descendants() if module else ())
        return list(_nestings(point for each in frames for point in regions(each).points))

    return frame.world.remember(("nestings", path), find)


def _users(nesting: Nesting) -> Iterable[str]:
    """The files that may hold the inner lock: its makers and takers, and any that import it."""
    lock = nesting.inner
    assert lock.made_at
    maker = lock.made_at.frame
    paths = [each.source.path for each in (nesting.hold.site.frame, lock.ref.frame, maker)]
    if not maker.function:
        paths += files_mentioning(maker, last_name(spelling(lock.ref.node)))
    return dict.fromkeys(paths)


def _doubts(one: Nesting, other: Nesting) -> Iterator[str]:
    for each, opposite in ((one, other), (other, one)):
        if each.inner.identity != opposite.hold.lock.identity or each.inner.is_by_key:
            yield "it may be another lock that the same line makes"
        if each.hold in each.reached.point.unsure:
            yield "only some paths hold the lock here"
        if each.reached.is_one_of_several:
            yield ONE_OF_SEVERAL
        if has_limit(each.reached.scopes):
            yield WAIT_IS_LIMITED
    if not _run_at_once(one.reached.point, other.reached.point):
        yield "the two are not seen to run at the same time"


def _run_at_once(one: Point, other: Point) -> bool:
    """One runs in a thread that the project starts, and the other in another or for a caller."""
    threads = [set(_threads_of(each)) for each in (one, other)]
    if all(threads):
        return len(threads[0] | threads[1]) > 1
    rest = other if threads[0] else one
    return any(threads) and any(not each.is_guess for each in routes(rest.frame, ["call"]))


def _threads_of(point: Point) -> Iterator[Node]:
    """The places that start a thread in which a point runs."""
    if block := point.spawned_in:
        children = (child for each in regions(point.frame).points for child in started(each))
        made = (each.made_at.node for each in children if each.kind == "thread")
        yield from (each for each in made if block in each.children())
        return
    frames = [point.frame]
    for frame in frames:
        for caller in (each for each in callers(frame) if not each.is_guess):
            if caller.kind == "thread":
                yield caller.site.node
            elif caller.kind == "call" and caller.frame not in frames:
                frames.append(caller.frame)

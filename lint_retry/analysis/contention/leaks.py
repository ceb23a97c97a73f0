"""The paths on which a lock is never released."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from lint_retry.analysis.contention.failures import Failure, failures_at
from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import reachable
from lint_retry.analysis.scopes.kinds import Hold, of_kind
from lint_retry.analysis.scopes.locks import Lock, lock_of
from lint_retry.analysis.scopes.pairing import is_left_to_callback
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point, Regions
from lint_retry.analysis.summaries.raises import suppressed_by
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import any_error, classes_caught
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Attribute, Await, Call, Handler, Jump, Node, Raise, With, spelling


class Leak(Struct, frozen=True):
    hold: Hold
    escape: Reached[Failure]
    """What skips the release."""
    releases: list[Call]
    doubts: list[str]

    @property
    def is_shown(self) -> bool:
        """Clean-up is taken to be written so that it seldom fails."""
        escape = self.escape
        is_aside = escape.point.step.context.is_cleanup and escape.what.kind != "exit"
        is_aside &= not isinstance(escape.point.node, Raise)
        return escape.what.is_shown and not (escape.is_one_of_several or is_aside)


def leaks(paths: Regions, frame: Frame) -> Iterator[Leak]:
    """For each hold that its function means to end, the surest thing that can prevent it."""
    for each in _holdings(paths, frame):
        found = each.leaks() if each.releases else ()
        if leak := min(found, key=_weakness, default=None):
            yield leak


def _weakness(leak: Leak) -> tuple[int, bool, int]:
    return len(leak.doubts), not leak.is_shown, len(list(leak.escape.points()))


def never_released(paths: Regions, frame: Frame) -> Iterator[Hold]:
    """The holds with which a function ends, of locks that no code is seen to release."""
    for each in _holdings(paths, frame):
        lock = each.hold.lock
        is_kept = each.hold.site == lock.taken_by and each.is_handed_on
        is_kept &= all(other.identity != lock.identity for _, other in paths.releases)
        if is_kept and lock.made_at and not is_released_elsewhere(lock, frame):
            yield each.hold


def is_released_elsewhere(lock: Lock, frame: Frame) -> bool:
    """Whether code in the taker's or the maker's file may release it without having taken it."""

    def releases(ref: Ref) -> bool:
        if not (isinstance(ref.node, Attribute) and ref.node.name in lock.kind.release):
            return False
        owner = ref.frame.ref(ref.node.owner)
        other = lock_of(owner)
        if other and other.made_at and lock.made_at:
            return other.made_at.node is lock.made_at.node and not _is_taken_before(ref, other)
        return last_name(spelling(owner.node)) == last_name(spelling(lock.ref.node))

    def find() -> bool:
        modules = {frame.module, (lock.made_at or lock.ref).frame.module}
        near = (ref for each in modules for ref in each.nodes_near(lock.kind.release))
        return any(releases(ref) for ref in near if ref.frame is not frame)

    return frame.remember(("released elsewhere", lock.identity), find)


def _is_taken_before(release: Ref, lock: Lock) -> bool:
    earlier = (e for e in regions(release.frame).points if e.node.start < release.node.start)
    return any(each.takes and each.takes.identity == lock.identity for each in earlier)


def _holdings(paths: Regions, frame: Frame) -> list["_Holding"]:
    starts = {
        hold: target
        for step, edges in paths.edges.items()
        for target, scopes in edges
        for hold in of_kind(Hold, scopes)
        if hold.is_explicit and hold.site.node is step.node and target is not step.on_error
    }
    return [
        _Holding(h, start, paths, frame) for h, start in starts.items() if not h.lock.is_private
    ]


class _Holding(Struct, dict=True):
    """The part of a function's graph in which one acquire's lock is held."""

    hold: Hold
    start: Step
    paths: Regions
    frame: Frame

    @cached_property
    def steps(self) -> list[Step]:
        """Those that run when nothing fails."""
        return reachable([self.start], self._onwards)

    @cached_property
    def releases(self) -> list[Call]:
        identity, start = self.hold.lock.identity, self.hold.site.node.start
        found = (node for node, lock in self.paths.releases if lock.identity == identity)
        return [each for each in found if isinstance(each, Call) and each.start > start]

    @cached_property
    def exits(self) -> list[Step]:
        """The jumps that leap over a release which the code goes on to make."""
        made = set(self.releases)
        last = max((each.node.start for each in self.steps if each.node in made), default=0)
        return [e for e in self.steps if isinstance(e.node, Jump) and e.node.end < last]

    @cached_property
    def is_handed_on(self) -> bool:
        """Whether the function runs to its end with the lock held, and nothing amiss."""
        exits = set(self.exits)
        steps = reachable([self.start], lambda each: () if each in exits else self._onwards(each))
        return any(each.kind == "end" for each in steps)

    def leaks(self) -> Iterator[Leak]:
        # A way on that one failure has tried is the same for the next that is like it.
        tried: dict[tuple[Failure, bool, bool], set[tuple[Step, bool]]] = {}
        exits = set(self.exits)
        for step in self.steps:
            for escape in self._escapes(step, is_exit=step in exits):
                kind = (escape.what, escape.is_one_of_several, step.context.is_cleanup)
                if self._gets_out(step, escape.what, tried.setdefault(kind, set())):
                    yield Leak(self.hold, escape, self.releases, list(self._doubts(escape)))

    def _onwards(self, step: Step, *, by_error: bool = False) -> list[Step]:
        """Where the lock is still held after a step."""
        edges = self.paths.edges.get(step, ())
        return [to for to, held in edges if self.hold in held and (to is step.on_error) == by_error]

    def _escapes(self, step: Step, *, is_exit: bool) -> Iterator[Reached[Failure]]:
        point = Point(step, self.frame)
        if is_exit:
            yield Reached(Failure("exit", any_error(self.frame)), point)
        elif self._onwards(step, by_error=True) and not self._releases_first(step.node):
            yield from failures_at(point)

    def _releases_first(self, node: Node) -> bool:
        """It awaits the release, or has that in a block whose start does not wait."""
        if not any(map(node.contains, self.releases)):
            return False
        if isinstance(node, With) and isinstance(node.manager, Call):
            return calls.is_described(node.manager, self.frame, self.frame.catalog.infallible)
        return isinstance(node, Await)

    def _gets_out(self, origin: Step, failure: Failure, seen: set[tuple[Step, bool]]) -> bool:
        """Whether the function can be left, or come round to the acquire, with the lock held."""
        is_jump = isinstance(origin.node, Jump)
        pending = [(each, False) for each in self._onwards(origin, by_error=not is_jump)]
        while pending:
            if (state := pending.pop()) in seen:
                continue
            seen.add(state)
            step, is_caught = state
            is_back = step.node is self.hold.site.node and not self.hold.lock.kind.is_counting
            if (
                step.kind == "fail"
                or is_back
                or (step.kind == "end" and not (is_caught and self.is_handed_on))
            ):
                return True
            if step.kind == "catch" and isinstance(step.node, Handler):
                is_taken = self._catches(step.node, failure)
                pending += ((each, is_taken) for each in self._onwards(step, by_error=not is_taken))
            elif step.kind == "resume" and self._ends_here(step, failure):
                continue
            else:
                goes_on = step.kind == "resume" or isinstance(step.node, Raise)
                pending += ((each, is_caught) for each in self._onwards(step, by_error=goes_on))
        return False

    def _catches(self, handler: Handler, failure: Failure) -> bool:
        caught = classes_caught(handler, self.frame) if failure.kind != "exit" else ()
        return any(e.catches(failure.error) or e.label == failure.error.label for e in caught)

    def _ends_here(self, resume: Step, failure: Failure) -> bool:
        """At a `catch` block or a suppression inside the hold, after which the code goes on."""
        node = resume.node
        if node.start < self.hold.site.node.start:
            return False
        if failure.kind == "exit":
            return spelling(node) == "catch"
        return suppressed_by(node, self.frame) is not None

    def _doubts(self, escape: Reached[Failure]) -> Iterator[str]:
        lock = self.hold.lock
        if lock.is_guess:
            yield "what kind of lock it is cannot be read"
        is_left = self.is_handed_on or self._only_rolls_back
        if is_left or (escape.what.kind == "exit" and self._may_be_passed_on):
            yield "other code may be meant to release it"
        if escape.point.step.context.is_cleanup and not escape.what.is_shown:
            yield "only its clean-up can fail"
        if self._is_discarded:
            yield "the function then discards the lock, so nothing may want it again"

    @cached_property
    def _only_rolls_back(self) -> bool:
        """It releases in handlers alone, so success leaves the lock held even if it never ends."""
        made = [each for each in self.paths.edges if each.node in self.releases]
        return bool(made) and all(e.context.handler and e not in self.steps for e in made)

    @cached_property
    def _may_be_passed_on(self) -> bool:
        """By a callback, by a key or a count that outlives the call, or by another function."""
        lock, frame = self.hold.lock, self.frame
        is_shared = lock.kind.is_counting or bool(lock.kind.keyed_with)
        return is_shared or is_left_to_callback(lock, frame) or is_released_elsewhere(lock, frame)

    @cached_property
    def _is_discarded(self) -> bool:
        stores = self.frame.bindings.attributes.get(spelling(self.hold.lock.ref.node), ())
        return any(each.start > self.releases[-1].start for each in stores)

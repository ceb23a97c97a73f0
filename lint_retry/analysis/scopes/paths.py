"""Following every path through a function, and noting the scopes at each point of interest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from lint_retry.analysis.effort import words_of
from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.scopes.kinds import Hold, Scope, Scopes, of_kind
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.values.errors import any_error, catches_every_error, classes_caught
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, truth
from lint_retry.model.tree import (
    Branch,
    Function,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    spelling,
    walk,
)

State = Scopes | None
"""None where no path arrives."""

_ABOUT_HOLDING = {"lock", "locked", "owned", "acquired", "held", "released", "mutex"}


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """A call, a suspension, a `try`, or the taking of a lock."""

    node: Node
    frame: Frame
    scopes: Scopes
    is_awaited: bool = False
    takes: Lock | None = None
    spawned_in: Function | None = None
    """The Ruby block that holds it, if that runs in another thread, fiber or process."""

    @property
    def ref(self) -> Ref:
        return self.frame.ref(self.node)


@dataclass(slots=True)
class Escape:
    """An error or a cancellation on its way out, with the explicit holds that it leaves behind."""

    node: Node
    holds: list[Hold]
    by_error: bool
    by_cancellation: bool


@dataclass
class Regions:
    points: list[Point] = field(default_factory=list)
    at_end: State = None
    at_returns: list[Scopes] = field(default_factory=list)
    at_yields: list[Scopes] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    releases: list[tuple[Node, Lock]] = field(default_factory=list)


def joined(states: Iterable[State]) -> State:
    """A scope encloses a point if it does so on any path."""
    reached = [each for each in states if each is not None]
    if len(set(reached)) <= 1:
        return reached[0] if reached else None
    return tuple(dict.fromkeys(scope for each in reached for scope in each))


def without(state: State, ended: Iterable[Scope]) -> State:
    gone = set(ended)
    return state and tuple(each for each in state if each not in gone)


class PathWalker:
    """Control flow alone. A subclass says what calls, `with` and suspensions do."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.regions = Regions()
        self.cleanup_depth = 0
        self.spawned_in: Function | None = None
        self.jumps: list[Scopes] = []
        self._conditional: set[Scope] = set()

    def visit(self, node: Node, state: Scopes) -> State:
        match node:
            case Branch():
                return self._branch(node, state)
            case Operation(operator="and" | "or", operands=[first, second]):
                after = self.visit(first, state)
                return None if after is None else joined([after, self.visit(second, after)])
            case Loop():
                return self._loop(node, state)
            case Try():
                return self._try(node, state)
            case Jump() | Raise():
                after = self.block(node.children(), state)
                if after is not None and isinstance(node, Raise):
                    self.may_fail(node, after)
                elif after is not None and isinstance(node, Jump):
                    (self.regions.at_returns if node.kind == "return" else self.jumps).append(after)
                return None
        return self.block(node.children(), state)

    def block(self, nodes: Sequence[Node], state: State) -> State:
        for node in nodes:
            if state is None:
                break
            state = self.visit(node, state)
        return state

    def repeated(self, nodes: Sequence[Node], state: State) -> State:
        """The body of a loop or a block, which `break` and `next` leave."""
        outer, self.jumps = self.jumps, []
        ends = [self.block(nodes, state), *self.jumps]
        self.jumps = outer
        return joined(ends)

    def note(
        self, node: Node, state: Scopes, *, is_awaited: bool = False, takes: Lock | None = None
    ) -> None:
        self.regions.points.append(
            Point(node, self.frame, state, is_awaited, takes, self.spawned_in)
        )

    def may_fail(self, node: Node, state: Scopes, *, is_suspension: bool = False) -> None:
        holds = [each for each in of_kind(Hold, state) if each.is_explicit]
        if holds and (isinstance(node, Raise) or not self.cleanup_depth):
            self.regions.escapes.append(Escape(node, holds, True, is_suspension))

    def arms(self, test: Node, state: Scopes) -> tuple[State, State]:
        """The states in which a condition is true, and false."""
        after = self.visit(test, state)
        outcome = self._outcome(test)
        return None if outcome is False else after, None if outcome is True else after

    def _outcome(self, test: Node) -> bool | None:
        if isinstance(test, Operation) and test.operator == "not":
            outcome = self._outcome(test.operands[0])
            return None if outcome is None else not outcome
        if isinstance(test, Operation) and test.operator in ("and", "or"):
            decisive = test.operator == "or"
            if decisive in map(self._outcome, test.operands):
                return decisive
        if isinstance(test, Name) and test.id in self.frame.passed:
            return truth(self.frame.value(test))
        return in_production(test)

    def _branch(self, node: Branch, state: Scopes) -> State:
        then, orelse = self.arms(node.test, state)
        ends = [
            each
            for each in (self.block(node.then, then), self.block(node.orelse, orelse))
            if each is not None
        ]
        result = joined(ends)
        if len(ends) < 2 or ends[0] == ends[1]:
            return result
        # `if held: lock.release()` pairs with whatever condition took the lock.
        one_sided = of_kind(Hold, tuple(set(ends[0]) ^ set(ends[1])))
        is_about_lock = any(
            _ABOUT_HOLDING.intersection(words_of(spelling(each))) for each in walk([node.test])
        )
        paired = [
            each
            for each in one_sided
            if each in state and (is_about_lock or each in self._conditional)
        ]
        self._conditional.update(each for each in one_sided if each not in state)
        return without(result, paired)

    def _loop(self, node: Loop, state: Scopes) -> State:
        before = self.visit(node.head, state)
        if before is None or (node.form == "lazy" and node.is_async):
            return before
        if node.is_async:
            self.note(node, before)
            self.may_fail(node, before, is_suspension=True)
        after = self.repeated(node.body, before)
        return self.block(node.orelse, before if after is None else after)

    def _try(self, node: Try, state: Scopes) -> State:
        self.note(node, state)
        # What leaves from inside is kept apart, since it passes through the `finally` first.
        regions, outer = self.regions, (self.regions.escapes, self.regions.at_returns, self.jumps)
        regions.escapes, regions.at_returns, self.jumps = [], [], []
        normal = self.block(node.body, state)
        # A lock that the body releases is still held in a handler only if something failed first.
        released = [e for e in of_kind(Hold, state) if normal is not None and e not in normal]
        entry = joined([without(state, released), *(tuple(e.holds) for e in regions.escapes)])
        if regions.escapes:
            self._catch(node, regions.escapes)
        ends = [self.block(node.orelse, normal)]
        self.cleanup_depth += 1
        result = joined([*ends, *(self.block(each.body, entry) for each in node.handlers)])
        escapes, returns, jumps = regions.escapes, regions.at_returns, self.jumps
        regions.escapes, regions.at_returns, self.jumps = outer
        leave = self._finally(node.final, joined([result, entry, *returns, *jumps]) or ())
        self.cleanup_depth -= 1
        regions.at_returns += map(leave, returns)
        self.jumps += map(leave, jumps)
        regions.escapes += [replace(e, holds=of_kind(Hold, leave(tuple(e.holds)))) for e in escapes]
        return None if result is None else leave(result)

    def _finally(self, nodes: Sequence[Node], before: Scopes) -> Callable[[Scopes], Scopes]:
        """Walks a `finally` once, and returns what it does to any path that runs through it."""
        # Whatever condition guards a release here was written to match the acquire.
        self._conditional.update(of_kind(Hold, before) if nodes else ())
        after = self.block(nodes, before) or ()
        ended, begun = set(before) - set(after), [each for each in after if each not in before]
        return lambda state: (*(without(state, ended) or ()), *begun)

    def _catch(self, node: Try, raised: list[Escape]) -> None:
        caught = [each for handler in node.handlers for each in classes_caught(handler, self.frame)]
        for escape in raised:
            escape.by_error &= not catches_every_error(node, self.frame)
            escape.by_cancellation &= not any(
                each.catches(any_error(self.frame)) or "Cancel" in each.name for each in caught
            )

"""Following every path through a function, and noting the scopes at each point."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.conditions import runs_elsewhere
from lint_retry.analysis.flow.solver import graph_of, on_failure, solve, steps_of, successors
from lint_retry.analysis.scopes.effects import NOTHING, Effects, opens_scopes
from lint_retry.analysis.scopes.kinds import (
    Hold,
    Mask,
    Release,
    Scope,
    Scopes,
    Shield,
    of_kind,
    push,
)
from lint_retry.analysis.scopes.managers import Managers
from lint_retry.analysis.scopes.pairing import is_left_to_callback
from lint_retry.analysis.scopes.points import Point, Regions
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.streams import call_behind
from lint_retry.model.tree import (
    Assign,
    Await,
    Branch,
    Call,
    Constant,
    Function,
    Jump,
    Node,
    Operation,
    Raise,
    Yield,
    receiver_of,
    spelling,
    walk,
)


class _State(NamedTuple):
    scopes: Scopes
    unsure: frozenset[Scope] = frozenset()

    def without(self, ended: Iterable[Scope]) -> "_State":
        gone = set(ended)
        return self.having(tuple(e for e in self.scopes if e not in gone)) if gone else self

    def having(self, scopes: Scopes) -> "_State":
        return _State(scopes, self.unsure.intersection(scopes))


def regions(frame: Frame, start: Scopes = ()) -> Regions:
    summaries: dict[Scopes, Regions] = frame.remember("regions", dict)
    if start not in summaries:
        summaries[start] = Regions()  # A recursive call opens nothing new.
        summaries[start] = _Paths(frame).through(frame.node.body, start)
    return summaries[start]


MANAGERS = Managers(regions)


def _join(one: _State, other: _State) -> _State:
    """A scope encloses a point if it does so on any path."""
    if one == other:
        return one
    unsure = one.unsure | other.unsure | (set(one.scopes) ^ set(other.scopes))
    # Points keep these sets, and in a long function the copies of one would take much memory.
    if len(unsure) in (len(one.unsure), len(other.unsure)):
        unsure = max(one.unsure, other.unsure, key=len)
    return _State(tuple(dict.fromkeys(one.scopes + other.scopes)), unsure)


def _is_point(step: Step, frame: Frame) -> bool:
    if step.kind == "loop":
        return step.on_error is not None or call_behind(step.node, frame) is not None
    return step.kind in ("run", "enter") and type(step.node) not in (Assign, Jump)


def _asked(test: Step) -> tuple[Node, Step | None]:
    """What a test asks about, and where it goes if that is false."""
    match test.node:
        case Operation(operator="is" | "==", operands=[subject, Constant(value=value)]):
            return subject, test.other if value else test.next
        case Operation(operator="is not" | "!=", operands=[subject, Constant(value=value)]):
            return subject, test.next if value else test.other
    return test.node, test.other


class _Paths:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.effects = Effects(frame, MANAGERS)
        self.regions = Regions(releases=self.effects.releases)

    def through(self, body: list[Node], start: Scopes, block: Function | None = None) -> Regions:
        frame, found, graph = self.frame, self.regions, graph_of(body, self.frame)
        steps = steps_of(body, frame)
        # All at once, since a test asks about the releases that come after it.
        if opens_scopes(frame) and list(filter(self.effects.at, steps)):
            states = solve(graph.entry, _State(start), self._transfer, _join)
        else:
            states = dict.fromkeys(steps, _State(start))
        is_plain = self.effects.is_plain and not self.effects.guards
        for step, state in states.items():
            if not _is_point(step, frame):
                continue
            if is_plain and step.kind == "run" and type(step.node) is not Yield:
                found.points.append(Point(step, frame, start, None, block))
            else:
                self._note(step, state, block)
        distinct = {state.scopes for state in states.values()}
        if any(each.is_explicit for scopes in distinct for each in of_kind(Hold, scopes)):
            for step, state in states.items():
                found.edges[step] = [(to, new.scopes) for to, new in self._transfer(step, state)]
        if block is None and (end := states.get(graph.end)):
            found.left_open = tuple(e for e in end.scopes if self._is_left_open(e, end, states))
        return found

    def _is_left_open(self, scope: Scope, end: _State, states: dict[Step, _State]) -> bool:
        """A release counts even if some path skips it, and a hold if the result tells of it."""
        if isinstance(scope, Hold) and (
            not scope.lock.is_catalogued or is_left_to_callback(scope.lock, self.frame)
        ):
            return False
        if scope not in end.unsure or (isinstance(scope, Release) and scope.lock):
            return True
        results = [
            step.node.value
            for step, state in (states.items() if isinstance(scope, Hold) else ())
            if isinstance(step.node, Jump) and step.node.kind == "return" and step.kind == "run"
            if scope in state.scopes
        ]
        return bool(results) and all(
            getattr(each, "value", None) is True or spelling(each) in self.effects.flags
            for each in results
        )

    def _note(self, step: Step, state: _State, block: Function | None) -> None:
        frame, effect, node, found = self.frame, self.effects.at(step), step.node, self.regions
        scopes = self.effects.guarded(step, state.scopes)
        if not (effect.takes and isinstance(node, Call)):
            found.points.append(Point(step, frame, scopes, None, block, state.unsure))
        for lock in effect.takes:
            found.points.append(Point(step, frame, scopes, lock, block, state.unsure))
        if type(node) is Yield or effect.runs_block:
            found.at_yields.append(push(scopes, *effect.encloses))
        if type(node) is Call and node.block and runs_elsewhere(node, frame):
            # A task stays under the masks of its thread.
            masks = of_kind(Mask, scopes) if effect.encloses else []
            self.through(node.block.body, push(tuple(masks), *effect.encloses), node.block)

    def _transfer(self, step: Step, state: _State) -> Iterator[tuple[Step, _State]]:
        effect = self.effects.at(step)
        if effect is NOTHING and step.kind == "run" and type(step.node) is not Await:
            yield from [(each, state) for each in (step.next, step.on_error) if each]
            return
        after = state.without(of_kind(Shield, state.scopes)) if effect.lowers_shields else state
        after = after.having(push(after.scopes, *effect.opens)) if effect.opens else after
        if step.kind == "leave":
            after = after.without(self.effects.ended_by(step.node, after.scopes))
        for target in successors(step, self.frame):
            if step.kind == "enter" and target is step.next:
                yield target, after.having(push(after.scopes, *effect.encloses))
            elif step.kind == "test":
                yield target, after.without(self._not_held(step, target, state))
            else:
                yield target, after
        # An acquire that fails holds nothing, and a release is taken to work.
        failed = after if effect.releases else state
        if isinstance(step.node, Await):  # `await wait_for(lock.acquire(), 1)`
            holds = of_kind(Hold, state.scopes)
            failed = state.without(each for each in holds if step.node.contains(each.site.node))
        yield from ((each, failed) for each in on_failure(step))

    def _not_held(self, test: Step, target: Step, state: _State) -> Iterator[Hold]:
        """The holds that one way out of a test shows not to have been taken."""
        if not (holds := [e for e in state.scopes if type(e) is Hold and e.is_explicit]):
            return
        subject, when_false = _asked(test)
        flagged = self.effects.flags.get(spelling(subject))
        for hold in holds:
            if test.node.contains(hold.site.node) or (
                flagged and flagged.identity == hold.lock.identity
            ):
                yield from [hold] if target is when_false else []
                continue
            # `if held: lock.release()` pairs with whatever condition took the lock.
            condition, arm = self._releasing_arm(test.owner, hold)
            is_paired = hold in state.unsure or test.context.is_final
            is_skipping = arm and not any(each.contains(target.node) for each in (*condition, *arm))
            if is_skipping and (is_paired or self._asks_about(condition, hold)):
                yield hold

    def _releasing_arm(self, owner: Node | None, hold: Hold) -> tuple[list[Node], Sequence[Node]]:
        match owner:
            case Branch():
                condition, arms = [owner.test], [owner.then, owner.orelse]
            case Operation(operands=[first, second]):
                condition, arms = [first], [[second]]
            case _:
                return [], ()
        nodes = self.effects.released_by(hold.lock, within=owner)
        found = [arm for arm in arms if any(each.contains(n) for each in arm for n in nodes)]
        is_one_sided = len(found) == 1 and not isinstance(found[0][-1], Jump | Raise)
        return condition, found[0] if is_one_sided else ()

    def _asks_about(self, condition: list[Node], hold: Hold) -> bool:
        """Whether a test is of the lock itself, or of a flag that this function sets."""
        lock, bindings = spelling(hold.lock.ref.node), self.frame.bindings
        for node in walk(condition):
            name = spelling(receiver_of(node) if isinstance(node, Call) else node)
            setters = [
                *(e.node for e in bindings.names.get(name, ())),
                *bindings.attributes.get(name, ()),
            ]
            values = (each.value for each in setters if isinstance(each, Assign) and each.value)
            if name == lock or any(
                isinstance(each, Constant) or each.contains(hold.site.node) for each in values
            ):
                return True
        return False

"""What calls, `with` statements and Ruby blocks do to the scopes on a path."""

from collections.abc import Sequence
from dataclasses import replace

from lint_retry.analysis.effort import Effort, call_effort
from lint_retry.analysis.prefilter import topics
from lint_retry.analysis.regions.contexts import shared_frame
from lint_retry.analysis.regions.locks import Lock, guessed_lock, lock_of
from lint_retry.analysis.regions.openings import opened_by
from lint_retry.analysis.regions.paths import PathWalker, Regions, State, without
from lint_retry.analysis.regions.scopes import (
    Hold,
    Mask,
    Release,
    Scope,
    Scopes,
    Shield,
    of_kind,
    push,
)
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Generator, truth
from lint_retry.analysis.vocabulary import vocabulary
from lint_retry.catalog import schema
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Call,
    Constant,
    Function,
    Name,
    Node,
    Operation,
    With,
    Yield,
    called_name,
    is_definition,
    receiver_of,
    spelling,
)

_CONTAINER_METHODS = {
    "get",
    "pop",
    "popleft",
    "add",
    "discard",
    "set",
    "update",
    "notify",
    "notify_all",
}
_STORED_BLOCKS = {"lambda", "proc", "Proc.new", "trap", "Signal.trap", "at_exit"}


def regions(frame: Frame, start: Scopes = ()) -> Regions:
    summaries: dict[tuple[Frame, Scopes], Regions] = frame.world.remember("regions", dict)
    if (frame, start) not in summaries:
        summaries[frame, start] = Regions()  # A recursive call opens nothing new.
        walker = _Walker(frame)
        walker.regions.at_end = walker.block(frame.node.body, start)
        summaries[frame, start] = walker.regions
    return summaries[frame, start]


def _left_open(frame: Frame | None) -> Scopes:
    """The scopes in which a function leaves its caller, however it returns."""
    found = regions(frame) if frame else Regions()
    return _common([*found.at_returns, *([] if found.at_end is None else [found.at_end])])


def _common(states: list[Scopes]) -> Scopes:
    first, *others = states or [()]
    return tuple(each for each in first if all(each in other for other in others))


class _Walker(PathWalker):
    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.known = vocabulary(frame.catalog)
        self.topics = topics(frame.source, frame.world.project)
        self.assigned: set[Node | None] = set()

    def visit(self, node: Node, state: Scopes) -> State:
        match node:
            case Name() | Constant():
                return state
            case Call():
                return self._call(node, state)
            case Await():
                return self._await(node, state)
            case With():
                return self._with(node, state)
            case Yield():
                after = self.block(node.values, state)
                if after is not None:
                    self.note(node, after)
                    self.may_fail(node, after, is_suspension=not self.frame.is_ruby)
                    self.regions.at_yields.append(after)
                return after
            case Assign():
                self.assigned.add(node.value.value if isinstance(node.value, Await) else node.value)
                return self._assign(node, state)
        return state if is_definition(node) else super().visit(node, state)

    def _assign(self, node: Assign, state: Scopes) -> State:
        """After `scope.shield = ...` or `scope.deadline = ...`, nothing is known of a shield."""
        target = node.targets[0] if node.targets else None
        if isinstance(target, Attribute) and target.name in ("shield", "deadline"):
            state = tuple(each for each in state if not isinstance(each, Shield))
        return super().visit(node, state)

    def arms(self, test: Node, state: Scopes) -> tuple[State, State]:
        if isinstance(test, Operation) and test.operator == "not":
            return self.arms(test.operands[0], state)[::-1]
        then, orelse = super().arms(test, state)
        # An acquire that is tested holds the lock only where it succeeded.
        taken = [each for each in of_kind(Hold, orelse or ()) if each not in state]
        return then, without(orelse, taken)

    def _await(self, node: Await, state: Scopes) -> State:
        call = node.value if isinstance(node.value, Call) else None
        before = self._operands(call, state) if call else self.visit(node.value, state)
        if before is None:
            return None
        self.note(node, before)
        self.may_fail(node, before, is_suspension=True)
        return self._effects(call, before, is_awaited=True) if call else before

    def _operands(self, call: Call, state: Scopes) -> State:
        entry = self._scope_entry(call)
        passed = calls.arguments(call, self.frame) if entry and entry.guards else None
        if not (entry and entry.guards and passed and (guarded := passed.get(entry.guards))):
            return self.block([call.callee, *call.arguments], state)
        opened = opened_by(entry, self.frame.ref(call), passed)
        return self._enclosed(opened, [Await(call.start, call.end, guarded.expression)], state)

    def _scope_entry(self, call: Call) -> schema.Scope | None:
        if called_name(call) not in self.known.scope_names:
            return None
        return self.frame.catalog.scopes.get(calls.callee_path(call, self.frame))

    def _call(self, call: Call, state: Scopes) -> State:
        before = self._operands(call, state)
        if before is None:
            return None
        if call.block:
            return self._block(call, call.block, before)
        if of_kind(Hold, before) and not self._is_harmless(call):
            self.may_fail(call, before)
        return self._effects(call, before)

    def _is_harmless(self, call: Call) -> bool:
        if call_effort(call, self.frame, is_result_used=True) < Effort.LOOKUP:
            return True
        if called_name(call) not in _CONTAINER_METHODS:
            return False
        is_known = self.frame.value(receiver_of(call)) is not None
        return is_known and not self.frame.catalog.blocking(calls.callee_path(call, self.frame))

    def _effects(self, call: Call, state: Scopes, *, is_awaited: bool = False) -> Scopes:
        frame, site, name = self.frame, self.frame.ref(call), called_name(call)
        lock = self._receiver_lock(call)
        is_taken = lock is not None and name in lock.kind.acquire and not self._only_tries(call)
        self.note(call, state, is_awaited=is_awaited, takes=lock if is_taken else None)
        if lock and name in lock.kind.release:
            self.regions.releases.append((call, lock))
            return push(state, Release(site, lock))
        if lock:
            is_held = is_taken and (call not in self.assigned or not call.arguments)
            return push(state, Hold(site, lock, is_explicit=True)) if is_held else state
        if (entry := self._scope_entry(call)) and (entry.reader or entry.is_switch):
            return push(state, *opened_by(entry, site, calls.arguments(call, frame)))
        inner = self._opener(call)
        if inner is None or inner.is_generator or inner.is_async != is_awaited:
            return state
        return push(state, *self._moved(_left_open(inner), call))

    def _opener(self, call: Call) -> Frame | None:
        """Resolving a call may parse another file, so only likely names are resolved."""
        is_likely = called_name(call).rstrip("?!") in self.topics.openers
        return shared_frame(calls.called_frame(call, self.frame)) if is_likely else None

    def _receiver_lock(self, call: Call) -> Lock | None:
        name, receiver = called_name(call), receiver_of(call)
        is_locking = name in self.known.acquires or name in self.known.releases
        return lock_of(self.frame.ref(receiver)) if is_locking and receiver else None

    def _only_tries(self, call: Call) -> bool:
        passed = calls.arguments(call, self.frame)
        flag = passed.keywords.get("blocking") or passed.keywords.get("block")
        flag = flag or next(iter(passed.positional), None)
        return flag is not None and truth(flag.value) is not True

    def _moved(self, scopes: Sequence[Scope], node: Node) -> list[Scope]:
        """A helper's scopes, as opened by the node that calls or enters it."""
        return [replace(each, site=self.frame.ref(node)) for each in scopes]

    def _enclosed(self, opened: Sequence[Scope], body: Sequence[Node], state: Scopes) -> State:
        opened = [
            replace(each, is_explicit=False) if isinstance(each, Hold) else each for each in opened
        ]
        returns = self.regions.at_returns
        first = len(returns)
        inside = push(state, *opened)
        after = self.repeated(body, inside) if self.frame.is_ruby else self.block(body, inside)
        returns[first:] = [without(each, opened) or () for each in returns[first:]]
        self.jumps[:] = [without(each, opened) or () for each in self.jumps]
        return without(after, opened)

    def _with(self, node: With, state: Scopes) -> State:
        manager = node.manager
        before = (
            self._operands(manager, state)
            if isinstance(manager, Call)
            else self.visit(manager, state)
        )
        if before is None:
            return None
        if isinstance(manager, Call):
            self.note(manager, before, is_awaited=node.is_async)
        opened = self._opened_by_with(node)
        self.note(node, before)
        for hold in of_kind(Hold, tuple(opened)):
            self.note(manager, before, takes=hold.lock)
        if node.is_async:
            self.may_fail(node, before, is_suspension=True)
        return self._enclosed(opened, node.body, before)

    def _opened_by_with(self, node: With) -> Sequence[Scope]:
        manager, ref = node.manager, self.frame.ref(node.manager)
        likely = (self.topics.managers, self.topics.openers, self.known.scope_names)
        if isinstance(manager, Call) and not any(called_name(manager) in each for each in likely):
            return ()
        lock = lock_of(ref) or (None if node.is_async else guessed_lock(ref))
        return [Hold(ref, lock)] if lock else self._moved(self._opened_by_manager(manager), manager)

    def _opened_by_manager(self, manager: Node) -> Sequence[Scope]:
        frame, value = self.frame, self.frame.value(manager)
        if isinstance(value, External):
            step = value.steps[-1] if value.steps and value.path.endswith("()") else None
            entry = frame.catalog.scopes.get(step.callee if step else value.path)
            return opened_by(entry, frame.ref(manager), value.arguments) if entry else ()
        if isinstance(value, Generator):
            return _common(regions(shared_frame(value.frame) or value.frame).at_yields)
        return _left_open(
            shared_frame(calls.special_method(value, frame, "__enter__", "__aenter__"))
        )

    def _block(self, call: Call, block: Function, state: Scopes) -> State:
        frame, site, name = self.frame, self.frame.ref(call), called_name(call)
        lock = self._receiver_lock(call)
        lock = lock if lock and name in lock.kind.hold else None
        self.note(call, state, takes=lock)
        opened: Sequence[Scope] = ()
        if lock:
            opened = [Hold(site, lock)]
        elif entry := self._scope_entry(call):
            opened = opened_by(entry, site, calls.arguments(call, frame))
        elif inner := self._opener(call):
            opened = self._moved(_common(regions(inner).at_yields), call)
        is_spawn = name in self.known.spawns and frame.catalog.spawns.get(
            calls.callee_path(call, frame)
        )
        if is_spawn or spelling(call) in _STORED_BLOCKS:
            # The block runs somewhere else. A task stays under the masks of its thread.
            outer, self.spawned_in = self.spawned_in, block
            self._enclosed(opened, block.body, tuple(of_kind(Mask, state)) if opened else ())
            self.spawned_in = outer
            return state
        after = self._enclosed(opened, block.body, state)
        return state if after is None else after

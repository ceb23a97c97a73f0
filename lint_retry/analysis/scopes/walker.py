"""What calls, `with` statements and Ruby blocks do to the scopes on a path."""

from collections.abc import Sequence
from functools import cached_property

from lint_retry.analysis.effort import Effort, call_effort, statements_of
from lint_retry.analysis.retries.wrappers import block_calls
from lint_retry.analysis.scopes import managers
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
from lint_retry.analysis.scopes.locks import Lock, lock_called, only_tries
from lint_retry.analysis.scopes.openings import opened_by
from lint_retry.analysis.scopes.paths import PathWalker, Regions, State, without
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of, truth
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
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
    walk,
)

_CONTAINER_METHODS = ("get", "pop", "popleft", "add", "discard", "set", "update", "notify")
_STORED_BLOCKS = ("lambda", "proc", "Proc.new", "trap", "Signal.trap", "at_exit")


def regions(frame: Frame, start: Scopes = ()) -> Regions:
    summaries: dict[tuple[Frame, Scopes], Regions] = frame.world.remember("regions", dict)
    if (frame, start) not in summaries:
        summaries[frame, start] = Regions()  # A recursive call opens nothing new.
        walker = _Walker(frame)
        walker.regions.at_end = walker.block(frame.node.body, start)
        summaries[frame, start] = walker.regions
    return summaries[frame, start]


class _Walker(PathWalker):
    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.known = vocabulary(frame.catalog)
        self.block_calls = block_calls(frame.function) if frame.function and frame.is_ruby else ()
        self.assigned: set[Node | None] = set()
        self.until_exit: list[Scope] = []
        """Scopes opened inside a `with` that end with it, as an `ExitStack`'s do."""

    def visit(self, node: Node, state: Scopes) -> State:
        match node:
            case Name() | Constant():
                return state
            case Call():
                before = self._operands(node, state)
                return None if before is None else self._call(node, before)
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
            case Assign(targets=[Attribute(name="shield" | "deadline") as setting]):
                return self._reconfigure(node, setting, state)
            case Assign():
                self.assigned.add(node.value.value if isinstance(node.value, Await) else node.value)
        return state if is_definition(node) else super().visit(node, state)

    def arms(self, test: Node, state: Scopes) -> tuple[State, State]:
        if isinstance(test, Operation) and test.operator == "not":
            return self.arms(test.operands[0], state)[::-1]
        then, orelse = super().arms(test, state)
        # An acquire that is tested holds the lock only where it succeeded.
        taken = [each for each in of_kind(Hold, orelse or ()) if each not in state]
        return then, without(orelse, taken)

    def _reconfigure(self, node: Assign, setting: Attribute, state: Scopes) -> State:
        """`scope.shield = True` raises a shield. After any other change, none is known."""
        maker = path_of(self.frame.value(setting.owner)).removesuffix("()")
        entry = self.frame.catalog.scopes.get(maker)
        is_raised = setting.name == "shield" and truth(self.frame.value(node.value))
        if is_raised and entry and entry.kind == "shield":
            return self._open_until_exit([Shield(self.frame.ref(node))], state)
        return without(state, of_kind(Shield, state))

    def _open_until_exit(self, opened: Sequence[Scope], state: Scopes) -> Scopes:
        self.until_exit += opened
        return push(state, *opened)

    def _await(self, node: Await, state: Scopes) -> State:
        call = node.value if isinstance(node.value, Call) else None
        before = self._operands(call, state) if call else self.visit(node.value, state)
        if before is None:
            return None
        self.note(node, before)
        if not (
            call and called_name(call) in self.known.releases and lock_called(call, self.frame)
        ):
            self.may_fail(node, before, is_suspension=True)
        return self._effects(call, before, is_awaited=True) if call else before

    def _operands(self, call: Call, state: Scopes) -> State:
        entry = self._scope_entry(call)
        if entry and entry.guards:
            passed = calls.arguments(call, self.frame)
            if guarded := passed.get(entry.guards):
                opened = opened_by(entry, self.frame.ref(call), passed)
                awaited = Await(call.start, call.end, guarded.expression)
                return self._enclosed(opened, [awaited], state)
        return self.block([call.callee, *call.arguments], state)

    def _scope_entry(self, call: Call) -> schema.Scope | None:
        if calls.original_name(call, self.frame) not in self.known.scope_names:
            return None
        return self.frame.catalog.scopes.get(calls.callee_path(call, self.frame))

    def _opener(self, call: Call) -> Frame | None:
        is_likely = calls.original_name(call, self.frame) in self.frame.world.project.openers
        return calls.called_frame(call, self.frame) if is_likely else None

    def _call(self, call: Call, state: Scopes) -> State:
        runs_block = Yield(call.start, call.end, [])
        if call.block:
            return self._block(call, call.block, state)
        if call in self.block_calls:
            return self.visit(runs_block, state)
        if any(each in self.block_calls for each in call.arguments):
            # `synchronize(&block)` is `synchronize { yield }`.
            return self._block(call, Function(0, 0, "block", "block", [], [runs_block]), state)
        if of_kind(Hold, state) and not self._is_harmless(call):
            self.may_fail(call, state)
        return self._effects(call, state)

    @cached_property
    def statements(self) -> set[Node]:
        body = self.frame.node.body
        return {*body, *(each for node in walk(body) for each in statements_of(node))}

    def _is_harmless(self, call: Call) -> bool:
        is_used = not self.frame.is_ruby or call not in self.statements
        if call_effort(call, self.frame, is_result_used=is_used) < Effort.LOOKUP:
            return True
        if called_name(call).removesuffix("_all") not in _CONTAINER_METHODS:
            return False
        is_known = self.frame.value(receiver_of(call)) is not None
        return is_known and not self.frame.catalog.blocking(calls.callee_path(call, self.frame))

    def _effects(self, call: Call, state: Scopes, *, is_awaited: bool = False) -> Scopes:
        frame, site, name = self.frame, self.frame.ref(call), called_name(call)
        if lock := lock_called(call, frame):
            return self._locking(call, lock, state, is_awaited=is_awaited)
        self.note(call, state, is_awaited=is_awaited)
        if name in ("enter_context", "enter_async_context") and call.arguments:
            manager = frame.ref(call.arguments[0])
            return self._open_until_exit(managers.opened_by_manager(manager), state)
        if (entry := self._scope_entry(call)) and (entry.reader or entry.is_switch):
            return push(state, *opened_by(entry, site, calls.arguments(call, frame)))
        inner = self._opener(call)
        if inner is None or inner.is_generator or inner.is_async != is_awaited:
            return state
        return push(state, *managers.left_open(inner, site))

    def _locking(self, call: Call, lock: Lock, state: Scopes, *, is_awaited: bool) -> Scopes:
        site, name = self.frame.ref(call), called_name(call)
        is_taken = name in lock.kind.acquire and not only_tries(call, self.frame)
        self.note(call, state, is_awaited=is_awaited, takes=lock if is_taken else None)
        if name in lock.kind.release:
            self.regions.releases.append((call, lock))
            return push(state, Release(site, lock))
        # `held = lock.acquire(timeout=1)` may have failed, and we do not follow `held`.
        is_held = is_taken and (call not in self.assigned or not call.arguments)
        return push(state, Hold(site, lock, is_explicit=True)) if is_held else state

    def _enclosed(self, opened: Sequence[Scope], body: Sequence[Node], state: Scopes) -> State:
        returns, first_inner = self.regions.at_returns, len(self.until_exit)
        first_return, inside = len(returns), push(state, *opened)
        after = self.repeated(body, inside) if self.frame.is_ruby else self.block(body, inside)
        ended = [*opened, *self.until_exit[first_inner:]]
        returns[first_return:] = [without(each, ended) or () for each in returns[first_return:]]
        self.jumps[:] = [without(each, ended) or () for each in self.jumps]
        return without(after, ended)

    def _with(self, node: With, state: Scopes) -> State:
        manager = node.manager
        is_call = isinstance(manager, Call)
        before = self.block(manager.children() if is_call else [manager], state)
        if before is None:
            return None
        if is_call:
            self.note(manager, before, is_awaited=node.is_async)
        opened = managers.opened_by_manager(self.frame.ref(manager), may_guess=not node.is_async)
        self.note(node, before)
        for hold in of_kind(Hold, opened):
            self.note(manager, before, takes=hold.lock)
        if node.is_async:
            self.may_fail(node, before, is_suspension=True)
        return self._enclosed(opened, node.body, before)

    def _block(self, call: Call, block: Function, state: Scopes) -> State:
        frame, site, name = self.frame, self.frame.ref(call), called_name(call)
        lock = lock_called(call, frame)
        lock = lock if lock and name in lock.kind.hold else None
        self.note(call, state, takes=lock)
        opened: Sequence[Scope]
        if lock:
            opened = [Hold(site, lock)]
        elif entry := self._scope_entry(call):
            opened = opened_by(entry, site, calls.arguments(call, frame))
        else:
            is_wrapper = frame.world.files_where("runs-block", name)
            inner = calls.called_frame(call, frame) if is_wrapper else None
            opened = managers.around_yield(inner, site)
        spawns = name in self.known.spawns and frame.catalog.spawns.get(
            calls.callee_path(call, frame)
        )
        if not spawns and spelling(call) not in _STORED_BLOCKS:
            after = self._enclosed(opened, block.body, state)
            return state if after is None else after
        # The block runs somewhere else. A task stays under the masks of its thread.
        outer, self.spawned_in = self.spawned_in, block
        self._enclosed(opened, block.body, tuple(of_kind(Mask, state)) if opened else ())
        self.spawned_in = outer
        return state

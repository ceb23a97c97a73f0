"""What a call, a `with` or a block does to the scopes on its path."""

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.wrapping import block_calls
from lint_retry.analysis.scopes.kinds import Hold, Release, Scope, Scopes, Shield, of_kind, push
from lint_retry.analysis.scopes.locks import Lock, keyed_lock, lock_called, paired_lock
from lint_retry.analysis.scopes.managers import Managers
from lint_retry.analysis.scopes.openings import opened_by, request_task
from lint_retry.analysis.scopes.pairing import gives_back
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of, truth
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.outline import BLOCK, WITH
from lint_retry.model.tree import Assign, Attribute, Call, Node, With, called_name, spelling, walk


class Effect(Struct, frozen=True):
    opens: Sequence[Scope] = ()
    """For whatever follows."""
    encloses: Sequence[Scope] = ()
    """For the body of the `with` or the block."""
    takes: Sequence[Lock] = ()
    """The locks that it takes itself, or tries to."""
    lowers_shields: bool = False
    runs_block: bool = False
    """It runs the block that this function was given."""

    @property
    def releases(self) -> bool:
        return any(isinstance(each, Release) for each in self.opens)

    def __bool__(self) -> bool:
        return bool(self.opens or self.encloses or self.lowers_shields)


NOTHING = Effect()


def opens_scopes(frame: Frame) -> bool:
    """Whether anything in a function could. If not, its calls need not be resolved for that."""
    project = frame.world.project

    def words() -> set[str]:
        known = vocabulary(frame.catalog)
        return {WITH, "shield", *known.acquires, *known.releases, *known.scope_names}

    def find() -> bool:
        if frame.mentions(project.remember(("opening", frame.catalog), words)):
            return True
        return frame.mentions(project.openers) or (
            BLOCK in frame.node.mentions and any(_may_wrap(e, frame) for e in _with_blocks(frame))
        )

    return frame.world.remember(("opens scopes", frame.node), find)


def _with_blocks(frame: Frame) -> list[Call]:
    def find() -> list[Call]:
        return [each for each in walk(frame.node.body) if type(each) is Call and each.block]

    return frame.once(("with blocks", frame.node), find)


def _may_wrap(node: Call, frame: Frame) -> bool:
    """Whether a block is a route, or is given to what may be a method of the project."""
    is_own = frame.world.files_where("runs-block", called_name(node))
    return bool(is_own or request_task(node, frame))


class Effects:
    """Each node's effect is found once, since scopes compare by identity."""

    def __init__(self, frame: Frame, managers: Managers) -> None:
        self.frame = frame
        self.releases: list[tuple[Node, Lock]] = []
        """In the order of the code."""
        self.flags: dict[str, Lock] = {}
        """The variables and attributes that say whether a lock was got."""
        self._borrowed: dict[Hashable, Hold] = {}
        """The latest hold of each lock whose release the lock itself may not show."""
        self._managers = managers
        self._known = vocabulary(frame.catalog)
        self._block_calls = _block_calls(frame)
        self.is_plain = not opens_scopes(frame) and not self._block_calls
        """No step has an effect."""
        self.guards = list(self._guards()) if frame.mentions(self._known.guards) else []
        self._found: dict[Node, Effect] = {}
        self._until_exit: list[Scope] = []
        """Scopes opened inside a `with` that end with it, as an `ExitStack`'s do."""

    def at(self, step: Step) -> Effect:
        if self.is_plain or step.kind not in ("run", "enter"):
            return NOTHING
        if step.node not in self._found:
            self._found[step.node] = effect = self._effect(step)
            for scope in effect.opens:
                self._note(scope, step)
        return self._found[step.node]

    def _note(self, scope: Scope, step: Step) -> None:
        if isinstance(scope, Release) and scope.lock:
            insort(self.releases, (step.node, scope.lock), key=_start)
        if not (isinstance(scope, Hold) and scope.is_explicit):
            return
        lock = scope.lock
        if lock.taken_by != scope.site or lock.kind.keyed_with or not lock.is_catalogued:
            self._borrowed[lock.identity] = scope
        if store := _stored_by(step):
            self.flags |= dict.fromkeys(map(spelling, store.targets), lock)

    def ended_by(self, statement: Node, scopes: Scopes) -> list[Scope]:
        """Its own scopes, and its own lock if the body has let go of that and taken it again."""
        own = self._found.get(statement, NOTHING).encloses
        locks = {each.lock.identity for each in own if isinstance(each, Hold)}
        again = (each for each in of_kind(Hold, scopes) if each.lock.identity in locks)
        return [*own, *(e for e in (*self._until_exit, *again) if statement.contains(e.site.node))]

    def released_by(self, lock: Lock, within: Node) -> list[Node]:
        first, last = (
            bisect_left(self.releases, at, key=_start) for at in (within.start, within.end)
        )
        return [node for node, each in self.releases[first:last] if each.identity == lock.identity]

    def guarded(self, step: Step, scopes: Scopes) -> Scopes:
        """The argument of `wait_for` is awaited under its timeout."""
        for argument, opened in self.guards:
            if argument.contains(step.node):
                scopes = push(scopes, *opened)
        return scopes

    def _guards(self) -> Iterator[tuple[Node, list[Scope]]]:
        frame, names = self.frame, self._known.scope_names

        def find() -> list[Call]:
            made = (each for each in walk(frame.node.body) if type(each) is Call)
            return [each for each in made if calls.original_name(each, frame) in names]

        for call in frame.once(("scope calls", frame.node), find):
            if (entry := self._scope_entry(call)) and entry.guards:
                passed = calls.arguments(call, frame)
                if argument := passed.get(entry.guards):
                    yield argument.expression, opened_by(entry, frame.ref(call), passed)

    def _effect(self, step: Step) -> Effect:
        frame = self.frame
        match node := step.node:
            case With():
                opened = self._managers.opened_by(frame.ref(node.manager))
                return Effect(encloses=opened, takes=[each.lock for each in of_kind(Hold, opened)])
            case Call() if node.block:
                return self._block(node)
            case Call() if node in self._block_calls:
                return Effect(runs_block=True)
            case Call() if self._block_calls and any(
                e in self._block_calls for e in node.arguments
            ):
                return replace(self._block(node), runs_block=True)  # `synchronize(&block)`
            case Call():
                return self._call(node, step)
            case Assign(targets=[Attribute(name="shield" | "deadline") as setting]):
                return self._reconfigure(node, setting)
        return NOTHING

    def _reconfigure(self, node: Assign, setting: Attribute) -> Effect:
        """`scope.shield = True` raises a shield. After any other change, none is known."""
        maker = path_of(self.frame.value(setting.owner)).removesuffix("()")
        entry = self.frame.catalog.scopes.get(maker)
        is_raised = setting.name == "shield" and truth(self.frame.value(node.value))
        if is_raised and entry and entry.kind == "shield":
            return self._open_until_exit([Shield(self.frame.ref(node))])
        return Effect(lowers_shields=True)

    def _open_until_exit(self, opened: Sequence[Scope]) -> Effect:
        self._until_exit += opened
        return Effect(opened)

    def _scope_entry(self, call: Call) -> schema.Scope | None:
        if calls.original_name(call, self.frame) not in self._known.scope_names:
            return None
        return self.frame.catalog.scopes.get(calls.callee_path(call, self.frame))

    def _call(self, call: Call, step: Step) -> Effect:
        frame, site = self.frame, self.frame.ref(call)
        if lock := lock_called(call, frame) or keyed_lock(call, frame):
            return self._locking(call, lock, step)
        if ended := [e for e in self._borrowed.values() if gives_back(step, e, self.flags)]:
            return Effect([Release(site, each.lock) for each in ended])
        if called_name(call) in ("enter_context", "enter_async_context") and call.arguments:
            return self._open_until_exit(self._managers.opened_by(frame.ref(call.arguments[0])))
        if (entry := self._scope_entry(call)) and (entry.reader or entry.is_switch):
            return Effect(opened_by(entry, site, calls.arguments(call, frame)))
        is_likely = calls.original_name(call, frame) in frame.world.project.openers
        inner = calls.called_frame(call, frame) if is_likely else None
        is_run = inner and not inner.is_generator and inner.is_async == step.is_awaited
        if opened := self._managers.left_open(inner, site) if is_run else ():
            return Effect(opened)
        lock = paired_lock(call, frame)
        return self._locking(call, lock, step) if lock else NOTHING

    def _locking(self, call: Call, lock: Lock, step: Step) -> Effect:
        site, name, kind = self.frame.ref(call), called_name(call), lock.kind
        if name in kind.release:
            return Effect([Release(site, lock)])
        lock = replace(lock, taken_by=site)
        # A coroutine that is only made, as for a task, has taken nothing yet.
        is_lazy = kind.blocks == "task" if lock.is_catalogued else step.use == "used"
        is_deferred = is_lazy and not (step.is_awaited or self.frame.is_ruby)
        is_ignored = (lock.is_tried and step.use == "dropped") or _is_lost(step)
        if name not in (*kind.acquire, *kind.tries) or is_deferred or is_ignored:
            return NOTHING
        if step.next and getattr(step.next.node, "manager", None) is call:  # `with lock.acquire():`
            return replace(self._open_until_exit([Hold(site, lock)]), takes=[lock])
        return Effect([Hold(site, lock, is_explicit=True)], takes=[lock])

    def _block(self, call: Call) -> Effect:
        frame, site, name = self.frame, self.frame.ref(call), called_name(call)
        if (lock := lock_called(call, frame)) and name in lock.kind.hold:
            return Effect(encloses=[Hold(site, lock)], takes=[lock])
        if entry := self._scope_entry(call):
            return Effect(encloses=opened_by(entry, site, calls.arguments(call, frame)))
        if task := request_task(call, frame):
            return Effect(encloses=task)
        is_own = frame.world.files_where("runs-block", name)
        inner = calls.called_frame(call, frame) if is_own else None
        return Effect(encloses=self._managers.around_yield(inner, site))


def _block_calls(frame: Frame) -> Sequence[Node]:
    function = frame.function
    if function and function.parameters and function.parameters[-1].kind == "&":
        return frame.once(("block calls", function), lambda: block_calls(function))
    return ()


def _stored_by(acquire: Step) -> Assign | None:
    """The assignment whose value has an acquire in it."""
    step = acquire.next
    while step and step.kind == "run" and step.node.contains(acquire.node):
        if isinstance(step.node, Assign):
            return step.node
        step = step.next
    return None


def _is_lost(acquire: Step) -> bool:
    """Its result is stored in a form that is not followed, as in `failed = not lock.acquire()`."""
    store = _stored_by(acquire)
    return bool(store) and acquire.use != "assigned" and spelling(store and store.value) != "bool"


def _start(release: tuple[Node, Lock]) -> int:
    return release[0].start

"""Which lock an expression is."""

from collections.abc import Hashable
from functools import cached_property

from msgspec import Struct

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    External,
    Instance,
    Known,
    Ref,
    Type,
    number,
    path_of,
    truth,
)
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.shapes import shape_of
from lint_retry.model.tree import (
    Attribute,
    Call,
    Keyword,
    Name,
    Node,
    Operation,
    With,
    called_name,
    is_loop,
    receiver_of,
    spelling,
    walk,
)

_ANY_OBJECT = "?"


class Lock(Struct, frozen=True, eq=False, dict=True):
    kind: schema.Lock
    identity: Hashable
    ref: Ref
    made_at: Ref | None = None
    capacity: float | None = 1
    """How many may hold it at once, if that is known."""
    taken_by: Ref | None = None
    """The call that takes it, unless a `with` or a block does."""

    @property
    def is_catalogued(self) -> bool:
        """If not, it is known only by a pair of calls that take and release it."""
        return _ANY_OBJECT not in self.kind.objects

    @property
    def is_guess(self) -> bool:
        """Not even its class is known."""
        return not (self.is_catalogued or isinstance(self.ref.value, Instance | Type))

    @property
    def is_tried(self) -> bool:
        """Its taker does not wait for it, or may not."""
        site = self.taken_by
        if site is None or not isinstance(call := site.node, Call):
            return False
        blocking = schema.Parameter(keyword="blocking", position=1)
        flag = calls.arguments(call, site.frame).get(blocking)
        is_unset = flag is not None and truth(flag.value) is not True
        return is_unset or called_name(call) in self.kind.tries

    @property
    def expires(self) -> bool | None:
        """Whether it is freed some time after its holder dies. None if that is not known."""
        value = self.ref.value
        if not (self.kind.expiry and self.made_at and isinstance(value, External)):
            return None
        given = [truth(ref.value) for e in self.kind.expiry if (ref := value.arguments.get(e))]
        return any(given) or (None if None in given or value.arguments.is_open else False)

    @property
    def is_one_of_many(self) -> bool:
        """It comes from a function that keeps a lock for each key, and keys are not followed."""
        if self.made_at is None:
            return False
        frame = self.made_at.frame
        if self.kind.is_external:
            is_helper = frame.is_generator or frame is not self.ref.frame
            return is_helper and _is_named_by_caller(self.made_at)
        return frame is not self.ref.frame and _keeps_table(frame)

    @property
    def is_by_key(self) -> bool:
        """It is picked by a key that is not known, or made anew in each turn of a loop."""
        made = self.made_at
        if made is None or isinstance(self.identity, Known):
            return False
        if self.kind.is_external or not isinstance(made.node, Call):
            return self.kind.is_external or not isinstance(self.ref.node, Attribute)
        scope = (
            made.frame.parent
            if made.frame.function and made.frame.function.kind == "lambda"
            else None
        )
        added = (each for stored in made.frame.bindings.added.values() for each in stored)
        stores = (
            e for each in made.frame.bindings.updates.values() for e in each if isinstance(e, Call)
        )
        loops = (each for each in walk(made.frame.node.body) if is_loop(each))
        return bool(scope) or any(each.contains(made.node) for each in (*added, *stores, *loops))

    @property
    def is_of_any_instance(self) -> bool:
        """It is an attribute of an object of which only the class is known."""
        if self.made_at is None or not isinstance(self.made_at.node, Call):
            return isinstance(self.ref.node, Attribute)
        owner = _maker(self.made_at)
        return isinstance(owner, Instance) and owner.made_with is None

    @cached_property
    def is_private(self) -> bool:
        """Whether it never leaves the function that makes it, so that nobody can contend for it."""
        made, node = self.made_at, self.ref.node
        function = self.ref.frame.function
        if self.kind.is_external or not made or not function or made.frame is not self.ref.frame:
            return False
        if not isinstance(node, Name):
            return node is made.node
        if node.id in self.ref.frame.bindings.globals:
            return False
        own = {use for each in walk(function.body) if (use := _locking_use(each))}
        uses = [
            each
            for each in walk(function.body, into_definitions=True)
            if isinstance(each, Name) and each.id == node.id
        ]
        has_blocks = any(isinstance(each, Call) and each.block for each in walk(function.body))
        return not has_blocks and len([each for each in uses if each not in own]) == 1


def _keeps_table(frame: Frame) -> bool:
    is_factory = frame.function is not None and bool(frame.bindings.returned)
    return is_factory and bool(frame.bindings.updates)


def _is_named_by_caller(made_at: Ref) -> bool:
    key = made_at.node.arguments[:1] if isinstance(made_at.node, Call) else []
    return any(isinstance(each, Name) and each.id in made_at.frame.passed for each in walk(key))


def _locking_use(node: Node) -> Node | None:
    if isinstance(node, With):
        return node.manager
    return node.owner if isinstance(node, Attribute) else None


def lock_of(ref: Ref) -> Lock | None:
    value = ref.value
    kind = ref.frame.catalog.locks.get(value.path) if isinstance(value, External) else None
    if not isinstance(value, External) or kind is None:
        return None
    step = value.steps[-1] if value.steps and value.path.endswith("()") else None
    first = next(iter(step.arguments), None) if step else None
    if first and not kind.is_external and (inner := lock_of(first)):
        return Lock(inner.kind, inner.identity, ref, inner.made_at)  # A condition around a lock.
    if step is None:
        # Only annotated: an attribute keeps one value, and a variable is its function's own.
        origin = value if isinstance(ref.node, Attribute) else (ref.frame, spelling(ref.node))
        return Lock(kind, origin, ref, capacity=None if kind.is_counting else 1)
    identity: Hashable
    if kind.is_external and first:
        identity = first.value if isinstance(first.value, Known) else shape_of(first.node)
    else:
        # Each key of a table has a lock of its own from the same line.
        is_keyed = isinstance(ref.node, Operation)
        identity = (step.site.node, _maker(step.site), shape_of(ref.node) if is_keyed else None)
    capacity = number(first.value) if kind.is_counting and first else 1
    return Lock(kind, identity, ref, step.site, capacity)


def _maker(site: Ref) -> Hashable:
    """What tells apart the locks that one line makes: the instance, or the call to a factory."""
    frame = site.frame
    stored = (each for assigned in frame.bindings.attributes.values() for each in assigned)
    return self_of(frame) if any(each.contains(site.node) for each in stored) else frame


def lock_called(call: Call, frame: Frame) -> Lock | None:
    """The lock that a call takes or releases."""
    known, name = vocabulary(frame.catalog), called_name(call)
    if name not in known.acquires and name not in known.releases:
        return None
    if receiver := receiver_of(call):
        return lock_of(frame.ref(receiver))
    # In a class that includes `MonitorMixin`, `self` is the lock.
    owner = self_of(frame) if frame.is_ruby else None
    bases = ancestors(owner.type) if isinstance(owner, Instance) else ()
    kind = next(filter(None, (frame.catalog.locks.get(path_of(each)) for each in bases)), None)
    return Lock(kind, owner, frame.ref(call)) if kind else None


def keyed_lock(call: Call, frame: Frame) -> Lock | None:
    """The lock that a call takes on a server, by its key."""
    name, receiver = called_name(call), receiver_of(call)
    if not (receiver and call.arguments):
        return None
    words = vocabulary(frame.catalog).lock_keys
    flags = [each for each in call.arguments if type(each) is Keyword and each.name in words]
    if name not in words and not (flags and any(truth(frame.value(each)) for each in flags)):
        return None
    kind = frame.catalog.keyed_locks.get(path_of(frame.value(receiver)))
    if kind is None or name not in (*kind.acquire, *kind.tries):
        return None
    key = frame.ref(call.arguments[0])
    return Lock(kind, (kind.name, shape_of(key.node)), key, taken_by=frame.ref(call))


def paired_lock(call: Call, frame: Frame) -> Lock | None:
    """An object of no known kind, which one function both takes and releases."""
    kind, receiver = frame.catalog.locks.get(_ANY_OBJECT), receiver_of(call)
    if not (
        kind and receiver and called_name(call) in kind.acquire and frame.mentions(kind.release)
    ):
        return None

    def released() -> set[Hashable]:
        made = (each for each in walk(frame.node.body) if isinstance(each, Call))
        # A pool's `release` is passed what it lent.
        return {
            shape_of(owner)
            for each in made
            if called_name(each) in kind.release and not each.arguments
            if (owner := receiver_of(each))
        }

    ref, shape = frame.ref(receiver), shape_of(receiver)
    is_paired = shape in frame.once(("released", frame.node), released)
    return Lock(kind, shape, ref, taken_by=frame.ref(call)) if is_paired else None

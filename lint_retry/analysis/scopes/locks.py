"""Which lock an expression is."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from lint_retry.analysis.roles import words_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Instance, Known, Ref, number, path_of, truth
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Attribute,
    Call,
    Name,
    Node,
    Operation,
    With,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_GUESSED = schema.Lock(objects=(), name="lock")


@dataclass(frozen=True, eq=False)
class Lock:
    kind: schema.Lock
    identity: Hashable
    ref: Ref
    made_at: Ref | None = None
    capacity: float | None = 1
    """How many may hold it at once, if that is known."""

    @property
    def is_guess(self) -> bool:
        return self.kind is _GUESSED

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
        identity = first.value if isinstance(first.value, Known) else first.text
    else:
        # Each key of a table has a lock of its own from the same line.
        is_keyed = isinstance(ref.node, Operation)
        identity = (step.site.node, _maker(step.site), ref.text if is_keyed else "")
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


def only_tries(acquire: Call, frame: Frame) -> bool:
    flag = calls.arguments(acquire, frame).get(schema.Parameter(keyword="blocking", position=1))
    return flag is not None and truth(flag.value) is not True


def guessed_lock(ref: Ref) -> Lock | None:
    """A name that cannot be resolved, but says what it is."""
    value = ref.value
    is_unresolved = value is None or value == Known(None)
    is_unresolved |= isinstance(value, External) and not ref.frame.catalog.covers(value.path)
    name = spelling(ref.node)
    if (
        is_unresolved
        and isinstance(ref.node, Name | Attribute)
        and words_of(name)[-1:] in (("lock",), ("mutex",))
    ):
        return Lock(_GUESSED, name, ref)
    return None

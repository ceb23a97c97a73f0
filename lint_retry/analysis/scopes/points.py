"""A step with the scopes that enclose it."""

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.scopes.kinds import Scope, Scopes
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Function, Loop, Node, With


class Point(Struct, eq=False):
    """A call, a suspension, a `raise`, a loop that waits, or the start of a `try` or a `with`."""

    step: Step
    frame: Frame
    scopes: Scopes = ()
    """Those that enclose it on any path."""
    takes: Lock | None = None
    spawned_in: Function | None = None
    """The block that holds it, if that runs in another thread, fiber or process."""
    unsure: frozenset[Scope] = frozenset()
    """Those of `scopes` that some path arrives without."""

    @property
    def node(self) -> Node:
        node = self.step.node
        if isinstance(node, Loop) and not node.is_async:
            return node.head
        return node.manager if self.takes and isinstance(node, With) else node

    @property
    def is_awaited(self) -> bool:
        return self.step.is_awaited

    @property
    def ref(self) -> Ref:
        return self.frame.ref(self.node)


class Regions(Struct):
    """The scopes throughout one function."""

    points: list[Point] = []
    left_open: Scopes = ()
    """However it returns."""
    at_yields: list[Scopes] = []
    releases: list[tuple[Node, Lock]] = []
    edges: dict[Step, list[tuple[Step, Scopes]]] = {}
    """Where control goes from each step, with the scopes that it takes along. Only for a function
    that takes a lock by a call."""

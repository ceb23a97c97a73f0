"""The state of the evaluation for one checked file."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from lint_retry.analysis.values.expressions import evaluate
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, Value
from lint_retry.model.source import Source, UnreadableError
from lint_retry.model.tree import Class, Function, Node

if TYPE_CHECKING:
    from lint_retry.analysis.project import Project

T = TypeVar("T")


class World:
    """Each checked file has its own, so its findings cannot depend on what was checked before."""

    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self.reads = {path}
        self.returning: list[Function] = []
        """The functions whose results are being evaluated."""
        self.reading: list[tuple[Frame, str]] = []
        """The attributes that are being evaluated, each with its class."""
        self.calls_followed = 0
        """For the outermost value being evaluated, so that no recursion is followed for ever."""
        self._depth = 0
        self._answers: dict[Hashable, Any] = {}

    def evaluate(self, node: Node, frame: Frame) -> Value | None:
        self._depth += 1
        try:
            return evaluate(node, frame)
        finally:
            self._depth -= 1
            if not self._depth:
                self.calls_followed = 0

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._answers:
            self._answers[key] = compute()
        return cast(T, self._answers[key])

    def source(self, path: str) -> Source | None:
        self.reads.add(path)
        try:
            return self.project.loader.source(path)
        except UnreadableError:
            return None

    def module(self, path: str) -> Frame | None:
        """A file's top frame. A file that cannot be parsed is reported when it is checked."""

        def load() -> Frame | None:
            source = self.source(path)
            try:
                return Frame(self, source, self.project.loader.tree(path)) if source else None
            except UnreadableError:
                return None

        return self.remember(("module", path), load)

    def adopt(self, ref: Ref) -> Ref:
        """The same place as `ref`, which belongs to another world."""
        frame = self.module(ref.frame.source.path)
        assert frame
        for each in reversed(list(ref.frame.enclosing())):
            if isinstance(each.node, Function | Class):
                frame = frame.child(each.node)
        return frame.ref(ref.node)

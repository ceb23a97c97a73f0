"""The state of the evaluation for one checked file."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import closing
from typing import Any, TypeVar

from lint_retry.analysis.index.project import Project
from lint_retry.analysis.values.expressions import evaluate
from lint_retry.analysis.values.frames import ABSENT, Frame
from lint_retry.analysis.values.kinds import Value
from lint_retry.model.outline import Role, term
from lint_retry.model.source import Source, UnreadableError
from lint_retry.model.tree import Function, Node, Tree

T = TypeVar("T")
_FEW_FILES = 8


class World:
    """Each checked file has its own, so its findings cannot depend on what was checked before."""

    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self.reads = {path} if path else set()
        self.terms: set[str] = set()
        """The terms that were looked up. With `reads`, all that a result depends on."""
        self.returning: dict[Tree | Node, Frame] = {}
        """The functions whose results are being evaluated, each with that call's frame."""
        self.reading: list[tuple[Frame, str]] = []
        """The attributes that are being evaluated, each with its class."""
        self.followed: dict[Function, int] = {}
        """How often each function's result was asked for, within the outermost value."""
        self.frames: list[Frame] = []
        self._depth = 0
        self._defined: dict[str, bool] = {}
        self._answers: dict[Hashable, Any] = {}

    def close(self) -> None:
        """Frees all but `reads` and `terms`, in a third of the time that the collector takes."""
        for frame in self.frames:
            frame.forget()
        self.frames.clear()
        self._answers.clear()

    def evaluate(self, node: Node, frame: Frame) -> Value | None:
        self._depth += 1
        value = evaluate(node, frame)
        self._depth -= 1
        if self.followed and not self._depth:
            self.followed.clear()
        return value

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        answer: T = self._answers.get(key, ABSENT)
        if answer is ABSENT:
            answer = self._answers[key] = compute()
        return answer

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
            if path != self.path:
                self.project.followed_into.add(path)
            try:
                return Frame(self, source, self.project.loader.tree(path)) if source else None
            except UnreadableError:
                return None

        return self.remember(("module", path), load)

    def text(self, path: str) -> str | None:
        """A file that is not code, such as a lock file. None if it is absent or unreadable."""
        source = self.source(path)
        return source.text if source else None

    def mentioning(self, *names: str) -> list[str]:
        """The files whose code has one of these names, as a word or inside a short string."""
        self.terms.update(names)
        return self.project.terms.files_with(names)

    def files_where(self, role: Role, *names: str) -> list[str]:
        return self.mentioning(*[term(role, name) for name in names])

    def mentioning_among(self, paths: set[str], name: str) -> list[str]:
        """Many edits add a common name, so the answer then rests on these files alone, if few."""
        if len(paths) <= _FEW_FILES < len(self.project.terms.files_with((name,))):
            return [path for path in sorted(paths) if self.has_term(path, name)]
        return [path for path in self.mentioning(name) if path in paths]

    def is_mentioned(self, *names: str) -> bool:
        """Whether any file has one. A yes rests on one file, so it holds when others gain them."""
        paths = self.project.terms.files_with(names)
        self.terms.update([f"{paths[0]}\n{each}" for each in names] if paths else names)
        return bool(paths)

    def imports(self, *modules: str) -> bool:
        """Whether any file imports one of these."""
        return self.is_mentioned(*[term("imports", each) for each in modules])

    def defines(self, name: str) -> bool:
        """Whether any file has a function or class of this name."""
        if name not in self._defined:
            self._defined[name] = self.is_mentioned(term("defines", name))
        return self._defined[name]

    def has_term(self, path: str, *terms: str) -> bool:
        """Whether one file has one of these terms in its outline."""
        if path not in self.reads:
            self.terms.update(f"{path}\n{each}" for each in terms)
        return not self.project.terms_of(path).isdisjoint(terms)

    def look_for_file(self, stem: str) -> None:
        """Notes that an answer may change when a file of this name comes or goes."""
        self.terms.add(term("file", stem))

    def shared(self, key: Hashable, path: str, compute: Callable[[World], T]) -> T:
        """An answer that all checked files share. It must hold no frame, nor any value."""

        def answer() -> tuple[T, set[str], set[str]]:
            with closing(World(self.project, path)) as world:
                return compute(world), world.reads, world.terms

        found, reads, terms = self.project.remember((key, path), answer)
        self.reads |= reads
        self.terms |= terms
        return found

"""Hands the analyses a project's sources and trees."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import cached_property
from typing import TypeVar

from lint_retry.engine.files import absolute
from lint_retry.engine.tasks import Content, View
from lint_retry.engine.trees import Trees
from lint_retry.model.outline import Outline
from lint_retry.model.source import Source, UnreadableError
from lint_retry.model.tree import Tree

T = TypeVar("T")


class ViewLoader:
    """Reads each file once. `guest` is a file that is no part of the project."""

    def __init__(self, view: View, store: Trees, guest: str | None = None) -> None:
        self._view = view
        self._store = store
        self._guest = guest
        self._sources: dict[str, Source | UnreadableError] = {}
        self._trees: dict[str, Tree | UnreadableError] = {}
        self._digests: dict[str, str] = {}

    @cached_property
    def outlines(self) -> Mapping[str, Outline]:
        guests = {self._guest: self.outline(self._guest)} if self._guest else {}
        return dict(sorted((self._view.outlines | guests).items()))

    def source(self, path: str) -> Source:
        return _remembered(self._sources, path, self._read)

    def tree(self, path: str) -> Tree:
        return _remembered(self._trees, path, self._load)

    def release(self, path: str) -> None:
        self._trees.pop(path, None)

    def outline(self, path: str) -> Outline:
        """A file that cannot be parsed has an empty one, and is reported when it is checked."""
        try:
            return self._store.outline(self.source(path), self._digests[path])
        except UnreadableError:
            return ""

    def digest(self, path: str) -> str:
        """Of the content that `source` gives, which the disk may no longer hold."""
        if path not in self._digests:
            try:
                self.source(path)
            except UnreadableError as error:
                self._digests.setdefault(path, error.cause)
        return self._digests[path]

    def _read(self, path: str) -> Source:
        view = self._view
        if not (view.scope.is_on_disk or path in view.drafts):
            raise UnreadableError("a text that has no name sees no file")
        content = view.drafts.get(path) or Content.read(absolute(path, view.scope.root))
        self._digests[path] = content.digest
        return content.source(path)

    def _load(self, path: str) -> Tree:
        return self._store.tree(self.source(path), self._digests[path])


def _remembered(known: dict[str, T | UnreadableError], path: str, make: Callable[[str], T]) -> T:
    """An error is kept as a copy that is never raised: a traceback holds its callers' worlds."""
    if path not in known:
        try:
            known[path] = make(path)
        except UnreadableError as error:
            known[path] = copy(error)
    found = known[path]
    if isinstance(found, UnreadableError):
        raise copy(found)
    return found

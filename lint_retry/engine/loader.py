"""Hands the analyses a project's sources and trees."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TypeVar

from lint_retry.engine.cache import Cache
from lint_retry.engine.files import absolute
from lint_retry.engine.tasks import Content, View
from lint_retry.languages.reading import parse
from lint_retry.model.source import Source, UnreadableError
from lint_retry.model.survey import Survey
from lint_retry.model.tree import Tree

T = TypeVar("T")


class ViewLoader:
    """Reads each file once. `extra` surveys files that are no part of the project."""

    def __init__(self, view: View, cache: Cache, extra: Callable[[], dict[str, Survey]]) -> None:
        self._view = view
        self._cache = cache
        self._extra = extra
        self._sources: dict[str, Source | UnreadableError] = {}
        self._trees: dict[str, Tree | UnreadableError] = {}
        self._digests: dict[str, str] = {}

    @cached_property
    def surveys(self) -> Mapping[str, Survey]:
        return dict(sorted((self._view.surveys | self._extra()).items()))

    def source(self, path: str) -> Source:
        return _remembered(self._sources, path, self._read)

    def tree(self, path: str) -> Tree:
        return _remembered(self._trees, path, self._parse)

    def digest(self, path: str) -> str:
        """Of the content that `source` gives, which the disk may no longer hold."""
        try:
            self.source(path)
        except UnreadableError as error:
            return self._digests.get(path, error.cause)
        return self._digests[path]

    def _read(self, path: str) -> Source:
        view = self._view
        content = view.drafts.get(path) or Content.read(absolute(path, view.scope.root))
        self._digests[path] = content.digest
        return content.source(path)

    def _parse(self, path: str) -> Tree:
        source = self.source(path)
        key = (source.language, self._digests[path])
        tree = self._cache.load(key, Tree)
        if tree is None:
            tree = parse(source)
            self._cache.save(key, tree)
        return tree


def _remembered(known: dict[str, T | UnreadableError], path: str, make: Callable[[str], T]) -> T:
    if path not in known:
        try:
            known[path] = make(path)
        except UnreadableError as error:
            known[path] = error
    found = known[path]
    if isinstance(found, UnreadableError):
        raise found.with_traceback(None)
    return found

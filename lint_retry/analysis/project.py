"""What is shared by all the files of a project: its catalogs and its indexes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar, cast

from lint_retry.analysis.loader import Loader, Options
from lint_retry.analysis.values.bindings import Bindings
from lint_retry.analysis.values.python_imports import ModuleIndex
from lint_retry.catalog.index import Catalog, catalog_for
from lint_retry.catalog.schema import Library
from lint_retry.model.source import Language
from lint_retry.model.tree import Class, Function, Tree

T = TypeVar("T")


class Project:
    def __init__(self, loader: Loader, own: Mapping[Language, Library], options: Options) -> None:
        self.loader = loader
        self.options = options
        self._own = own
        self._catalogs: dict[Language, Catalog] = {}
        self._answers: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._answers:
            self._answers[key] = compute()
        return cast(T, self._answers[key])

    def catalog(self, language: Language) -> Catalog:
        if language not in self._catalogs:
            self._catalogs[language] = catalog_for(language, self._own.get(language, Library()))
        return self._catalogs[language]

    def bindings(self, scope: Tree | Class | Function) -> Bindings:
        return self.remember(scope, lambda: Bindings(scope.body))

    @cached_property
    def modules(self) -> ModuleIndex:
        return ModuleIndex(self.loader.surveys, self.options)

    def ruby_definers(self, name: str) -> list[str]:
        """The files that may define a constant with this last name."""
        return self._definers.get(name, [])

    def marked(self, *marks: str) -> list[str]:
        """The files in which the survey saw one of these words."""
        return [path for mark in marks for path in self._marked.get(mark, ())]

    @cached_property
    def _definers(self) -> dict[str, list[str]]:
        return self._index("defines")

    @cached_property
    def _marked(self) -> dict[str, list[str]]:
        return self._index("marks")

    def _index(self, field: str) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path, survey in self.loader.surveys.items():
            for word in getattr(survey, field):
                index[word].append(path)
        return index

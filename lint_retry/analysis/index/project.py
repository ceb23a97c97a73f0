"""What is shared by all the files of a project: its catalogs and its indexes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar, cast

from lint_retry.analysis.index.loader import Loader, Options
from lint_retry.analysis.index.modules import ModuleIndex
from lint_retry.analysis.index.terms import Inverted, Terms
from lint_retry.catalog.index import Catalog, catalog_for
from lint_retry.catalog.schema import Library
from lint_retry.model.outline import terms_of
from lint_retry.model.source import Language

T = TypeVar("T")


class Project:
    def __init__(
        self,
        loader: Loader,
        own: Mapping[Language, Library],
        options: Options,
        openers: frozenset[str] = frozenset(),
        earlier: Inverted | None = None,
    ) -> None:
        """`earlier` holds its outlines as they once were, and only saves time."""
        self.openers = openers
        """The names of its functions that leave their caller under a mask or a lock."""
        self.loader = loader
        self.options = options
        self.terms = Terms(loader.outlines, earlier or Inverted())
        """Ask through a World, which records the question for the cache."""
        self.followed_into: set[str] = set()
        """The files that the check of another has loaded."""
        self._by_file: dict[str, dict[Hashable, Any]] = defaultdict(dict)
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

    def about_tree(self, path: str) -> dict[Hashable, Any]:
        """Answers that depend on one file's tree alone, which last as long as that does."""
        return self._by_file[path]

    def release(self, path: str) -> None:
        """After a file's check. Most trees are never needed again, and together they are large."""
        if path not in self.followed_into:
            self._by_file.pop(path, None)
            self.loader.release(path)

    def terms_of(self, path: str) -> set[str]:
        answers = self._by_file[path]
        if "terms" not in answers:
            answers["terms"] = set(terms_of(self.loader.outlines.get(path, "")))
        terms: set[str] = answers["terms"]
        return terms

    @cached_property
    def modules(self) -> ModuleIndex:
        return ModuleIndex(self.loader.outlines, self.options)

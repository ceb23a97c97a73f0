"""The catalog of one language, loaded and indexed for look-up."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TypeVar

import msgspec

from lint_retry.catalog.bundled import bundled_libraries
from lint_retry.catalog.patterns import PatternTable, expand, heads, matches
from lint_retry.catalog.schema import Blocking, Library, Patterns
from lint_retry.model.source import Language

T = TypeVar("T")


class Catalog:
    """The bundled libraries, with a project's own entries taking precedence."""

    def __init__(self, language: Language, own: Library) -> None:
        self.has_own_entries = own != Library()
        self.libraries = libraries = (own, *bundled_libraries(language))
        self.frameworks = [each for library in libraries for each in library.frameworks]
        self.bases = {
            name: (bases,) if isinstance(bases, str) else bases
            for library in reversed(libraries)
            for name, bases in library.exceptions.items()
        }
        self.transient = tuple(name for library in libraries for name in library.transient)
        self.lookalikes = {k: v for library in libraries for k, v in library.lookalikes.items()}
        self.lookalikes |= own.lookalikes
        self.generated = tuple(each for library in libraries for each in library.generated)
        self.suppressors = tuple(each for library in libraries for each in library.suppressors)
        self.transparent = tuple(each for library in libraries for each in library.transparent)
        self.retries = tuple(each for library in libraries for each in library.retries)
        self.records = tuple(each for library in libraries for each in library.records)
        self.false_records = tuple(each for library in libraries for each in library.false_records)
        self.lazy = tuple(each for library in libraries for each in library.lazy)
        self.file_operations = tuple(p for each in libraries for p in each.file_operations)
        self.coroutines = tuple(p for each in libraries for p in each.coroutines)
        self.awaiters = tuple(p for each in libraries for p in each.awaiters)
        self.runners = tuple(p for each in libraries for p in each.runners)
        self.keep_coroutines = tuple(p for each in libraries for p in each.keep_coroutines)
        self.stores = [path for each in libraries for p in each.stores for path in expand(p)]
        self.pools = tuple(each for library in libraries for each in library.pools)
        self.aborts = tuple(p for each in libraries for p in each.aborts)
        self.reraisers = tuple(p for each in libraries for p in each.reraisers)
        self.adapters = tuple(p for each in libraries for p in each.adapters)
        self.loop_checks = tuple(p for each in libraries for p in each.loop_checks)
        self.memoizers = tuple(p for each in libraries for p in each.memoizers)
        self.lasting_caches = tuple(p for each in libraries for p in each.lasting_caches)
        self.pipes = tuple(each for library in libraries for each in library.pipes)
        self.finders = tuple(each for library in libraries for each in library.finders)
        self.infallible = tuple(each for library in libraries for each in library.infallible)
        self.switches = tuple(each for library in libraries for each in library.switches)
        self.passive = {each for library in libraries for each in library.passive}
        self.programs = tuple(each for library in libraries for each in library.programs)
        self.all_signals = [each for library in libraries for each in library.signals]
        self.all_blocking = [each for library in libraries for each in library.blocking]
        self.all_locks = [each for library in libraries for each in library.locks]
        self.all_scopes = [each for library in libraries for each in library.scopes]
        self.entry_points = [each for library in libraries for each in library.entry_points]
        self.senders = [each for library in libraries for each in library.senders]
        self.deferrals = [each for library in libraries for each in library.deferrals]
        self.databases = [each for library in libraries for each in library.databases]
        self.all_spawns = [each for library in libraries for each in library.spawns]
        self.collectors = tuple(p for each in self.all_spawns for p in each.waited_by)

        self.decorators = self._table(lambda at: ((e.decorators, e) for e in at.frameworks))
        self.job_classes = self._table(lambda at: ((e.classes, e) for e in at.frameworks))
        self.attempts = self._table(lambda at: ((e.attempts, e) for e in at.frameworks))
        self.signals = self._table(lambda at: ((e.classes, e) for e in at.signals))
        self.signal_raisers = self._table(lambda at: ((e.raised_by, e) for e in at.signals))
        self.locks = self._table(lambda at: ((e.objects, e) for e in at.locks if not e.keyed_with))
        self.keyed_locks = self._table(
            lambda at: ((e.objects, e) for e in at.locks if e.keyed_with)
        )
        self.scopes = self._table(lambda at: ((e.calls, e) for e in at.scopes))
        self.spawns = self._table(lambda at: ((e.calls, e) for e in at.spawns))
        self._described: dict[str, bool] = {}
        self._aliases = self._table(lambda at: ((v, k) for k, v in at.aliases.items()))

    def canonical(self, path: str) -> str:
        return self._aliases.get(path) or path.removeprefix("builtins.")

    def blocking(self, path: str) -> Blocking | None:
        entry = self._blocking.get(path)
        return None if entry is None or matches(path, entry.unless) else entry

    def is_library(self, head: str) -> bool:
        """Whether a top-level module or constant is one of the bundled libraries."""
        return head in self._bundled_heads

    def knows(self, name: str) -> bool:
        """Whether a module, class or function is named by a bundled entry."""
        return name in self._bundled_names or matches(name, self._wild_names)

    def covers(self, path: str) -> bool:
        """Whether a path leads into a library of which the catalog may know something."""
        module = path.partition("(")[0].rpartition(".")[0]
        is_own = self.is_described_by_project(path.partition("(")[0])
        return is_own or self.is_library(path.partition(".")[0]) or matches(module, self.generated)

    def describes(self, path: str) -> bool:
        """Whether an entry names the class or function whose call starts this path."""
        stem = path.partition("(")[0]
        if stem not in self._described:
            is_named = self.knows(stem) or matches(stem, self._open_names + self._own_names)
            is_named = is_named or f"{stem}()" in self.stores
            self._described[stem] = is_named or matches(stem.rpartition(".")[0], self.generated)
        return self._described[stem]

    def is_described_by_project(self, name: str) -> bool:
        """Whether the configuration gives a meaning to this function or class of the project."""
        return matches(name, self._own_names)

    def _table(self, rows: Callable[[Library], Iterable[tuple[Patterns, T]]]) -> PatternTable[T]:
        """A project's wildcard wins even over a bundled exact path."""
        own, *bundled = self.libraries
        table = PatternTable(row for library in bundled for row in rows(library))
        own_rows = list(rows(own))
        return PatternTable(own_rows, otherwise=table) if own_rows else table

    @cached_property
    def _blocking(self) -> PatternTable[Blocking]:
        return self._table(lambda at: ((e.calls, e) for e in at.blocking))

    @cached_property
    def _bundled_patterns(self) -> list[str]:
        return [each for library in self.libraries[1:] for each in naming_patterns(library)]

    @cached_property
    def _bundled_heads(self) -> set[str]:
        return {head for each in self._bundled_patterns for head in heads(each)} - {"", "*"}

    @cached_property
    def _bundled_stems(self) -> set[str]:
        return _stems(self._bundled_patterns)

    @cached_property
    def _bundled_names(self) -> set[str]:
        return {
            stem[: separator.start()]
            for stem in self._bundled_stems
            for separator in re.finditer(r"\.|::|$", stem)
        }

    @cached_property
    def _wild_names(self) -> tuple[str, ...]:
        return tuple(sorted(s for s in self._bundled_stems if "*" in s and "**" not in s))

    @cached_property
    def _open_names(self) -> tuple[str, ...]:
        return tuple(sorted(each for each in self._bundled_stems if "**" in each))

    @cached_property
    def _own_names(self) -> tuple[str, ...]:
        stems = _stems(naming_patterns(self.libraries[0], with_exceptions=False))
        # A Ruby path starts at its constant.
        return tuple(sorted({s.partition(".")[0] if s[0].isupper() else s for s in stems}))


def catalog_for(language: Language, own: Library) -> Catalog:
    return _catalog_for(language, msgspec.msgpack.encode(own))


@lru_cache(maxsize=8)
def _catalog_for(language: Language, own: bytes) -> Catalog:
    return Catalog(language, msgspec.msgpack.decode(own, type=Library))


def naming_patterns(library: Library, *, with_exceptions: bool = True) -> list[str]:
    """The patterns that name a library's own modules, classes and functions."""
    patterns = [*library.aliases, *library.suppressors, *library.switches, *library.transparent]
    patterns += (*library.aborts, *library.awaiters, *library.runners)
    patterns += [each for spellings in library.aliases.values() for each in spellings]
    patterns += library.exceptions if with_exceptions else ()
    for framework in library.frameworks:
        patterns += (*framework.decorators, *framework.classes, *framework.attempts)
        patterns += [each for entry in framework.registrations for each in entry.calls]
    patterns += [each for lock in library.locks for each in lock.objects]
    patterns += [each for entry in library.blocking for each in entry.sure_given]
    for entries in (library.blocking, library.scopes, library.spawns):
        patterns += [each for entry in entries for each in entry.calls]
    return patterns


def _stems(patterns: list[str]) -> set[str]:
    """What patterns name, up to their first call."""
    paths = (each for pattern in patterns for each in expand(pattern))
    return {each.partition("(")[0] for each in paths if each[0] not in "*?"}

"""The words, derived from the catalog, by which a file's text shows that it may matter."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lint_retry.catalog.index import Catalog
from lint_retry.catalog.patterns import expand, last_name
from lint_retry.catalog.schema import Framework, Scope

FALCON_MARK = "falcon"
APPLICATION_MARK = "<applies a decorator by a call>"

_SEPARATORS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))


def words_in(text: str) -> set[str]:
    return set(text.encode(errors="replace").translate(_SEPARATORS).decode().split())


def last_names(patterns: Iterable[str]) -> set[str]:
    names = {last_name(each) for pattern in patterns for each in expand(pattern)}
    return {name for name in names if name.strip("*")}


def registration_marks(framework: Framework) -> set[str]:
    marks = set(framework.listed_in)
    for entry in framework.registrations:
        marks |= {entry.marker} if entry.marker else last_names(entry.calls)
    return marks


class Vocabulary:
    def __init__(self, catalog: Catalog) -> None:
        frameworks, scopes, locks = catalog.frameworks, catalog.all_scopes, catalog.all_locks
        self._own_scopes = catalog.libraries[0].scopes

        self.decorators = last_names(p for each in frameworks for p in each.decorators)
        self.attempts = last_names(p for each in frameworks for p in each.attempts)
        self.methods = last_names(name for each in frameworks for name in each.methods)
        self.conventional_methods = last_names(
            name for each in frameworks if each.class_names for name in each.methods
        )
        classes = [p for each in frameworks for written in each.classes for p in expand(written)]
        self.bases = tuple(sorted(p if "::" in p else last_name(p) for p in classes))
        self.job_lists = {name for each in frameworks for name in each.listed_in}
        self.modules = {name for each in frameworks for name in each.modules}
        self.registrations = {mark for each in frameworks for mark in registration_marks(each)}
        self.signal_raisers = last_names(p for each in catalog.all_signals for p in each.raised_by)

        self.locks = last_names(p.removesuffix(".new()") for each in locks for p in each.objects)
        self.acquires = {name for each in locks for name in (*each.acquire, *each.hold)}
        self.releases = {name for each in locks for name in each.release}
        self.spawns = last_names(p for each in catalog.all_spawns for p in each.calls)
        self.spawn_methods = {name for e in catalog.all_spawns for name in (*e.start, *e.wait)}
        self.scopes = self._calls(scopes)
        self.masks = self._calls(
            e
            for e in scopes
            if e.kind == "mask" or e.shield_keyword or e.is_switch or e in self._own_scopes
        )
        self.scope_names = {name for _, name in self.scopes}
        self.patches = last_names(p for each in scopes if each.kind == "patch" for p in each.calls)

        self.marks = {*self.patches, *self.registrations}
        """The words whose presence anywhere in the project can change a finding."""
        for framework in frameworks:
            self.marks.update(framework.reader_words, framework.ambient_task)
            self.marks.update(framework.time_limit.hard_settings if framework.time_limit else ())
        for entry in catalog.all_blocking:
            self.marks.update(entry.global_settings, entry.cooperates_after)
        self.marks.update(word for each in catalog.all_spawns for word in each.unless_words)

    def _calls(self, entries: Iterable[Scope]) -> set[tuple[str, str]]:
        """The library and name of each call. A project's own may be imported from anywhere."""
        return {
            ("" if entry in self._own_scopes else re.split(r"\W", path)[0], last_name(path))
            for entry in entries
            for pattern in entry.calls
            for path in expand(pattern)
        }


@lru_cache(maxsize=8)
def vocabulary(catalog: Catalog) -> Vocabulary:
    return Vocabulary(catalog)

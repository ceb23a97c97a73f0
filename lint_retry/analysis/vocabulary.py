"""The words, derived from the catalog, by which a file's text shows that it may matter."""

import re
from collections.abc import Iterable
from functools import cache

from lint_retry.catalog.index import Catalog
from lint_retry.catalog.patterns import expand, last_name
from lint_retry.catalog.schema import Framework

_SEPARATORS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256)
)
FALCON_MARK = "falcon"


def words_in(text: str) -> set[str]:
    return set(text.encode(errors="replace").translate(_SEPARATORS).decode().split())


def _last_names(patterns: Iterable[str]) -> set[str]:
    names = {last_name(each) for pattern in patterns for each in expand(pattern)}
    return {name for name in names if name.strip("*")}


def registration_marks(framework: Framework) -> set[str]:
    marks = set(framework.listed_in)
    for entry in framework.registrations:
        marks |= {entry.marker} if entry.marker else _last_names(entry.calls)
    return marks


class Vocabulary:
    def __init__(self, catalog: Catalog) -> None:
        frameworks = catalog.frameworks
        self.decorators = _last_names(p for each in frameworks for p in each.decorators)
        self.attempts = _last_names(p for each in frameworks for p in each.attempts)
        self.methods = {last_name(name) for each in frameworks for name in each.methods}
        self.conventional_methods = {
            last_name(name) for each in frameworks if each.class_names for name in each.methods
        }
        classes = [p for each in frameworks for written in each.classes for p in expand(written)]
        self.bases = tuple(sorted(p if "::" in p else last_name(p) for p in classes))
        self.modules = {name for each in frameworks for name in each.modules}
        self.registrations = {mark for each in frameworks for mark in registration_marks(each)}
        self.patches = _last_names(
            p for e in catalog.all_scopes if e.kind == "patch" for p in e.calls
        )
        self.marks = {
            *self.patches,
            *(w for each in frameworks if each.time_limit for w in each.time_limit.hard_settings),
            *(w for each in catalog.all_spawns for w in each.unless_words),
            *self.registrations,
            *(word for each in frameworks for word in (*each.reader_words, *each.ambient_task)),
            *(w for each in catalog.all_blocking for w in each.global_settings),
            *(w for each in catalog.all_blocking for w in each.cooperates_after),
        }
        made = (p.removesuffix(".new()") for each in catalog.all_locks for p in each.objects)
        self.locks = _last_names(made)
        self.acquires = {name for each in catalog.all_locks for name in (*each.acquire, *each.hold)}
        self.releases = {name for each in catalog.all_locks for name in each.release}
        self.spawns = _last_names(p for each in catalog.all_spawns for p in each.calls)
        self.spawn_methods = {name for e in catalog.all_spawns for name in (*e.start, *e.wait)}
        self.boundaries = {
            "yield",
            *_last_names(catalog.switches),
            *self.spawns,
            *self.spawn_methods,
        }
        self.scopes = [
            (re.split(r"\W", path)[0], last_name(path))
            for entry in catalog.all_scopes
            for pattern in entry.calls
            for path in expand(pattern)
        ]
        """The library and the name of each call that opens a scope."""
        self.scope_names = {name for _, name in self.scopes}
        self.own_scopes = _last_names(p for e in catalog.libraries[0].scopes for p in e.calls)
        self.masks = self.own_scopes | _last_names(
            p for each in catalog.all_scopes if each.kind in ("mask", "shield") for p in each.calls
        )


@cache
def vocabulary(catalog: Catalog) -> Vocabulary:
    return Vocabulary(catalog)

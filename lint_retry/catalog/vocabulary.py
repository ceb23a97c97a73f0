"""The last names of the catalog's entries, which say whether a call is worth resolving."""

from collections.abc import Iterable
from functools import lru_cache

from lint_retry.catalog.index import Catalog
from lint_retry.catalog.patterns import expand, heads, last_name
from lint_retry.catalog.schema import Framework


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

        self.decorators = last_names(p for each in frameworks for p in each.decorators)
        self.attempts = last_names(p for each in frameworks for p in each.attempts)
        classes = [
            path for each in frameworks for written in each.classes for path in expand(written)
        ]
        self.bases = tuple({last_name(each).rpartition("*")[2] for each in classes} - {""})
        self.class_modules = {each.partition(".")[0] for each in classes}
        self.methods = last_names(name for each in frameworks for name in each.methods)
        self.signal_raisers = last_names(p for each in catalog.all_signals for p in each.raised_by)

        plain = [each for each in locks if not each.keyed_with]
        self.locks = last_names(p.removesuffix(".new()") for each in plain for p in each.objects)
        self.lock_keys = {word for each in locks for word in each.keyed_with}
        self.acquires = {name for e in plain for name in (*e.acquire, *e.tries, *e.hold)}
        self.acquires |= self.lock_keys
        self.releases = {name for each in plain for name in each.release}
        self.spawns = last_names(p for each in catalog.all_spawns for p in each.calls)
        self.spawn_methods = {name for e in catalog.all_spawns for name in (*e.start, *e.wait)}
        self.scope_names = last_names(p for each in scopes for p in each.calls)
        self.guards = last_names(p for each in scopes if each.guards for p in each.calls)
        self.lasting_scopes = last_names(
            p for each in scopes if each.reader or each.is_switch for p in each.calls
        )
        needy = (each for each in catalog.all_blocking if each.needs_bound)
        self.unbounded = {head for each in needy for p in each.calls for head in heads(p)}
        waits = (p for each in catalog.all_blocking for p in each.calls)
        self.iterables = last_names(p.removesuffix(".__iter__") for p in waits if "__iter__" in p)
        self.file_operations = last_names(catalog.file_operations)
        self.coroutines = last_names(catalog.coroutines)
        self.runners = last_names(catalog.runners)
        alone = (p for each in catalog.entry_points if each.kind == "alone" for p in each.calls)
        self.running_adapters = last_names(catalog.adapters) & last_names(alone)
        self.patches = last_names(p for each in scopes if each.kind == "patch" for p in each.calls)


@lru_cache(maxsize=8)
def vocabulary(catalog: Catalog) -> Vocabulary:
    return Vocabulary(catalog)

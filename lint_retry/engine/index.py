"""What is remembered of one project between runs, and whether it still holds."""

import os
import time
from collections.abc import Iterable, Mapping
from posixpath import basename, dirname, splitext

from msgspec import Struct

from lint_retry.engine.cache import Cache
from lint_retry.engine.files import absolute
from lint_retry.engine.packing import hashed
from lint_retry.engine.tasks import Checked, Content, Openers, Outlined, Scope, digest_of
from lint_retry.model.outline import term, terms_of

Stamp = tuple[int, int, int, int]

# A file may change again within one tick of the coarsest file system clock, and keep its stamp.
_TICK_NS = 2_000_000_000


class _Stored(Struct):
    stamps: dict[str, tuple[Stamp, str]]
    """The digest that a file had under a stamp."""
    outlines: dict[str, Outlined]
    results: dict[str, Checked]
    """They agree with `outlines` and `opener_names`: a change drops those it could affect."""
    opener_names: frozenset[str] = frozenset()
    openers: Openers | None = None


class Index:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._cache = Cache(scope.cache)
        self._stored = self._cache.load(scope, _Stored) or _Stored({}, {}, {})
        self._digests: dict[str, str] = {}
        self._has_changed = False

    def outline(self, path: str, drafts: Mapping[str, Content]) -> Outlined | None:
        known = self._stored.outlines.get(path)
        return known if known and known.digest == self._digest(path, drafts) else None

    def set_outlines(self, outlines: dict[str, Outlined]) -> None:
        """Takes the outlines of the whole project, and forgets what asked about any difference."""
        stored = self._stored
        if outlines == stored.outlines:
            return
        has_answers = stored.results or stored.openers
        has_other_files = outlines.keys() != stored.outlines.keys()
        if not has_answers or (has_other_files and _layout(outlines) != _layout(stored.outlines)):
            stored.results, stored.openers = {}, None
        elif terms := _changed_terms(stored.outlines, outlines):
            changed = set(_numbers(hashed(terms)))
            stored.results = {p: e for p, e in stored.results.items() if not _asked(e, changed)}
            if stored.openers and _asked(stored.openers, changed):
                stored.openers = None
        stored.outlines, self._has_changed = outlines, True

    def openers(self, drafts: Mapping[str, Content]) -> Openers | None:
        known = self._stored.openers
        return known if known and self._holds(known, drafts) else None

    def set_openers(self, openers: Openers) -> None:
        if self._stored.opener_names != openers.names:
            self._stored.results, self._stored.opener_names = {}, openers.names
        self._stored.openers, self._has_changed = openers, True

    def result(self, path: str, drafts: Mapping[str, Content]) -> Checked | None:
        known = self._stored.results.get(path)
        return known if known and self._holds(known, drafts) else None

    def add_result(self, path: str, checked: Checked) -> None:
        self._stored.results[path] = checked
        self._has_changed = True

    def look_again(self) -> None:
        self._digests.clear()

    def save(self, members: Iterable[str]) -> None:
        if not self._has_changed:
            return
        self._has_changed = False
        live = {*members, *self._digests}
        stored = self._stored
        for table in (stored.stamps, stored.results):
            for path in table.keys() - live:
                # A vendored or ignored file is no member, and a later run may check it again.
                if not os.path.lexists(absolute(path, self._scope.root)):
                    del table[path]
        self._cache.save(self._scope, stored)

    def _holds(self, known: Checked | Openers, drafts: Mapping[str, Content]) -> bool:
        return all(self._digest(each, drafts) == digest for each, digest in known.reads.items())

    def _digest(self, path: str, drafts: Mapping[str, Content]) -> str:
        if path in drafts:
            return drafts[path].digest
        if path not in self._digests:
            self._digests[path] = self._digest_on_disk(path)
        return self._digests[path]

    def _digest_on_disk(self, path: str) -> str:
        file = absolute(path, self._scope.root)
        stamp = _settled_stamp(file)
        known = self._stored.stamps.get(path)
        if known and known[0] == stamp:
            return known[1]
        digest = digest_of(file)
        # A failure to read may pass without a trace in the stamp.
        if stamp and digest.isalnum():
            self._stored.stamps[path] = (stamp, digest)
            self._has_changed = True
        return digest


def _layout(paths: Iterable[str]) -> set[tuple[str, bool] | None]:
    """Python's folders and packages, on which every import depends, and None if there is Ruby.

    The search for openers starts from the words of the languages that the project has.
    """
    return {
        (dirname(each), basename(each) == "__init__.py") if each.endswith(".py") else None
        for each in paths
    }


def _changed_terms(old: Mapping[str, Outlined], new: Mapping[str, Outlined]) -> set[str]:
    """Each term that a file gained or lost, alone and as a question about that file."""
    changed = set()
    for path in old.keys() | new.keys():
        before, after = (each[path].outline if path in each else "" for each in (old, new))
        if (path in old) != (path in new):
            changed.add(term("file", splitext(basename(path))[0]))
        for each in {*terms_of(before)} ^ {*terms_of(after)} if before != after else ():
            changed |= {each, f"{path}\n{each}"}
    return changed


def _asked(known: Checked | Openers, terms: set[int]) -> bool:
    return not terms.isdisjoint(_numbers(known.terms))


def _numbers(hashes: bytes) -> Iterable[int]:
    return memoryview(hashes).cast("I")


def _settled_stamp(file: str) -> Stamp | None:
    """What any later change to the file must alter, or None if there is no such thing yet."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    # A program can set the time of modification, but not ctime. On Windows ctime is the birth.
    if os.name == "nt" or max(status.st_ctime_ns, status.st_mtime_ns) > time.time_ns() - _TICK_NS:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino

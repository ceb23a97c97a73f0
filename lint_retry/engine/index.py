"""What is remembered of one project between runs, and whether it still holds."""

import os
import time
from collections.abc import Iterable, Mapping

from msgspec import Struct

from lint_retry.engine.cache import Cache
from lint_retry.engine.files import absolute
from lint_retry.engine.tasks import Checked, Content, Scope, Surveyed, digest_of

Stamp = tuple[int, int, int, int]

# A file may change again within one tick of the coarsest file system clock, and keep its stamp.
_TICK_NS = 2_000_000_000


class _Stored(Struct):
    stamps: dict[str, tuple[Stamp, str]]
    """The digest that a file had under a stamp."""
    surveys: dict[str, Surveyed]
    results: dict[str, tuple[str, Checked]]
    """Each with the digest of the surveys that it saw."""


class Index:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._cache = Cache(scope.cache)
        self._stored = self._cache.load(scope, _Stored) or _Stored({}, {}, {})
        self._digests: dict[str, str] = {}
        self._has_changed = False

    def survey(self, path: str, drafts: Mapping[str, Content]) -> Surveyed | None:
        known = self._stored.surveys.get(path)
        current = self._digest(path, drafts)
        return known if known and known.digest == current else None

    def result(self, path: str, surveys: str, drafts: Mapping[str, Content]) -> Checked | None:
        seen, known = self._stored.results.get(path, ("", None))
        if known is None or seen != surveys:
            return None
        holds = all(self._digest(each, drafts) == digest for each, digest in known.reads.items())
        return known if holds else None

    def add_survey(self, path: str, surveyed: Surveyed) -> None:
        self._stored.surveys[path] = surveyed
        self._has_changed = True

    def add_result(self, path: str, surveys: str, checked: Checked) -> None:
        self._stored.results[path] = (surveys, checked)
        self._has_changed = True

    def look_again(self) -> None:
        self._digests.clear()

    def save(self, members: Iterable[str]) -> None:
        if not self._has_changed:
            return
        self._has_changed = False
        live = {*members, *self._digests}
        stored = self._stored
        for table in (stored.stamps, stored.surveys, stored.results):
            for path in table.keys() - live:
                del table[path]
        self._cache.save(self._scope, stored)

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

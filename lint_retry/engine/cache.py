"""The cache on disk. Any entry may be missing, damaged or unwritable, at the cost of time alone."""

import os
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from math import inf
from typing import TypeVar
from zlib import crc32

from lint_retry.engine.files import read_bytes, replace
from lint_retry.engine.packing import digest, pack, unpack
from lint_retry.model.source import UnreadableError

T = TypeVar("T")

MAX_BYTES = 256 * 1024 * 1024
_SHARDS = 16  # Named by the first hex digit of a key. Trimming one means listing only that one.
_BLOCK = 4096
_LABELS = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n",
}


def cache_folder(chosen: str | None) -> str:
    folder = chosen or os.environ.get("LINT_RETRY_CACHE_DIR")
    if not folder:
        from platformdirs import user_cache_dir

        folder = user_cache_dir("lint-retry", appauthor=False)
    # Trimming deletes files, so it gets a folder that holds nothing of the user's.
    return os.path.join(os.path.abspath(os.path.expanduser(folder)), "lint-retry-entries")


class Cache:
    """Values by key. With no folder, they last only as long as this object."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._untrimmed: dict[str, int] = {}
        """The bytes written to each shard since it was trimmed."""
        self._in_memory: dict[bytes, bytes] = {}
        self._room = MAX_BYTES

    def load(self, key: object, kind: type[T]) -> T | None:
        if self._folder is None:
            kept = self._in_memory.get(pack(key))
            return None if kept is None else unpack(kept, kind)
        with suppress(UnreadableError, ValueError):
            data = memoryview(read_bytes(_file(self._folder, key)))
            if data[:4] == _checksum(data[4:]):
                return unpack(data[4:], kind)
        return None

    def save(self, key: object, value: object) -> None:
        if self._folder is None:
            self._keep(pack(key), pack(value))
            return
        with suppress(OSError, ValueError):
            file, data = _file(self._folder, key), pack(value)
            shard = os.path.dirname(file)
            # An editor's session stores a tree for each keystroke, and may last for weeks.
            if self._untrimmed.get(shard, inf) > MAX_BYTES // _SHARDS // 4:
                self._untrimmed[shard] = 0
                _create(self._folder, shard)
                _trim(shard)
            self._untrimmed[shard] += max(len(data), _BLOCK)
            replace(file, _checksum(data), data, is_durable=False)

    def _keep(self, key: bytes, data: bytes) -> None:
        kept = self._in_memory
        self._room += len(kept.pop(key, b"")) - len(data)
        kept[key] = data
        while self._room < 0:
            self._room += len(kept.pop(next(iter(kept))))


def _file(folder: str, key: object) -> str:
    name = digest(pack((_build(), key)))
    return os.path.join(folder, name[0], name)


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data).to_bytes(4)


def _create(folder: str, shard: str) -> None:
    # Entries hold pieces of the user's source.
    os.makedirs(folder, mode=0o700, exist_ok=True)
    os.makedirs(shard, exist_ok=True)
    for name, content in _LABELS.items():
        if not os.path.exists(label := os.path.join(folder, name)):
            replace(label, content, is_durable=False)


def _trim(shard: str) -> None:
    """Deletes the oldest entries that do not fit in the shard's share of the bound."""
    entries = []
    for entry in list(os.scandir(shard)):
        with suppress(OSError):  # Another run may be trimming too.
            status = entry.stat()
            entries.append((status.st_mtime, max(status.st_size, _BLOCK), entry.path))
    room = MAX_BYTES // _SHARDS
    for _, size, file in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                os.remove(file)


@cache
def _build() -> str:
    """Changes with Python, the parsers and this package, even between two commits of a version."""
    parsers = (find_spec(name) for name in ("libcst", "tree_sitter", "tree_sitter_ruby"))
    files = [spec.origin for spec in parsers if spec and spec.origin]
    for folder, folders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        folders[:] = (name for name in folders if name != "__pycache__")
        files += (os.path.join(folder, name) for name in names)
    stamps = [(each.st_size, each.st_ctime_ns) for each in map(os.stat, sorted(files))]
    return digest(pack((sys.version, stamps)))

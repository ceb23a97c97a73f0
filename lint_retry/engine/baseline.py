"""The baseline: findings that were there before, and are hidden until somebody gets to them."""

import json
import os
from collections import Counter, defaultdict
from typing import Annotated, NamedTuple

import msgspec

from lint_retry.config import UsageError
from lint_retry.engine.files import absolute, ancestors, is_within, read_bytes, relative, replace
from lint_retry.engine.moves import has_moved, portable
from lint_retry.engine.roots import holds
from lint_retry.engine.workspace import Workspace
from lint_retry.model.finding import Finding
from lint_retry.model.source import UnreadableError

FILE_NAME = ".lint-retry-baseline.json"
_VERSION = 1
_LOCK_SECONDS = 30


class Key(NamedTuple):
    path: str
    code: str
    anchor: str


class _Entry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    path: str
    code: str
    anchor: str
    count: Annotated[int, msgspec.Meta(ge=1)]
    note: str = ""


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1)]
    entries: list[_Entry]


class Place(NamedTuple):
    file: str
    folder: str
    """Where the paths of its entries start."""


def place_of(workspace: Workspace) -> Place:
    settings, folder = workspace.settings, workspace.root
    if settings.config.baseline is not None:
        return Place(absolute(settings.config.baseline, settings.folder), settings.folder)
    if not workspace.is_marked:
        # Each folder is then a project, and they share the nearest baseline.
        existing = next((each for each in ancestors(folder) if holds(each, FILE_NAME)), None)
        folder = existing or (os.getcwd() if is_within(folder, os.getcwd()) else folder)
    return Place(os.path.join(folder, FILE_NAME), folder)


class Baseline:
    """Empty when there is no file. Raises UsageError for one that is damaged or too new."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.shown = relative(place.file, os.getcwd())
        self.exists = os.path.lexists(place.file)
        self._notes: dict[Key, str] = {}
        self._stored = self._load()
        self.counts = self._stored.copy()
        """With each entry whose code is known to have moved under its new name."""
        self._alike: dict[tuple[str, str], list[Key]] = defaultdict(list)
        for key in self._stored:
            self._alike[key.code, portable(key.anchor)].append(key)

    def key(self, file: str, finding: Finding) -> Key:
        # Names are stored as UTF-8, whatever the locale makes of their bytes.
        path = os.fsencode(relative(file, self.place.folder)).decode(errors="surrogateescape")
        return Key(path, finding.code, finding.anchor)

    def file_of(self, key: Key) -> str:
        return absolute(os.fsdecode(key.path.encode(errors="surrogateescape")), self.place.folder)

    def holds(self, key: Key, copies: int) -> bool:
        """Whether it has that many, or can make them up from where the code used to be."""
        for old in self._alike.get((key.code, portable(key.anchor)), ()):
            missing = min(copies - self.counts[key], self.counts[old])
            if missing > 0 and has_moved(
                key.code, key.anchor, self.file_of(old), self.file_of(key)
            ):
                self.counts[old] -= missing
                self.counts[key] += missing
                self._notes.setdefault(key, self._notes.get(old, ""))
        return copies <= self.counts[key]

    def write(self, counts: Counter[Key]) -> None:
        """Changes only the entries that differ from those read, since runs may write in turn."""
        from filelock import SoftFileLock, Timeout

        changes = {
            key: counts[key] for key in {*counts, *self._stored} if counts[key] != self._stored[key]
        }
        try:
            with SoftFileLock(f"{self.place.file}.lock", timeout=_LOCK_SECONDS):
                self.counts = +Counter({**self._load(), **changes})
                replace(self.place.file, self._encode())
        except Timeout:
            raise UsageError(
                f"{self.shown}: another run is writing it; if none is, delete {self.shown}.lock"
            ) from None
        except OSError as error:
            raise UsageError(f"{self.shown}: it cannot be written: {error.strerror}") from None

    def _encode(self) -> bytes:
        entries = [
            _Entry(*key, count, self._notes.get(key, ""))
            for key, count in sorted(self.counts.items())
        ]
        document = msgspec.to_builtins(_Document(_VERSION, entries))
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        # JSON reads the escape of a byte that is not UTF-8 back as the same file name.
        return text.encode(errors="backslashreplace")

    def _load(self) -> Counter[Key]:
        counts: Counter[Key] = Counter()
        for entry in self._read() if os.path.lexists(self.place.file) else ():
            key = Key(entry.path, entry.code, entry.anchor)
            counts[key] += entry.count
            if entry.note:
                self._notes[key] = entry.note
        return counts

    def _read(self) -> list[_Entry]:
        try:
            document = json.loads(read_bytes(self.place.file))
            version = document.get("version") if isinstance(document, dict) else None
            if isinstance(version, int) and version > _VERSION:
                raise UsageError(
                    f"{self.shown}: this baseline has version {version}, from a newer lint-retry; "
                    f"this one reads version {_VERSION}, so upgrade it"
                )
            return msgspec.convert(document, _Document).entries
        except (UnreadableError, ValueError, RecursionError) as error:
            raise UsageError(
                f"{self.shown}: this baseline is damaged ({error}); "
                "repair it, or delete it and run --write-baseline"
            ) from None

"""Matching library paths against the catalog's patterns."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Generic, TypeVar

T = TypeVar("T")

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_HEAD = re.compile(r"[\w*]*")


def expand(pattern: str) -> list[str]:
    """The patterns without braces that a pattern stands for."""
    braces = _ALTERNATIVES.search(pattern)
    if not braces:
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    choices = (each for choice in braces[1].split(",") for each in expand(before + choice + after))
    return list(dict.fromkeys(choices))


@cache
def last_name(path: str) -> str:
    return re.split(r"\.|::", path.replace("()", ""))[-1]


def library_of(path: str) -> str:
    return path.partition(".")[0].partition("::")[0]


def _head(path: str) -> str:
    match = _HEAD.match(path)
    return match[0] if match else ""


def heads(pattern: str) -> set[str]:
    """The first names of the paths that a pattern stands for, with `*` for any that is open."""
    head = _head(pattern)
    names = map(_head, expand(pattern)) if pattern.startswith("{", len(head)) else (head,)
    return {"*" if "*" in name else name for name in names}


def matches(path: str | None, patterns: tuple[str, ...]) -> bool:
    return bool(path and patterns and _table_of(patterns).get(path))


class PatternTable(Generic[T]):
    """Finds the entry for a path. Exact patterns win, then the earliest that matches.

    `otherwise` is asked only for a path that no row matches.
    """

    def __init__(
        self, rows: Iterable[tuple[Iterable[str], T]], otherwise: "PatternTable[T] | None" = None
    ) -> None:
        self._otherwise = otherwise
        self._found: dict[str, T | None] = {}
        self._wild: dict[str, list[tuple[str, T]]] = {}
        self._written: dict[str, list[tuple[str, T]]] = defaultdict(list)
        for patterns, entry in rows:
            for pattern in patterns:
                for head in heads(pattern):
                    self._written[head].append((pattern, entry))

    def get(self, path: str) -> T | None:
        if path not in self._found:
            rows = [*self._open(_head(path)), *self._open("*")]
            self._found.setdefault(path, next((e for p, e in rows if _fits(path, p)), None))
            if self._otherwise and self._found[path] is None:
                self._found[path] = self._otherwise.get(path)
        return self._found[path]

    def _open(self, head: str) -> list[tuple[str, T]]:
        """Indexes one library's exact patterns on first use, and gives those with wildcards."""
        if head not in self._wild:
            self._wild[head] = []
            for written, entry in self._written.get(head, ()):
                for pattern in (each for each in expand(written) if head in heads(each)):
                    if "*" in pattern:
                        self._wild[head].append((pattern, entry))
                    else:
                        self._found.setdefault(pattern, entry)
        return self._wild[head]


@cache
def _table_of(patterns: tuple[str, ...]) -> PatternTable[bool]:
    return PatternTable([(patterns, True)])


def _fits(path: str, pattern: str) -> bool:
    # Most patterns are ruled out before one has to be compiled.
    return all(part in path for part in pattern.split("*")) and bool(_regex(pattern).match(path))


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(re.escape(pattern).replace(r"\*\*", ".*").replace(r"\*", r"[\w?!]*") + r"\Z")

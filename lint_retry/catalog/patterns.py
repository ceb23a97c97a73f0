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


def last_name(path: str) -> str:
    return re.split(r"\.|::", path.replace("()", ""))[-1]


def _head(path: str) -> str:
    match = _HEAD.match(path)
    return match[0] if match else ""


@cache
def _compile(patterns: tuple[str, ...]) -> re.Pattern[str]:
    choices = (re.escape(each) for pattern in patterns for each in expand(pattern))
    return re.compile("|".join(choices).replace(r"\*\*", ".*").replace(r"\*", r"[\w?!]*"))


def matches(path: str | None, patterns: tuple[str, ...]) -> bool:
    return bool(path and patterns and _compile(patterns).fullmatch(path))


class PatternTable(Generic[T]):
    """Finds the entry for a path. Exact patterns win, then the earliest that matches."""

    def __init__(self, rows: Iterable[tuple[Iterable[str], T]]) -> None:
        self._found: dict[str, T | None] = {}
        self._by_head: dict[str, list[tuple[str, T]]] = defaultdict(list)
        for patterns, entry in rows:
            for pattern in (each for written in patterns for each in expand(written)):
                if "*" in pattern:
                    head = _head(pattern)
                    self._by_head["*" if "*" in head else head].append((pattern, entry))
                else:
                    self._found.setdefault(pattern, entry)

    def get(self, path: str) -> T | None:
        if path not in self._found:
            rows = [*self._by_head.get(_head(path), ()), *self._by_head.get("*", ())]
            self._found[path] = next((e for pattern, e in rows if matches(path, (pattern,))), None)
        return self._found[path]

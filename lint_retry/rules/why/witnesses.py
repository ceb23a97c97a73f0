"""The form in which each family of rules says what it lacks."""

from collections.abc import Iterator

Missing = Iterator[tuple[str, str | None]]
"""A rule's code, and the first witness that it lacks. None if none is seen to be missing."""


def for_all(reason: str, *codes: str) -> Missing:
    return ((code, reason) for code in codes)

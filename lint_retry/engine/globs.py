"""Patterns for files, written as in .gitignore."""

import os
from collections.abc import Iterable

from lint_retry.config import UsageError
from lint_retry.engine.files import is_within, relative


class Globs:
    """Patterns that start from a folder, and match nothing outside it."""

    def __init__(self, patterns: Iterable[str], folder: str) -> None:
        self._folder = folder
        self._patterns = [_anchored(pattern, folder) for pattern in patterns]
        if self._patterns:
            from pathspec import GitIgnoreSpec

            try:
                self._spec = GitIgnoreSpec.from_lines(self._patterns)
            except Exception as error:  # Each of pathspec's regex back ends has its own.
                raise UsageError(f"invalid pattern: {error}") from None

    def matches(self, file: str) -> bool:
        if not self._patterns or not is_within(file, self._folder):
            return False
        return self._spec.match_file(relative(file, self._folder))

    def sparing(self, named: str) -> "Globs":
        """Without the patterns that match a whole folder which was asked for by name."""
        if named == self._folder:
            return self
        inside = os.path.join(named, "")
        kept = (each for each in self._patterns if not Globs([each], self._folder).matches(inside))
        return Globs(kept, self._folder)


def _anchored(pattern: str, folder: str) -> str:
    """`./x` and a full path mean one place, which .gitignore spells `/x`."""
    for prefix in ("./", os.path.join(folder, "")):
        if pattern.startswith(prefix):
            return "/" + pattern.removeprefix(prefix).replace(os.sep, "/")
    return pattern

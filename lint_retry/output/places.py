"""How places are written: for people, and from the root of the repository for a code host."""

import os
from pathlib import Path

from lint_retry.model.source import Span
from lint_retry.output.escaping import plain

_CHECKOUT_VARIABLES = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")


def place(span: Span, path: str | None = None) -> str:
    """`path:row:column`, safe to print."""
    return f"{plain(path or span.path)}:{span.start.row}:{span.start.column}"


class Repository:
    """The checkout that holds the working folder; without one, that folder itself."""

    def __init__(self, folder: Path) -> None:
        self._folder = _real(folder)
        # A CI job may get its files with no .git folder.
        checkouts = {_real(path) for path in map(os.getenv, _CHECKOUT_VARIABLES) if path}
        roots = (
            candidate
            for candidate in (self._folder, *self._folder.parents)
            if candidate in checkouts or os.path.exists(candidate / ".git")
        )
        self._root = next(roots, self._folder)

    def locate(self, span: Span) -> Path:
        """The file behind any symlinks, from the root. It is absolute if it lies outside."""
        file = _real(self._folder / span.path)
        return file.relative_to(self._root) if file.is_relative_to(self._root) else file

    def path(self, span: Span) -> str:
        return self.locate(span).as_posix()

    def place(self, span: Span) -> str:
        return place(span, self.path(span))


def _real(path: Path | str) -> Path:
    # Path.resolve raises on a loop of symlinks before Python 3.13.
    return Path(os.path.realpath(path))

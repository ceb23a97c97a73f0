"""What the analyses need from the engine."""

from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from lint_retry.model.outline import Outline
from lint_retry.model.source import Source
from lint_retry.model.tree import Tree


class Loader(Protocol):
    """The files of one project. Paths are relative to its root, with forward slashes.

    Both methods are called many times for a file, and must return the same object each time.
    """

    @property
    def outlines(self) -> Mapping[str, Outline]:
        """Every Python and Ruby file of the project, sorted by path."""

    def source(self, path: str) -> Source:
        """Raises UnreadableError."""

    def tree(self, path: str) -> Tree:
        """Raises UnreadableError."""

    def release(self, path: str) -> None:
        """Nothing refers to this file's tree any more."""


class Options(Struct, frozen=True, kw_only=True):
    """The settings that change what the analyses find."""

    strict: bool = False
    shutdown_grace: float = 10
    source_roots: tuple[str, ...] = ()
    """Folders from which Python imports start, besides those that are detected."""
    linked_roots: tuple[str, ...] = ()
    """The roots of other projects whose files this one sees. Such a path may start with `..`."""
    root_package: str = ""
    """The root's own dotted name, when the root is itself a Python package."""
    falcon: bool | None = None
    """Whether Falcon serves the project; None detects it."""
    lists_jobs: bool = False
    """Jobs are described in full, and no rule is run."""

"""The result of checking some files, ready to be shown."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from lint_retry.model.finding import Finding
from lint_retry.model.source import Source


class Run(Struct, frozen=True):
    findings: Sequence[Finding]
    """Sorted. Every span's path is relative to `folder`, with forward slashes."""
    fingerprints: Sequence[str]
    """One for each finding, in the same order: unique, and unchanged when lines move."""
    sources: Callable[[str], Source | None]
    """The text at a span's path, or None when it cannot be read."""
    folder: Path
    """The working folder."""

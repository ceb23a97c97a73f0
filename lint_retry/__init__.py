"""Finds the ways in which Python and Ruby background workers fail in silence."""

from importlib import import_module
from typing import TYPE_CHECKING

from lint_retry.version import VERSION as __version__

__all__ = ["Finding", "UsageError", "__version__", "check_paths", "check_source"]

if TYPE_CHECKING:
    from lint_retry.api import Finding, UsageError, check_paths, check_source
else:
    # Every module imports this one, and most have no use for the engine.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("lint_retry.api"), name)

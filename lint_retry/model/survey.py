"""What one cheap pass over a file's text tells the rest of the project."""

from msgspec import Struct


class Survey(Struct, frozen=True, array_like=True):
    """Sorted words only, so that most edits leave it unchanged."""

    defines: tuple[str, ...] = ()
    """The Ruby constants that it defines or opens."""
    marks: tuple[str, ...] = ()
    """The catalog's project-wide words that occur here, such as `queue_adapter`."""
    mentions: tuple[str, ...] = ()
    """Every word, if the file may register jobs that are defined elsewhere."""
    links: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Names defined here, each with the names that it wraps, returns or inherits."""

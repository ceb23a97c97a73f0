"""What is known at one line, for --why."""

from msgspec import Struct

from lint_retry.model.finding import Finding, Note


class Way(Struct, frozen=True):
    """A job or an entry point, and the calls that lead from it to the line."""

    start: Note
    calls: tuple[Note, ...]


class Explanation(Struct, frozen=True, tag=True, array_like=True):
    within: str = ""
    """The name of the definition that holds the line."""
    ways: tuple[Way, ...] = ()
    scopes: tuple[Note, ...] | None = None
    """None for a line at which they are not tracked."""
    facts: tuple[str, ...] = ()
    """What the code on the line is taken to be."""
    findings: tuple[Finding, ...] = ()
    """Those that lie here, are caused here or pass through here, before any is silenced."""
    missing: dict[str, tuple[str, ...]] = {}
    """For each other rule that could apply, why it does not."""


class Account(Struct, frozen=True):
    """One project's explanation, with what a run makes of it."""

    root: str
    explanation: Explanation
    fates: tuple[str, ...]
    """One for each finding."""
    unselected: frozenset[str]


class Why(Struct, frozen=True):
    path: str
    row: int
    line: str
    remarks: tuple[str, ...]
    """About the whole file."""
    accounts: tuple[Account, ...]
    """That of its own project, and of each other whose checks come to it."""

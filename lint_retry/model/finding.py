"""What a check reports."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from lint_retry.model.source import Span

NO_ENTRY_POINT = "no entry point is known to run it"
"""A doubt that the configuration can settle, so the end of a run mentions it."""


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Applicability(StrEnum):
    AUTOMATIC = "automatic"
    SUGGESTED = "suggested"


class Edit(Struct, frozen=True):
    """Replaces a span; an empty span inserts. Lines in `content` end in LF."""

    span: Span
    content: str


class Fix(Struct, frozen=True):
    """Sorted edits that do not overlap, all in the finding's own file."""

    message: str
    applicability: Applicability
    edits: tuple[Edit, ...]
    is_complete: bool = True
    """False if a person must still choose a value, so that no flag applies it."""


class Note(Struct, frozen=True):
    """A piece of evidence, in any file. Notes that are steps form the call chain, in order."""

    message: str
    span: Span
    is_step: bool = False


class Cause(Struct, frozen=True):
    """The place, in any file, where the harm is done: a handler, or a blocking call."""

    span: Span
    label: str
    """A noun phrase. A rule's findings are one group if their causes share a file and a label."""


class Finding(Struct, frozen=True):
    code: str
    name: str
    severity: Severity
    message: str
    help: str
    span: Span
    """Always within one line."""
    anchor: str
    """The enclosing definition and the flagged code, in a form that reformatting leaves alone."""
    notes: tuple[Note, ...] = ()
    fix: Fix | None = None
    label: str = ""
    """A few words to write under the span."""
    cause: Cause | None = None
    """None where the finding is its own cause."""
    doubts: tuple[str, ...] = ()
    """What is unknown, or suggests that the code is meant. With any, only `--strict` reports it."""


class Answer(Struct, frozen=True):
    value: float | bool | None
    """None if it is not known, and infinite for no limit."""
    span: Span | None = None
    """Where it is set. None for a framework's default."""


class JobListing(Struct, frozen=True):
    """A job that was recognised, with its retry policy in words."""

    name: str
    framework: str
    policy: str
    span: Span
    kind: Literal["job", "retried-call"] = "job"
    is_test: bool = False
    answers: dict[str, Answer] = {}
    """By their keys in the JSON of --list-jobs."""


class FileReport(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    jobs: tuple[JobListing, ...] = ()
    warning: str | None = None
    """Why the file was only partly parsed, when it could not hold a finding anyway."""
    is_partial: bool = False
    """Part of the file did not parse, so it must not be rewritten."""

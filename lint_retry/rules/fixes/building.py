"""From edits to a fix."""

from collections.abc import Sequence

from lint_retry.model.finding import Applicability, Edit, Fix


def fix(message: str, edits: Sequence[Edit], *, is_complete: bool = False) -> Fix | None:
    ordered = tuple(sorted(edits, key=lambda each: each.span))
    return Fix(message, Applicability.SUGGESTED, ordered, is_complete) if edits else None

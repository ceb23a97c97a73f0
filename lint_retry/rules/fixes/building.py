"""From edits to a fix."""

from bisect import bisect_left
from collections.abc import Sequence

from lint_retry.analysis.values.frames import Frame
from lint_retry.languages.comments import comments
from lint_retry.model.finding import Applicability, Edit, Fix


def fix(
    frame: Frame,
    message: str,
    edits: Sequence[Edit],
    *,
    check: str | None,
    is_complete: bool = True,
) -> Fix | None:
    """`check` completes "check that ...". Only an edit with nothing to check is automatic."""
    if not edits or _loses_comment(frame, edits):
        return None
    ordered = tuple(sorted(edits, key=lambda each: each.span))
    if check is None:
        return Fix(message, Applicability.AUTOMATIC, ordered)
    return Fix(f"{message}; check that {check}", Applicability.SUGGESTED, ordered, is_complete)


def comments_between(frame: Frame, start: int, end: int) -> list[str]:
    source = frame.source
    if "#" not in source.text[start:end]:
        return []
    found = frame.world.remember(("comments", source), lambda: comments(source))
    first, last = (bisect_left(found, at, key=lambda each: each.start) for at in (start, end))
    return [source.text[each.start : each.end] for each in found[first:last]]


def _loses_comment(frame: Frame, edits: Sequence[Edit]) -> bool:
    offset, added = frame.source.offset, "".join(each.content for each in edits)
    replaced = (comments_between(frame, offset(e.span.start), offset(e.span.end)) for e in edits)
    return any(comment not in added for each in replaced for comment in each)

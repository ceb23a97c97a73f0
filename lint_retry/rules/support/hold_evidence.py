"""The notes that the rules about locks share."""

from collections.abc import Hashable

from lint_retry.analysis.contention.rivals import Rival
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached
from lint_retry.model.finding import Cause, Note
from lint_retry.rules.support.reporting import call_steps, note, span_of


def hold_note(hold: Hold) -> Note:
    return note(hold.site, f"the {hold.lock.kind.name} is taken here")


def rival_notes(rival: Rival | None, who: str) -> list[Note]:
    steps = list(rival.reached.chain()) if rival else []
    ends = [note(each, f"the {who} takes the lock here", is_step=True) for each in steps[-1:]]
    return [*call_steps(steps[:-1]), *ends]


def cause_below(reached: Reached[Hashable], point: Point, label: str) -> Cause | None:
    """The end of a chain, if it lies in another function than the point."""
    *_, end = reached.chain()
    return None if end.frame.node is point.frame.node else Cause(span_of(end), label)


def hold_doubts(hold: Hold, point: Point) -> list[str]:
    return ["only some paths hold the lock here"] * (hold in point.unsure)

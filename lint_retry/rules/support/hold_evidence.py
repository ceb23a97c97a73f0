"""The notes that the rules about locks share."""

from collections.abc import Hashable

from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.summaries.search import Reached
from lint_retry.model.finding import Note
from lint_retry.rules.support.reporting import call_steps, note


def hold_note(hold: Hold) -> Note:
    return note(hold.site, f"the {hold.lock.kind.name} is taken here")


def other_side_notes(taken: Reached[Hashable] | None, who: str) -> list[Note]:
    steps = list(taken.chain()) if taken else []
    ends = [note(each, f"the {who} takes the lock here", is_step=True) for each in steps[-1:]]
    return [*call_steps(steps[:-1]), *ends]

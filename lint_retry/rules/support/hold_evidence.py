"""The notes and suggested edits that the rules about locks share."""

from collections.abc import Hashable

from lint_retry.analysis.regions.paths import Point
from lint_retry.analysis.regions.reach import Reached
from lint_retry.analysis.regions.scopes import Hold
from lint_retry.languages.python import edits as python
from lint_retry.model.finding import Fix, Note
from lint_retry.model.tree import With, walk
from lint_retry.rules.support.reporting import call_steps, fix, note


def hold_note(hold: Hold) -> Note:
    return note(hold.site, f"the {hold.lock.kind.name} is taken here")


def other_side_notes(taken: Reached[Hashable] | None, who: str) -> list[Note]:
    steps = list(taken.chain()) if taken else []
    ends = [note(each, f"the {who} takes the lock here", is_step=True) for each in steps[-1:]]
    return [*call_steps(steps[:-1]), *ends]


def with_statement(hold: Hold) -> With | None:
    nodes = walk(hold.site.frame.node.body)
    return next(
        (each for each in nodes if isinstance(each, With) and each.manager is hold.site.node), None
    )


def move_out_of_lock(hold: Hold, point: Point) -> Fix | None:
    """Suggests ending the `with` before its last statement, if that is the boundary."""
    statement = with_statement(hold)
    if statement is None or not statement.body[-1].contains(point.node):
        return None
    return fix("release the lock first", python.move_last_out(point.frame.source, statement))

"""The notes and help that the rules about blocking calls share."""

from collections.abc import Hashable
from math import inf

from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.summaries.search import Reached
from lint_retry.model.finding import Cause, Note
from lint_retry.rules.support.reporting import call_steps, note, span_of


def chain_notes(reached: Reached[Hashable], last: str) -> list[Note]:
    """The steps below the reported call, down to the place that `last` describes."""
    steps = list(reached.chain())[1:]
    return [*call_steps(steps[:-1]), *(note(each, last, is_step=True) for each in steps[-1:])]


def wait_notes(stall: Stall) -> list[Note]:
    return chain_notes(stall.reached, f"this {stall.wait.entry.name} {duration(stall)}")


def wait_cause(stall: Stall) -> Cause:
    return Cause(span_of(list(stall.reached.chain())[-1]), f"the {stall.wait.entry.name}")


def the_wait(stall: Stall) -> str:
    name = stall.wait.entry.name
    return f"the {name} below this call" if stall.reached.rest else f"this {name}"


def duration(stall: Stall) -> str:
    seconds = stall.wait.seconds
    if seconds is None:
        return "blocks"
    if seconds == inf:
        return "has no time limit"
    return f"{'lasts' if stall.wait.entry.is_sleep else 'can last'} {seconds:g} s"


def bound_help(stall: Stall) -> str:
    return stall.wait.entry.bound_with or "give the call a time limit"

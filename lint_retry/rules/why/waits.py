"""What the rules about blocking calls lack, at a call."""

from math import inf

from msgspec.structs import replace

from lint_retry.analysis.scene import Scene
from lint_retry.analysis.scopes.kinds import (
    TERMINATION,
    Reactor,
    Shield,
    Timeout,
    deferring,
    of_kind,
)
from lint_retry.analysis.stalls.coroutine_uses import candidates, may_be_run_later
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.summaries.waits import wait_search
from lint_retry.model.tree import Call
from lint_retry.rules.why.surroundings import lasts
from lint_retry.rules.why.witnesses import Missing, for_all

_CODES = ("LRT201", "LRT202", "LRT203", "LRT204", "LRT205")


def missing(scene: Scene) -> Missing:
    yield from _not_unawaited(scene)
    stalls = _stalls(scene)
    if not stalls:
        if any(isinstance(each.node, Call) for each in scene.points):
            yield from for_all(
                "no call here is known to block, or to lead to one that does", *_CODES
            )
        return
    masked = [each for each in stalls if deferring(TERMINATION, each.reached.scopes)]
    shielded, looped, timed = (
        [each for each in stalls if of_kind(kind, each.reached.scopes)]
        for kind in (Shield, Reactor, Timeout)
    )
    for code, enclosed, absence, judge in (
        ("LRT201", masked, "no mask defers termination here", _bounded),
        ("LRT202", shielded, "no shield encloses it", _bounded),
        ("LRT203", looped, "it is not seen to run on an event loop", _cooperative),
        ("LRT204", timed, "no timeout that is raised in the code encloses it", _interrupted),
    ):
        yield from ((code, judge(each)) for each in enclosed) if enclosed else [(code, absence)]
    yield from (("LRT205", _unbounded(each, scene)) for each in stalls)


def _not_unawaited(scene: Scene) -> Missing:
    made = [each.node for each in scene.points if isinstance(each.node, Call)]
    if made:
        statements = (at for call, at in candidates(scene.frame.node.body) if call in made)
        is_unused = not all(may_be_run_later(each, scene.frame) for each in statements)
        absence = (
            "is seen to make a coroutine" if is_unused else "is dropped or taken for its result"
        )
        yield "LRT206", f"no call here {absence}"


def _stalls(scene: Scene) -> list[Stall]:
    """Each wait at or below the line, with all that encloses it by one way there."""
    found = []
    for arrival in scene.arrivals:
        *_, point = arrival.points()
        for below in wait_search(point.frame.world, awaits=True).at(point):
            scopes = arrival.scopes + below.scopes[len(point.scopes) :]
            found.append(Stall(replace(below, point=arrival.point, scopes=scopes)))
    return found


def _bounded(stall: Stall) -> str | None:
    name = stall.wait.entry.name
    if stall.wait.seconds != inf:
        return f"the {name} {lasts(stall.wait)}"
    return None if stall.longest() == inf else f"a timeout around the {name} ends it"


def _cooperative(stall: Stall) -> str | None:
    wait, has_scheduler = stall.wait, of_kind(Reactor, stall.reached.scopes)[-1].has_scheduler
    if not stall.blocks_thread or (has_scheduler and wait.yields):
        return f"the {wait.entry.name} lets other tasks run"
    if stall.reached.is_in_coroutine:
        return f"the {wait.entry.name} is in a coroutine further down, and is judged there"
    return f"the {wait.entry.name} usually returns at once" if wait.entry.is_brief else None


def _interrupted(stall: Stall) -> str | None:
    for timeout in of_kind(Timeout, stall.reached.scopes):
        if timeout.is_enforced or stall.is_interrupted_by(timeout):
            return f"{timeout.name} can end the {stall.wait.entry.name}"
    return _bounded(stall)


def _unbounded(stall: Stall, scene: Scene) -> str | None:
    jobs = [each for each in scene.jobs if not each.framework.is_in_process]
    if not jobs:
        return "no job reaches it"
    if all(each.limit for each in jobs):
        return "each job that reaches it has a time limit"
    if reason := _bounded(stall):
        return reason
    entry = stall.wait.entry
    return None if entry.needs_bound else f"the catalog asks for no limit on the {entry.name}"

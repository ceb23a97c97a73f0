"""The locks that a Ruby signal handler waits for, which raises ThreadError."""

from collections.abc import Hashable, Iterator

from msgspec import Struct

from lint_retry.analysis.contention.acquires import acquires_below, always_runs, sure_acquires_below
from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.summaries.raises import ended_by
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import library_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Ref
from lint_retry.model.tree import Call, called_name, is_stored_block


class Trapped(Struct, frozen=True, eq=False):
    trap: Ref
    reached: Reached[Hashable]
    lock: Lock
    doubts: list[str]


def locks_in_traps(module: Frame) -> Iterator[Trapped]:
    """The surest for each handler."""
    has_any = module.is_ruby and module.world.has_term(module.source.path, "trap")
    for ref in module.nodes_near(["trap"]) if has_any else ():
        call = ref.node
        if isinstance(call, Call) and called_name(call) == "trap" and is_stored_block(call):
            is_own = isinstance(calls.callee(call, ref.frame), Callable)
            found = _in_block(call, ref.frame) if call.block and not is_own else ()
            yield from sorted(found, key=lambda each: len(each.doubts))[:1]


def _in_block(trap: Call, frame: Frame) -> Iterator[Trapped]:
    error = library_error("ThreadError", frame)
    for point in (each for each in regions(frame).points if each.spawned_in is trap.block):
        sure = sure_acquires_below(point) if always_runs(point) else []
        for reached in (*sure, *acquires_below(point)):
            *_, last = way = list(reached.points())
            doubts = ["only some paths take the lock"] * (reached not in sure)
            doubts += reached.doubts()
            if any(ended_by(error, each.step.on_error, each.frame) for each in way):
                doubts.append("the error is rescued")
            if (lock := last.takes) and lock.kind.is_owned and lock.kind.blocks == "fiber":
                yield Trapped(frame.ref(trap), reached, lock, doubts)

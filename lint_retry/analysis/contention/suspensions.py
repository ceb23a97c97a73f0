"""Points at which a generator, fiber or greenlet gives up control."""

from collections.abc import Hashable, Iterator

from lint_retry.analysis.contention.consumers import is_drained
from lint_retry.analysis.contention.holds import is_still_held
from lint_retry.analysis.graph.wrapping import block_calls
from lint_retry.analysis.jobs.options import imports
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.openings import gevent_patch
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.summaries.waits import wait_search
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import path_of, truth
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Call, Keyword, spelling


def _switch(point: Point) -> Iterator[str]:
    node, frame = point.node, point.frame
    if not isinstance(node, Call):
        return
    # `each(&yielder)` calls the yielder for each item.
    passed = (each for each in node.arguments if isinstance(each, Keyword) and each.name == "&")
    is_switch = calls.is_described(node, frame, frame.catalog.switches) or any(
        matches(f"{path_of(frame.value(each))}.yield", frame.catalog.switches) for each in passed
    )
    if is_switch and not is_drained(point):
        yield spelling(node)


def runs_block(point: Point) -> bool:
    """Whether a Ruby method calls its block here, or passes it on."""
    node, function = point.node, point.frame.function
    if not (point.frame.is_ruby and function):
        return False
    holes = point.frame.world.remember(
        ("block calls", function), lambda: set(block_calls(function))
    )
    return node in holes or (isinstance(node, Call) and not holes.isdisjoint(node.arguments))


def switches_below(point: Point, hold: Hold) -> Reached[Hashable] | None:
    frame = point.frame
    if hold.lock.kind.blocks in ("task", "greenlet"):
        return None
    search: Search[Hashable] = frame.world.remember("switches", lambda: Search(_switch))
    return next((each for each in search.at(point) if is_still_held(hold, each)), None)


def gives_way(point: Point, hold: Hold) -> Reached[Hashable] | None:
    """A wait that runs other greenlets, under a lock that blocks the whole thread."""
    frame = point.frame
    if not frame.world.files_where("imports", "gevent") or not _is_unpatched(hold):
        return None
    # A patch may be meant for another process, so it speaks only for a file that knows gevent.
    is_patched = imports(frame, "gevent")
    waits = wait_search(frame.world).at(point)
    found = (e for e in waits if e.what.yields and (is_patched or e.what.entry.is_awaited))
    return next((each for each in found if is_still_held(hold, each)), None)


def _is_unpatched(hold: Hold) -> bool:
    kind, made, frame = hold.lock.kind, hold.lock.made_at, hold.site.frame
    if kind.blocks != "thread" or not kind.is_patched_by_gevent:
        return kind.blocks == "thread" and not kind.is_external
    patch = gevent_patch(frame)
    if patch is None or not isinstance(patch.node, Call):
        # Without a patch in the project, a server such as Gunicorn may still apply one.
        return False
    threads = calls.arguments(patch.node, patch.frame).keywords.get("thread")
    if threads and truth(threads.value) is False:
        return True
    if made is None or made.frame is not frame.module:
        return False
    return patch.frame.function is not None or made.node.start < patch.node.start

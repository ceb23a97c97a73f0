"""Points at which a generator, fiber or greenlet gives up control."""

from collections.abc import Hashable, Iterator

from lint_retry.analysis.contention.holds import is_still_held
from lint_retry.analysis.jobs.options import imports
from lint_retry.analysis.roles import words_of
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.openings import gevent_patch
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.summaries.waits import wait_search
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of, truth
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Assign, Attribute, Call, Name, spelling, walk

_HOLDERS = {"contextmanager", "asynccontextmanager", "fixture", "context", "callbacks", "coroutine"}
_PAUSING = {"next", "peek", "next_values", "peek_values", "lazy"}


def is_meant_to_hold(generator: Frame) -> bool:
    """Whether a generator is a context manager or a fixture, which is always run to its end."""
    function, scope = generator.function, generator.parent
    if function is None or scope is None:
        return True
    for decorator in function.decorators:
        path = path_of(scope.value(decorator)).removesuffix("()")
        if matches(path, scope.catalog.transparent) or _HOLDERS.intersection(
            words_of(spelling(decorator))
        ):
            return True
    return any(
        isinstance(each.node, Call)
        and function.name in map(spelling, each.node.arguments)
        and calls.is_described(each.node, each.frame, scope.catalog.transparent)
        for each in scope.module.nodes_near([function.name])
    )


def _switch(point: Point) -> Iterator[str]:
    node, frame = point.node, point.frame
    if (
        isinstance(node, Call)
        and calls.is_described(node, frame, frame.catalog.switches)
        and not _is_drained(point)
    ):
        yield spelling(node)


def _is_drained(point: Point) -> bool:
    """Whether this is in an Enumerator that its own method consumes in one go, as `to_a` does."""
    nodes = list(walk(point.frame.node.body))
    maker = next(
        (e for e in nodes if isinstance(e, Call) and e.block and e.block is point.spawned_in), None
    )
    if maker is None or not spelling(maker).endswith("Enumerator.new"):
        return False
    names = {spelling(e.targets[0]) for e in nodes if isinstance(e, Assign) and e.value is maker}
    uses = (
        [e for e in nodes if isinstance(e, Name) and e.id in names and e.start > maker.end]
        if names
        else [maker]
    )
    consumed = [e.owner for e in nodes if isinstance(e, Attribute) and e.name not in _PAUSING]
    return bool(uses) and all(each in consumed for each in uses)


def switches_below(point: Point, hold: Hold) -> Reached[Hashable] | None:
    frame = point.frame
    if hold.lock.kind.blocks in ("task", "greenlet"):
        return None
    search: Search[Hashable] = frame.world.remember("switches", lambda: Search(_switch))
    return next((each for each in search.at(point) if is_still_held(hold, each)), None)


def gives_way(point: Point, hold: Hold) -> Reached[Hashable] | None:
    """A wait that runs other greenlets, under a lock that blocks the whole thread."""
    frame = point.frame
    if not imports(frame, "gevent") or not _is_unpatched(hold):
        return None
    found = (each for each in wait_search(frame.world).at(point) if each.what.yields)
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

"""What the rules about locks lack, where a lock is taken or could be held."""

from lint_retry.analysis.contention.children import started, waited_for
from lint_retry.analysis.contention.consumers import is_meant_to_hold
from lint_retry.analysis.contention.holds import awaited_children, forked_children, suspends
from lint_retry.analysis.contention.leaks import leaks
from lint_retry.analysis.contention.rivals import rival_in
from lint_retry.analysis.contention.suspensions import runs_block
from lint_retry.analysis.scene import Scene
from lint_retry.analysis.scopes.kinds import Hold, of_kind
from lint_retry.analysis.scopes.points import Point
from lint_retry.model.tree import With, Yield
from lint_retry.rules.why.witnesses import Missing, for_all

_BOUNDARIES = ("LRT301", "LRT302", "LRT303", "LRT304")


def missing(scene: Scene) -> Missing:
    held: dict[Hold, list[Point]] = {}
    for arrival in scene.arrivals if scene.points else ():
        for hold in of_kind(Hold, arrival.point.scopes):
            held.setdefault(hold, []).append(arrival.point)
    for point in scene.paths.points:
        for hold in (each for each in of_kind(Hold, point.scopes) if scene.has(each.site)):
            held.setdefault(hold, []).append(point)
    for hold, points in held.items():
        yield from _across(hold, points, "under it" if scene.has(hold.site) else "here")
        if scene.has(hold.site):
            yield "LRT305", _released(hold, scene)
    for lock in filter(None, (each.takes for each in scene.points)):
        if lock.kind.expiry:
            known = "the lock expires" if lock.expires else "whether the lock expires is not known"
            yield "LRT306", None if lock.expires is False else known
    if not held and any(each.takes for each in scene.points):
        yield from for_all("nothing runs under the lock", *_BOUNDARIES, "LRT305")
    elif not held and any(map(_could_cross, scene.points)):
        yield from for_all("no lock is seen to be held here", *_BOUNDARIES)


def _could_cross(point: Point) -> bool:
    is_block = isinstance(point.node, With | Yield)
    return is_block or suspends(point) or any(waited_for(point)) or any(started(point))


def _across(hold: Hold, points: list[Point], where: str) -> Missing:
    kind = hold.lock.kind
    if hold.lock.is_private:
        yield from for_all(f"no other code can want the {kind.name}", *_BOUNDARIES)
        return
    yield "LRT301", _awaited(hold, points, where)
    yield "LRT302", _yielded(points, where)
    for code, find, absence in (
        ("LRT303", awaited_children, "no thread, task or job is waited for"),
        ("LRT304", forked_children, "no process is forked"),
    ):
        children = [each.what for point in points for each in find(point, hold)]
        if not children:
            yield code, f"{absence} {where}"
        elif any(rival_in(hold, each.points()) for each in children):
            yield code, None
        else:
            yield code, "the child is not seen to take the lock"


def _awaited(hold: Hold, points: list[Point], where: str) -> str | None:
    if (kind := hold.lock.kind).blocks != "thread":
        return f"waiting for the {kind.name} blocks only a {kind.blocks}"
    return None if any(map(suspends, points)) else f"no coroutine gives way {where}"


def _yielded(points: list[Point], where: str) -> str | None:
    frame = points[0].frame
    if frame.is_ruby and any(map(runs_block, points)):
        return "no caller is seen to run the method in a fiber"
    if not any(isinstance(each.node, Yield) for each in points):
        return f"no generator or fiber is suspended {where}"
    return "the generator is always run to its end" if is_meant_to_hold(frame) else None


def _released(hold: Hold, scene: Scene) -> str | None:
    if not hold.is_explicit:
        return "the end of its block releases it"
    if not scene.paths.releases:
        return "this function never releases it, so that is left to other code"
    has_leak = any(each.hold is hold for each in leaks(scene.paths, scene.frame))
    return None if has_leak else "no error is seen to skip its release"

"""The paths on which a lock is never released."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.roles import Role
from lint_retry.analysis.scopes.kinds import Hold, of_kind
from lint_retry.analysis.scopes.points import Regions
from lint_retry.analysis.summaries.work import deeds
from lint_retry.analysis.values.errors import any_error, classes_caught, ordinary_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import Await, Call, Handler, Loop, Node, Raise, With, Yield, walk


@dataclass(frozen=True)
class Escape:
    """An error or a cancellation on its way out."""

    node: Node
    by_error: bool = True


def leaks(paths: Regions, frame: Frame) -> Iterator[tuple[Hold, Escape, list[Node]]]:
    """Holds that the function means to release, each with what can prevent it, and the releases."""
    starts = {
        hold: target
        for step, edges in paths.edges.items()
        for target, scopes in edges
        for hold in of_kind(Hold, scopes)
        if hold.is_explicit and hold.site.node is step.node and target is not step.on_error
    }
    for hold, start in starts.items():
        releases = [
            node
            for node, lock in paths.releases
            if lock.identity == hold.lock.identity and node.start > hold.site.node.start
        ]
        if not releases or hold.lock.is_private:
            continue
        ends = list(_ways_out(hold, start, paths, frame))
        is_handed_on = None in ends
        if not is_handed_on and (escape := next(filter(None, ends), None)):
            yield hold, escape, releases


def _ways_out(hold: Hold, start: Step, paths: Regions, frame: Frame) -> Iterator[Escape | None]:
    """How the function can be left with the lock held. None is for its normal end."""
    pending = deque[tuple[Step, Escape | None, bool]]([(start, None, False)])
    seen: set[tuple[Step, bool | None, bool]] = set()
    while pending:
        step, escape, has_jumped = pending.popleft()
        if (key := (step, escape.by_error if escape else None, has_jumped)) in seen:
            continue
        seen.add(key)
        if step.kind == "fail" or (step.kind == "end" and not has_jumped):
            yield escape
        is_early = getattr(step.node, "kind", "") == "return" and not hold.lock.kind.is_counting
        for target, scopes in paths.edges.get(step, ()):
            if hold not in scopes:
                continue
            if isinstance(step.node, Handler) and step.kind == "catch" and escape:
                if target is step.next:
                    pending.append((target, None, True))
                elif not _takes(step.node, escape, frame):
                    pending.append((target, escape, has_jumped))
            elif target is not step.on_error or step.kind == "resume":
                is_last = step.node is frame.node.body[-1]
                pending.append((target, escape, has_jumped or (is_early and not is_last)))
            else:
                pending += ((target, each, has_jumped) for each in _failures(step, frame))


def _takes(handler: Handler, escape: Escape, frame: Frame) -> bool:
    caught = classes_caught(handler, frame)
    if escape.by_error:
        return any(each.catches(ordinary_error(frame)) for each in caught)
    return any(each.catches(any_error(frame)) or "Cancel" in each.name for each in caught)


def _failures(step: Step, frame: Frame) -> Iterator[Escape]:
    node = step.node
    if isinstance(node, Raise):
        yield Escape(node)
    elif step.context.is_cleanup or _only_releases(step):
        return
    elif isinstance(node, Await | Yield) or (isinstance(node, With | Loop) and node.is_async):
        yield Escape(node)
        yield from [] if frame.is_ruby else [Escape(node, by_error=False)]
    elif isinstance(node, Call) and not step.is_awaited and not node.block:
        found = deeds([Place(step, frame, frame.node.body)])
        if any(each.role not in (Role.LOGS, Role.TRACKS) for each in found):
            yield Escape(node)


def _only_releases(step: Step) -> bool:
    """`await lock.release()`"""
    return isinstance(step.node, Await) and any(
        getattr(each, "name", "") == "release" for each in walk([step.node])
    )

"""Fixes that stop a lock being held across an await, a yield, a wait or a fork."""

from lint_retry.analysis.jobs.options import nodes_in
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.paths import Point
from lint_retry.analysis.values.kinds import path_of
from lint_retry.languages import layout
from lint_retry.languages.python import edits as python
from lint_retry.model.finding import Fix
from lint_retry.model.tree import Attribute, Call, Name, With, spelling, walk
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.names import free_name, written


def free_for_await(hold: Hold, point: Point) -> Fix | None:
    return _use_async_lock(hold) or move_out_of_lock(hold, point)


def free_for_yield(hold: Hold, point: Point) -> Fix | None:
    return _copy_first(hold, point) or move_out_of_lock(hold, point)


def move_out_of_lock(hold: Hold, point: Point) -> Fix | None:
    """Suggests ending the `with` before its last statement, if that is the boundary."""
    statement = with_statement(hold)
    if statement is None or not statement.body[-1].contains(point.node):
        return None
    return fix("release the lock first", python.move_last_out(point.frame.source, statement))


def with_statement(hold: Hold) -> With | None:
    nodes = walk(hold.site.frame.node.body)
    return next(
        (each for each in nodes if isinstance(each, With) and each.manager is hold.site.node), None
    )


def _use_async_lock(hold: Hold) -> Fix | None:
    """Only where every use of a `threading` lock is a `with` in one of this file's coroutines."""
    lock, frame = hold.lock, hold.site.frame
    made, name = lock.made_at, spelling(lock.ref.node)
    if not (made and isinstance(made.node, Call) and made.frame.source is frame.source):
        return None
    refs = list(nodes_in(frame.module))
    uses = [
        each
        for each in refs
        if isinstance(each.node, Name | Attribute) and spelling(each.node) == name
    ]
    statements = [
        each.node
        for each in refs
        if isinstance(each.node, With)
        and spelling(each.node.manager) == name
        and each.frame.is_async
    ]
    if len(uses) != len(statements) + 1 or not path_of(lock.ref.value).startswith("threading."):
        return None
    kind, imports = written("asyncio.Semaphore" if lock.kind.is_counting else "asyncio.Lock", frame)
    edits = [layout.insert(frame.source, each.start, "async ") for each in statements]
    edits.append(layout.replace(frame.source, made.node.start, made.node.callee.end, kind))
    return fix("use an asyncio lock", [*imports, *edits])


def _copy_first(hold: Hold, point: Point) -> Fix | None:
    statement = with_statement(hold)
    if statement is None or not statement.body[-1].contains(point.node):
        return None
    name = free_name(point.frame, "snapshot")
    return fix(
        "copy before the yield", python.copy_before_loop(point.frame.source, statement, name)
    )

"""Fixes that stop a lock being held across an await, a yield, a wait, a fork or a crash."""

from math import ceil, inf

from lint_retry.analysis.mentions import parent_of
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.scopes.locks import lock_of
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import Ref, path_of
from lint_retry.languages import layout
from lint_retry.model.finding import Fix
from lint_retry.model.tree import (
    Assign,
    Call,
    Constant,
    Loop,
    With,
    Yield,
    called_name,
    spelling,
    walk,
)
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.callers import mentions_of
from lint_retry.rules.fixes.names import free_name, is_free, written
from lint_retry.rules.fixes.shapes import holders_of

_GRACE, _PLACEHOLDER = 30, 600
_HAVE_ASYNC_TWINS = ("threading.Lock", "threading.Semaphore", "threading.BoundedSemaphore")

_VIEWS = ("items", "keys", "values", "copy")


def free_for_await(hold: Hold, point: Point) -> Fix | None:
    return _use_async_lock(hold) or move_out_of_lock(hold, point)


def free_for_yield(hold: Hold, point: Point) -> Fix | None:
    statement = _ending_with(hold, point)
    last = statement.body[-1] if statement else None
    if isinstance(last, Loop) or (isinstance(last, Yield) and last.is_delegating):
        return _copy_first(hold, point)
    return move_out_of_lock(hold, point)


def move_out_of_lock(hold: Hold, point: Point) -> Fix | None:
    """Ends the `with` before its last statement, if that is the boundary."""
    if (statement := _ending_with(hold, point)) is None:
        return None
    from lint_retry.languages.python import edits as python

    edits = python.move_last_out(point.frame.source, statement)
    return fix(point.frame, "release the lock first", edits, check="that line does not need it")


def _ending_with(hold: Hold, point: Point) -> With | None:
    """The statement that takes the lock, if the point is in its last."""
    statement = next(iter(holders_of(hold.site.node, hold.site.frame)), None)
    is_ours = isinstance(statement, With) and statement.body[-1].contains(point.node)
    return statement if isinstance(statement, With) and is_ours else None


def _copy_first(hold: Hold, point: Point) -> Fix | None:
    frame, statement = point.frame, _ending_with(hold, point)
    assert statement
    last = statement.body[-1]
    if isinstance(last, Loop) and (
        last.target is None or last.is_async or last.form != "statement"
    ):
        return None
    iterated = [last.head] if isinstance(last, Loop) else last.children()
    # What any other call gives may be a stream, with no end.
    if any(isinstance(each, Call) and called_name(each) not in _VIEWS for each in walk(iterated)):
        return None
    if not is_free("list", frame) or any(isinstance(each, Yield) for each in walk(iterated)):
        return None
    from lint_retry.languages.python import edits as python

    edits = python.copy_first(frame.source, statement, free_name(frame, "snapshot"))
    check = "a copy is small and fresh enough, and that the loop does not need the lock"
    return fix(frame, "copy before the yield", edits, check=check)


def _use_async_lock(hold: Hold) -> Fix | None:
    """Only where every use of a `threading` lock is a `with` in one of this file's coroutines."""
    frame, made, source = hold.site.frame, hold.lock.made_at, hold.site.frame.source
    if not (made and isinstance(made.node, Call) and made.frame.source is source):
        return None
    maker, name = calls.callee_path(made.node, made.frame), spelling(hold.lock.ref.node)
    if maker not in _HAVE_ASYNC_TWINS or path_of(hold.lock.ref.value) != f"{maker}()":
        return None
    edits = []
    for mention in mentions_of(name.rpartition(".")[2], frame):
        ref, user = mention[0], parent_of(mention)
        if isinstance(ref.node, Constant) or (isinstance(user, Assign) and user.value is made.node):
            continue
        if not (isinstance(user, With) and ref.frame.is_async and ref.frame.source is source):
            return None
        is_alone = user.body[0].start != user.start and mention[2].node.start != user.start
        if not is_alone or user.is_async or spelling(ref.node) != name:
            return None
        edits.append(layout.insert(source, user.start, "async "))
    twin, imports = written(maker.replace("threading", "asyncio"), made.frame)
    replacement = layout.replace(source, made.node.start, made.node.callee.end, twin)
    edits = edits and [*imports, *edits, replacement]
    return fix(frame, "use an asyncio lock", edits, check="no other thread uses it")


def add_expiry(made: Ref, job_seconds: float | None) -> Fix | None:
    """A lock should outlast its job's time limit, and not by much."""
    call, frame, lock = made.node, made.frame, lock_of(made)
    if not (lock and isinstance(call, Call)):
        return None
    passed = calls.arguments(call, frame)
    if any(map(passed.get, lock.kind.expiry)):
        return None  # The `None` may come from a caller or a setting.
    from lint_retry.languages.python import edits as python

    seconds = ceil(job_seconds) + _GRACE if job_seconds and job_seconds < inf else _PLACEHOLDER
    edits = python.add_argument(frame.source, call, lock.kind.expiry[0].keyword, str(seconds))
    check = "the work always ends before that"
    return fix(frame, "let the lock expire", edits, check=check, is_complete=False)

"""Fixes that bound a blocking call, move it off the loop, or await a coroutine."""

from lint_retry.analysis.scopes.kinds import Hold, Shield, of_kind
from lint_retry.analysis.scopes.openings import async_library
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.summaries.lengths import own_bounds
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import matches
from lint_retry.languages import layout
from lint_retry.languages.ruby import edits as ruby
from lint_retry.model.finding import Fix
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Call,
    Keyword,
    Loop,
    Node,
    Operation,
    With,
    Yield,
    called_name,
    walk,
)
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.names import written, written_module
from lint_retry.rules.fixes.shapes import holders_of

_PLACEHOLDER_SECONDS = 5
_SUITS = "the limit suits it, and handle its expiry"


def bound_or_move(stall: Stall, within: float) -> Fix | None:
    return add_bound(stall, within) or move_to_thread(stall)


def add_bound(stall: Stall, within: float) -> Fix | None:
    ref = list(stall.reached.chain())[-1]
    call, frame, source = ref.node, ref.frame, ref.frame.source
    if not isinstance(call, Call) or source is not stall.point.frame.source:
        return None
    passed = calls.arguments(call, frame)
    entry = stall.wait.entry
    limits = (each for each in own_bounds(entry, stall.wait.path) if each.no_wait is None)
    bound = max(limits, key=lambda each: passed.get(each) is not None, default=None)
    if bound is None or entry.is_sleep or calls.callee_path(call, frame) != stall.wait.path:
        return None
    value = bound.written.format(f"{min(_PLACEHOLDER_SECONDS, within / 2) / bound.unit:g}")
    is_next = bound.position == len(call.arguments) + 1 and not passed.keywords
    if given := passed.get(bound):
        old = given.expression
        is_literal = call.contains(old) and not any(isinstance(each, Call) for each in walk([old]))
        edits = [layout.replace(source, old.start, old.end, value)] * is_literal
    elif passed.is_open or "." in (bound.keyword or "") or not (bound.keyword or is_next):
        return None
    elif frame.is_ruby:
        edits = ruby.add_argument(source, call, bound.keyword, value)
    else:
        from lint_retry.languages.python import edits as python

        edits = python.add_argument(source, call, bound.keyword, value)
    return fix(frame, "give the call a limit", edits, check=_SUITS, is_complete=False)


def add_deadline(shield: Shield) -> Fix | None:
    call, frame = shield.site.node, shield.site.frame
    if not isinstance(call, Call) or called_name(call) != "CancelScope":
        return None
    if [each.name if isinstance(each, Keyword) else "" for each in call.arguments] != ["shield"]:
        return None
    library = calls.callee_path(call, frame).partition(".")[0]
    name, imports = written(f"{library}.move_on_after", frame)
    edits = [
        layout.replace(frame.source, call.callee.start, call.callee.end, name),
        layout.insert(frame.source, call.arguments[0].start, f"{_PLACEHOLDER_SECONDS}, "),
    ]
    message = "give the shield a deadline"
    return fix(frame, message, [*imports, *edits], check=_SUITS, is_complete=False)


def add_await(call: Ref) -> Fix | None:
    frame, start = call.frame, call.node.start
    gap = " " * frame.source.text[start - 1].isalpha()  # As in `not(a or b).ready()`.
    edits = [layout.insert(frame.source, start, f"{gap}await ")] * frame.is_async
    return fix(frame, "await it", edits, check="the caller should wait for it")


def move_to_thread(stall: Stall) -> Fix | None:
    call, frame = stall.point.node, stall.point.frame
    if not isinstance(call, Call) or call.block or stall.wait.is_in_thread:
        return None
    if any(each.lock.kind.blocks != "task" for each in of_kind(Hold, stall.point.scopes)):
        return None  # Another task could then want the lock, and block the loop for good.
    if _waits_later(stall, call) or any(isinstance(each, Yield | Assign) for each in walk([call])):
        return None
    message, check = "make the call in a thread", "it may be made from another thread"
    if frame.is_ruby:
        return fix(frame, message, ruby.in_thread(frame.source, call), check=check)
    outer = holders_of(call, frame)
    if not frame.is_async or any(getattr(each, "form", "") == "lazy" for each in outer):
        return None
    library, passing = async_library(frame), "callee"
    module, imports = written_module(library, frame)
    name = f"{module}.to_thread"
    if calls.callee_path(call, frame) == "time.sleep":
        message, check = "sleep without blocking", "other tasks may run meanwhile"
        name, passing = f"{module}.sleep", "arguments"
    elif library != "asyncio" or any(isinstance(each, Call) for each in walk([call.callee])):
        if any(isinstance(each, Await) for each in walk([call])):
            return None
        name, passing = name if library == "asyncio" else f"{name}.run_sync", "lambda"
    from lint_retry.languages.python import edits as python

    is_operand = bool(outer) and _binds_tighter_than_await(outer[0], call)
    edits = python.await_instead(frame.source, call, name, passing=passing, is_operand=is_operand)
    return fix(frame, message, edits and [*imports, *edits], check=check)


def _binds_tighter_than_await(outer: Node, call: Call) -> bool:
    is_indexed = isinstance(outer, Operation) and outer.operator == "index"
    is_trailer = is_indexed or isinstance(outer, Attribute | Call | Await)
    return is_trailer and outer.children()[0] is call


def _waits_later(stall: Stall, call: Call) -> bool:
    """A stream or a context manager may wait only when it is used, which would stay on the loop."""
    frame = stall.point.frame
    if (inner := calls.function_frame(call, frame)) and inner.is_generator:
        return True
    user = next(iter(holders_of(call, frame)), None)
    is_consumed = isinstance(user, With | Loop) and user.children()[0] is call
    return is_consumed or matches(stall.wait.path, frame.catalog.lazy)

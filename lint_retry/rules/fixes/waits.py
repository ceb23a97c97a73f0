"""Fixes that bound a blocking call, or move it off the loop."""

from lint_retry.analysis.scopes.kinds import Shield
from lint_retry.analysis.scopes.openings import async_library
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.values import calls
from lint_retry.languages import layout
from lint_retry.languages.python import edits as python
from lint_retry.languages.ruby import edits as ruby
from lint_retry.model.finding import Fix
from lint_retry.model.tree import Call, called_name, spelling
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.names import written

_SUGGESTED_SECONDS = 5


def add_bound(stall: Stall, within: float) -> Fix | None:
    """Suggests a limit for a wait that is in the checked file."""
    ref = list(stall.reached.chain())[-1]
    call, source, entry = ref.node, ref.frame.source, stall.wait.entry
    if not isinstance(call, Call) or source is not stall.point.frame.source or entry.is_sleep:
        return None
    passed = calls.arguments(call, ref.frame)
    bounds = [each for each in entry.bounds if not each.on and each.no_wait is None]
    bound = max(bounds, key=lambda each: passed.get(each) is not None, default=None)
    if bound is None:
        return None
    if stall.wait.is_in_thread and not stall.reached.rest:
        return None
    value = bound.written.format(f"{min(_SUGGESTED_SECONDS, within / 2) / bound.unit:g}")
    if (given := passed.get(bound)) and call.contains(given.node):
        edit = layout.replace(source, given.expression.start, given.expression.end, value)
    elif bound.keyword and "." not in bound.keyword:
        text = f"{bound.keyword}: {value}" if ref.frame.is_ruby else f"{bound.keyword}={value}"
        edit = layout.add_argument(source, call.arguments, _arguments_end(call, source.text), text)
    elif bound.position == len(call.arguments) + 1 and not passed.keywords:
        edit = layout.add_argument(source, call.arguments, _arguments_end(call, source.text), value)
    else:
        return None
    return fix("give the call a limit that suits it", [edit])


def _arguments_end(call: Call, text: str) -> int:
    return (
        call.start + len(text[call.start : call.block.start].rstrip()) if call.block else call.end
    )


def move_to_thread(stall: Stall) -> Fix | None:
    call, frame = stall.point.node, stall.point.frame
    if not isinstance(call, Call) or call.block or stall.wait.is_in_thread:
        return None
    if frame.is_ruby:
        return fix("make the call in a thread", ruby.in_thread(frame.source, call))
    if not frame.is_async:
        return None
    library = async_library(frame)
    if stall.wait.entry.is_sleep and not stall.reached.rest and spelling(call).endswith("sleep"):
        name, imports = written(f"{library}.sleep", frame)
        edit = layout.replace(frame.source, call.start, call.callee.end, f"await {name}")
        return fix("sleep without blocking", [*imports, edit])
    if library == "asyncio":
        name, imports = written("asyncio.to_thread", frame)
        edits = [*imports, *python.in_thread(frame.source, call, name)]
    else:
        edits = python.in_thread(
            frame.source, call, f"{library}.to_thread.run_sync", as_lambda=True
        )
    return fix("make the call in a thread", edits)


def add_deadline(shield: Shield) -> Fix | None:
    call, source = shield.site.node, shield.site.frame.source
    if (
        not isinstance(call, Call)
        or called_name(call) != "CancelScope"
        or "." not in shield.site.text
    ):
        return None
    start = call.callee.end - len("CancelScope")
    edit = layout.replace(source, start, call.arguments[0].start, "move_on_after(5, ")
    return fix("give the shield a deadline that suits it", [edit])


def bound_or_move(stall: Stall, within: float) -> Fix | None:
    return add_bound(stall, within) or move_to_thread(stall)

"""The blocking calls at a point and below it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lint_retry.analysis.flow.awaiting import is_awaited_later
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.lengths import length_of
from lint_retry.analysis.summaries.search import Search
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    External,
    Known,
    Step,
    members,
    path_of,
    truth,
)
from lint_retry.analysis.values.streams import call_behind
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Blocking
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Await,
    Call,
    Loop,
    Node,
    Try,
    With,
    receiver_of,
    spelling,
    walk,
)


@dataclass(frozen=True)
class Wait:
    entry: Blocking = field(compare=False)
    path: str
    seconds: float | None
    """Infinite when nothing bounds it; None for a bound of unknown length."""
    runs_handlers: bool
    yields: bool
    is_in_thread: bool = False
    """It runs in a worker thread that a cancellation must wait for."""
    doubt: str = ""
    """Why it may be shorter than `seconds`."""


def is_suspension(node: Node) -> bool:
    return isinstance(node, Await) or (isinstance(node, With | Loop) and node.is_async)


def wait_search(world: World, *, awaits: bool = False) -> Search[Wait]:
    return world.remember(("waits", awaits), lambda: Search(waits_at, awaits=awaits))


def waits_at(point: Point) -> Iterator[Wait]:
    call, frame = point.step.node, point.frame
    if point.step.kind == "loop" and (behind := call_behind(call, frame)):
        yield from library_wait(*behind)
    if point.step.kind not in ("run", "enter"):
        return
    function = calls.callee(call, frame) if isinstance(call, Call) else None
    if isinstance(call, Call) and isinstance(function, External):
        entry = frame.catalog.blocking(function.path)
        if entry is None or (point.is_awaited and not entry.is_awaited):
            return
        if entry.is_awaited and not (point.is_awaited or entry.yields):
            return
        if _is_ready(call, frame, entry) or _expects_no_wait(call, frame, entry):
            return
        # A stub on a channel that we cannot see shows that it is async by how its result is used.
        if entry.is_awaited or not is_awaited_later(call, frame):
            step = Step(function.path, calls.arguments(call, frame), point.ref)
            yield from library_wait(function, step)


def library_wait(function: External, step: Step, *, is_in_thread: bool = False) -> Iterator[Wait]:
    frame = step.site.frame
    entry, world = frame.catalog.blocking(function.path), frame.world
    if entry is None or not _does_wait(entry, (*function.steps, step)):
        return
    if entry.only_with and not world.files_where("imports", *entry.only_with):
        return
    length, doubt = length_of(entry, function, step)
    cooperates = bool(world.mentioning(*entry.cooperates_after))
    is_native = bool(entry.native_urls) and _is_given_url(function.steps, entry.native_urls)
    yields = cooperates or (
        entry.yields and not is_native and (entry.is_awaited or is_patched(frame))
    )
    runs_handlers = cooperates or (entry.runs_handlers and not is_native)
    if length != 0 or entry.is_awaited:
        yield Wait(entry, function.path, length, runs_handlers, yields, is_in_thread, doubt)


def is_patched(frame: Frame) -> bool:
    patches = vocabulary(frame.catalog).patches  # A language that has none needs none.
    return not patches or bool(frame.world.mentioning(*patches))


def _is_given_url(steps: tuple[Step, ...], starts: tuple[str, ...]) -> bool:
    """A session is given an engine, which is given the URL."""
    given = [ref.value for step in steps for ref in step.arguments]
    makers = [step for each in given if isinstance(each, External) for step in each.steps]
    given += [ref.value for step in makers for ref in step.arguments]
    return any(isinstance(each, Known) and str(each.value).startswith(starts) for each in given)


def _does_wait(entry: Blocking, steps: tuple[Step, ...]) -> bool:
    keywords = steps[-1].arguments.keywords
    for name, wanted in entry.only_if.items():
        if name not in keywords or truth(keywords[name].value) is not wanted:
            return False
    given = (each for step in steps for ref in step.arguments for each in members(ref))
    return not (
        entry.unless_given and any(matches(path_of(e.value), entry.unless_given) for e in given)
    )


def _is_ready(call: Call, frame: Frame, entry: Blocking) -> bool:
    receiver = spelling(receiver_of(call))
    checks = {f"{receiver}.{name}" for name in entry.ready_checks}
    nodes = walk(frame.node.body) if frame.mentions(entry.ready_checks) else ()
    return any(type(each) is Call and spelling(each) in checks for each in nodes)


def _expects_no_wait(call: Call, frame: Frame, entry: Blocking) -> bool:
    is_named = frame.mentions(list(map(last_name, entry.unless_caught)))
    return any(
        path_of(each.value) in entry.unless_caught
        for node in (walk(frame.node.body) if is_named else ())
        if isinstance(node, Try) and any(each.contains(call) for each in node.body)
        for handler in node.handlers
        for caught in handler.classes
        for each in members(frame.ref(caught))
    )

"""Code that runs somewhere else, and the points at which it is started or waited for."""

from collections.abc import Iterator
from math import inf
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.flow.awaiting import awaits_arguments, waits_for_all
from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.waits import waits_at
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    Known,
    Ref,
    Step,
    members,
    path_of,
)
from lint_retry.analysis.values.spawns import spawn_of, target_call
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Await,
    Call,
    Keyword,
    Name,
    called_name,
    receiver_of,
    walk,
)


class Child(Struct, frozen=True):
    kind: Literal["thread", "task", "coroutine", "fiber", "generator", "greenlet", "fork", "job"]
    made_at: Ref
    frame: Frame | None
    """Where its code is, if that can be read."""
    stop: tuple[str, ...] = ()
    """The methods that end it."""

    def points(self) -> list[Point]:
        if self.frame is None:
            return []
        block = self.made_at.node.block if isinstance(self.made_at.node, Call) else None
        return [each for each in regions(self.frame).points if each.spawned_in is block]


def _child(entry: schema.Spawn, step: Step, root: Callable | None) -> Child:
    site, frame = step.site, None
    if isinstance(site.node, Call) and site.node.block:
        frame = site.frame
    elif entry.kind == "job":
        frame = calls.activation(
            root,
            step.arguments if "async" not in step.callee else Arguments(is_open=True),
            site.frame,
        )
    elif found := target_call(entry, step):
        target, passed = found
        if entry.kind == "task" and isinstance(target.expression, Call):
            frame = calls.called_frame(target.expression, target.frame)
        else:
            frame = calls.activation(target.value, passed, site.frame)
    return Child(
        entry.kind, site, frame if frame is site.frame else shared_frame(frame), entry.stop
    )


def _children(ref: Ref, method: str | None, role: Literal["start", "wait"]) -> Iterator[Child]:
    for each in members(ref):
        value = each.value
        if isinstance(value, Instance) and method:
            yield from _subclassed(value, each, method, role)
        if isinstance(value, External) and (found := spawn_of(value, ref.frame)):
            entry, step = found
            is_apart = ref.frame.world.mentioning(*entry.unless_words) or any(
                argument.value == Known(word)
                for word in entry.unless_given
                for earlier in value.steps[:-1]
                for argument in earlier.arguments
            )
            if (method is None or method in getattr(entry, role)) and not is_apart:
                yield _child(entry, step, value.root)


def _subclassed(instance: Instance, ref: Ref, method: str, role: str) -> Iterator[Child]:
    """A subclass of `Thread`, whose code is its `run`."""
    for base in ancestors(instance.type):
        entry = ref.frame.catalog.spawns.get(path_of(base))
        if entry and entry.kind == "thread" and method in getattr(entry, role):
            yield Child(
                entry.kind, ref, shared_frame(calls.special_method(instance, ref.frame, "run"))
            )


def waited_for(point: Point) -> Iterator[Child]:
    node, frame = point.node, point.frame
    if isinstance(node, Await):
        yield from _awaited(node, frame)
    elif isinstance(node, Call) and node.arguments and waits_for_all(node, frame):
        yield from _children(frame.ref(node.arguments[0]), None, "wait")
    elif isinstance(node, Call) and (receiver := receiver_of(node)):
        # Ruby's `threads.each(&:join)`.
        methods = [
            frame.value(each)
            for each in node.arguments
            if isinstance(each, Keyword) and each.name == "&"
        ]
        name = next(
            (str(each.value) for each in methods if isinstance(each, Known)), called_name(node)
        )
        if name in vocabulary(frame.catalog).spawn_methods:
            yield from (
                each for each in _children(frame.ref(receiver), name, "wait") if each.kind != "fork"
            )


def _awaited(node: Await, frame: Frame) -> Iterator[Child]:
    value = node.value
    is_all = isinstance(value, Call) and (
        awaits_arguments(value, frame) or waits_for_all(value, frame)
    )
    for part in walk([value]) if is_all else [value]:
        if isinstance(part, Name | Call) or part is value:
            yield from _children(frame.ref(part), "await", "wait")
        inner = calls.called_frame(part, frame) if isinstance(part, Call) else None
        if inner and inner.is_async and not inner.is_generator:
            kind: Literal["coroutine", "task"] = "coroutine" if part is value else "task"
            yield Child(kind, frame.ref(part), shared_frame(inner))


def is_bounded(wait: Point) -> bool:
    """Whether a wait for a child is given a limit."""
    call = wait.node.value if isinstance(wait.node, Await) else wait.node
    if not isinstance(call, Call):
        return False
    if known := list(waits_at(wait)):
        return any(each.seconds != inf for each in known)
    limit = calls.arguments(call, wait.frame).keywords.get("timeout")
    is_guard = called_name(call) in vocabulary(wait.frame.catalog).guards
    return limit.value != Known(None) if limit else is_guard


def started(point: Point) -> Iterator[Child]:
    node, frame = point.node, point.frame
    if not isinstance(node, Call):
        return
    known, name = vocabulary(frame.catalog), called_name(node)
    if name in known.spawn_methods and (receiver := receiver_of(node)):
        yield from _children(frame.ref(receiver), name, "start")
    if (
        name in known.spawns
        and (found := spawn_of(frame.value(node), frame))
        and not found[0].start
    ):
        yield _child(*found, None)

"""Waits in a file that something encloses, and which interrupts can still reach each."""

import dataclasses
from collections.abc import Iterator
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.scopes.kinds import (
    TIMEOUTS,
    CommitHook,
    Hold,
    Mask,
    Reactor,
    Scopes,
    Shield,
    Timeout,
    Transaction,
    deferring,
    of_kind,
)
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.summaries.waits import Wait, library_wait, wait_search
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import External, Ref, Step, path_of, truth
from lint_retry.analysis.values.spawns import spawn_of, target_call
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Call, called_name


class Stall(Struct, frozen=True, eq=False):
    reached: Reached[Wait]

    @property
    def wait(self) -> Wait:
        return self.reached.what

    @property
    def point(self) -> Point:
        return self.reached.point

    @property
    def blocks_thread(self) -> bool:
        return not self.wait.entry.is_awaited and not self.wait.is_in_thread

    def mask(self, signal: str) -> Mask | None:
        """A mask opened in the checked function that keeps a signal from the wait."""
        for mask in deferring(frozenset([signal]), self.reached.scopes):
            is_spared = mask.spares_yielding and self.wait.yields
            if not is_spared and mask.ended_by.isdisjoint(self.wait.entry.ended_by):
                # One that a helper opens is reported in that helper.
                return mask if mask in self.point.scopes else None
        return None

    def doubts(self) -> Iterator[str]:
        """Why the wait may be short, or may not happen."""
        wait = self.wait
        if wait.entry.waits_on == "state":
            yield "what it waits for may be ready"
        elif wait.entry.waits_on == "cpu":
            yield "it computes, and waits for nothing"
        elif wait.entry.waits_on == "clock" and wait.seconds is None:
            yield "the length of the sleep is not known"
        if wait.doubt:
            yield wait.doubt
        yield from self.reached.doubts()

    def loop_doubt(self) -> str:
        """Why a loop may well bear the wait. Empty if there is no such reason."""
        entry, (*_, site) = self.wait.entry, self.reached.chain()
        if entry.sure_given and any(matches(each, entry.sure_given) for each in _given(site)):
            return ""
        return "it usually returns at once" if entry.is_brief else entry.loop_doubt

    def is_interrupted_by(self, timeout: Timeout) -> bool:
        wait, scopes = self.wait, self.reached.scopes
        if timeout.may_be_ignored:
            return False
        match timeout.delivery:
            case "cancellation":
                return wait.entry.is_awaited and not of_kind(
                    Shield, scopes[scopes.index(timeout) :]
                )
            case "signal":
                return wait.runs_handlers
            case "hub":
                return wait.yields
        if not self.point.frame.is_ruby:
            return wait.entry.wakes
        # Under a scheduler, Ruby's Timeout is delivered by the scheduler.
        reaches = wait.yields if of_kind(Reactor, scopes) else wait.runs_handlers
        return reaches and not defers_timeouts(scopes)

    def longest(self) -> float | None:
        """How long it can last, given the timeouts that work. None for an unknown bound."""
        timeouts = [
            each for each in of_kind(Timeout, self.reached.scopes) if self.is_interrupted_by(each)
        ]
        lengths = [self.wait.seconds, *(each.seconds for each in timeouts)]
        return None if None in lengths else min(inf if each is None else each for each in lengths)


def _given(site: Ref) -> Iterator[str]:
    """The library paths that a call is passed, or that the calls which made its receiver were."""
    result = site.value
    steps = result.steps if isinstance(result, External) else ()
    return (path_of(each.value) for step in steps for each in step.arguments)


def defers_timeouts(scopes: Scopes) -> Mask | None:
    return next(
        (m for m in deferring(frozenset([TIMEOUTS]), scopes) if not m.spares_yielding), None
    )


def stalls_at(point: Point) -> Iterator[Stall]:
    can_wait = isinstance(point.node, Call) or point.step.kind == "loop"
    if can_wait and any(map(_can_matter, point.scopes)):
        # A coroutine that blocks its loop is reported itself, unless its caller makes that worse.
        awaits = any(isinstance(each, Mask | Shield) for each in point.scopes)
        search = wait_search(point.frame.world, awaits=awaits)
        reached = search.at(point) or _handed_off(point)
        yield from map(Stall, reached)


def is_file_operation(point: Point) -> bool:
    """These are no waits to the other rules, and are not searched for in helpers."""
    call, frame = point.node, point.frame
    return (
        isinstance(call, Call)
        and called_name(call) in vocabulary(frame.catalog).file_operations
        and matches(calls.callee_path(call, frame), frame.catalog.file_operations)
    )


def _can_matter(scope: object) -> bool:
    if isinstance(scope, Mask):
        return bool(scope.defers)
    return not isinstance(scope, Hold | Transaction | CommitHook)


def _handed_off(point: Point) -> list[Reached[Wait]]:
    """The waits in a greenlet, which shares the hub, or in a thread that cannot be abandoned."""
    call, frame = point.node, point.frame
    is_spawn = isinstance(call, Call) and called_name(call) in vocabulary(frame.catalog).spawns
    spawn = spawn_of(frame.value(call), frame) if is_spawn else None
    if not spawn or not (found := target_call(*spawn)):
        return []
    (entry, step), (target, passed) = spawn, found
    flags = [step.arguments.keywords.get(each) for each in entry.abandon_keywords]
    is_in_thread = bool(flags) and all(each is None or truth(each.value) is False for each in flags)
    if not is_in_thread and entry.kind != "greenlet":
        return []
    scopes = point.scopes if is_in_thread else tuple(of_kind(Reactor, point.scopes))
    point = replace(point, scopes=scopes)
    if isinstance(function := target.value, External):
        waits = library_wait(
            function, Step(function.path, passed, point.ref), is_in_thread=is_in_thread
        )
        return [Reached(each, point, None, scopes) for each in waits]
    inner = shared_frame(calls.activation(function, passed, frame))
    return [
        Reached(
            dataclasses.replace(each.what, is_in_thread=is_in_thread),
            point,
            each,
            scopes + each.scopes,
        )
        for each in (wait_search(frame.world).within(inner) if inner else ())
    ]

"""Following a control-flow graph as it runs in one frame."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from typing import TypeVar

from lint_retry.analysis.flow.awaiting import awaits_arguments, may_run_coroutine, runs_coroutine
from lint_retry.analysis.flow.cfg import Graph, Step
from lint_retry.analysis.flow.conditions import may_vary, outcome, runs_elsewhere
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import Call, Node

S = TypeVar("S")


def graph_of(body: Sequence[Node], frame: Frame) -> Graph:
    """Most bodies have one graph for all their frames, and no name in them need be resolved."""

    def build() -> tuple[Graph, list[tuple[Call, bool]]]:
        graph = Graph(body)
        given = graph.given_calls.items()
        return graph, [
            (e, awaited) for e, awaited in given if awaited or may_run_coroutine(e, frame)
        ]

    plain, candidates = frame.once(("graph", *body[:1], *body[-1:]), build)
    if not candidates:
        return plain

    def resolve() -> Graph:
        drivers = frozenset(
            call
            for call, is_awaited in candidates
            if (awaits_arguments if is_awaited else runs_coroutine)(call, frame)
        )
        return frame.once((plain, drivers), lambda: Graph(body, drivers)) if drivers else plain

    return frame.remember(("resolved", plain), resolve)


def successors(step: Step, frame: Frame) -> Sequence[Step]:
    """Where control goes from a step when nothing fails. For a `catch`, into its handler."""
    first, other = step.next, step.other
    if first is None:
        return ()
    if other is None or step.kind == "catch":
        return (first,)
    if step.kind == "enter":
        if not isinstance(step.node, Call):
            return (first,)
        return (other,) if runs_elsewhere(step.node, frame) else (first, other)
    known = outcome(step.node, frame) if step.kind == "test" else None
    return (first, other) if known is None else (first if known else other,)


def on_failure(step: Step) -> Sequence[Step]:
    """An error that unwinds goes on from the end of its clean-up, and not from the start."""
    return (step.on_error,) if step.on_error and step.kind != "unwind" else ()


def solve(
    start: Step,
    state: S,
    transfer: Callable[[Step, S], Iterable[tuple[Step, S]]],
    join: Callable[[S, S], S],
) -> dict[Step, S]:
    """The state before each step that is reached, in the order of the code."""
    states, pending, waiting = {start: state}, [(0, -start.rank, start)], {start}
    while pending:
        sweep, _, step = heappop(pending)
        waiting.remove(step)
        for target, new in transfer(step, states[step]):
            if target in states and (new := join(states[target], new)) == states[target]:
                continue
            states[target] = new
            if target not in waiting:
                waiting.add(target)
                # An edge back waits for the next sweep, or each `continue` would restart its loop.
                heappush(pending, (sweep + (target.rank >= step.rank), -target.rank, target))
    return dict(sorted(states.items(), key=lambda each: -each[0].rank))


def reachable(starts: Iterable[Step], advance: Callable[[Step], Iterable[Step]]) -> list[Step]:
    """The same, for a question that carries no state."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for step in found:
        for target in advance(step):
            if target not in seen:
                seen.add(target)
                found.append(target)
    return sorted(found, key=lambda each: -each.rank)


def steps_of(body: Sequence[Node], frame: Frame) -> list[Step]:
    """Every step that can run, on the normal path or after an error."""
    graph = graph_of(body, frame)

    def advance(step: Step) -> Sequence[Step]:
        return (*successors(step, frame), *on_failure(step))

    def find() -> list[Step]:
        # Frames that take the same ways at the few forks which can differ have the same steps.
        forks = frame.once(("forks", graph), lambda: [e for e in graph.forks if may_vary(e, frame)])
        key = (graph, *[successors(each, frame) for each in forks])
        return frame.once(key, lambda: reachable([graph.entry], advance))

    return frame.remember(graph, find)


def steps_given(frame: Frame, decide: Callable[[Node], bool | None]) -> list[Step]:
    """The steps of a function that can run if its tests come out like this."""

    def advance(step: Step) -> Sequence[Step]:
        known = decide(step.node) if step.kind == "test" else None
        way = None if known is None else step.next if known else step.other
        return (*([way] if way else successors(step, frame)), *on_failure(step))

    return reachable([graph_of(frame.node.body, frame).entry], advance)


def ruled_out(frame: Frame, decide: Callable[[Node], bool | None]) -> set[Step]:
    return set(steps_of(frame.node.body, frame)).difference(steps_given(frame, decide))


def following(start: Step | None, frame: Frame) -> list[Step]:
    """What can run from a step on, if nothing more fails."""
    starts, advance = [start] if start else [], partial(successors, frame=frame)
    return frame.remember(("following", start), lambda: reachable(starts, advance))


def preceding(target: Step, steps: Sequence[Step], frame: Frame) -> Iterator[Step]:
    """Those of a body's steps that can have run before this one, in the same turn of any loop."""
    leading = {target}
    for step in reversed(steps):
        if step.rank > target.rank and not leading.isdisjoint(successors(step, frame)):
            leading.add(step)
            yield step


def unavoidable(body: Sequence[Node], frame: Frame, runs: Callable[[Step], bool]) -> set[Step]:
    """The steps on every path through a body. `runs` says which calls surely run their block."""

    def advance(step: Step) -> Sequence[Step]:
        ways = successors(step, frame)
        return ways[:1] if step.kind == "enter" and runs(step) else ways

    entry, found = graph_of(body, frame).entry, set()
    furthest = entry.rank
    # In the order of the code, a step is on every path if no edge leaps over it.
    for step in reachable([entry], advance):
        if step.rank <= furthest:
            found.add(step)
        furthest = min([furthest, *(each.rank for each in advance(step))])
    return found

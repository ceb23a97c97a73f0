"""The ways in which a block can end."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cache
from math import inf
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Graph, Step
from lint_retry.analysis.flow.solver import graph_of, reachable, successors
from lint_retry.analysis.graph.edges import edges_at
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.error_uses import is_error, mentions_error, tests_class
from lint_retry.analysis.values.errors import (
    ErrorClass,
    classes_caught,
    error_class,
    library_error,
    ordinary_error,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Known, Ref, Value, path_of, truth
from lint_retry.catalog.index import Catalog
from lint_retry.catalog.patterns import PatternTable, last_name, matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Handler,
    Jump,
    Name,
    Node,
    Operation,
    Raise,
    called_name,
    ends_abruptly,
    is_loop,
    spelling,
    walk,
)

_COMPARISONS = {"<", "<=", "==", "!=", ">=", ">"}


class Exit(Struct, frozen=True):
    kind: Literal["fall", "return", "break", "continue", "retry", "raise", "reraise", "request"]
    """`request` asks the framework for another run, or gives it a failure value."""
    error: ErrorClass | None = None
    site: Ref | None = None
    is_final: bool = False
    """The error is marked as not to be retried."""

    @property
    def keeps_failure(self) -> bool:
        return self.kind in ("raise", "reraise", "request")


FALL, _REQUEST, _RERAISE = Exit("fall"), Exit("request"), Exit("reraise")
_GOES_ON = {FALL}
_NO_FRAMEWORK = Framework(name="")
Exits = frozenset[Exit]
_Send = str | Value | None
"""A name in a call that enqueues, or the receiver of a method that enqueues its own job."""


def exits(
    block: Sequence[Node], frame: Frame, job: Job | None = None, handled: ErrorClass | None = None
) -> Exits:
    """`handled` is the class of the error in hand, which decides any test of that. The job is
    taken to have retries left, since none can be lost on its last attempt."""
    return _summary(block, frame, job, handled).exits


class _Summary(Struct, eq=False):
    exits: Exits
    sends: frozenset[_Send] = frozenset()
    """Those met on the way. It holds for each job of its framework that none of them sends."""
    rests_on: float = inf
    """The depth of the shallowest unfinished summary that it has read, as in Tarjan's algorithm."""


class _Unfinished(Struct):
    summary: _Summary
    follow: Callable[[], Exits]
    table: dict[object, _Summary]
    key: object
    """Under which other jobs will find it."""

    def revise(self) -> bool:
        """Whether it has changed. It can only gain failures, and lose other exits."""
        old, new = self.summary.exits, self.follow()
        self.summary.exits = (old & new) | {each for each in old | new if each.keeps_failure}
        return self.summary.exits != old


def _summary(
    block: Sequence[Node], frame: Frame, job: Job | None, handled: ErrorClass | None
) -> _Summary:
    known: dict[object, _Summary] = frame.remember("exits", dict)
    graph = graph_of(block, frame)
    own, common = (graph, job, handled), (graph, job and job.framework.name, handled)
    if own in known:
        return known[own]
    if common in known and not _sends_again(known[common].sends, job):
        return known[common]
    unfinished: list[_Unfinished] = frame.world.remember("unfinished exits", list)
    depth = len(unfinished)
    found = known[own] = _Summary(frozenset([FALL]), rests_on=depth)

    def follow() -> Exits:
        return _Exits(frame, job, handled, found).follow(graph)

    unfinished.append(_Unfinished(found, follow, known, common))
    found.exits = follow()
    # The functions of a cycle were followed before they knew each other's exits.
    is_stale = len(unfinished) > depth + 1
    while is_stale and found.rests_on == depth:
        is_stale = sum(each.revise() for each in reversed(unfinished[depth:])) > 0
    if found.rests_on == depth:
        for each in unfinished[depth:]:
            each.summary.sends, each.summary.rests_on = found.sends, inf
            if not _sends_again(found.sends, job):
                each.table[each.key] = each.summary
        del unfinished[depth:]
    return found


class _Exits:
    def __init__(
        self, frame: Frame, job: Job | None, handled: ErrorClass | None, summary: _Summary
    ) -> None:
        self.frame, self.job, self.handled, self.summary = frame, job, handled, summary
        self.framework = job.framework if job else _NO_FRAMEWORK
        self.found: set[Exit] = set()
        self.settled: list[Step] = []
        """What follows a request for another run, which settles its path whatever comes next."""
        self.sends: set[_Send] = set()
        self._may_send = _may_send(frame, self.framework)
        self._endings = _names_of_endings(frame.catalog, self.framework.retry_calls)

    def follow(self, graph: Graph) -> Exits:
        reachable([graph.entry], self._advance)
        found, self.found = self.found, set()
        if self.settled:
            reachable(list(self.settled), self._advance)
        self.summary.sends |= self.sends
        return frozenset(found | (self.found & {_RERAISE}))

    def _advance(self, step: Step) -> Sequence[Step]:
        ways = self._ways_out(step) if step.kind in ("run", "enter") else _GOES_ON
        if ways is _GOES_ON and step.kind == "run":  # Most steps.
            return (step.next,) if step.next else ()
        if ways != _GOES_ON:
            # A `raise` in an inner handler is about an inner error, and says nothing of this one.
            inner = ("reraise",) if step.context.handler else ()
            hidden = ("raise", "reraise") if self._is_caught_inside(step) else inner
            self.found.update(each for each in ways if each.kind not in ("fall", *hidden))
        if step.kind == "end":
            self.found.add(FALL)
        onward = self._successors(step) if FALL in ways else ()
        if FALL not in ways and _REQUEST in ways:
            self.settled += successors(step, self.frame)
        if step.kind in ("enter", "catch") and step.on_error and step.on_error.kind == "catch":
            return (*onward, step.on_error)
        return onward

    def _successors(self, step: Step) -> Sequence[Step]:
        node, frame = step.node, self.frame
        if step.kind == "test" and step.next and step.other:
            outcome = tests_class(node, self.handled, frame) if self.handled else None
            outcome = _with_retries_left(node, self.framework) if outcome is None else outcome
            if outcome is not None:
                return [step.next if outcome else step.other]
        elif step.kind == "enter" and isinstance(node, Call) and node.block and step.next:
            # `transaction do ... raise end` is there to be run, and `fetch(key) { raise }` is not.
            body = node.block.body
            if len(body) > 1 and ends_abruptly(body) and not is_loop(node):
                return successors(step, frame)[:1]
        return successors(step, frame)

    def _is_caught_inside(self, step: Step) -> bool:
        landing, ordinary = step.on_error, ordinary_error(self.frame)
        while landing:
            if isinstance(landing.node, Handler) and any(
                each.catches(ordinary) for each in classes_caught(landing.node, self.frame)
            ):
                return True
            landing = landing.on_error
        return False

    def _ways_out(self, step: Step) -> set[Exit]:
        """FALL among them means that control can go on."""
        match node := step.node:
            case Call():
                return self._called(node, step)
            case Raise():
                return {self._raised(node)}
            case Jump() if node.kind == "return" or node.kind not in step.context.jumps:
                return {self._jumped(node)}
            case Assign() if matches(f"{spelling(node.targets[0])}=", self.framework.retry_calls):
                return {_REQUEST}
        return _GOES_ON

    def _raised(self, node: Raise) -> Exit:
        frame, site = self.frame, self.frame.ref(node)
        is_again = isinstance(node.error, Call) and (
            called_name(node.error) == "with_traceback" or _is_reraiser(node.error, frame)
        )
        if node.error is None or is_error(node.error, frame) or is_again:
            return _RERAISE
        value = frame.value(node.error)
        is_text = isinstance(value, Known) or getattr(node.error, "operator", "") == "format"
        error = library_error("RuntimeError", frame) if is_text else error_class(value, frame)
        if error and any(matches(name, self.framework.retry_raised) for name in error.lineage):
            return Exit("request", error, site)
        given = calls.arguments(node.error, frame).keywords if isinstance(node.error, Call) else {}
        fatal, again = (
            truth(given[name].value) if name and name in given else None
            for name in (self.framework.fatal_keyword, self.framework.retry_keyword)
        )
        if again:
            return Exit("request", error, site)
        return Exit("raise", error, site, is_final=bool(fatal) or again is False)

    def _jumped(self, node: Jump) -> Exit:
        values = (*self.framework.retry_returned, *self.framework.failure_values)
        if node.kind == "return" and values:
            value = self.frame.value(node.value)
            if isinstance(value, External) and matches(path_of(value).removesuffix("()"), values):
                return _REQUEST
        return Exit(node.kind, site=self.frame.ref(node))

    def _called(self, call: Call, step: Step) -> set[Exit]:
        frame = self.frame
        if self.job and self._may_send and (sends := _sends(call, frame, self.framework)):
            self.sends.update(sends)
            if _sends_again(sends, self.job):
                return {_REQUEST}
        if self._endings.get(calls.original_name(call, frame)):
            if self.job and _is_retry(call, frame, self.framework):
                return {_REQUEST}
            if calls.is_described(call, frame, frame.catalog.aborts):
                return {Exit("raise", site=frame.ref(call))}
        if not (edges := edges_at(step, frame)):
            # Only where there is no code to read does the name count.
            return {_RERAISE} if _is_reraiser(call, frame) else _GOES_ON
        if not (callees := [each.callee for each in edges if each.runs_here]):
            return _GOES_ON

        def is_handed() -> bool:
            return any(mentions_error(each, frame) for each in call.arguments)

        handled = self.handled if self.handled and is_handed() else None
        inner = [_summary(each.node.body, each, self.job, handled) for each in callees]
        for each in inner:
            self.sends |= each.sends
            self.summary.rests_on = min(self.summary.rests_on, each.rests_on)
        ways = {each if each.keeps_failure else FALL for found in inner for each in found.exits}
        if ways == _GOES_ON or FALL not in ways or is_handed():
            return ways
        # An error that a helper sometimes raises, knowing nothing of this one, is no answer to it.
        return {each for each in ways if each.kind != "raise"}


@cache
def _names_of_endings(catalog: Catalog, retry_calls: tuple[str, ...]) -> PatternTable[bool]:
    """One look-up rules out most calls as a retry or an abort."""
    return PatternTable([(map(last_name, (*retry_calls, *catalog.retries, *catalog.aborts)), True)])


def _is_reraiser(call: Call, frame: Frame) -> bool:
    return matches(calls.original_name(call, frame), frame.catalog.reraisers)


def _with_retries_left(test: Node, framework: Framework) -> bool | None:
    """The outcome of comparing a job's retries so far with their limit, on an earlier attempt."""
    if not (framework.retry_count and isinstance(test, Operation) and len(test.operands) == 2):
        return None
    for (count, limit), holding in (
        (test.operands, ("<", "<=", "!=")),
        (test.operands[::-1], (">", ">=", "!=")),
    ):
        is_count = spelling(count).endswith(f".{framework.retry_count}")
        if is_count and last_name(spelling(limit)) in framework.limits:
            return test.operator in holding if test.operator in _COMPARISONS else None
    return None


def _is_retry(call: Call, frame: Frame, framework: Framework) -> bool:
    return matches(f"?.{called_name(call)}", framework.retry_calls) or calls.is_described(
        call, frame, (*framework.retry_calls, *frame.catalog.retries)
    )


def _may_send(frame: Frame, framework: Framework) -> bool:
    return any(each.mentions(framework.enqueue_methods) for each in frame.descendants())


def _sends(call: Call, frame: Frame, framework: Framework) -> list[_Send]:
    """The ways in which a call that enqueues may name its job."""
    methods = framework.enqueue_methods
    parts = list(walk([call.callee, *call.arguments], into_definitions=True))
    names = {each.name for each in parts if isinstance(each, Attribute)}
    names |= {each.id for each in parts if isinstance(each, Name)}
    if names.isdisjoint(methods):
        return []
    names |= {last_name(str(each.value)) for each in parts if isinstance(each, Constant)}
    is_own = spelling(call).partition(".")[0] in ("self", *methods)
    return [*names, *([frame.receiver] if is_own else ())]


def _sends_again(sends: Collection[_Send], job: Job | None) -> bool:
    return job is not None and (last_name(job.name) in sends or job.frame.receiver in sends)

"""The ways in which a block can end."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from lint_retry.analysis.effort import is_reporting
from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.retries.places import is_loop
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.error_uses import mentions_error
from lint_retry.analysis.values.errors import (
    ErrorClass,
    catches_every_error,
    error_class,
    library_error,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Caught, External, Known, Ref, path_of, truth
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Jump,
    Loop,
    Node,
    Operation,
    Raise,
    Try,
    called_name,
    is_definition,
    spelling,
    walk,
)

_ENDS_PROCESS = {"sys.exit", "exit", "exit!", "abort", "os._exit", "os.abort", "os.kill", "quit"}
_FAILS_TEST = {"self.fail", "pytest.fail"}
_RERAISES = {"reraise", "with_traceback"}


@dataclass(frozen=True)
class Exit:
    kind: Literal["fall", "return", "break", "continue", "retry", "raise", "reraise", "request"]
    """`request` asks the framework for another run, or gives it a failure value."""
    error: ErrorClass | None = None
    site: Ref | None = None
    is_final: bool = False
    """The error is marked as not to be retried."""

    @property
    def keeps_failure(self) -> bool:
        return self.kind in ("raise", "reraise", "request")


FALL = Exit("fall")
Exits = frozenset[Exit]
_FALLS = frozenset([FALL])
_REQUESTS = frozenset([Exit("request")])
"""A call that asks for another run settles its path, whatever follows."""


def exits(block: Iterable[Node], frame: Frame, framework: Framework | None = None) -> Exits:
    return _Flow(frame, framework or Framework(name="")).block(block)


def is_retry_call(call: Call, frame: Frame, framework: Framework) -> bool:
    name = called_name(call)
    if name in framework.enqueue_methods or matches(f"?.{name}", framework.retry_calls):
        return True
    return calls.is_described(call, frame, (*framework.retry_calls, *frame.catalog.retries))


class _Flow:
    def __init__(self, frame: Frame, framework: Framework, *, is_helper: bool = False) -> None:
        self.frame = frame
        self.framework = framework
        self.is_helper = is_helper

    def block(self, nodes: Iterable[Node]) -> Exits:
        found: set[Exit] = set()
        remaining = iter(nodes)
        for node in remaining:
            outcome = self.node(node)
            found |= outcome - _FALLS
            if outcome == _REQUESTS:
                found.update(each for each in self.block(remaining) if each.kind == "reraise")
            if FALL not in outcome:
                return frozenset(found)
        return frozenset(found | _FALLS)

    def _then(self, first: Iterable[Node], rest: Exits) -> Exits:
        outcome = self.block(first)
        return (outcome - _FALLS) | rest if FALL in outcome else outcome

    def node(self, node: Node) -> Exits:
        match node:
            case Raise():
                return self._then(node.children(), frozenset([self._raised(node)]))
            case Jump():
                return self._then(node.children(), frozenset([self._jumped(node)]))
            case Branch():
                outcome = in_production(node.test)
                arms = {True: [node.then], False: [node.orelse], None: [node.then, node.orelse]}
                return self._then([node.test], frozenset().union(*map(self.block, arms[outcome])))
            case Operation(operator="and" | "or", operands=[first, second]):
                is_skipped = in_production(first) is (node.operator == "or")
                return self._then([first], _FALLS if is_skipped else self.node(second) | _FALLS)
            case Loop():
                body = self.block(node.body)
                is_endless = node.target is None and in_production(node.head)
                normal = frozenset() if is_endless else self.block(node.orelse)
                return self._then([node.head], _left(body) | normal)
            case Try():
                return self._try(node)
            case Call():
                return self._then([node.callee, *node.arguments], self._call(node))
            case Assign() if matches(f"{spelling(node.targets[0])}=", self.framework.retry_calls):
                return _REQUESTS
        return _FALLS if is_definition(node) else self.block(node.children())

    def _raised(self, node: Raise) -> Exit:
        frame, site = self.frame, self.frame.ref(node)
        value = frame.value(node.error)
        is_again = isinstance(node.error, Call) and called_name(node.error) in _RERAISES
        if node.error is None or isinstance(value, Caught) or is_again:
            return Exit("reraise")
        error = (
            library_error("RuntimeError", frame)
            if isinstance(value, Known)
            else error_class(value, frame)
        )
        if error and any(matches(name, self.framework.retry_raised) for name in error.lineage):
            return Exit("request", error, site)
        flag = None
        if isinstance(node.error, Call) and self.framework.fatal_keyword:
            flag = calls.arguments(node.error, frame).keywords.get(self.framework.fatal_keyword)
        return Exit("raise", error, site, is_final=bool(flag and truth(flag.value)))

    def _jumped(self, node: Jump) -> Exit:
        values = (*self.framework.retry_returned, *self.framework.failure_values)
        if node.kind == "return" and values:
            value = self.frame.value(node.value)
            if isinstance(value, External) and matches(path_of(value).removesuffix("()"), values):
                return Exit("request")
        return Exit(node.kind, site=self.frame.ref(node))

    def _try(self, node: Try) -> Exits:
        outcome = set(self._then(node.body, self.block(node.orelse)))
        if catches_every_error(node, self.frame):
            outcome = {each for each in outcome if each.kind not in ("raise", "reraise")}
        for each in (each for handler in node.handlers for each in self.block(handler.body)):
            # A `raise` in here is about an inner error, and says nothing of the one being handled.
            if each.kind not in ("retry", "reraise"):
                outcome.add(each)
        return self._then(node.final, frozenset(outcome) or frozenset([Exit("raise")]))

    def _call(self, call: Call) -> Exits:
        if call.block:
            inside = self.block(call.block.body)
            is_sure = (
                FALL not in inside and not is_loop(call) and all(e.keeps_failure for e in inside)
            )
            return inside if is_sure else _left(inside) | self._plain_call(call)
        if spelling(call) in _ENDS_PROCESS | _FAILS_TEST:
            return frozenset([Exit("raise", site=self.frame.ref(call))])
        return self._plain_call(call)

    def _plain_call(self, call: Call) -> Exits:
        frame = self.frame
        if is_retry_call(call, frame, self.framework) or self._defers_enqueue(call):
            return _REQUESTS
        if called_name(call) == "reraise":
            return frozenset([Exit("reraise")])
        is_handed_error = any(mentions_error(each, frame) for each in call.arguments)
        is_closing = not self.is_helper or frame.node.body[-1].contains(call)
        is_logging = is_reporting(call) and not calls.may_be_local(call, frame)
        is_followed = is_handed_error or (is_closing and not is_logging)
        inner = calls.function_frame(call, frame) if is_followed else None
        if inner is None or inner.is_generator:
            return _FALLS
        outcome = self._helper(inner, is_handed_error)
        if is_handed_error or FALL not in outcome:
            return outcome
        # An error that a helper sometimes raises, knowing nothing of this one, is no answer to it.
        return frozenset(each for each in outcome if each.kind != "raise")

    def _defers_enqueue(self, call: Call) -> bool:
        """`on_commit(lambda: job.delay(x))`, and the same with `partial`."""
        nodes = walk(call.arguments, into_definitions=True)
        return any(
            isinstance(e, Attribute) and e.name in self.framework.enqueue_methods for e in nodes
        )

    def _helper(self, inner: Frame, is_handed_error: bool) -> Exits:
        summaries: dict[object, Exits] = inner.world.remember("exits", dict)
        key = (inner.node, is_handed_error, self.framework.name)
        if key not in summaries:
            summaries[key] = _FALLS
            outcome = _Flow(inner, self.framework, is_helper=True).block(inner.node.body)
            summaries[key] = frozenset(each if each.keeps_failure else FALL for each in outcome)
        return summaries[key]


def _left(body: Exits) -> Exits:
    """The exits of a loop's or block's body that leave the loop."""
    kept = frozenset(each for each in body if each.kind not in ("fall", "break", "continue"))
    return kept | _FALLS if any(each.kind == "break" for each in body) else kept

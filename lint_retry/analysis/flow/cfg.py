"""The control-flow graph of a body. It depends on the tree, and on which calls await or run
the coroutines that they are given.

It is built backwards: each node is given the step that comes after it, and returns its own first.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Constant,
    Function,
    Handler,
    Jump,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    With,
    Yield,
    is_definition,
    is_loop,
)

Kind = Literal[
    "run", "define", "test", "loop", "enter", "leave", "catch", "unwind", "resume", "end", "fail"
]
Use = Literal["dropped", "returned", "tested", "assigned", "used"]
Target = Callable[[], "Step"]


class Step(Struct, eq=False):
    """What happens at a step, by its kind:

    - `run`: a call, await, yield, assignment, jump or raise, after its operands.
    - `define`: an inner function is made, and decorated.
    - `test`: goes to `next` if the node is true, and else to `other`. `owner` is its statement.
    - `loop`: goes to `next` for another turn, or to `other`.
    - `enter`: a `try`, a `with`, or a call with a block. `other` is what follows the whole.
    - `leave`: the end of a `with` or a block, by any way out.
    - `catch`: an error meets a handler. `other` is where it goes if the handler raises it again.
    - `unwind`: an error starts the clean-up at `next`, which ends in a `resume`.
    - `end` and `fail`: the body is left, normally or by an error.
    """

    kind: Kind
    node: Node
    context: Context
    next: Step | None = None
    other: Step | None = None
    on_error: Step | None = None
    """Where an error or a cancellation goes from here, if there can be one."""
    use: Use = "dropped"
    is_awaited: bool = False
    is_run: bool = False
    """Its result is run to the end by synchronous code."""
    owner: Node | None = None
    rank: int = 0
    """Higher for earlier steps, leaving aside the edges that repeat a loop."""


class Context(Struct, frozen=True):
    """Where a step lies, and so where its errors and jumps lead."""

    landing: Step | None
    jumps: dict[str, Target]
    """A jump that is not here leaves the body."""
    loop: Node | None = None
    handler: Handler | None = None
    is_final: bool = False
    """In a `finally` or `ensure`."""

    @property
    def is_cleanup(self) -> bool:
        return self.is_final or self.handler is not None


class Graph:
    def __init__(self, body: Sequence[Node], drivers: Collection[Call] = ()) -> None:
        """`drivers` are the calls that await their arguments or, if not awaited, run the first."""
        self._count, self._drivers = 0, drivers
        self.given_calls: dict[Call, bool] = {}
        """The calls that could be drivers, each with whether it is awaited."""
        self.forks: list[Step] = []
        """The tests, and the calls that have a block."""
        nothing, outside = Operation(0, 0, "pass", []), Context(None, {})
        self.end = self._step("end", nothing, outside)
        self.fail = self._step("fail", nothing, outside)
        context = Context(self.fail, {"return": lambda: self.end})
        self.entry = self._block(body, self.end, context, "returned")

    def _step(
        self,
        kind: Kind,
        node: Node,
        context: Context,
        after: Step | None = None,
        other: Step | None = None,
        *,
        can_fail: bool = False,
        use: Use = "dropped",
    ) -> Step:
        self._count += 1
        on_error = context.landing if can_fail else None
        return Step(kind, node, context, after, other, on_error, use, rank=self._count)

    def _ranked(self, step: Step) -> Step:
        self._count = step.rank = self._count + 1
        return step

    def _block(self, nodes: Sequence[Node], after: Step, at: Context, use: Use = "dropped") -> Step:
        for node in reversed(nodes):
            after, use = self._node(node, after, at, use), "dropped"
        return after

    def _operands(self, nodes: Sequence[Node], after: Step, at: Context) -> Step:
        for node in reversed(nodes):
            # Most nodes make no step, and `match` is slow to find that out.
            while type(node) is Attribute or type(node) is Keyword:
                node = node.children()[0]
            if type(node) is not Name and type(node) is not Constant:
                after = self._node(node, after, at, "used")
        return after

    def _node(self, node: Node, after: Step, at: Context, use: Use) -> Step:
        match node:
            case Call():
                step = self._call(node, after, at, use)
                if node.arguments and type(run := node.arguments[0]) is Call:
                    self.given_calls[node] = False
                    if node in self._drivers:
                        step = self._call(run, step, at, use)
                        step.is_run = True
                        others = [node.callee, *_inputs(run), *node.arguments[1:]]
                        return self._operands(others, step, at)
                return self._operands(_inputs(node), step, at)
            case Name() | Constant():
                return after
            case Assign():
                step = self._operands(node.targets, self._step("run", node, at, after), at)
                return self._node(node.value, step, at, "assigned") if node.value else step
            case Branch():
                arms = (self._block(each, after, at, use) for each in (node.orelse, node.then))
                orelse, then = arms
                return self._test(node.test, then, orelse, at, node)
            case Operation(operator="and" | "or", operands=[first, second]):
                rest = self._node(second, after, at, use)
                ways = (rest, after) if node.operator == "and" else (after, rest)
                return self._test(first, *ways, at, node)
            case Operation(operator="do"):
                return self._block(node.operands, after, at, use)
            case Operation():
                return self._operands(node.operands, after, at)
            case Await():
                return self._await(node, node.value, after, at, use)
            case Jump():
                target = at.jumps.get(node.kind, at.jumps["return"])
                step = self._step("run", node, at, target())
                return self._node(node.value, step, at, "returned") if node.value else step
            case Raise() | Yield():
                rest_of_body = after if isinstance(node, Yield) else None
                after = self._step("run", node, at, rest_of_body, can_fail=True, use=use)
            case Loop():
                return self._loop(node, after, at)
            case Try():
                return self._try(node, after, at, use)
            case With():
                return self._with(node, after, at, use)
            case Function(kind="def"):
                return self._step("define", node, at, after)
        return after if is_definition(node) else self._operands(node.children(), after, at)

    def _test(self, node: Node, then: Step, orelse: Step, at: Context, owner: Node) -> Step:
        match node:
            case Operation(operator="not", operands=[inner]):
                return self._test(inner, orelse, then, at, owner)
            case Operation(operator="do", operands=[*before, inner]):
                return self._block(before, self._test(inner, then, orelse, at, owner), at)
            case Operation(operator="and" | "or", operands=[first, second]):
                rest = self._test(second, then, orelse, at, owner)
                ways = (rest, orelse) if node.operator == "and" else (then, rest)
                return self._test(first, *ways, at, owner)
        step = self._step("test", node, at, then, orelse)
        step.owner = owner
        self.forks.append(step)
        return self._node(node, step, at, "tested")

    def _await(self, node: Node, value: Node, after: Step, at: Context, use: Use) -> Step:
        """It suspends before the call takes effect: `await lock.acquire()` holds nothing yet."""
        if not isinstance(value, Call):
            step = self._step("run", node, at, after, can_fail=True, use=use)
            return self._operands([value], step, at)
        call = self._call(value, after, at, use)
        call.is_awaited = True
        step = self._step("run", node, at, call, can_fail=True, use=use)
        if any(type(each) is Call for each in value.arguments):
            self.given_calls[value] = True
        for each in reversed(_inputs(value)):
            if isinstance(each, Call) and each is not value.callee and value in self._drivers:
                step = self._call(each, step, at, use)
                step.is_awaited = True
                step = self._operands(_inputs(each), step, at)
            else:
                step = self._operands([each], step, at)
        return step

    def _call(self, call: Call, after: Step, at: Context, use: Use) -> Step:
        if call.block is None:
            return self._step("run", call, at, after, can_fail=True, use=use)
        inside = self._through(lambda then: self._step("leave", call, at, then), call, at)
        leave = self._step("leave", call, at, after)
        turn = Step("loop", call, at, None, leave) if is_loop(call) else leave
        jumps = inside.jumps | {"break": lambda: leave, "continue": lambda: turn}
        inside = replace(inside, jumps=jumps, loop=at.loop if turn is leave else call)
        first = self._block(call.block.body, turn, inside, use)
        if turn is not leave:
            turn.next = first
            first = self._ranked(turn)
        self.forks.append(self._step("enter", call, at, first, after, can_fail=True, use=use))
        return self.forks[-1]

    def _loop(self, node: Loop, after: Step, at: Context) -> Step:
        if node.form == "lazy" and node.is_async:
            return self._operands([node.head], after, at)
        done = self._block(node.orelse, after, at)
        turn = Step("loop", node, at, on_error=at.landing if node.is_async else None)
        jumps = at.jumps | {"break": lambda: after, "continue": lambda: turn}
        use: Use = "dropped" if node.form == "statement" else "used"
        first = self._block(node.body, turn, replace(at, jumps=jumps, loop=node), use)
        if node.target is None:
            turn.next = self._test(node.head, first, done, at, node)
            return self._ranked(turn)
        turn.next, turn.other = first, done
        return self._operands([node.head], self._ranked(turn), at)

    def _with(self, node: With, after: Step, at: Context, use: Use) -> Step:
        def leave(then: Step) -> Step:
            return self._step("leave", node, at, then)

        first = self._block(node.body, leave(after), self._through(leave, node, at), use)
        step = self._step("enter", node, at, first, after, can_fail=True, use=use)
        if not isinstance(node.manager, Call):
            return self._operands([node.manager], step, at)
        call = self._call(node.manager, step, at, "used")
        call.is_awaited = node.is_async
        return self._operands(_inputs(node.manager), call, at)

    def _try(self, node: Try, after: Step, at: Context, use: Use) -> Step:
        outer, final = at, replace(at, is_final=True)
        if node.final and not at.is_final:
            outer = self._through(lambda then: self._block(node.final, then, final), node, at)
        # A `finally` inside another is on the normal path only, or the copies would multiply.
        done = self._block(node.final, after, final)
        enter = Step("enter", node, at, None, after, use=use)
        landing = outer.landing
        for handler in reversed(node.handlers):
            inside = replace(outer, handler=handler, jumps=outer.jumps | {"retry": lambda: enter})
            first = self._block(handler.body, done, inside, use)
            landing = self._ranked(Step("catch", handler, outer, first, outer.landing, landing))
        enter.on_error = landing if node.handlers else None  # Even `a[b]` may fail.
        orelse = self._block(node.orelse, done, outer, use)
        body_use = "dropped" if node.orelse else use
        enter.next = self._block(node.body, orelse, replace(outer, landing=landing), body_use)
        return self._ranked(enter)

    def _through(self, clean_up: Callable[[Step], Step], node: Node, at: Context) -> Context:
        """A context whose errors and jumps first pass through a copy of some clean-up."""

        def via(target: Target) -> Target:
            return cache(lambda: clean_up(target()))

        resume = self._step("resume", node, at, can_fail=True)
        landing = self._step("unwind", node, at, clean_up(resume), can_fail=True)
        return replace(at, landing=landing, jumps={k: via(v) for k, v in at.jumps.items()})


def _inputs(call: Call) -> list[Node]:
    return [call.callee, *call.arguments]

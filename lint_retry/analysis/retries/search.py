"""Searching a job's body, its helpers and its wrappers for catches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lint_retry.analysis.jobs.decorators import declared_by, wrapping_frame
from lint_retry.analysis.jobs.discovery import is_job
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.callbacks import around_callbacks, rescue_callbacks
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.effort import Effort, call_effort
from lint_retry.analysis.retries.exits import exits, is_described
from lint_retry.analysis.retries.places import Place, is_loop
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Callable, Generator, Instance, Ref
from lint_retry.model.tree import (
    Call,
    Constant,
    Function,
    Handler,
    Jump,
    Keyword,
    Name,
    Node,
    Operation,
    Try,
    With,
    Yield,
    called_name,
    is_definition,
    receiver_of,
    spelling,
    walk,
)

_MOST_VISITS = 3
_DEEPEST_SIDE_STEP = 4


@dataclass(frozen=True)
class _Wrapped:
    """The job's code inside a wrapper, and the nodes of the wrapper that stand for it."""

    body: Sequence[Node]
    frame: Frame
    holes: list[Node]
    applied_at: Ref | None


def job_catches(job: Job) -> Iterator[Catch]:
    root = _root(job.frame, job.body)
    search = _Search(job)
    yield from search.inside(root, job.body, 0)
    for decorator in job.wrappers:
        yield from search.decorated(decorator, root)
    for callback, frame in around_callbacks(job):
        yield from search.wrapper(
            callback, frame, root, _Wrapped(job.body, job.frame, _block_calls(callback), None)
        )
    yield from rescue_callbacks(job, root)


def local_catches(frame: Frame) -> Iterator[Catch]:
    """The catches of code that is no job, without those of its helpers."""
    return _Search(None).inside(_root(frame, frame.node.body), frame.node.body, 0)


def _root(frame: Frame, body: list[Node]) -> Place:
    function = frame.function
    is_whole = function is not None and function.body is body
    return Place(function if function and is_whole else Operation(0, 0, "do", body), frame, None)


def _block_calls(function: Function) -> list[Node]:
    """Where a Ruby method or callback runs the block that it was given."""
    names = {each.name for each in function.parameters}
    return [
        node
        for node in walk(function.body)
        if isinstance(node, Yield)
        or (
            isinstance(node, Call)
            and called_name(node) == "call"
            and spelling(receiver_of(node)) in names
        )
        or (
            isinstance(node, Keyword)
            and node.name == "&"
            and any(spelling(each) in names for each in walk([node]))
        )
    ]


class _Search:
    def __init__(self, job: Job | None) -> None:
        self.job = job
        self.visits: Counter[Function] = Counter()

    def inside(self, root: Place, nodes: Sequence[Node], depth: int) -> Iterator[Catch]:
        frame, found, helpers = root.frame, list[Catch](), []
        for place in _places(root, nodes):
            match node := place.node:
                case Try():
                    found += self._tried(place, node, _Wrapped(node.body, frame, [], None))
                case With():
                    found += self._entered(place, node)
                case Call() if node.block:
                    found += self._given_block(place, node, node.block)
                case Call() if self.job:
                    helpers.append(place)
        for place in helpers:
            found += self._helper(place, depth)
        return iter(found)

    def _tried(self, place: Place, node: Try, wrapped: _Wrapped) -> Iterator[Catch]:
        frame = place.frame
        around = (frame, place, wrapped.body, wrapped.frame, self.job)
        for index, handler in enumerate(node.handlers):
            earlier = [frame.ref(each) for each in node.handlers[:index]]
            yield Catch("handler", handler, *around, earlier, wrapped.applied_at)
        has_jump = any(isinstance(each, Jump) for each in walk(node.final))
        ways_out = exits(node.final, frame) if has_jump else ()
        jumps = [each.site.node for each in ways_out if each.site and not each.keeps_failure]
        if jump := min(jumps, key=lambda each: each.start, default=None):
            everything: list[Node] = (
                [Name(jump.start, jump.start, "Exception")] if frame.is_ruby else []
            )
            handler = Handler(jump.start, jump.end, jump.end, everything, None, [jump])
            # What a handler has already ended does not reach the `finally`.
            ended = [
                frame.ref(each)
                for each in node.handlers
                if not any(e.keeps_failure for e in exits(each.body, frame))
            ]
            yield Catch("finally", handler, *around, ended, wrapped.applied_at)

    def _suppressed(self, place: Place, call: Node, body: Sequence[Node]) -> Iterator[Catch]:
        frame = place.frame
        if isinstance(call, Call) and is_described(call, frame, frame.catalog.suppressors):
            classes: list[Node] = [each for each in call.arguments if not isinstance(each, Keyword)]
            end = call.arguments[-1].end + 1 if call.block and call.arguments else call.end
            handler = Handler(call.start, call.end, min(end, call.end), classes, None, [])
            if classes or frame.is_ruby:
                yield Catch("suppress", handler, frame, place, body, frame, self.job)

    def _entered(self, place: Place, node: With) -> Iterator[Catch]:
        frame, site = place.frame, place.frame.ref(node.manager)
        yield from self._suppressed(place, node.manager, node.body)
        manager = frame.value(node.manager)
        if isinstance(manager, Generator) and manager.frame.function:
            wrapped = _Wrapped(node.body, frame, list(manager.frame.bindings.yields), site)
            yield from self.wrapper(manager.frame.function, manager.frame, place, wrapped)
        elif isinstance(manager, Instance):
            leave = calls.special_method(manager, frame, "__exit__", "__aexit__")
            last = leave.node.body[-1] if leave else None
            is_true = (
                isinstance(last, Jump) and isinstance(last.value, Constant) and last.value.value
            )
            if leave and last and is_true and len(leave.bindings.returned) == 1:
                handler = Handler(last.start, last.end, last.end, [], None, leave.node.body[:-1])
                yield Catch("exit", handler, leave, place, node.body, frame, self.job, [], site)

    def _given_block(self, place: Place, call: Call, block: Function) -> Iterator[Catch]:
        yield from self._suppressed(place, call, block.body)
        inner = None if is_loop(call) else calls.called_frame(call, place.frame)
        if inner and inner.function:
            wrapped = _Wrapped(block.body, place.frame, _block_calls(inner.function), None)
            yield from self.wrapper(inner.function, inner, place, wrapped)

    def decorated(self, decorator: Ref, root: Place) -> Iterator[Catch]:
        assert isinstance(root.node, Function)
        target = decorator.frame.ref(root.node)
        outer = wrapping_frame(decorator.value, Arguments([target]), decorator.frame)
        if outer is None or any(declared_by(decorator, root.node)):
            return
        # `@name` and `@name()` are often one function, which passes its argument on to an inner one.
        handed_on = [
            calls.called_frame(node, outer)
            for node in walk(outer.node.body)
            if isinstance(node, Call)
            and any(outer.value(each) == target.value for each in node.arguments)
        ]
        for frame in (each for top in (outer, *handed_on) if top for each in top.descendants()):
            holes: list[Node] = [
                node
                for node in walk(frame.node.body)
                if isinstance(node, Call)
                and isinstance(node.callee, Name)
                and frame.value(node.callee) == target.value
            ]
            if holes and frame.function:
                wrapped = _Wrapped(root.node.body, root.frame, holes, decorator)
                yield from self.wrapper(frame.function, frame, root, wrapped)

    def wrapper(
        self, function: Function, frame: Frame, at: Place, wrapped: _Wrapped
    ) -> Iterator[Catch]:
        for place in _places(Place(function, frame, at, is_in_wrapper=True), function.body):
            node = place.node
            if not isinstance(node, Try | With):
                continue
            if any(each.contains(hole) for hole in wrapped.holes for each in node.body):
                found = (
                    self._tried(place, node, wrapped)
                    if isinstance(node, Try)
                    else self._suppressed(place, node.manager, wrapped.body)
                )
                for catch in found:
                    catch.guarded_frame, catch.applied_at = wrapped.frame, wrapped.applied_at
                    yield catch

    def _helper(self, place: Place, depth: int) -> Iterator[Catch]:
        call, frame = place.node, place.frame
        assert isinstance(call, Call) and self.job
        own = call_effort(call, frame, is_result_used=place.is_result_used)
        is_nearby = depth < _DEEPEST_SIDE_STEP and _is_local(call, frame)
        if not is_nearby and own is not Effort.WORK:
            return
        is_the_work = own is Effort.WORK and Effort.WORK not in (
            place.effort_before(),
            place.effort_after(),
        )
        if not (is_nearby or is_the_work) or place.is_cleanup:
            return
        function = calls.callee(call, frame)
        if not isinstance(function, Callable) or self.visits[function.node] >= _MOST_VISITS:
            return
        is_at_home = function.scope.source is self.job.home.frame.source
        is_inherited = called_name(call) == "super" or spelling(call).startswith("super.")
        inner = calls.called_frame(call, frame)
        if inner is None or inner.is_generator or not (is_at_home or is_the_work):
            return
        if is_inherited or function.node is self.job.frame.node or is_job(function):
            return
        self.visits[function.node] += 1
        root = Place(function.node, inner, place)
        yield from self.inside(root, function.node.body, depth + (not is_the_work))
        for decorator in function.node.decorators if is_the_work else ():
            yield from self.decorated(function.scope.ref(decorator), root)


def _is_local(call: Call, frame: Frame) -> bool:
    """Whether a call may be to a function of this file, without loading another to find out."""
    name, receiver = called_name(call), spelling(receiver_of(call))
    if receiver in ("self", "cls") or (frame.is_ruby and not receiver):
        return True
    return not receiver and any(
        isinstance(binding.node, Function)
        for scope in frame.enclosing()
        for binding in scope.bindings.names.get(name, ())
    )


def _places(root: Place, nodes: Sequence[Node]) -> Iterator[Place]:
    frame = root.frame
    stack = [Place(node, frame, root, root.is_in_wrapper) for node in reversed(nodes)]
    while stack:
        place = stack.pop()
        yield place
        node = place.node
        if not is_definition(node) and not _starts_thread(node):
            stack += [
                Place(each, frame, place, root.is_in_wrapper) for each in reversed(node.children())
            ]


def _starts_thread(node: Node) -> bool:
    return (
        isinstance(node, Call)
        and node.block is not None
        and spelling(node) in ("Thread.new", "fork")
    )

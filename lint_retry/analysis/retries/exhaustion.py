"""Handlers for the end of the attempts, and whether what they wait for can come."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.graph.edges import edges_at
from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.decorators import declarations_of
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.jobs.readers import read_policy
from lint_retry.analysis.retries.requests import is_request
from lint_retry.analysis.retries.tasks import (
    HANDED_ON,
    escapes,
    frames_mentioning,
    is_followed,
    job_around,
)
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import (
    ErrorClass,
    classes_caught,
    library_error,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Caught, External, Known, Ref, truth
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Exhaustion, Framework
from lint_retry.catalog.vocabulary import last_names, vocabulary
from lint_retry.model.tree import Call, Handler, Name, Node, Raise, Try, called_name, walk

Reason = Literal["given the error", "beside the retry", "automatic", "reraise"]
_Verdict = tuple[Reason, Ref, tuple[str, ...]]


class DeadHandler(Struct, frozen=True):
    handler: Ref
    framework: Framework
    error: ErrorClass
    why: Reason
    evidence: Ref
    doubts: tuple[str, ...] = ()


def dead_handlers(module: Frame, jobs: Sequence[Job]) -> Iterator[DeadHandler]:
    for framework in module.catalog.frameworks:
        if (entry := framework.exhaustion) is None:
            continue
        for frame in frames_mentioning(module, jobs, *_spellings(entry.raises, module)):
            error, job = library_error(entry.raises, frame), job_around(frame, jobs)
            for statement, handler in handlers_in(frame):
                if all(_names(e, error, framework) for e in classes_caught(handler, frame)):
                    attempt = _Attempt(statement, frame, framework, entry, job)
                    yield from attempt.judge(frame.ref(handler), error)


def _spellings(path: str, module: Frame) -> set[str]:
    """A class's name, and any under which a file imports it."""
    name = last_name(path)
    aliases = module.bindings.names if module.mentions([name]) else ()
    return {name, *(each for each in aliases if calls.imported_name(each, module) == name)}


def handlers_in(frame: Frame) -> Iterator[tuple[Try, Handler]]:
    statements = (each for each in walk(frame.node.body) if isinstance(each, Try))
    return ((each, handler) for each in statements for handler in each.handlers)


def _names(caught: ErrorClass, error: ErrorClass, framework: Framework) -> bool:
    """A task has the class as an attribute, even a task of which nothing is known."""
    is_attribute = not caught.is_certain and caught.name.endswith(f".{error.label}")
    return caught.name == error.name or (is_attribute and framework.resend is not None)


class _Attempt(Struct):
    """A `try`, as far as retries go."""

    statement: Try
    frame: Frame
    framework: Framework
    entry: Exhaustion
    job: Job | None

    def judge(self, handler: Ref, error: ErrorClass) -> Iterator[DeadHandler]:
        places = self._reached(self.statement.body)
        if any(map(self._raises_it, places)):
            return
        found = self._of_task(places) if self.framework.resend else self._of_decorators(places)
        for why, evidence, doubts in found:
            all_doubts = (*doubts, *self._unread(places))
            yield DeadHandler(handler, self.framework, error, why, evidence, all_doubts)

    def _reached(self, body: list[Node]) -> list[Place]:
        return list(reach(places_in(body, self.frame), is_followed))

    def _raises_it(self, place: Place) -> bool:
        node, frame = place.node, place.frame
        built = node.error if isinstance(node, Raise) else node if isinstance(node, Call) else None
        return is_request(frame.value(built), frame, (self.entry.raises,))

    def _unread(self, places: list[Place]) -> Iterator[str]:
        called = {each.frame for each in places if each.caller}
        code = [(self.statement.body, self.frame), *((each.node.body, each) for each in called)]
        if self.job and any(escapes(code, places, self.job)):
            yield HANDED_ON
        waits = vocabulary(self.frame.catalog).spawn_methods
        for place in places:
            if not isinstance(call := place.node, Call):
                continue
            function = calls.callee(call, place.frame)
            if function is None and isinstance(call.callee, Name):
                yield "it calls a function that is not known"
            elif isinstance(function, External) and function.root and function.name in waits:
                yield "it waits for another job, whose error may be this one"

    def _of_task(self, places: list[Place]) -> Iterator[_Verdict]:
        if resends := self._resends(places):
            if all(map(self._is_given_error, resends)):
                yield "given the error", resends[0].ref, ()
            return
        beside = (self._resends(self._reached(each.body)) for each in self.statement.handlers)
        if resend := next((each for found in beside for each in found), None):
            yield "beside the retry", resend.ref, ()
        elif self.job and self.job.policy.is_retried and self.job.policy.evidence:
            yield "automatic", self.job.policy.evidence, ()

    def _resends(self, places: list[Place]) -> list[Place]:
        """The handler's class shows that a `retry` which cannot be resolved is a task's."""
        assert self.framework.resend
        names = last_names(self.framework.resend.calls)
        return [
            each
            for each in places
            if isinstance(each.node, Call) and called_name(each.node) in names
            if not isinstance(calls.callee(each.node, each.frame), Callable)
        ]

    def _is_given_error(self, resend: Place) -> bool:
        assert isinstance(resend.node, Call) and self.framework.resend
        passed = calls.arguments(resend.node, resend.frame)
        error = passed.keywords.get(self.framework.resend.error)
        if error is None or _may_be_none(error):
            return False
        if not isinstance(caught := error.value, Caught):
            return True
        # The error in hand may be the one that an earlier `retry()` gave up with.
        guarded = (each.body for each, one in handlers_in(self.frame) if one is caught.handler)
        earlier = (each for body in guarded for each in self._resends(self._reached(body)))
        return all(
            self.framework.resend.error in calls.arguments(each.node, each.frame).keywords
            for each in earlier
            if isinstance(each.node, Call)
        )

    def _of_decorators(self, places: list[Place]) -> Iterator[_Verdict]:
        library = self.entry.raises.partition(".")[0]
        paths = (calls.callee_path(e.node, e.frame) for e in places if isinstance(e.node, Call))
        if any(each.startswith((f"{library}.", "def.")) for each in paths):
            return  # It retries in a way that is no decorator's.
        declarations = [each for place in places for each in retried_at(place, self.framework)]
        options = [each.option(self.entry.reraise_option or "") for each in declarations]
        if options and options[0] and all(each and truth(each.value) for each in options):
            # A result that is refused leaves no error to raise again.
            is_opaque = any(read_policy(each).mode is Mode.OPAQUE for each in declarations)
            yield "reraise", options[0], ("it may retry on a result",) * is_opaque


def _may_be_none(ref: Ref) -> bool:
    node, frame = ref.expression, ref.frame
    if not isinstance(node, Name) or (ref.value and node.id in frame.passed):
        return ref.value == Known(None)
    bindings, is_sure = frame.bindings.reaching(node.id, node.start)
    parameters = frame.function.parameters if frame.function and not is_sure else ()
    sources = [*(e.node for e in bindings), *(e.default for e in parameters if e.name == node.id)]
    return Known(None) in map(frame.value, sources)


def retried_at(place: Place, framework: Framework) -> Iterator[Declaration]:
    for edge in edges_at(place.step, place.frame):
        function, scope = edge.callee.function, edge.callee.parent
        declared = declarations_of(function, scope) if function and scope else ()
        yield from (each for each in declared if each.framework is framework)

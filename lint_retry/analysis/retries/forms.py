"""The catches that one statement makes: a `try` with its `finally`, or a suppression."""

from collections.abc import Iterator

from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.retries.catches import Catch, Guarded
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.summaries.raises import suppressed_by
from lint_retry.model.tree import Call, Handler, Jump, Name, Node, Try, With, walk


def guarded_by(statement: Node) -> list[Node]:
    """The code whose errors a statement may catch."""
    if isinstance(statement, Try | With):
        return statement.body
    return statement.block.body if isinstance(statement, Call) and statement.block else []


def catches_at(place: Place, guarded: Guarded, job: Job | None) -> Iterator[Catch]:
    node, frame = place.node, place.frame
    if isinstance(node, Try):
        for index, handler in enumerate(node.handlers):
            earlier = [frame.ref(each) for each in node.handlers[:index]]
            yield Catch("handler", handler, frame, place, guarded, job, earlier)
        yield from _left_from_finally(place, node, guarded, job)
        return
    call = node.manager if isinstance(node, With) else node
    if isinstance(call, Call) and (classes := suppressed_by(node, frame)) is not None:
        header_end = call.block.start if call.block else call.end
        if classes or frame.is_ruby:
            handler = Handler(call.start, call.end, header_end, classes, None, [])
            yield Catch("suppress", handler, frame, place, guarded, job)


def _left_from_finally(
    place: Place, node: Try, guarded: Guarded, job: Job | None
) -> Iterator[Catch]:
    frame = place.frame
    has_jump = any(isinstance(each, Jump) for each in walk(node.final))
    ways_out = exits(node.final, frame) if has_jump else ()
    jumps = [each.site.node for each in ways_out if each.site and not each.keeps_failure]
    if jump := min(jumps, key=lambda each: each.start, default=None):
        everything: list[Node] = [Name(jump.start, jump.start, "Exception")] * frame.is_ruby
        handler = Handler(jump.start, jump.end, jump.end, everything, None, [jump])
        # What a handler has already ended does not reach the `finally`.
        ended = [
            frame.ref(each)
            for each in node.handlers
            if not any(way.keeps_failure for way in exits(each.body, frame, job))
        ]
        yield Catch("finally", handler, frame, place, guarded, job, ended)

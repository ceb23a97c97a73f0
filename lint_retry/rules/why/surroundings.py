"""In words: what leads to a line, what encloses it, and what is on it."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from lint_retry.analysis.graph.callers import Caller, routes
from lint_retry.analysis.graph.edges import edges_at
from lint_retry.analysis.graph.references import ReferenceKind
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.scene import Scene
from lint_retry.analysis.scopes.kinds import (
    CommitHook,
    Hold,
    Mask,
    Reactor,
    Scope,
    Shield,
    Timeout,
    Transaction,
)
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.summaries.waits import Wait, waits_at
from lint_retry.analysis.transactions.sends import send_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import External
from lint_retry.catalog.patterns import last_name
from lint_retry.model.explanation import Way
from lint_retry.model.finding import Note
from lint_retry.model.tree import Call, Class, Tree, With, called_name, spelling
from lint_retry.rules.support.reporting import call_steps, note

# The search for every entry point above a common helper would read the whole project.
_MOST_ROUTES = 10
_HOW_REACHED: dict[ReferenceKind, str] = {
    "call": "calls {}",
    "await": "awaits {}",
    "task": "starts {} as a task",
    "callback": "hands {} on",
    "thread": "runs {} in a thread",
    "run": "runs {} on a loop of its own",
}
_HOW_RUN = {
    "task": ", whose coroutine is not awaited here",
    "generator": ", a generator that runs only when it is iterated",
    "elsewhere": ", which its decorator runs elsewhere",
}


def ways(scene: Scene) -> Iterator[Way]:
    for job, steps in scene.jobs.items():
        yield Way(note(job.home, _job(job)), tuple(call_steps(steps)))
    known = {job.frame.node for job in scene.jobs}
    for route in islice(routes(scene.frame, _HOW_REACHED), _MOST_ROUTES):
        if route.start.node not in known:
            known.add(route.start.node)
            words = f"`{route.start.qualified_name}` is {route.entry.point.name}"
            if route.is_guess:
                words += ", and the way from it is a guess"
            yield Way(note(route.entry.site, words), tuple(map(_step, route.calls)))


def _step(caller: Caller) -> Note:
    name = last_name(spelling(caller.site.node))
    return note(caller.site, _HOW_REACHED[caller.kind].format(f"`{name}`" if name else "it"))


def _job(job: Job) -> str:
    kind = "a call retried by" if job.framework.is_in_process else "a job of"
    limit = f"time limit {_length(job.limit.seconds)}" if job.limit else "no time limit found"
    clauses = (str(job.policy), *job.policy.doubts, limit)
    return f"`{job.name}` is {kind} {job.framework.name}: {'; '.join(clauses)}"


def enclosing(scene: Scene) -> Iterator[Note]:
    yield from (note(each.site, words) for each in scene.scopes or () if (words := _scope(each)))
    for opening, _ in scene.transactions:
        yield note(opening.site, "a transaction" + ", which commits here" * opening.is_implicit)


def _scope(scope: Scope) -> str | None:
    match scope:
        case Mask() if scope.defers:
            return f"a mask: {', '.join(sorted(scope.defers))} {scope.description}"
        case Shield():
            return "a shield against cancellation"
        case Timeout():
            return f"{scope.name}, {_length(scope.seconds)}"
        case Reactor():
            return scope.name
        case Transaction():
            return "a transaction"
        case CommitHook():
            return "a hook that runs after the commit"
        case Hold():
            return f"the {scope.lock.kind.name} `{scope.lock.ref.text}`, which is held"
    return None


def facts(scene: Scene) -> Iterator[str]:
    if scene.is_dead:
        yield "no path leads to this code"
    if scene.is_header:
        yield from _header(scene)
    locking = {each.step for each in scene.points if each.takes}
    for point in scene.points:
        node = point.step.node
        if lock := point.takes:
            guess = ", judged by its name alone" * lock.is_guess
            yield f"it takes the {lock.kind.name} `{lock.ref.text}`{guess}"
        elif isinstance(node, Call):
            known = [*filter(None, (_call(node, each) for each in scene.readings(point)))]
            yield from known or [f"`{spelling(node) or called_name(node)}` cannot be resolved"]
        elif isinstance(node, With) and point.step not in locking and spelling(node.manager):
            yield f"`{spelling(node.manager)}` is not known to be a lock"


def _header(scene: Scene) -> Iterator[str]:
    """The paths that a catalog entry would need to make this definition a job."""
    definition, outside = scene.frame.node, scene.frame.parent
    if outside is None or isinstance(definition, Tree):
        return
    bases = definition.bases if isinstance(definition, Class) else []
    for role, nodes in (("decorator", definition.decorators), ("base class", bases)):
        for node in nodes:
            value = outside.value(node)
            if isinstance(value, External):
                yield f"it has the {role} `{value.path.removesuffix('()')}`"
            elif value is None and spelling(node):
                yield f"its {role} `{spelling(node)}` cannot be resolved"


def _call(call: Call, point: Point) -> str | None:
    if send := send_of(call, point.frame):
        return f"it sends `{send.name}` to {send.job.framework.name}"
    if wait := next(waits_at(point), None):
        return f"`{wait.path}` waits: this {wait.entry.name} {lasts(wait)}"
    if edges := edges_at(point.step, point.frame):
        callees = (f"`{e.callee.qualified_name}`{_HOW_RUN.get(e.kind, '')}" for e in edges)
        return f"it calls the project's {' or '.join(dict.fromkeys(callees))}"
    function, catalog = calls.callee(call, point.frame), point.frame.catalog
    if not isinstance(function, External):
        name = spelling(call) or called_name(call)
        return f"`{name}` is followed no further" if function else None
    path = function.path
    if entry := catalog.blocking(path):
        return f"`{path}` can block, but this {entry.name} is not seen to"
    if scope := catalog.scopes.get(path):
        return f"`{path}` is a {scope.kind} in the catalog"
    if lock := catalog.locks.get(f"{path}()"):
        return f"`{path}` makes a {lock.name}"
    return f"`{path}` is not in the catalog as a blocking call"


def lasts(wait: Wait) -> str:
    return "has no time limit" if wait.seconds == inf else f"has a limit {_length(wait.seconds)}"


def _length(seconds: float | None) -> str:
    return "of unknown length" if seconds is None else f"of {seconds:g} s"

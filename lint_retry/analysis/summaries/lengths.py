"""How long a blocking call can wait, given its arguments and how its client was set up."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from lint_retry.analysis.jobs.settings import settings
from lint_retry.analysis.jobs.versions import is_at_least
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.bounds import seconds
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    External,
    Instance,
    Known,
    Ref,
    Step,
    Value,
    path_of,
)
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Blocking, Bound
from lint_retry.model.tree import Assign, Attribute, Call, Class, called_name

_MADE_ELSEWHERE = "its client is made elsewhere, and may have a limit"


class Length(NamedTuple):
    seconds: float | None
    doubt: str
    """Why it may be shorter."""


def bounds_of(entry: Blocking, path: str) -> list[Bound]:
    """The limits that one of an entry's calls can be given, itself or through its client."""
    return [each for each in entry.bounds if not matches(path, each.unless)]


def own_bounds(entry: Blocking, path: str) -> list[Bound]:
    return [each for each in bounds_of(entry, path) if not each.on]


def length_of(entry: Blocking, function: External, step: Step) -> Length:
    length = _as_asked(entry, function, step)
    doubt = _MADE_ELSEWHERE if _is_made_elsewhere(entry, function, step) else ""
    doubt = doubt or _backend_doubt(entry, step.site.frame)
    cutoff, frame, maker = entry.cutoff, step.site.frame, (*function.steps, step)[0].callee
    if cutoff is None or length is None or length < cutoff.after:
        return Length(length, doubt)
    cut = cutoff.retried_for if matches(maker, cutoff.retried_by) else cutoff.after
    if (is_cut := is_at_least(cutoff.library, cutoff.since, frame)) is not None:
        return Length(cut if is_cut else length, doubt)
    shorter, longer = sorted((cut, length))
    if shorter == longer or shorter > frame.world.project.options.shutdown_grace:
        return Length(shorter, doubt)
    return Length(longer, doubt or f"some versions of {cutoff.library} end it after {shorter:g} s")


def taker_of_bound(entry: Blocking, function: Value | None) -> Ref | None:
    """The call that made the client, if only that takes a bound."""
    makers = tuple(each.on for each in entry.bounds if each.on)
    steps = function.steps if isinstance(function, External) else ()
    found = (each.site for each in steps if matches(each.callee, makers))
    return None if own_bounds(entry, path_of(function)) else next(found, None)


def _as_asked(entry: Blocking, function: External, step: Step) -> float | None:
    length: float | None = inf if entry.default is None else entry.default
    for bound in bounds_of(entry, function.path):
        takers = (
            [each for each in function.steps if matches(each.callee, (bound.on,))]
            if bound.on
            else [step]
        )
        passed: list[Arguments] = [each.arguments for each in reversed(takers)]
        if argument := next(filter(None, (each.get(bound) for each in passed)), None):
            length = seconds(bound, argument)
            if bound.keyword in entry.settings:
                return length
            break
        if any(each.is_open for each in passed):
            length = None
    steps = (*function.steps, step)
    is_set = length and (_has_setting(entry, steps) or _has_hook(entry, function, step))
    return None if is_set else length


def _is_made_elsewhere(entry: Blocking, function: External, step: Step) -> bool:
    """Whether its client could have been given a bound, and is known only by its class."""
    takes_bound = bool(entry.hooks) or any(each.on for each in entry.bounds)
    has_own = any(step.arguments.get(each) for each in own_bounds(entry, function.path))
    first_seen = (*function.steps, step)[0]
    return takes_bound and not has_own and "()" in first_seen.callee


def _backend_doubt(entry: Blocking, frame: Frame) -> str:
    names = [each for each in entry.backends if settings(frame, each)]
    values = [each.value for name in names[:1] for each in settings(frame, name)]
    texts = [str(each.value) if isinstance(each, Known) else "?" for each in values]
    is_chosen = texts and all(matches(each, entry.backends[names[0]]) for each in texts)
    return "its settings may choose another backend" if entry.backends and not is_chosen else ""


def _has_setting(entry: Blocking, steps: tuple[Step, ...]) -> bool:
    if steps[-1].site.frame.world.mentioning(*entry.global_settings):
        return True
    around = {_surroundings(step.site) for step in steps} if entry.settings else ()
    attributes = {each[1:] for each in entry.settings if each.startswith(".")}
    words = {last_name(each) for each in entry.settings if not each.startswith(".")}
    return any(each.mentions(words) for frame in around for each in frame.descendants()) or any(
        isinstance(each.node, Attribute) and each.node.name in attributes
        for frame in around
        for each in frame.nodes_near(attributes)
    )


def _has_hook(entry: Blocking, function: External, step: Step) -> bool:
    """Whether the client is given code, such as a transport adapter, that may add a bound."""
    if not (entry.hooks and function.steps):
        return False
    words = [each.keyword for each in entry.bounds if each.keyword]
    around = {_surroundings(each.site) for each in (*function.steps, step)}
    return any(_may_bound(code, words) for frame in around for code in _hooked(entry, frame))


def _hooked(entry: Blocking, frame: Frame) -> Iterator[Ref]:
    for ref in frame.nodes_near(list(map(last_name, entry.hooks))):
        match node := ref.node:
            case Call() if called_name(node) in entry.hooks:
                yield from list(calls.arguments(node, ref.frame))[-1:]
            case Assign(targets=[Attribute() as target]) if f".{target.name}" in entry.hooks:
                is_client = isinstance(ref.frame.value(target.owner), External)
                yield from [ref] * is_client


def _may_bound(code: Ref, words: list[str]) -> bool:
    match value := code.value:
        case Instance():
            frames = (each for body in project_bodies(value.type) for each in body.descendants())
            return any(each.mentions(words) for each in frames)
        case External():
            return not code.frame.catalog.covers(value.path)
    return True


def _surroundings(site: Ref) -> Frame:
    """The class, or else the function, or else the file, in which an object may be set up."""
    frames = [each for each in site.frame.enclosing() if each.parent]
    classes = [each for each in frames if isinstance(each.node, Class)]
    return next(iter(classes or frames[-1:]), site.frame)

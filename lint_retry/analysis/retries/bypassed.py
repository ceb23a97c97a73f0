"""Handlers for a retried class that a library delivers wrapped in another."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec import Struct

from lint_retry.analysis.graph.places import Place, places_in
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.jobs.readers import read_policy
from lint_retry.analysis.retries.exhaustion import handlers_in, retried_at
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import (
    ErrorClass,
    classes_caught,
    library_error,
    ordinary_error,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.schema import Exhaustion, Framework
from lint_retry.model.tree import Call, Handler


class Bypassed(Struct, frozen=True):
    handler: Ref
    caught: ErrorClass
    wrapper: ErrorClass
    declaration: Declaration


def bypassed_handlers(module: Frame) -> Iterator[Bypassed]:
    for framework in module.catalog.frameworks:
        entry = framework.exhaustion
        if not (entry and entry.reraise_option):
            continue
        users = set(module.world.files_where("imports", entry.raises.partition(".")[0]))
        for frame in module.descendants() if _is_near(users, module) else ():
            for place in _guarded_calls(frame, users):
                yield from _bypassed_at(place, framework, entry)


def _is_near(paths: set[str], module: Frame) -> bool:
    """Whether a file is one of these, or names one."""
    names = {p.parent.name if p.stem == "__init__" else p.stem for p in map(PurePosixPath, paths)}
    return module.source.path in paths or module.mentions(names)


def _guarded_calls(frame: Frame, paths: set[str]) -> Iterator[Place]:
    """The calls in a `try` to what one of these files may define."""
    for place in places_in(frame.node.body, frame) if any(handlers_in(frame)) else ():
        call, landing = place.node, place.step.on_error
        if isinstance(call, Call) and landing and isinstance(landing.node, Handler):
            defining = frame.world.files_where("defines", calls.original_name(call, frame))
            yield from () if paths.isdisjoint(defining) else [place]


def _bypassed_at(place: Place, framework: Framework, entry: Exhaustion) -> Iterator[Bypassed]:
    frame, landing = place.frame, place.step.on_error
    assert landing
    wrapper = library_error(entry.raises, frame)
    statement = next(each for each, one in handlers_in(frame) if one is landing.node)
    named = [(one, each) for one in statement.handlers for each in classes_caught(one, frame)]
    if any(each.catches(wrapper) for _, each in named):
        return
    for declaration in retried_at(place, framework):
        policy = read_policy(declaration)
        options = declaration.given((entry.reraise_option or "", *entry.replaced_by))
        is_wrapped = policy.is_retried and policy.attempts_at and declaration.is_certain
        for handler, caught in named if is_wrapped and not any(map(is_given, options)) else ():
            retried = policy.listed or [ordinary_error(frame)]
            is_excluded = any(each.catches(caught) for each in policy.excluded)
            if any(each.catches(caught) for each in retried) and not is_excluded:
                yield Bypassed(frame.ref(handler), caught, wrapper, declaration)

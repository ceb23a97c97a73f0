"""The scopes that a context manager, a decorator or one of the project's functions opens."""

from dataclasses import replace

from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.scopes import walker
from lint_retry.analysis.scopes.kinds import Hold, Mask, Scopes, of_kind
from lint_retry.analysis.scopes.locks import guessed_lock, lock_of
from lint_retry.analysis.scopes.openings import opened_by
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import constructor, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Generator, Instance, Ref


def opened_by_manager(manager: Ref, *, may_guess: bool = False) -> Scopes:
    frame = manager.frame
    if lock := lock_of(manager) or (guessed_lock(manager) if may_guess else None):
        return (Hold(manager, lock),)
    match value := manager.value:
        case External():
            step = value.steps[-1] if value.steps and value.path.endswith("()") else None
            entry = frame.catalog.scopes.get(step.callee if step else value.path)
            return tuple(opened_by(entry, manager, value.arguments)) if entry else ()
        case Generator():
            return around_yield(value.frame, manager)
    enter = calls.special_method(value, frame, "__enter__", "__aenter__")
    return _managed(left_open(enter, manager))


def around_yield(function: Frame | None, site: Ref) -> Scopes:
    """The scopes in which a generator or a Ruby method runs its caller's code."""
    frame = shared_frame(function)
    return _managed(_on_every_path(walker.regions(frame).at_yields, site)) if frame else ()


def left_open(function: Frame | None, site: Ref) -> Scopes:
    """The scopes in which a function leaves its caller, however it returns."""
    if (frame := shared_frame(function)) is None:
        return ()
    paths = walker.regions(frame)
    ends = paths.at_returns if paths.at_end is None else [*paths.at_returns, paths.at_end]
    return _on_every_path(ends, site)


def opened_for_whole(frame: Frame) -> Scopes:
    """The masks of a function's decorators, and the signal handlers that its class installs."""
    function, scope = frame.function, frame.parent
    if not (function and scope):
        return ()
    found = [each for node in function.decorators for each in opened_by_manager(scope.ref(node))]
    is_method = frame.takes_receiver and not function.name.startswith("__")
    instance = self_of(frame) if is_method and "__init__" in frame.world.project.openers else None
    if isinstance(instance, Instance) and (start := constructor(instance, frame)):
        masks = of_kind(Mask, walker.regions(start).at_end or ())
        found += [each for each in masks if each.mechanism == "handled"]
    return tuple(found)


def _on_every_path(states: list[Scopes], site: Ref) -> Scopes:
    first, *others = states or [()]
    return tuple(replace(each, site=site) for each in first if all(each in o for o in others))


def _managed(scopes: Scopes) -> Scopes:
    """A manager releases its locks itself, however it took them."""
    return tuple(replace(e, is_explicit=False) if isinstance(e, Hold) else e for e in scopes)

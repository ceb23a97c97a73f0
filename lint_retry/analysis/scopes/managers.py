"""The scopes that a context manager, a decorator or one of the project's functions opens."""

from collections.abc import Callable, Hashable

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.scopes import openings
from lint_retry.analysis.scopes.kinds import Hold, Mask, Release, Scope, Scopes, of_kind
from lint_retry.analysis.scopes.locks import lock_of
from lint_retry.analysis.scopes.points import Regions
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import constructor, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Generator, Instance, Ref


class Managers(Struct, frozen=True):
    regions: Callable[[Frame], Regions]
    """The analysis of a function, which in turn asks about the managers that it uses."""

    def opened_by(self, manager: Ref) -> Scopes:
        frame = manager.frame
        if lock := lock_of(manager):
            return (Hold(manager, lock),)
        match value := manager.value:
            case External():
                step = value.steps[-1] if value.steps and value.path.endswith("()") else None
                entry = frame.catalog.scopes.get(step.callee if step else value.path)
                return tuple(openings.opened_by(entry, manager, value.arguments)) if entry else ()
            case Generator():
                return self.around_yield(value.frame, manager)
        enter = calls.special_method(value, frame, "__enter__", "__aenter__")
        return _managed(self.left_open(enter, manager))

    def around_yield(self, function: Frame | None, site: Ref) -> Scopes:
        """The scopes in which a generator or a method with a block runs its caller's code."""
        frame = shared_frame(function)
        first, *others = (frame and self.regions(frame).at_yields) or [()]
        return _managed(_at(site, tuple(e for e in first if all(e in each for each in others))))

    def left_open(self, function: Frame | None, site: Ref) -> Scopes:
        """The scopes in which a function leaves its caller, however it returns."""
        frame = shared_frame(function)
        return _at(site, _released_once(self.regions(frame).left_open)) if frame else ()

    def opened_for_whole(self, frame: Frame) -> Scopes:
        """What a function's decorators open, and the signal handlers that its class installs."""
        function, scope = frame.function, frame.parent
        if not (function and scope):
            return ()
        found = [each for node in function.decorators for each in self.opened_by(scope.ref(node))]
        may_inherit = "__init__" in frame.world.project.openers and frame.takes_receiver
        instance = self_of(frame) if may_inherit and not function.name.startswith("__") else None
        if isinstance(instance, Instance) and (start := constructor(instance, frame)):
            masks = of_kind(Mask, self.regions(start).left_open)
            found += [each for each in masks if each.mechanism == "handled"]
        return tuple(found)


def _at(site: Ref, scopes: Scopes) -> Scopes:
    return tuple(replace(each, site=site) for each in scopes)


def _released_once(scopes: Scopes) -> Scopes:
    """Otherwise the releases of one lock would multiply at each level of calls."""
    found: dict[Hashable, Scope] = {}
    for each in scopes:
        found.setdefault(each.lock.identity if type(each) is Release and each.lock else each, each)
    return tuple(found.values())


def _managed(scopes: Scopes) -> Scopes:
    """A manager releases its locks itself, however it took them."""
    return tuple(replace(e, is_explicit=False) if isinstance(e, Hold) else e for e in scopes)

"""Whether an `async def` still gives a coroutine when it is called."""

from collections.abc import Iterator

from lint_retry.analysis.graph.overrides import overrides
from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.values import results
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    Instance,
    Ref,
    Type,
    path_of,
)
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Class,
    Function,
    Keyword,
    is_empty,
)


def is_coroutine(function: Callable) -> bool:
    return function.node.is_async and not function.scope.child(function.node).is_generator


def doubts_about_callees(functions: list[Callable]) -> Iterator[str]:
    """Why a call to one of these may do the work after all."""
    methods = [each for function in functions for each in (function, *overrides(function))]
    if not all(map(is_coroutine, methods)):
        yield "a subclass has a plain method of that name"
    if all(is_empty(each.node.body) for each in methods):
        yield "only its declaration is known"
    if not all(map(_stays_coroutine, methods)):
        yield "a decorator may run it"
    if any(map(_may_be_replaced, functions)):
        yield "it may be replaced by a function that runs it"


def _stays_coroutine(function: Callable) -> bool:
    return all(_keeps(function.scope.ref(each), function) for each in function.node.decorators)


def _keeps(decorator: Ref, function: Callable) -> bool:
    """Whether a decorator gives back a coroutine function."""
    scope = decorator.frame
    if wrapper := wrapping_frame(decorator.value, Arguments([scope.ref(function.node)]), scope):
        result = results.returned(wrapper) if wrapper.function else None
        return isinstance(result, Callable) and result.node.is_async
    return _is_inert(decorator)


def _is_inert(decorator: Ref) -> bool:
    path = path_of(decorator.value).removesuffix("()")
    return matches(path, decorator.frame.catalog.keep_coroutines)


def _may_be_replaced(function: Callable) -> bool:
    """By an assignment to its name, or by what builds its class."""
    name, world, receiver = function.node.name, function.scope.world, function.receiver
    # A function's value is followed through an adapter, as if it were not there.
    adapters = vocabulary(function.scope.catalog).running_adapters
    adapting = {*world.mentioning(*adapters)} & {*world.mentioning(name)}
    if not all(map(is_test_file, (*adapting, *world.files_where("sets", name)))):
        return True
    bodies = project_bodies(receiver.type) if isinstance(receiver, Instance) else [function.scope]
    return any(_replaces(name, each) for each in bodies)


def _replaces(name: str, body: Frame) -> bool:
    if not all(isinstance(each.node, Function) for each in body.bindings.names.get(name, ())):
        return True
    if not (isinstance(body.node, Class) and body.parent):
        return False
    is_assigned = any(f"self.{name}" in each.bindings.attributes for each in body.descendants())
    return is_assigned or _may_be_rebuilt(body.node, body.parent)


def _may_be_rebuilt(owner: Class, scope: Frame) -> bool:
    """By a decorator, or by the project's own metaclass or hook for subclasses."""
    metaclasses = (e.value for e in owner.bases if isinstance(e, Keyword) and e.name == "metaclass")
    return (
        not all(_is_inert(scope.ref(each)) for each in owner.decorators)
        or any(isinstance(scope.value(each), Type) for each in metaclasses)
        or "__init_subclass__" in scope.child(owner).bindings.names
    )

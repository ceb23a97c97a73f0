"""What a Python decorator does with its function, through any wrappers of the project's own."""

from collections.abc import Iterator
from itertools import permutations

from lint_retry.analysis.jobs.branches import results, running
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.options import imports
from lint_retry.analysis.jobs.registrations import registrations_in
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors, attribute
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    Known,
    OneOf,
    Partial,
    Ref,
    Type,
    Value,
    path_of,
)
from lint_retry.analysis.values.results import apply
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Function,
    Handler,
    Jump,
    Name,
    Node,
    Raise,
    With,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_Followed = set[tuple[Node | None, Node]]
"""Each use of a wrapper that has been entered, after the use that led to it. Ends a recursion."""

_TRANSPARENT = ("functools.wraps", "functools.update_wrapper")
_SEVERAL_WAYS = "its decorator chooses its options at run time"


def declared_by(decorator: Ref, function: Function) -> Iterator[Declaration]:
    """The jobs that a decorator makes of a function defined in the decorator's frame."""
    found = declared_through(decorator, Arguments([decorator.frame.ref(function)]))
    for declaration in found or _guessed(decorator):
        declaration.site = decorator
        yield declaration


def declared_through(wrapper: Ref, passed: Arguments) -> list[Declaration]:
    """The jobs that a call of the project's own decorator makes of its first argument."""
    found = list(_applied(wrapper, passed, passed.positional[0], None, set()))
    for each in found:
        each.is_certain &= not any(_may_change_policy(frame, each) for frame in each.through)
    for one, other in permutations(found, 2):
        if one.framework is other.framework and _retry_options(one) != _retry_options(other):
            one.doubts = (_SEVERAL_WAYS,)
        one.is_certain &= one.path != other.path or one.options.keys() == other.options.keys()
    return found


def _retry_options(declaration: Declaration) -> list[Node]:
    framework = declaration.framework
    return [each.node for each in declaration.given((*framework.switches, *framework.limits))]


def declarations_of(function: Function, scope: Frame) -> Iterator[Declaration]:
    """The jobs that all of a function's decorators make of it."""
    return (job for each in function.decorators for job in declared_by(scope.ref(each), function))


def decorator_paths(frame: Frame) -> list[str]:
    """The library path of each decorator of a definition, called or not."""
    values = map((frame.parent or frame).value, getattr(frame.node, "decorators", ()))
    return [path_of(each).removesuffix("()") for each in values]


def wrapping_frame(decorator: Value | None, passed: Arguments, frame: Frame) -> Frame | None:
    """The frame in which one of the project's decorators receives its function."""
    if isinstance(decorator, Instance):
        decorator = attribute(decorator, "__call__", frame)
    elif isinstance(decorator, Type) and (new := _own_new(decorator, frame)):
        decorator = new
    return calls.activation(decorator, passed, frame)


def _own_new(owner: Type, frame: Frame) -> Callable | None:
    """A `__new__` that has no `__init__` to follow it may return a task for the instance."""
    new, init = (attribute(owner, each, frame) for each in ("__new__", "__init__"))
    is_alone = isinstance(new, Callable) and not isinstance(init, Callable)
    return Callable(new.node, new.scope, owner) if is_alone and isinstance(new, Callable) else None


def _applied(
    decorator: Ref, passed: Arguments, target: Ref, via: Node | None, followed: _Followed
) -> Iterator[Declaration]:
    """`target` is the argument that stands for the decorated function."""
    value, frame = decorator.value, decorator.frame
    if factory := _factory_frame(decorator):
        if (via, decorator.node) not in followed:
            followed.add((via, decorator.node))
            for made in map(factory.ref, results(factory)):
                yield from _applied(made, passed, target, decorator.node, followed)
        return
    while isinstance(value, Partial) and not isinstance(value.function, Callable):
        keywords = value.arguments.keywords | passed.keywords
        value, passed = value.function, Arguments(passed.positional, keywords, passed.is_open)
    value = _as_library(value, decorator)
    if isinstance(value, External):
        if target in passed.positional[:1] and (
            declaration := library_declaration(value, decorator)
        ):
            declaration.options = declaration.options | passed.keywords
            declaration.is_certain &= not passed.is_open
            yield declaration
    elif (via, decorator.node) not in followed and (inner := wrapping_frame(value, passed, frame)):
        followed.add((via, decorator.node))
        for declaration in _inside(inner, target.value, decorator.node, followed):
            declaration.through += (inner,)
            yield declaration


def _factory_frame(decorator: Ref) -> Frame | None:
    """The project's code that makes a decorator, unless the decorator's value shows all of it."""
    call, frame = decorator.node, decorator.frame
    if not isinstance(call, Call) or isinstance(maker := frame.value(call.callee), Type | External):
        return None
    if isinstance(maker, Instance):
        return wrapping_frame(maker, calls.arguments(call, frame), frame)
    inner = calls.called_frame(call, frame)
    if inner is None or inner.is_constructor:
        return None
    return inner if decorator.value is None or len(inner.bindings.returned) > 1 else None


def _as_library(value: Value | None, site: Ref) -> Value | None:
    """An instance of the project's subclass of a library's decorator class, as the library's."""
    if not isinstance(value, Instance):
        return value
    bases = (each for each in ancestors(value.type) if isinstance(each, External))
    base = next((each for each in bases if site.frame.catalog.decorators.get(each.path)), None)
    return apply(base, value.made_with or Arguments(), site) if base else value


def _inside(
    wrapper: Frame, target: Value | None, via: Node, followed: _Followed
) -> Iterator[Declaration]:
    """Where a wrapper hands on its function, or a function of its own that calls it."""
    for node in running(wrapper):
        if isinstance(node, Function) and _uses(wrapper.child(node), target):
            closure, decorators = wrapper.ref(node), [*map(wrapper.ref, node.decorators)]
            for index, decorator in enumerate(decorators):
                for each in _applied(decorator, Arguments([closure]), closure, via, followed):
                    each.is_certain &= all(
                        _is_transparent(e.value) for e in decorators[index + 1 :]
                    )
                    yield each
            yield from _enqueued(wrapper.child(node), target)
        elif isinstance(node, Call) and node.arguments:
            passed = calls.arguments(node, wrapper)
            if given := next((e for e in passed if _stands_for(e.value, target, wrapper)), None):
                found = _applied(wrapper.ref(node.callee), passed, given, via, followed)
                yield from found if given.value == target else _around(given.value, found)
            yield from _added_to_list(node, wrapper)


def _around(stand_in: Value | None, found: Iterator[Declaration]) -> Iterator[Declaration]:
    """Where something is declared in the function's place, its code may add to the policy."""
    if _is_transparent(stand_in) and isinstance(stand_in, External):
        stand_in = stand_in.arguments.positional[0].value
    for each in found:
        if isinstance(stand_in, Callable):
            scope = stand_in.scope
            each.through += (scope,)
            each.is_certain &= all(
                _is_transparent(scope.value(e)) for e in stand_in.node.decorators
            )
        else:
            each.is_certain = False
        yield each


def _stands_for(value: Value | None, target: Value | None, wrapper: Frame) -> bool:
    """The function itself, or what this wrapper, another or a library has put around it."""
    if value is None or value == target:
        return value is not None
    match value:
        case OneOf():
            return any(_stands_for(each, target, wrapper) for each in value.options)
        case External():
            first = (each.value for each in value.arguments.positional[:1])
            return any(isinstance(e, Callable) and _stands_for(e, target, wrapper) for e in first)
        case Callable(receiver=Instance()):
            method = calls.activation(value, Arguments(is_open=True), wrapper)
            return method is not None and any(
                isinstance(each, Call) and method.value(each.callee) == target
                for each in walk(method.node.body)
            )
        case Callable():
            return value.scope is wrapper or _uses(value.scope.child(value.node), target)
    return False


def _is_transparent(value: Value | None) -> bool:
    return path_of(value).partition("(")[0] in _TRANSPARENT


def _may_change_policy(wrapper: Frame, declaration: Declaration) -> bool:
    """It sets an attribute of the task, or may end an error or keep a time limit on its own."""
    for frame in wrapper.descendants():
        for node in walk(frame.node.body):
            match node:
                case Assign(targets=[Attribute(owner=owner)]) if declaration.path:
                    if path_of(frame.value(owner)).startswith(declaration.path):
                        return True
                case Handler(body=body) if frame is not wrapper:
                    is_left = any(isinstance(each, Jump) for each in walk(body))
                    if is_left or not (body and isinstance(body[-1], Raise)):
                        return True
                case With(manager=manager) if frame is not wrapper:
                    if not _only_prepares(frame.value(manager), frame):
                        return True
    return False


def _only_prepares(manager: Value | None, frame: Frame) -> bool:
    """A library's context, such as an application's, that is no timeout and ends no error."""
    path = path_of(manager).removesuffix("()")
    is_timeout = (scope := frame.catalog.scopes.get(path)) and scope.kind == "timeout"
    return bool(path) and not (is_timeout or matches(path, frame.catalog.suppressors))


def _enqueued(sender: Frame, target: Value | None) -> Iterator[Declaration]:
    """By a function that the decorator defines, such as a `delay`, on a queue that is known."""
    for framework in sender.catalog.frameworks:
        if framework.registrations and sender.mentions(framework.enqueue_methods):
            for sent, declaration in registrations_in(sender, framework):
                if sent.value == target and not declaration.path.startswith("?"):
                    yield declaration


def _added_to_list(call: Call, wrapper: Frame) -> Iterator[Declaration]:
    """`self.functions.append(job)`, in a decorator that collects a worker's jobs."""
    collection = last_name(spelling(receiver_of(call))) if called_name(call) == "append" else None
    for framework in wrapper.catalog.frameworks:
        if collection in framework.listed_in and imports(wrapper, *framework.modules):
            yield Declaration(framework, wrapper.ref(call), {}, is_certain=False)


def _uses(frame: Frame, target: Value | None) -> bool:
    names = (node for node in walk(frame.node.body) if isinstance(node, Name))
    outer = frame.parent.passed if frame.parent else {}
    return any(name.id in outer and frame.value(name) == target for name in names)


def library_declaration(value: Value | None, site: Ref) -> Declaration | None:
    if not isinstance(value, External):
        return None
    catalog = site.frame.catalog
    is_called = value.path.endswith("()")
    framework = catalog.decorators.get(path := value.path.removesuffix("()"))
    if framework is None:
        return None
    passed = value.arguments if is_called else Arguments()
    options = options_of(passed, framework, framework.leading_arguments.get(last_name(path), 0))
    return Declaration(framework, site, options, not passed.is_open, app=site, path=path)


def options_of(passed: Arguments, framework: Framework, skipped: int = 0) -> dict[str, Ref]:
    by_position = zip(framework.positional, passed.positional[skipped:], strict=False)
    return dict(by_position) | passed.keywords


def _guessed(decorator: Ref) -> Iterator[Declaration]:
    """`@anything.task`, where the application object cannot be found."""
    node, frame = decorator.node, decorator.frame
    callee = node.callee if isinstance(node, Call) else node
    if not (_is_unknown_task(callee, frame) or _defers_to_task(frame.value(callee))):
        return
    passed = calls.arguments(node, frame) if isinstance(node, Call) else Arguments()
    framework = _likeliest(frame, set(passed.keywords))
    # An option that the likeliest framework does not have speaks for one that we do not know.
    if framework and passed.keywords.keys().isdisjoint(framework.foreign):
        yield Declaration(framework, decorator, passed.keywords, is_certain=False, app=decorator)


def _is_unknown_task(callee: Node, frame: Frame) -> bool:
    if not isinstance(callee, Attribute) or callee.name != "task":
        return False
    owner = frame.value(callee.owner)
    is_module = isinstance(owner, External) and owner.path.isidentifier()
    return not is_module and (owner is None or isinstance(owner, External | Known))


def _defers_to_task(decorator: Value | None) -> bool:
    """The project's decorator applies `anything.task(...)` itself, at once or from a callback."""
    if not isinstance(decorator, Callable):
        return False
    return any(
        isinstance(node, Call) and node.arguments and _is_unknown_task(_factory(node), frame)
        for frame in decorator.scope.child(decorator.node).descendants()
        for node in walk(frame.node.body)
    )


def _factory(call: Call) -> Node:
    return call.callee.callee if isinstance(call.callee, Call) else call.callee


def _likeliest(frame: Frame, options: set[str]) -> Framework | None:
    """Of the frameworks with an `app.task`: by the project's imports and the options, or Celery."""

    def likelihood(framework: Framework) -> tuple[bool, bool, bool]:
        own = {*framework.switches, *framework.tuning, *(framework.bound_task or ())}
        is_imported = bool(frame.world.files_where("imports", *framework.modules))
        return is_imported, is_imported and bool(own & options), framework.bound_task is not None

    candidates = [
        each
        for each in frame.catalog.frameworks
        if any("()." in path for path in each.decorators) and each.enqueue_methods + each.switches
    ]
    return max(candidates, key=likelihood, default=None)

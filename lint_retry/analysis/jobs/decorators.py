"""What a Python decorator does with its function, through any wrappers of the project's own."""

from collections.abc import Iterator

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
    Value,
    path_of,
)
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import (
    Attribute,
    Call,
    Function,
    Name,
    Node,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_Followed = set[tuple[Node | None, Node]]
"""Each use of a wrapper that has been entered, after the use that led to it. Ends a recursion."""


def declared_by(decorator: Ref, function: Function) -> Iterator[Declaration]:
    """The jobs that a decorator makes of a function defined in the decorator's frame."""
    found = list(_applied(decorator, Arguments([decorator.frame.ref(function)]), None, set()))
    for declaration in found or _guessed(decorator):
        declaration.site = decorator
        yield declaration


def declared_through(wrapper: Ref, passed: Arguments) -> Iterator[Declaration]:
    """The jobs that a call of the project's own decorator makes of its first argument."""
    return _applied(wrapper, passed, None, set())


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
    return calls.activation(decorator, passed, frame)


def _applied(
    decorator: Ref, passed: Arguments, via: Node | None, followed: _Followed
) -> Iterator[Declaration]:
    value, frame = decorator.value, decorator.frame
    while isinstance(value, Partial) and not isinstance(value.function, Callable):
        keywords = value.arguments.keywords | passed.keywords
        value, passed = value.function, Arguments(passed.positional, keywords, passed.is_open)
    value = _as_library(value, decorator)
    if isinstance(value, External):
        if declaration := library_declaration(value, decorator):
            declaration.options = declaration.options | passed.keywords
            declaration.is_certain &= not passed.is_open
            yield declaration
    elif (via, decorator.node) not in followed and (inner := wrapping_frame(value, passed, frame)):
        followed.add((via, decorator.node))
        yield from _inside(inner, passed.positional[0].value, decorator.node, followed)


def _as_library(value: Value | None, site: Ref) -> Value | None:
    """An instance of the project's subclass of a library's decorator class, as the library's."""
    if not isinstance(value, Instance):
        return value
    bases = (each for each in ancestors(value.type) if isinstance(each, External))
    base = next((each for each in bases if site.frame.catalog.decorators.get(each.path)), None)
    return calls.apply(base, value.made_with or Arguments(), site) if base else value


def _inside(
    wrapper: Frame, target: Value | None, via: Node, followed: _Followed
) -> Iterator[Declaration]:
    """Where a wrapper hands on its function, or a function of its own that calls it."""
    for node in walk(wrapper.node.body):
        if isinstance(node, Function) and _uses(wrapper.child(node), target):
            for decorator in node.decorators:
                yield from _applied(
                    wrapper.ref(decorator), Arguments([wrapper.ref(node)]), via, followed
                )
            yield from _enqueued(wrapper.child(node), target)
        elif isinstance(node, Call) and node.arguments:
            passed = calls.arguments(node, wrapper)
            first = passed.positional[0].value if passed.positional else None
            if _stands_for(first, target, wrapper):
                yield from _applied(wrapper.ref(node.callee), passed, via, followed)
            yield from _added_to_list(node, wrapper)


def _stands_for(value: Value | None, target: Value | None, wrapper: Frame) -> bool:
    """The function itself, or a closure that this wrapper or another has put around it."""
    if isinstance(value, OneOf):
        return value == target or any(_stands_for(e, target, wrapper) for e in value.options)
    if isinstance(value, Callable) and value != target:
        return value.scope is wrapper or _uses(value.scope.child(value.node), target)
    return value is not None and value == target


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

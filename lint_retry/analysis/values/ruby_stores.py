"""Where Ruby keeps an object for the whole process: globals, accessors, settings and pools."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values import attributes, calls, expressions, names
from lint_retry.analysis.values.kinds import Callable, External, Known, Type, Value
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Assign, Attribute, Call, Keyword, Node

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


def global_variable(name: str, frame: "Frame") -> Value | None:
    setters = _frames(frame.world.files_where("constant", name), name, frame)
    return _object(names.variable(name, each) for each in setters if name in each.bindings.names)


def kept_on(owner: Value | None, name: str, frame: "Frame") -> Value | None:
    """What `owner.name = value`, in any file, leaves on a class or in a library's settings."""
    if (key := _store_key(owner, name, frame)) is None:
        return None
    word = owner.name.rpartition("::")[2] if isinstance(owner, Type) else None

    def find() -> list[tuple["Frame", Node, Assign]]:
        paths = frame.world.files_where("sets", name)
        paths = [each for each in paths if word is None or frame.world.has_term(each, word)]
        return [
            (setter, target.owner, assignment)
            for setter in _frames(paths, name, frame)
            for assignments in setter.bindings.attributes.values()
            for assignment in assignments
            for target in assignment.targets
            if isinstance(target, Attribute) and target.name == name
        ]

    values = [
        setter.value(assignment)
        for setter, holder, assignment in frame.world.remember(("sets", word, name), find)
        if _store_key(setter.value(holder), name, setter) == key
    ]
    if isinstance(owner, Type):
        values += (attributes.attribute(owner, sigil + name, frame) for sigil in ("@", "@@"))
    return _object(iter(values))


def _store_key(owner: Value | None, name: str, frame: "Frame") -> Type | str | None:
    """The same for every way to spell one store. None for anything else."""
    if type(owner) is Type:
        # Whichever macro declares an accessor, the class's body names it.
        is_declared = any(name in each.code.words for each in attributes.project_bodies(owner))
        return owner if is_declared else None
    if type(owner) is External:
        roots = (each for each in frame.catalog.stores if owner.path.startswith(each))
        return next((owner.path.removeprefix(each) for each in roots), None)
    return None


def _frames(paths: list[str], name: str, frame: "Frame") -> Iterator["Frame"]:
    for path in paths:
        is_seen = not path.endswith(".py") and (path == frame.world.path or not is_test_file(path))
        if is_seen and (module := frame.world.module(path)):
            yield from (each for each in module.descendants() if each.mentions([name]))


def _object(values: Iterator[Value | None]) -> Value | None:
    """A literal is not taken, since anything may change it."""
    value = expressions.either(values)
    return None if isinstance(value, Known) else value


def pooled(function: Value | None) -> Value | None:
    """The object that a call takes from a pool, which the pool's own block makes."""
    if not (type(function) is External and function.steps):
        return None
    maker = function.steps[0].site
    block = maker.node.block if isinstance(maker.node, Call) else None
    if block and block.body and matches(function.path, maker.frame.catalog.pools):
        return maker.frame.value(block.body[-1])
    return None


def block_argument(call: Call, frame: "Frame") -> Value | None:
    """What a call hands to its block first."""

    def find() -> Value | None:
        function = calls.callee(call, frame)
        if isinstance(function, External):
            # A library hands its block what it would return, as `Net::HTTP.start` does.
            return pooled(function) or frame.value(call)
        inner = calls.called_frame(call, frame) if isinstance(function, Callable) else None
        if inner is None or inner.node in frame.world.returning:
            return None
        frame.world.returning[inner.node] = inner
        value = _object(_yielded(inner))
        del frame.world.returning[inner.node]
        return value

    key = ("block argument", call)
    if key not in frame.memo:
        frame.memo[key] = None
        frame.memo[key] = find()
    return frame.memo[key]


def _yielded(method: "Frame") -> Iterator[Value | None]:
    assert method.function
    yield from (method.value(each.values[0]) for each in method.bindings.yields if each.values)
    takes_block = any(each.kind == "&" for each in method.function.parameters)
    for node in method.nodes() if takes_block else ():
        if isinstance(node, Call) and any(
            isinstance(each, Keyword) and each.name == "&" for each in node.arguments
        ):
            yield block_argument(node, method)

"""Who runs a generator or an Enumerator, and whether they can leave it suspended."""

from collections.abc import Iterator

from lint_retry.analysis.flow.laziness import DRAINING
from lint_retry.analysis.jobs.decorators import decorator_paths
from lint_retry.analysis.mentions import Mention, files_mentioning, mentions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Known, Ref
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Jump,
    Loop,
    Name,
    Node,
    Yield,
    called_name,
    receiver_of,
    spelling,
    walk,
)

# The two languages' own ways to wrap, drain and step.
_PLAIN_DECORATORS = ("staticmethod", "classmethod", "property", "abc.**", "typing.**")
_ENUMERATING = ("enum_for", "to_enum")
_STEPPING = ("next", "peek", "next_values", "peek_values")


def is_meant_to_hold(generator: Frame) -> bool:
    """Whether a generator is a context manager or a fixture, which is always run to its end."""
    function, scope, patterns = generator.function, generator.parent, generator.catalog.transparent
    if function is None or scope is None:
        return True
    return any(matches(each, patterns) for each in decorator_paths(generator)) or any(
        isinstance(each.node, Call)
        and function.name in map(spelling, each.node.arguments)
        and calls.is_described(each.node, each.frame, patterns)
        for each in scope.module.nodes_near([function.name])
    )


def generator_doubts(generator: Frame) -> list[str]:
    """The signs that nobody abandons a generator."""
    assert generator.function
    name = generator.function.name

    def find() -> list[str]:
        if not all(matches(each, _PLAIN_DECORATORS) for each in decorator_paths(generator)):
            return ["its decorator may run it to its end"]
        written = mentions(name, files_mentioning(generator, name), generator)
        uses = (each for each in written if isinstance(each[0].node, Name | Attribute))
        first = next(uses, None)
        is_finished = first and _finishes(first) and all(map(_finishes, uses))
        return ["no use of it in the project stops early"] if is_finished else []

    return generator.world.remember(("consumers", generator), find)


def _finishes(use: Mention) -> bool:
    """It is drained, or handed uncalled to a framework, as a dependency or a lifespan is."""
    name, call, user = [*(each.node for each in use), None, None][:3]
    if not (isinstance(call, Call) and call.callee is name):
        return not isinstance(call, Loop)
    if isinstance(user, Loop) and user.head is call:
        leaves = (
            isinstance(each, Yield) or (isinstance(each, Jump) and each.kind != "continue")
            for each in walk(user.body)
        )
        return user.form != "lazy" and not any(leaves)
    return isinstance(user, Call) and calls.callee_path(user, use[2].frame) in DRAINING


def is_drained(point: Point) -> bool:
    """Whether this is in an Enumerator that its own method consumes in one go, as `to_a` does."""
    nodes = list(walk(point.frame.node.body))
    maker = next(
        (e for e in nodes if isinstance(e, Call) and e.block and e.block is point.spawned_in), None
    )
    if maker is None or not spelling(maker).endswith("Enumerator.new"):
        return False
    names = {spelling(e.targets[0]) for e in nodes if isinstance(e, Assign) and e.value is maker}
    uses = (
        [e for e in nodes if isinstance(e, Name) and e.id in names and e.start > maker.end]
        if names
        else [maker]
    )
    pausing = (*_STEPPING, "lazy")
    consumed = [e.owner for e in nodes if isinstance(e, Attribute) and e.name not in pausing]
    return bool(uses) and all(each in consumed for each in uses)


def offers_enumerator(method: Frame) -> bool:
    return method.mentions(_ENUMERATING)


def stepped_at(method: Frame) -> Ref | None:
    """A `next` or `peek` that runs a Ruby method in a fiber, and leaves that at its `yield`."""
    assert method.function
    name = method.function.name

    def steps() -> Iterator[Ref]:
        words = [name] * offers_enumerator(method) + list(_ENUMERATING)
        for step in _STEPPING:
            paths = {path for word in words for path in files_mentioning(method, step, word)}
            for ref, *_ in mentions(step, sorted(paths), method):
                sources = (
                    _sources(ref.node.owner, ref.frame) if isinstance(ref.node, Attribute) else ()
                )
                if any(_enumerates(each, method) for each in sources):
                    yield ref

    return method.world.remember(("stepped", method), lambda: next(steps(), None))


def _sources(node: Node, frame: Frame) -> Iterator[Ref]:
    """An expression, and what is assigned to it in its method or its class."""
    yield frame.ref(node)
    name, scope = spelling(node), frame.parent or frame
    stores = [(each.node, frame) for each in frame.bindings.names.get(name, ())]
    if isinstance(node, Attribute):
        stores += [(e, f) for f in scope.descendants() for e in f.bindings.attributes.get(name, ())]
    yield from (f.ref(each.value) for each, f in stores if isinstance(each, Assign) and each.value)


def _enumerates(source: Ref, method: Frame) -> bool:
    call, frame = source.node, source.frame
    if not isinstance(call, Call) or call.block:
        return False
    if called_name(call) in _ENUMERATING:
        receiver, named = receiver_of(call), frame.value(next(iter(call.arguments), None))
        owner = frame.value(receiver) if receiver else self_of(frame)
        function = attribute(owner, str(named.value) if isinstance(named, Known) else "each", frame)
    else:
        function = calls.callee(call, frame) if offers_enumerator(method) else None
    return isinstance(function, Callable) and function.node is method.node

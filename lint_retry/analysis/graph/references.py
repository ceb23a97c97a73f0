"""What a file does with the functions of one name: calls them, registers them or hands them on.

The answers hold no frame, so all the checked files share them.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from lint_retry.analysis.flow.awaiting import runs_coroutine
from lint_retry.analysis.graph.entries import call_entry
from lint_retry.analysis.graph.overrides import overrides
from lint_retry.analysis.mentions import Mention, around, mentions_in, mentions_of_alias, parent_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, External, OneOf, Ref, Type, Value
from lint_retry.analysis.values.spawns import spawn_called
from lint_retry.analysis.values.world import World
from lint_retry.catalog.schema import EntryPoint
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Call,
    Class,
    Function,
    Import,
    Keyword,
    Loop,
    Name,
    Node,
    Tree,
    With,
    called_name,
    is_definition,
    is_empty,
)

ReferenceKind = Literal["call", "await", "task", "callback", "thread", "run", "enqueue"]
"""A `callback` is kept or passed on, for other code to call. `run` is on a loop of its own."""

_SPAWNED: dict[str, ReferenceKind] = {
    "task": "task",
    "fiber": "task",
    "greenlet": "task",
    "job": "enqueue",
}


class Address(NamedTuple):
    """A node, in a form that outlives its frame. A file's top level starts and ends at 0."""

    path: str
    start: int = 0
    end: int = 0

    @staticmethod
    def of(node: Node | Tree, frame: Frame) -> "Address":
        return Address(
            frame.source.path, *(() if isinstance(node, Tree) else (node.start, node.end))
        )

    def ref(self, world: World) -> Ref:
        module = world.module(self.path)
        assert module
        found = around(self.start, module)
        return next((e for e in found if (e.node.start, e.node.end) == self[1:]), found[0])

    def frame(self, world: World) -> Frame:
        module = world.module(self.path)
        assert module
        if not self.end:
            return module
        ref = self.ref(world)
        assert isinstance(ref.node, Function | Class)
        return ref.frame.child(ref.node)


class Reference(Struct, frozen=True):
    site: Address
    user: Address
    """The function, class or file on whose behalf it is made."""
    kind: ReferenceKind
    entry: EntryPoint | None = None
    """What it registers the function as."""
    targets: frozenset[Address] = frozenset()
    is_open: bool = False
    """The receiver is unknown or abstract, so it may mean any method of that name."""
    keywords: frozenset[str] = frozenset()


def references(name: str, path: str, world: World) -> list[Reference]:
    def find(own: World) -> list[Reference]:
        module = own.module(path)
        return (
            [each for found in _uses(name, module) for each in _resolved(found)] if module else []
        )

    return world.shared(("references", name), path, find)


def _uses(name: str, module: Frame) -> Iterator[Mention]:
    for mention in mentions_in(name, module):
        node, outer = mention[0].node, parent_of(mention)
        if isinstance(node, Import) and isinstance(outer, Assign):
            yield from mentions_of_alias(outer, name, module)
        elif isinstance(node, Name | Attribute) and node not in getattr(outer, "targets", ()):
            yield mention


def _resolved(mention: Mention) -> Iterator[Reference]:
    ref, outer = mention[0], parent_of(mention)
    call = outer if isinstance(outer, Call) and outer.callee is ref.node else None
    value = calls.callee(call, ref.frame) if call else ref.value
    targets = list(_definitions(value))
    is_open = isinstance(ref.node, Attribute) and _is_unknown(value, ref.frame)
    if targets or is_open:
        site, user, kind, entry = use_of(mention)
        keywords = (e.name for e in (call.arguments if call else ()) if isinstance(e, Keyword))
        yield Reference(site, user, kind, entry, frozenset(targets), is_open, frozenset(keywords))


def _definitions(value: Value | None) -> Iterator[Address]:
    match value:
        case OneOf():
            yield from (each for option in value.options for each in _definitions(option))
        case Callable():
            yield from (Address.of(each.node, each.scope) for each in (value, *overrides(value)))
        case Type():
            yield from (Address.of(each.node, each) for each in project_bodies(value))


def _is_unknown(value: Value | None, frame: Frame) -> bool:
    if isinstance(value, External):
        # A library's object can carry the project's, as `request.app.state.store` does.
        is_carried = value.path.rpartition(")")[2].count(".") > 1 and "(" in value.path
        return is_carried and not frame.catalog.covers(value.path)
    return value is None or (isinstance(value, Callable) and is_empty(value.node.body))


def use_of(mention: Mention) -> tuple[Address, Address, ReferenceKind, EntryPoint | None]:
    """Climbs from the mention of a function to whatever decides where it runs."""
    frame = mention[0].frame
    site, user = Address.of(mention[0].node, frame), Address.of(frame.node, frame)
    kind: ReferenceKind = "callback"
    for inner, outer in pairwise(mention):
        node = outer.node
        if is_definition(node):
            if outer.frame is frame and inner.node in getattr(node, "decorators", ()):
                user = Address.of(node, frame)
            break
        if isinstance(node, Await) or getattr(node, "is_async", False):
            is_head = not isinstance(node, Loop | With) or inner.node not in node.body
            return site, user, "await" if kind == "call" and is_head else kind, None
        if isinstance(node, Attribute) and inner is mention[0] and _enqueues(node.name, frame):
            return site, user, "enqueue", None
        if not isinstance(node, Call):
            continue
        if inner.node is node.callee:
            kind = "call" if inner is mention[0] else kind
        elif kind == "call" and not _may_be_later(mention[0]) and inner.node is not node.block:
            break
        elif entry := call_entry(node, frame, getattr(inner.node, "name", "")):
            return Address.of(node, frame), user, "task", entry.point
        elif handed := _handed_to(node, frame):
            return site, user, handed, None
    return site, user, kind, None


def _may_be_later(callee: Ref) -> bool:
    """Whether calling it only makes a coroutine, whose receiver decides where that runs."""
    return not isinstance(value := callee.value, Callable | Type) or (
        isinstance(value, Callable) and value.node.is_async
    )


def _enqueues(method: str, frame: Frame) -> bool:
    return any(method in each.enqueue_methods for each in frame.catalog.frameworks)


def _handed_to(call: Call, frame: Frame) -> ReferenceKind | None:
    if spawn := spawn_called(calls.callee_path(call, frame), frame):
        return _SPAWNED.get(spawn.kind, "thread")
    if _enqueues(called_name(call), frame):
        return "enqueue"
    helper = calls.function_frame(call, frame)
    frames = helper.descendants() if helper else ()
    is_run = any(runs_coroutine(node, each) for each in frames for node in each.nodes())
    return "run" if is_run else None

"""A place in a job: a node with the path that leads to it, through any helpers on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lint_retry.analysis.effort import Effort, call_effort, effort, statements_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import (
    Await,
    Branch,
    Call,
    Function,
    Handler,
    Jump,
    Loop,
    Node,
    Raise,
    Try,
    With,
    blocks_of,
    called_name,
    is_definition,
    spelling,
)

_ITERATORS = (
    "each", "find_each", "find_in_batches", "in_batches", "reverse_each", "map", "flat_map",
    "filter_map", "collect", "select", "reject", "times", "upto", "step", "loop", "reduce",
    "inject", "foreach", "sum", "count", "with_index", "with_object", "to_h", "transform_values",
)  # fmt: skip


def is_loop(node: Node) -> bool:
    if isinstance(node, Call) and node.block:
        name = called_name(node)
        return name in _ITERATORS or name.startswith("each_") or name.endswith("_each")
    return isinstance(node, Loop)


def ends_abruptly(block: Sequence[Node]) -> bool:
    return bool(block) and isinstance(block[-1], Jump | Raise)


@dataclass(slots=True, eq=False)
class Place:
    node: Node
    frame: Frame
    parent: "Place | None"
    is_in_wrapper: bool = False
    """In a decorator or context manager, whose own calls are no part of the job's work."""

    @property
    def ref(self) -> Ref:
        return self.frame.ref(self.node)

    def steps(self) -> Iterator[tuple["Place", "Place"]]:
        """Each place from this one outwards, with its parent."""
        child = self
        while child.parent:
            yield child, child.parent
            child = child.parent

    def calls(self) -> list[Ref]:
        """The calls that lead here from the job, outermost first."""
        crossings = [
            parent.ref for child, parent in self.steps() if child.frame is not parent.frame
        ]
        return crossings[::-1]

    @property
    def loop(self) -> "Place | None":
        for child, parent in self.steps():
            if is_loop(parent.node) and child.node is not parent.node.children()[0]:
                return parent
        return None

    @property
    def is_cleanup(self) -> bool:
        return any(
            isinstance(parent.node, Handler)
            or (isinstance(parent.node, Try) and child.node in parent.node.final)
            for child, parent in self.steps()
        )

    @property
    def is_result_used(self) -> bool:
        child = self.parent if self.parent and isinstance(self.parent.node, Await) else self
        return child.parent is not None and child.node not in statements_of(child.parent.node)

    def before(self) -> Iterator[tuple[Node, "Place"]]:
        """What has run when this is reached, nearest first, each with the place that holds it."""
        for child, parent in self.steps():
            block, index = _block_of(child.node, parent.node)
            yield from ((node, parent) for node in reversed(block[:index]))
            if isinstance(parent.node, Try) and child.node in parent.node.orelse:
                yield from ((node, parent) for node in parent.node.body)

    def after(self, *, returning: bool = False) -> Iterator[tuple[Node, "Place"]]:
        """What runs next. `returning` skips the rest of this place's own function."""
        for child, parent in self.steps():
            block, index = _block_of(child.node, parent.node)
            if not returning:
                yield from ((node, parent) for node in block[index + 1 :])
                if isinstance(parent.node, Try) and child.node in parent.node.body:
                    yield from ((node, parent) for node in parent.node.orelse)
                returning = ends_abruptly(block) and not _is_continue(block[-1])
            if isinstance(parent.node, Function) and parent.node.kind != "block":
                returning = False

    @property
    def has_other_work(self) -> bool:
        return self.effort_before() is Effort.WORK or self.effort_after() is Effort.WORK

    def effort_before(self) -> Effort:
        return _greatest(self.before(), skip_guards=True)

    def effort_after(self, *, returning: bool = False) -> Effort:
        # A call that is handed this place's value runs after it too.
        consumers = (
            call_effort(parent.node, parent.frame, is_result_used=parent.is_result_used)
            for child, parent in self.steps()
            if isinstance(parent.node, Call) and child.frame is parent.frame and not returning
            if not isinstance(parent.node.callee, Call)
        )
        return max([_greatest(self.after(returning=returning)), *consumers])


def places_in(root: Place, nodes: Sequence[Node]) -> Iterator[Place]:
    """Every place in some code that runs in the thread of `root`."""
    frame, is_in_wrapper = root.frame, root.is_in_wrapper
    stack = [Place(node, frame, root, is_in_wrapper) for node in reversed(nodes)]
    while stack:
        yield (place := stack.pop())
        node = place.node
        is_spawn = (
            isinstance(node, Call) and node.block and spelling(node) in ("Thread.new", "fork")
        )
        if not is_definition(node) and not is_spawn:
            stack += [Place(each, frame, place, is_in_wrapper) for each in node.children()[::-1]]


def _is_continue(node: Node) -> bool:
    return isinstance(node, Jump) and node.kind == "continue"


def _block_of(child: Node, parent: Node) -> tuple[Sequence[Node], int]:
    """The statements in sequence with a node, and its index among them."""
    for block in blocks_of(parent):
        if child in block:
            return block, block.index(child)
    if isinstance(parent, Branch | Loop | With) and child is parent.children()[0]:
        return parent.children(), 0
    return (child,), 0


def _greatest(nodes: Iterator[tuple[Node, Place]], *, skip_guards: bool = False) -> Effort:
    greatest = Effort.NONE
    for node, holder in nodes:
        if holder.is_in_wrapper:
            continue
        if skip_guards and isinstance(node, Branch) and ends_abruptly(node.then):
            found = max(
                effort([node.test], holder.frame, are_statements=False),
                effort(node.orelse, holder.frame),
            )
        else:
            found = effort([node], holder.frame)
        greatest = max(greatest, found)
        if greatest is Effort.WORK:
            break
    return greatest

"""Generator expressions, which the graph runs where they are written, and Python may run later."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import Assign, Call, Loop, Node, Operation, called_name, walk

DRAINING = ("list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max")
_ITERATING = (*DRAINING, "any", "all", "next", "join", "extend", "update")


def may_run_later(step: Step, frame: Frame) -> bool:
    """Whether a step is in one that is kept, returned or handed to other code."""
    loop = step.context.loop
    if not (isinstance(loop, Loop) and loop.form == "lazy"):
        return False
    return loop not in frame.remember("drained", lambda: set(_drained(frame)))


def _drained(frame: Frame) -> Iterator[Node]:
    for node in walk(frame.node.body):
        for each in _iterated_by(node, frame):
            # Each `for` of one expression is a loop, inside the one before.
            yield from (part for part in walk([each]) if type(part) is Loop)


def _iterated_by(node: Node, frame: Frame) -> Sequence[Node]:
    match node:
        case Call() if called_name(node) in _ITERATING:
            loops = [each for each in node.arguments if type(each) is Loop]
            # The project's own function of that name may do anything with one.
            return () if loops and calls.function_frame(node, frame) else loops
        case Operation(operator="*" | "in" | "not in"):
            return node.operands
        case Loop():
            return [node.head]
        case Assign(targets=[Operation(operator="list")]) if node.value:
            return [node.value]
    return ()

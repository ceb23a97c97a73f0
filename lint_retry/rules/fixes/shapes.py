"""What the tree alone says about the code that an edit moves, skips or drops."""

from collections.abc import Iterable, Iterator, Sequence

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.model.tree import (
    Attribute,
    Await,
    Call,
    Constant,
    Jump,
    Keyword,
    Name,
    Node,
    Operation,
    blocks_of,
    spelling,
)

_LITERALS = ("pass", "list", "dict", "format", "do", "-", "not")
_CONVERSIONS = ("str", "repr", "type")


def holders_of(node: Node, frame: Frame) -> list[Node]:
    """The nodes that hold this one in its function, innermost first."""

    def search(nodes: Sequence[Node]) -> list[Node] | None:
        if node in nodes:
            return []
        for each in nodes:
            if each.contains(node) and (found := search(each.children())) is not None:
                return [*found, each]
        return None

    return search(frame.node.body) or []


def block_of(node: Node, frame: Frame) -> Sequence[Node]:
    """The statements of which this is one. None of them, if it is part of an expression."""
    holders = holders_of(node, frame)
    blocks = blocks_of(holders[0]) if holders else [frame.node.body]
    return next((each for each in blocks if node in each), ())


def with_its_await(call: Node, frame: Frame) -> Node:
    return next((each for each in holders_of(call, frame)[:1] if isinstance(each, Await)), call)


def is_inert(node: Node | None, frame: Frame, error: str | None = None) -> bool:
    """Whether evaluating it runs no code, but for reading the exception in the variable `error`."""
    match node:
        case None | Name():
            return True
        case Constant():  # A heredoc's text may run anything.
            return not frame.source.text.startswith("<<", node.start)
        case Attribute() if not node.name.startswith("@"):
            is_constant = frame.is_ruby and node.name[0].isupper()
            return is_constant or (_reads(node, error) and is_inert(node.owner, frame, error))
        case Call(block=None):
            is_read = frame.is_ruby and not node.arguments and _reads(node, error)
            if not (is_read or calls.callee_path(node, frame) in _CONVERSIONS):
                return False
        case Operation() if node.operator in _LITERALS:
            pass
        case Attribute() | Keyword():
            pass
        case _:
            return False
    return all(is_inert(each, frame, error) for each in node.children())


def _reads(node: Node, error: str | None) -> bool:
    head, _, rest = spelling(node).partition(".")
    return bool(rest) and (head == error or (head == "type" and error is not None))


def does_nothing(statements: Iterable[Node], frame: Frame) -> bool:
    """But perhaps return."""
    return all(is_inert(_returned(each), frame) for each in statements)


def _returned(statement: Node) -> Node | None:
    is_return = isinstance(statement, Jump) and statement.kind == "return"
    return statement.value if isinstance(statement, Jump) and is_return else statement


def statements_in(block: Sequence[Node]) -> Iterator[Node]:
    for statement in block:
        yield statement
        for inner in (*blocks_of(statement), getattr(statement, "handlers", ())):
            yield from statements_in(inner)

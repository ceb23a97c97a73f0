"""What the tree keeps of literals: no more than the analyses read, and the cache can hold."""

from lint_retry.model.tree import Constant, Node, Operation

_LONGEST_TEXT = 200
_LARGEST_TABLE = 500


def literal(value: object) -> str | int | float | bool | None:
    if type(value) is str:
        text = value[:_LONGEST_TEXT]
        return text if text.isascii() else text.encode(errors="replace").decode()
    if isinstance(value, int | float):
        return value if abs(value) < 2**63 else None
    return value[:_LONGEST_TEXT].decode("latin-1") if isinstance(value, bytes) else None


def interpolated(start: int, end: int, parts: list[Node | str]) -> Node:
    """Each run of text is one constant, which is placed at the start of the whole string."""
    operands: list[Node] = []
    text = ""
    for part in (*parts, None):
        if isinstance(part, str):
            text += part
            continue
        if text:
            operands.append(Constant(start, start, literal(text)))
            text = ""
        if part:
            operands.append(part)
    return Operation(start, end, "format", operands)


def collection(start: int, end: int, operator: str, operands: list[Node]) -> Node:
    """A `list` or a `dict`; or `data`, with no operands, for a large table of mere literals."""
    if len(operands) > _LARGEST_TABLE and all(map(_is_literal, operands)):
        return Operation(start, end, "data", [])
    return Operation(start, end, operator, operands)


def _is_literal(node: Node) -> bool:
    if type(node) is Operation:
        return node.operator in ("list", "dict", "data", "-") and all(
            map(_is_literal, node.operands)
        )
    return type(node) is Constant

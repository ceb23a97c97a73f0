"""What the tree keeps of literals: no more than the analyses read, and the cache can hold."""

from lint_retry.model.tree import LONGEST_TEXT, Constant, Node, Operation

_LARGEST_TABLE = 500


def literal(start: int, end: int, value: object) -> Node:
    """A complex number, or one too large to keep, is an unknown value."""
    if type(value) is str:
        text = value[:LONGEST_TEXT]
        value = text if text.isascii() else text.encode(errors="replace").decode()
    elif isinstance(value, bytes):
        value = value[:LONGEST_TEXT].decode("latin-1")
    elif value is not None and not (isinstance(value, int | float) and abs(value) < 2**63):
        return Operation(start, end, "?", [])
    return Constant(start, end, value)


def interpolated(start: int, end: int, parts: list[Node | str]) -> Node:
    """Each run of text is one constant, which is placed at the start of the whole string."""
    operands: list[Node] = []
    text = ""
    for part in (*parts, None):
        if isinstance(part, str):
            text += part
            continue
        if text:
            operands.append(literal(start, start, text))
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
        is_plain = node.operator in ("list", "dict", "-") or not node.operands
        return is_plain and all(map(_is_literal, node.operands))
    return type(node) is Constant

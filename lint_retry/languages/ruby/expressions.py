"""Lowering Ruby's names, literals and operators."""

from collections.abc import Callable
from typing import Any, ClassVar

from tree_sitter import Node as Syntax

from lint_retry.languages.literals import collection, literal
from lint_retry.languages.ruby.forwarding import splat
from lint_retry.languages.ruby.grammar import KINDS
from lint_retry.languages.ruby.offsets import Offsets
from lint_retry.model.source import MAX_DEPTH, PastLimitError, Source
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Name,
    Node,
    Operation,
)

_NAMED_CONSTANTS = {"true": True, "false": False, "nil": None}
_OPERATORS = {"&&": "and", "||": "or", "!": "not"}
_IGNORED = {
    number
    for number, kind in KINDS.items()
    if kind in ("comment", "heredoc_body", "empty_statement", "uninterpreted")
}
_TARGET_LISTS = {
    "left_assignment_list": "list",
    "destructured_left_assignment": "list",
    "rest_assignment": "*",
}


def parts(node: Syntax | None) -> list[Syntax]:
    return [each for each in node.named_children if each.kind_id not in _IGNORED] if node else []


def _number(text: str) -> int | float | None:
    digits = text.lower()
    try:
        if digits[:2] in ("0x", "0b", "0o"):
            return int(digits, 0)
        if "." in digits or "e" in digits:
            return float(digits)
        return int(digits.removeprefix("0d"), 8 if digits[0] == "0" and "d" not in digits else 10)
    except ValueError:
        return None


class ExpressionLowering:
    """The method for a kind of node is `visit_` and its name. Others become plain operations."""

    _methods: ClassVar[dict[int, Callable[[Any, Syntax], Node]]]

    def __init_subclass__(cls) -> None:
        cls._methods = {
            number: method
            for number, kind in KINDS.items()
            if (method := getattr(cls, f"visit_{kind}", None))
        }

    def __init__(self, source: Source, offsets: Offsets) -> None:
        self.source = source
        self.span = offsets.span
        self.locals: set[str] = set()
        """A bare word is a variable once it has been assigned, and otherwise a call."""
        self._text = source.text
        self._method_for = self._methods.get
        self._depth = 0

    def visit(self, node: Syntax) -> Node:
        depth = self._depth
        if depth >= MAX_DEPTH:
            raise PastLimitError.too_deep(self.source.position(self.span(node)[0]))
        self._depth = depth + 1
        method = self._method_for(node.kind_id)
        lowered = method(self, node) if method else self.operation(node)
        self._depth = depth
        return lowered

    def text(self, node: Syntax | None) -> str:
        if node is None:
            return ""
        start, end = self.span(node)
        return self._text[start:end]

    def field(self, node: Syntax, name: str) -> Node:
        child = node.child_by_field_name(name)
        return self.visit(child) if child else Operation(*self.span(node), "?", [])

    def operation(self, node: Syntax, operator: str = "?") -> Node:
        return Operation(*self.span(node), operator, [self.visit(each) for each in parts(node)])

    def visit_constant(self, node: Syntax) -> Node:
        start, end = self.span(node)
        return Name(start, end, self._text[start:end])

    visit_self = visit_global_variable = visit_constant

    def visit_scope_resolution(self, node: Syntax) -> Node:
        name = self.text(node.child_by_field_name("name"))
        if node.child_by_field_name("scope") is None:
            return Name(*self.span(node), f"::{name}")
        return Attribute(*self.span(node), self.field(node, "scope"), name)

    def visit_instance_variable(self, node: Syntax) -> Node:
        start, end = self.span(node)
        return Attribute(start, end, Name(start, start, "self"), self.text(node))

    visit_class_variable = visit_instance_variable

    def visit_nil(self, node: Syntax) -> Node:
        return Constant(*self.span(node), _NAMED_CONSTANTS[node.type])

    visit_true = visit_false = visit_nil

    def visit_integer(self, node: Syntax) -> Node:
        value = _number(self.text(node))
        return self.operation(node) if value is None else literal(*self.span(node), value)

    visit_float = visit_integer

    def visit_simple_symbol(self, node: Syntax) -> Node:
        start, end = self.span(node)
        return literal(start, end, self._text[start + 1 : end])

    def visit_string_content(self, node: Syntax) -> Node:
        start, end = self.span(node)
        return literal(start, end, self._text[start:end])

    visit_hash_key_symbol = visit_bare_string = visit_string_content
    visit_bare_symbol = visit_heredoc_beginning = visit_string_content

    def visit_string(self, node: Syntax) -> Node:
        text = ""
        for piece in node.named_children:
            if piece.type == "interpolation":
                return self.operation(node, "format")
            text += self.text(piece)
        return literal(*self.span(node), text)

    visit_delimited_symbol = visit_string

    def visit_subshell(self, node: Syntax) -> Node:
        start, end = self.span(node)
        return Call(start, end, Name(start, end, "system"), [self.visit_string(node)])

    def visit_array(self, node: Syntax) -> Node:
        return collection(*self.span(node), "list", [self.visit(each) for each in parts(node)])

    visit_string_array = visit_symbol_array = visit_right_assignment_list = visit_array

    def visit_hash(self, node: Syntax) -> Node:
        return self.pairs(*self.span(node), parts(node))

    def pairs(self, start: int, end: int, pairs: list[Syntax]) -> Node:
        operands: list[Node] = []
        for pair in pairs:
            is_pair = pair.type == "pair"
            key = self.field(pair, "key") if is_pair else Constant(*self.span(pair), None)
            operands += [key, self.pair_value(pair) if is_pair else self.visit(pair)]
        return collection(start, end, "dict", operands)

    def pair_value(self, pair: Syntax) -> Node:
        if value := pair.child_by_field_name("value"):
            return self.visit(value)
        return self.bare_word(pair, self.text(pair.child_by_field_name("key")))

    def bare_word(self, node: Syntax, word: str) -> Node:
        name = Name(*self.span(node), word)
        return name if word in self.locals else Call(name.start, name.end, name, [])

    def visit_splat_argument(self, node: Syntax) -> Node:
        stars = "*" if node.type == "splat_argument" else "**"
        return self.operation(node, stars) if parts(node) else splat(*self.span(node), stars, stars)

    visit_hash_splat_argument = visit_splat_argument

    def visit_element_reference(self, node: Syntax) -> Node:
        return self.operation(node, "index")

    def _operator(self, node: Syntax) -> str:
        operator = self.text(node.child_by_field_name("operator"))
        return _OPERATORS.get(operator, operator)

    def visit_unary(self, node: Syntax) -> Node:
        return Operation(*self.span(node), self._operator(node), [self.field(node, "operand")])

    def visit_binary(self, node: Syntax) -> Node:
        left, right = self.field(node, "left"), self.field(node, "right")
        operator = self._operator(node)
        if operator == "<<":
            return Call(*self.span(node), Attribute(left.start, left.end, left, "<<"), [right])
        return Operation(*self.span(node), operator, [left, right])

    def visit_assignment(self, node: Syntax) -> Node:
        left = node.child_by_field_name("left")
        targets = [self.target(left)] if left else []
        operator = self._operator(node).removesuffix("=")
        return Assign(*self.span(node), targets, self.field(node, "right"), None, operator)

    visit_operator_assignment = visit_assignment

    def target(self, node: Syntax) -> Node:
        if node.type == "identifier":
            self.locals.add(self.text(node))
        elif node.type == "call":
            name = self.text(node.child_by_field_name("method"))
            return Attribute(*self.span(node), self.field(node, "receiver"), name)
        elif operator := _TARGET_LISTS.get(node.type):
            return Operation(*self.span(node), operator, [self.target(e) for e in parts(node)])
        return self.visit(node)

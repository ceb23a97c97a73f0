"""Lowering libcst's expressions. It visits only the children that it needs, in source order."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import libcst as cst

from lint_retry.languages.python.cursor import Cursor
from lint_retry.model.source import Source
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Constant,
    Function,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Parameter,
    Yield,
    literal_number,
    literal_text,
)

_NAMED_CONSTANTS = {"True": True, "False": False, "None": None}
_OPERATORS = {
    "And": "and",
    "Or": "or",
    "Not": "not",
    "In": "in",
    "NotIn": "not in",
    "Is": "is",
    "IsNot": "is not",
    "Equal": "==",
    "NotEqual": "!=",
    "Add": "+",
    "Plus": "+",
    "Subtract": "-",
    "Minus": "-",
    "Multiply": "*",
    "Divide": "/",
    "BitOr": "|",
    "BitInvert": "~",
}
_BRACKETS = {"List": "[]", "ListComp": "[]", "Tuple": "", "GeneratorExp": ""}


class ExpressionLowering(Cursor):
    """The method for a libcst class is `visit_` and its name, as in any CST visitor."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.outer_start = 0
        """Where the last expression starts, with its parentheses."""
        self._visitors: dict[type, Callable[[Any], Any]] = {}

    def visit(self, node: cst.CSTNode) -> Any:
        kind = type(node)
        if kind not in self._visitors:
            self._visitors[kind] = getattr(self, f"visit_{kind.__name__}")
        self.descend()
        lowered = self._visitors[kind](node)
        self.depth -= 1
        return lowered

    def expression(self, node: cst.BaseExpression) -> Node:
        start = self.take_all(*"(" * len(node.lpar)) if node.lpar else None
        lowered: Node = self.visit(node)
        for _ in node.rpar:
            self.take(")")
        self.outer_start = lowered.start if start is None else start
        return lowered

    def optional(self, node: cst.BaseExpression | None) -> Node | None:
        return None if node is None else self.expression(node)

    def annotation(self, node: cst.Annotation | None) -> Node | None:
        return None if node is None else self.expression(node.annotation)

    def visit_Name(self, node: cst.Name) -> Node:
        start = self.take(node.value)
        if node.value in _NAMED_CONSTANTS:
            return Constant(start, self.offset, _NAMED_CONSTANTS[node.value])
        return Name(start, self.offset, node.value)

    def visit_Attribute(self, node: cst.Attribute) -> Node:
        owner = self.expression(node.value)
        self.take(node.attr.value)
        return Attribute(self.outer_start, self.offset, owner, node.attr.value)

    def visit_Call(self, node: cst.Call) -> Node:
        callee, start = self.expression(node.func), self.outer_start
        self.take("(")
        arguments = [self.argument(argument) for argument in node.args]
        self.take(")")
        return Call(start, self.offset, callee, arguments)

    def argument(self, node: cst.Arg) -> Node:
        if node.star:
            return self._prefixed(node.star, node.value)
        if node.keyword is None:
            return self.expression(node.value)
        start, value = self.take(node.keyword.value), self.expression(node.value)
        return Keyword(start, self.offset, node.keyword.value, value)

    def _prefixed(self, operator: str, operand: cst.BaseExpression) -> Node:
        start, value = self.take(operator), self.expression(operand)
        return Operation(start, self.offset, operator, [value])

    def visit_Integer(self, node: cst.Integer) -> Node:
        return Constant(self.take(node.value), self.offset, literal_number(node.value))

    visit_Float = visit_Imaginary = visit_Integer

    def visit_Ellipsis(self, _: cst.Ellipsis) -> Node:
        return Operation(self.take("..."), self.offset, "pass", [])

    def visit_SimpleString(self, node: cst.SimpleString) -> Node:
        return Constant(self.take(node.value), self.offset, literal_text(node.raw_value))

    def visit_ConcatenatedString(self, node: cst.ConcatenatedString) -> Node:
        parts = [self.expression(node.left)]
        while isinstance(node.right, cst.ConcatenatedString):
            node = node.right
            parts.append(self.expression(node.left))
        parts.append(self.expression(node.right))
        return Operation(parts[0].start, self.offset, "format", parts)

    def visit_FormattedString(self, node: cst.FormattedString) -> Node:
        start, parts = self.take(node.start), self._string_parts(node.parts)
        self.take(node.end)
        return Operation(start, self.offset, "format", parts)

    visit_TemplatedString = visit_FormattedString

    def _string_parts(self, parts: Iterable[Any]) -> list[Node]:
        lowered: list[Node] = []
        for part in parts:
            if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                lowered.append(
                    Constant(self.take(part.value), self.offset, literal_text(part.value))
                )
                continue
            self.take("{")
            lowered.append(self.expression(part.expression))
            if part.format_spec is not None:
                self.take(":")
                lowered += self._string_parts(part.format_spec)
            self.take("}")
        return lowered

    def _operator(self, node: cst.CSTNode) -> str:
        operator = _OPERATORS.get(type(node).__name__, "?")
        if operator[0].isalpha():
            self.take_all(*operator.split())
        return operator

    def visit_BinaryOperation(self, node: cst.BinaryOperation) -> Node:
        left, start = self.expression(node.left), self.outer_start
        operator, right = self._operator(node.operator), self.expression(node.right)
        return Operation(start, self.offset, operator, [left, right])

    visit_BooleanOperation = visit_BinaryOperation

    def visit_Comparison(self, node: cst.Comparison) -> Node:
        operands, start = [self.expression(node.left)], self.outer_start
        for comparison in node.comparisons:
            operator = self._operator(comparison.operator)
            operands.append(self.expression(comparison.comparator))
        return Operation(start, self.offset, operator, operands)

    def visit_UnaryOperation(self, node: cst.UnaryOperation) -> Node:
        return self._prefixed(_OPERATORS[type(node.operator).__name__], node.expression)

    def visit_Subscript(self, node: cst.Subscript) -> Node:
        operands, start = [self.expression(node.value)], self.outer_start
        self.take("[")
        for element in node.slice:
            index: Any = element.slice
            is_slice = isinstance(index, cst.Slice)
            parts = (index.lower, index.upper, index.step) if is_slice else (index.value,)
            operands += [self.expression(part) for part in parts if part is not None]
        self.take("]")
        return Operation(start, self.offset, "index", operands)

    def _bracketed(self, node: cst.CSTNode, lower: Callable[[], Node]) -> Node:
        brackets = _BRACKETS.get(type(node).__name__, "{}")
        if not brackets:
            return lower()
        start, lowered = self.take(brackets[0]), lower()
        self.take(brackets[1])
        lowered.start, lowered.end = start, self.offset
        return lowered

    def visit_List(self, node: cst.List | cst.Dict) -> Node:
        operator = "dict" if isinstance(node, cst.Dict) else "list"
        return self._bracketed(node, lambda: self._elements(operator, node.elements))

    visit_Tuple = visit_Set = visit_Dict = visit_List

    def _elements(self, operator: str, elements: Sequence[Any]) -> Node:
        operands: list[Node] = []
        start = self.offset
        for element in elements:
            if isinstance(element, cst.DictElement):
                operands += [self.expression(element.key), self.expression(element.value)]
            elif isinstance(element, cst.StarredDictElement):
                splat = self._prefixed("**", element.value)
                operands += [Constant(splat.start, splat.start, None), splat]
            else:
                is_starred = isinstance(element, cst.StarredElement)
                operands.append(self.expression(element if is_starred else element.value))
                start = self.outer_start if len(operands) == 1 else start
        return Operation(start, self.offset, operator, operands)

    def visit_StarredElement(self, node: cst.StarredElement) -> Node:
        return self._prefixed("*", node.value)

    def visit_ListComp(self, node: Any) -> Node:
        def lower() -> Node:
            parts = [getattr(node, field, None) for field in ("key", "value", "elt")]
            body = [self.expression(part) for part in parts if part is not None]
            is_lazy = isinstance(node, cst.GeneratorExp)
            return self._clauses(node.for_in, body, "lazy" if is_lazy else "comprehension")

        return self._bracketed(node, lower)

    visit_SetComp = visit_DictComp = visit_StarredDictComp = visit_GeneratorExp = visit_ListComp

    def _clauses(
        self, node: cst.CompFor, body: list[Node], form: Literal["comprehension", "lazy"]
    ) -> Node:
        start, is_async = body[0].start, node.asynchronous is not None
        target, head = self.for_header(is_async, node.target, node.iter)
        tests = []
        for condition in node.ifs:
            self.take("if")
            tests.append(self.expression(condition.test))
        if node.inner_for_in:
            self.descend()
            body = [self._clauses(node.inner_for_in, body, form)]
            self.depth -= 1
        return Loop(start, self.offset, target, head, tests + body, [], is_async, form)

    def for_header(
        self, is_async: bool, target: cst.BaseExpression, iterable: cst.BaseExpression
    ) -> tuple[Node, Node]:
        self.take_all(*["async"] * is_async, "for")
        lowered = self.expression(target)
        self.take("in")
        return lowered, self.expression(iterable)

    def visit_IfExp(self, node: cst.IfExp) -> Node:
        then, start = self.expression(node.body), self.outer_start
        self.take("if")
        test = self.expression(node.test)
        self.take("else")
        orelse = self.expression(node.orelse)
        return Branch(start, self.offset, test, [then], [orelse])

    def visit_NamedExpr(self, node: cst.NamedExpr) -> Node:
        target, value = self.expression(node.target), self.expression(node.value)
        return Assign(target.start, self.offset, [target], value)

    def visit_Await(self, node: cst.Await) -> Node:
        start, value = self.take("await"), self.expression(node.expression)
        return Await(start, self.offset, value)

    def visit_Yield(self, node: cst.Yield) -> Node:
        start, value = self.take("yield"), node.value
        if isinstance(value, cst.From):
            self.take("from")
            value = value.item
        values = [] if value is None else [self.expression(value)]
        return Yield(start, self.offset, values)

    def visit_Lambda(self, node: cst.Lambda) -> Node:
        start, parameters = self.take("lambda"), self.parameters(node.params)
        body = self.expression(node.body)
        return Function(start, self.offset, "lambda", "lambda", parameters, [body])

    def parameters(self, node: cst.Parameters) -> list[Parameter]:
        groups: list[tuple[Literal["plain", "keyword", "*", "**"], Sequence[object]]] = [
            ("plain", (*node.posonly_params, *node.params)),
            ("*", (node.star_arg,)),
            ("keyword", node.kwonly_params),
            ("**", (node.star_kwarg,)),
        ]
        lowered = []
        for kind, group in groups:
            for each in group:
                if isinstance(each, cst.Param):
                    name = each.name.value
                    start, annotation = self.take(name), self.annotation(each.annotation)
                    default = self.optional(each.default)
                    lowered.append(Parameter(start, self.offset, name, kind, default, annotation))
        return lowered

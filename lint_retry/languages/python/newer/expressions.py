"""Lowering libcst's expressions. It visits only the children that it needs, in source order."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import libcst as cst

from lint_retry.languages.literals import collection, interpolated, literal
from lint_retry.languages.python.newer.cursor import Cursor
from lint_retry.languages.python.offsets import next_token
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
)

_NAMED_CONSTANTS = {"True": True, "False": False, "None": None}
OPERATORS = {
    "And": "and",
    "Or": "or",
    "Not": "not",
    "In": "in",
    "NotIn": "not in",
    "Is": "is",
    "IsNot": "is not",
    "Equal": "==",
    "NotEqual": "!=",
    "LessThan": "<",
    "LessThanEqual": "<=",
    "GreaterThan": ">",
    "GreaterThanEqual": ">=",
    "Add": "+",
    "Plus": "+",
    "Subtract": "-",
    "Minus": "-",
    "Multiply": "*",
    "Divide": "/",
    "FloorDivide": "//",
    "Modulo": "%",
    "Power": "**",
    "MatrixMultiply": "@",
    "LeftShift": "<<",
    "RightShift": ">>",
    "BitAnd": "&",
    "BitOr": "|",
    "BitXor": "^",
    "BitInvert": "~",
}
_BRACKETS = {"List": "[]", "ListComp": "[]", "GeneratorExp": ""}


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
        return literal(self.take(node.value), self.offset, node.evaluated_value)

    visit_Float = visit_Imaginary = visit_Integer

    def visit_Ellipsis(self, _: cst.Ellipsis) -> Node:
        return Operation(self.take("..."), self.offset, "pass", [])

    def visit_SimpleString(self, node: cst.BaseString) -> Node:
        pieces: list[Any] = []
        while isinstance(node, cst.ConcatenatedString):
            pieces.append(node.left)
            node = node.right
        pieces.append(node)
        starts: list[int] = []
        parts: list[Any] = []
        for piece in pieces:
            if isinstance(piece, cst.SimpleString):
                starts.append(self.take(piece.value))
                parts.append(piece.evaluated_value)
            else:
                starts.append(self.take(piece.start))
                parts += self._string_parts(piece.parts, is_raw="r" in piece.prefix)
                self.take(piece.end)
        if all(isinstance(piece, cst.SimpleString) for piece in pieces):
            return literal(starts[0], self.offset, parts[0][:0].join(parts))
        return interpolated(starts[0], self.offset, parts)

    visit_ConcatenatedString = visit_FormattedString = visit_TemplatedString = visit_SimpleString

    def _string_parts(self, parts: Iterable[Any], *, is_raw: bool) -> list[Node | str]:
        lowered: list[Node | str] = []
        for part in parts:
            if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                self.take(part.value)
                text = part.value if is_raw else _unescaped(part.value)
                lowered.append(text.replace("{{", "{").replace("}}", "}"))
                continue
            start, value = self.take("{") + 1, self.expression(part.expression)
            if part.equal:
                lowered.append(self.text[start : next_token(self.text, self.take("=") + 1)])
            lowered.append(value)
            if part.format_spec is not None:
                self.take(":")
                specification = self._string_parts(part.format_spec, is_raw=is_raw)
                lowered += [each for each in specification if not isinstance(each, str)]
            self.take("}")
        return lowered

    def _operator(self, node: cst.CSTNode) -> str:
        operator = OPERATORS[type(node).__name__]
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
        return self._prefixed(OPERATORS[type(node.operator).__name__], node.expression)

    def visit_Subscript(self, node: cst.Subscript) -> Node:
        operands, start = [self.expression(node.value)], self.outer_start
        self.take("[")
        for element in node.slice:
            index: Any = element.slice
            if isinstance(index, cst.Slice):
                parts = (index.lower, index.upper, index.step)
                operands += [self.expression(part) for part in parts if part is not None]
            elif index.star:
                operands.append(self._prefixed("*", index.value))
            else:
                operands.append(self.expression(index.value))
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

    visit_Set = visit_Dict = visit_List

    def visit_Tuple(self, node: cst.Tuple) -> Node:
        lowered = self._elements("list", node.elements)
        if not node.lpar and isinstance(node.elements[-1].comma, cst.Comma):
            lowered.end = self.take(",") + 1
        return lowered

    def _elements(self, operator: str, elements: Sequence[Any]) -> Node:
        operands: list[Node] = []
        start = self.offset
        for element in elements:
            if isinstance(element, cst.DictElement):
                operands += [self.expression(element.key), self.expression(element.value)]
            elif isinstance(element, cst.StarredDictElement):
                at, splat = self.take("**"), self.expression(element.value)
                operands += [Constant(at, at, None), Operation(at, splat.end, "**", [splat])]
            else:
                is_starred = isinstance(element, cst.StarredElement)
                operands.append(self.expression(element if is_starred else element.value))
                start = self.outer_start if len(operands) == 1 else start
        return collection(start, self.offset, operator, operands)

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
        return Yield(start, self.offset, values, isinstance(node.value, cst.From))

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
                    end = last.end if (last := default or annotation) else self.offset
                    lowered.append(Parameter(start, end, name, kind, default, annotation))
        return lowered


def _unescaped(text: str) -> str:
    # The space keeps a backslash before a brace from being an unfinished escape.
    return f"{text} ".encode("latin-1", "backslashreplace").decode("unicode_escape")[:-1]

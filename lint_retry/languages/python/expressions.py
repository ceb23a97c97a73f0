"""Lowering `ast`'s expressions. Every node of every file passes through `visit`."""

import ast
from collections.abc import Callable
from operator import attrgetter
from typing import Any, ClassVar, Literal

from lint_retry.languages.literals import collection, interpolated, literal
from lint_retry.languages.python.offsets import (
    after_parentheses,
    find_token,
    line_starts,
    next_token,
    parentheses,
)
from lint_retry.model.source import MAX_DEPTH, PastLimitError, Source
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

OPERATORS: dict[type, str] = {
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Add: "+",
    ast.UAdd: "+",
    ast.Sub: "-",
    ast.USub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.Invert: "~",
}


class ExpressionLowering:
    """The method for a class of `ast` is `visit_` and its name. It is given the node's span."""

    _methods: ClassVar[dict[type, Callable[[Any, Any, int, int], Any]]]

    def __init_subclass__(cls) -> None:
        cls._methods = {
            kind: method
            for name, kind in vars(ast).items()
            if (method := getattr(cls, f"visit_{name}", None))
        }

    def __init__(self, source: Source, lines: list[Any] | None = None) -> None:
        self._source = source
        self._lines = lines or line_starts(source.text)
        self._visitors = self._methods
        self.text = source.text
        self.depth = 0

    def visit(self, node: Any) -> Any:
        lines, kind = self._lines, type(node)
        start = lines[node.lineno] + node.col_offset
        end = lines[node.end_lineno] + node.end_col_offset
        if kind is ast.Name:
            return Name(start, end, node.id)
        if kind is ast.Constant:
            if (value := node.value) is ...:
                return Operation(start, end, "pass", [])
            return literal(start, end, value)
        depth = self.depth
        if depth >= MAX_DEPTH:
            raise PastLimitError.too_deep(self._source.position(start))
        self.depth = depth + 1
        lowered = self._visitors[kind](self, node, start, end)
        self.depth = depth
        return lowered

    def each(self, nodes: list[Any]) -> list[Node]:
        lowered = []
        for node in nodes:  # Quicker than a comprehension, for the usual one or two.
            lowered.append(self.visit(node))
        return lowered

    def optional(self, node: ast.expr | None) -> Node | None:
        return None if node is None else self.visit(node)

    def start_of(self, node: Any) -> int:
        start: int = self._lines[node.lineno] + node.col_offset
        return start

    def end_of(self, node: Any) -> int:
        end: int = self._lines[node.end_lineno] + node.end_col_offset
        return end

    def descend(self, levels: int, start: int) -> None:
        """For what is flat in `ast` and nested in the tree. `visit` restores the depth."""
        self.depth += levels
        if self.depth > MAX_DEPTH:
            raise PastLimitError.too_deep(self._source.position(start))

    def visit_Attribute(self, node: ast.Attribute, start: int, end: int) -> Node:
        return Attribute(start, end, self.visit(node.value), node.attr)

    def visit_Call(self, node: ast.Call, start: int, end: int) -> Node:
        return Call(start, end, self.visit(node.func), self.arguments(node.args, node.keywords))

    def arguments(self, plain: list[ast.expr], keywords: list[ast.keyword]) -> list[Node]:
        lowered = self.each(plain + keywords)
        if keywords and plain and type(plain[-1]) is ast.Starred:
            lowered.sort(key=attrgetter("start"))
        return lowered

    def visit_keyword(self, node: ast.keyword, start: int, end: int) -> Node:
        if node.arg is None:
            return Operation(start, end, "**", [self.visit(node.value)])
        return Keyword(start, end, node.arg, self.visit(node.value))

    def visit_Starred(self, node: ast.Starred, start: int, end: int) -> Node:
        return Operation(start, end, "*", [self.visit(node.value)])

    def visit_JoinedStr(self, node: ast.JoinedStr, start: int, end: int) -> Node:
        return interpolated(start, end, self._string_parts(node))

    visit_TemplateStr = visit_JoinedStr

    def _string_parts(self, node: Any) -> list[Node | str]:
        parts: list[Node | str] = []
        for part in node.values:
            if type(part) is ast.Constant:
                parts.append(str(part.value))
                continue
            parts.append(self.visit(part.value))
            if part.format_spec:
                specification = self._string_parts(part.format_spec)
                parts += [each for each in specification if not isinstance(each, str)]
        return parts

    def visit_BinOp(self, node: ast.BinOp, start: int, end: int) -> Node:
        operands = [self.visit(node.left), self.visit(node.right)]
        return Operation(start, end, OPERATORS[type(node.op)], operands)

    def visit_BoolOp(self, node: ast.BoolOp, start: int, end: int) -> Node:
        values = node.values
        self.descend(len(values) - 2, start)
        operator, left = OPERATORS[type(node.op)], self.visit(values[0])
        for index in range(1, len(values) - 1):
            gap = self.end_of(values[index]), self.start_of(values[index + 1])
            operands = [left, self.visit(values[index])]
            left = Operation(start, after_parentheses(self.text, *gap), operator, operands)
        return Operation(start, end, operator, [left, self.visit(values[-1])])

    def visit_Compare(self, node: ast.Compare, start: int, end: int) -> Node:
        operands = self.each([node.left, *node.comparators])
        return Operation(start, end, OPERATORS[type(node.ops[-1])], operands)

    def visit_UnaryOp(self, node: ast.UnaryOp, start: int, end: int) -> Node:
        return Operation(start, end, OPERATORS[type(node.op)], [self.visit(node.operand)])

    def visit_Subscript(self, node: ast.Subscript, start: int, end: int) -> Node:
        operands, index = [self.visit(node.value)], node.slice
        is_several = type(index) is ast.Tuple and not self._has_parentheses(index)
        for each in index.elts if is_several else (index,):  # type: ignore[attr-defined]
            if type(each) is ast.Slice:
                operands += self.each(
                    [part for part in (each.lower, each.upper, each.step) if part]
                )
            else:
                operands.append(self.visit(each))
        return Operation(start, end, "index", operands)

    def visit_List(self, node: ast.List, start: int, end: int) -> Node:
        return collection(start, end, "list", self.each(node.elts))

    visit_Set = visit_List

    def visit_Tuple(self, node: ast.Tuple, start: int, end: int) -> Node:
        """Like any other expression, it leaves out the parentheses around it."""
        if not node.elts:
            start = end = start + 1
        elif self._has_parentheses(node):
            start = next_token(self.text, start + 1)
            end = after_parentheses(self.text, self.end_of(node.elts[-1]), end - 1)
        return collection(start, end, "list", self.each(node.elts))

    def _has_parentheses(self, node: ast.Tuple) -> bool:
        """True of `(a, b)`, and not of `(a), (b)`."""
        start, items = self.start_of(node), node.elts
        if self.text[start] != "(":
            return False
        if not items:
            return True
        second = self.start_of(items[1]) if len(items) > 1 else self.end_of(node) - 1
        opened = parentheses(self.text, "(", start, self.start_of(items[0]))
        return len(opened) > len(parentheses(self.text, ")", self.end_of(items[0]), second))

    def visit_Dict(self, node: ast.Dict, start: int, end: int) -> Node:
        operands: list[Node] = []
        for index, (key, value) in enumerate(zip(node.keys, node.values, strict=True)):
            if key:
                operands += (self.visit(key), self.visit(value))
                continue
            at = find_token(
                self.text, "**", self.end_of(node.values[index - 1]) if index else start
            )
            splat = self.visit(value)
            operands += (Constant(at, at, None), Operation(at, splat.end, "**", [splat]))
        return collection(start, end, "dict", operands)

    def visit_GeneratorExp(self, node: ast.GeneratorExp, _: int, end: int) -> Node:
        return self._clauses(node.generators, [self.visit(node.elt)], end, "lazy")

    def visit_ListComp(self, node: Any, start: int, end: int) -> Node:
        parts = (node.key, node.value) if type(node) is ast.DictComp else (node.elt,)
        body = self.each([part for part in parts if part])
        loop = self._clauses(node.generators, body, end, "comprehension")
        loop.start, loop.end = start, end
        return loop

    visit_SetComp = visit_DictComp = visit_ListComp

    def _clauses(
        self,
        clauses: list[ast.comprehension],
        body: list[Node],
        end: int,
        form: Literal["comprehension", "lazy"],
    ) -> Node:
        start, last = body[0].start, (clauses[-1].ifs or [clauses[-1].iter])[-1]
        end = after_parentheses(self.text, self.end_of(last), end - 1)
        self.descend(len(clauses) - 1, start)
        for each in reversed(clauses):
            target, head, tests = (
                self.visit(each.target),
                self.visit(each.iter),
                self.each(each.ifs),
            )
            body = [Loop(start, end, target, head, tests + body, [], bool(each.is_async), form)]
        return body[0]

    def visit_IfExp(self, node: ast.IfExp, start: int, end: int) -> Node:
        test, then, orelse = self.each([node.test, node.body, node.orelse])
        return Branch(start, end, test, [then], [orelse])

    def visit_NamedExpr(self, node: ast.NamedExpr, start: int, end: int) -> Node:
        return Assign(start, end, [self.visit(node.target)], self.visit(node.value))

    def visit_Await(self, node: ast.Await, start: int, end: int) -> Node:
        return Await(start, end, self.visit(node.value))

    def visit_Yield(self, node: ast.Yield, start: int, end: int) -> Node:
        return Yield(start, end, [self.visit(node.value)] if node.value else [])

    def visit_YieldFrom(self, node: ast.YieldFrom, start: int, end: int) -> Node:
        return Yield(start, end, [self.visit(node.value)], is_delegating=True)

    def visit_Lambda(self, node: ast.Lambda, start: int, end: int) -> Node:
        parameters, body = self.parameters(node.args), [self.visit(node.body)]
        return Function(start, end, "lambda", "lambda", parameters, body)

    def parameters(self, node: ast.arguments) -> list[Parameter]:
        plain = node.posonlyargs + node.args
        defaults = [None] * (len(plain) - len(node.defaults)) + node.defaults
        lowered = [self._parameter("plain", *each) for each in zip(plain, defaults, strict=True)]
        if node.vararg:
            lowered.append(self._parameter("*", node.vararg))
        for each, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
            lowered.append(self._parameter("keyword", each, default))
        if node.kwarg:
            lowered.append(self._parameter("**", node.kwarg))
        return lowered

    def _parameter(
        self,
        kind: Literal["plain", "keyword", "*", "**"],
        node: ast.arg,
        value: ast.expr | None = None,
    ) -> Parameter:
        annotation, default = self.optional(node.annotation), self.optional(value)
        end = last.end if (last := default or annotation) else self.end_of(node)
        return Parameter(self.start_of(node), end, node.arg, kind, default, annotation)

"""Lowering `ast`'s statements. A compound one ends with the last statement inside it."""

import ast
from typing import Any

from lint_retry.languages.cases import Cases
from lint_retry.languages.python.expressions import OPERATORS
from lint_retry.languages.python.offsets import find_token, header_end
from lint_retry.languages.python.patterns import PatternLowering
from lint_retry.model.tree import (
    Assign,
    Branch,
    Class,
    Function,
    Handler,
    Import,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    With,
)


class StatementLowering(PatternLowering):
    def block(self, nodes: list[ast.stmt]) -> list[Node]:
        lowered: list[Node] = []
        for node in nodes:
            if type(result := self.visit(node)) is list:
                lowered += result
            else:
                lowered.append(result)
        return lowered

    def visit_Expr(self, node: ast.Expr, start: int, end: int) -> Node:
        lowered: Node = self.visit(node.value)
        # Edits need the whole statement, parentheses included.
        lowered.start, lowered.end = start, end
        return lowered

    def visit_Assign(self, node: ast.Assign, start: int, end: int) -> Node:
        return Assign(start, end, self.each(node.targets), self.visit(node.value))

    def visit_AnnAssign(self, node: ast.AnnAssign, start: int, end: int) -> Node:
        target, annotation = self.visit(node.target), self.visit(node.annotation)
        return Assign(start, end, [target], self.optional(node.value), annotation)

    def visit_AugAssign(self, node: ast.AugAssign, start: int, end: int) -> Node:
        target, value = self.visit(node.target), self.visit(node.value)
        return Assign(start, end, [target], value, None, OPERATORS[type(node.op)])

    def visit_TypeAlias(self, node: Any, start: int, end: int) -> Node:
        return Assign(start, end, [self.visit(node.name)], self.visit(node.value))

    def visit_Pass(self, _: ast.Pass, start: int, end: int) -> Node:
        return Operation(start, end, "pass", [])

    def visit_Delete(self, node: ast.Delete, start: int, end: int) -> Node:
        return Operation(start, end, "del", self.each(node.targets))

    def visit_Assert(self, node: ast.Assert, start: int, end: int) -> Node:
        operands = self.each([node.test, node.msg] if node.msg else [node.test])
        return Operation(start, end, "assert", operands)

    def visit_Global(self, node: ast.Global, start: int, end: int) -> Node:
        names: list[Node] = [Name(start, end, name) for name in node.names]
        return Operation(start, end, type(node).__name__.lower(), names)

    visit_Nonlocal = visit_Global

    def visit_Break(self, _: ast.Break, start: int, end: int) -> Node:
        return Jump(start, end, "break")

    def visit_Continue(self, _: ast.Continue, start: int, end: int) -> Node:
        return Jump(start, end, "continue")

    def visit_Return(self, node: ast.Return, start: int, end: int) -> Node:
        return Jump(start, end, "return", self.optional(node.value))

    def visit_Raise(self, node: ast.Raise, start: int, end: int) -> Node:
        cause = [self.visit(node.cause)] if node.cause else []
        return Raise(start, end, self.optional(node.exc), cause)

    def visit_Import(self, node: ast.Import, start: int, end: int) -> list[Node]:
        lowered = []
        for each in node.names:
            module = each.name if each.asname else each.name.partition(".")[0]
            value = Import(start, self.end_of(each), module)
            lowered.append(_binding(module, each.asname, value, end))
        return lowered

    def visit_ImportFrom(self, node: ast.ImportFrom, start: int, end: int) -> list[Node]:
        module, level = node.module or "", node.level
        if node.names[0].name == "*":
            return [_binding("*", None, Import(start, start, module, None, level), end)]
        lowered = []
        for each in node.names:
            value = Import(start, self.end_of(each), module, each.name, level)
            lowered.append(_binding(each.name, each.asname, value, end))
        return lowered

    def visit_If(self, node: ast.If, start: int, _: int) -> Node:
        test, then, orelse = self.visit(node.test), self.block(node.body), self.block(node.orelse)
        return Branch(start, (orelse or then)[-1].end, test, then, orelse)

    def visit_Match(self, node: ast.Match, start: int, _: int) -> Node:
        cases, end = Cases(self.visit(node.subject)), self.end_of(node.subject)
        for case in node.cases:
            at = find_token(self.text, "case", end)
            tests, body = self.pattern(case.pattern, cases.subject, cases), self.block(case.body)
            cases.add(at, cases.test(at, tests, self.optional(case.guard)), body)
            end = body[-1].end
        return cases.lowered(start, end, [])

    def visit_For(self, node: ast.For | ast.AsyncFor, start: int, _: int) -> Node:
        target, head = self.visit(node.target), self.visit(node.iter)
        body, orelse = self.block(node.body), self.block(node.orelse)
        is_async = type(node) is ast.AsyncFor
        return Loop(start, (orelse or body)[-1].end, target, head, body, orelse, is_async)

    visit_AsyncFor = visit_For

    def visit_While(self, node: ast.While, start: int, _: int) -> Node:
        head, body, orelse = self.visit(node.test), self.block(node.body), self.block(node.orelse)
        return Loop(start, (orelse or body)[-1].end, None, head, body, orelse)

    def visit_With(self, node: ast.With | ast.AsyncWith, start: int, _: int) -> Node:
        body, is_async = self.block(node.body), type(node) is ast.AsyncWith
        for each in reversed(node.items):
            manager, target = self.visit(each.context_expr), self.optional(each.optional_vars)
            body = [With(start, body[-1].end, manager, target, body, is_async)]
        return body[0]

    visit_AsyncWith = visit_With

    def visit_Try(self, node: ast.Try | ast.TryStar, start: int, _: int) -> Node:
        body = self.block(node.body)
        handlers = [self._handler(each, type(node) is ast.TryStar) for each in node.handlers]
        orelse, final = self.block(node.orelse), self.block(node.finalbody)
        return Try(start, (final or orelse or handlers)[-1].end, body, handlers, orelse, final)

    visit_TryStar = visit_Try

    def _handler(self, node: ast.ExceptHandler, is_group: bool) -> Handler:
        start, body = self.start_of(node), self.block(node.body)
        return Handler(
            start,
            body[-1].end,
            header_end(self.text, self.end_of(node.type) if node.type else start),
            [self.visit(node.type)] if node.type else [],
            node.name,
            body,
            "group" if is_group else "clause",
        )

    def visit_FunctionDef(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef, start: int, _: int
    ) -> Node:
        decorators, parameters = self.each(node.decorator_list), self.parameters(node.args)
        returns, body = self.optional(node.returns), self.block(node.body)
        is_async = type(node) is ast.AsyncFunctionDef
        return Function(
            start, body[-1].end, node.name, "def", parameters, body, decorators, returns, is_async
        )

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef, start: int, _: int) -> Node:
        bases, body = self.arguments(node.bases, node.keywords), self.block(node.body)
        return Class(start, body[-1].end, node.name, bases, body, self.each(node.decorator_list))


def _binding(name: str, alias: str | None, value: Import, end: int) -> Node:
    start = value.start
    target = Name(value.end - len(alias), value.end, alias) if alias else Name(start, end, name)
    return Assign(start, end, [target], value)

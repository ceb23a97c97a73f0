"""Lowering libcst's statements."""

from collections.abc import Iterable
from typing import Any

import libcst as cst
from libcst.helpers import get_full_name_for_node

from lint_retry.languages.cases import Cases
from lint_retry.languages.python.newer.expressions import OPERATORS, ExpressionLowering
from lint_retry.languages.python.offsets import next_token
from lint_retry.languages.python.patterns import written_pattern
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


class StatementLowering(ExpressionLowering):
    def statements(self, nodes: Iterable[cst.CSTNode]) -> list[Node]:
        lowered: list[Node] = []
        for node in nodes:
            for each in node.body if isinstance(node, cst.SimpleStatementLine) else (node,):
                result = self.visit(each)
                lowered += result if isinstance(result, list) else (result,)
        return lowered

    def _suite(self, suite: cst.BaseSuite) -> list[Node]:
        self.take(":")
        return self.statements(suite.body)

    def _clause(self, keyword: str, node: cst.Else | cst.Finally | None) -> list[Node]:
        if node is None:
            return []
        self.take(keyword)
        return self._suite(node.body)

    def _skip(self, node: cst.CSTNode | None) -> None:
        """Moves past a part that the analyses ignore."""
        if isinstance(node, cst.BaseExpression):
            self.expression(node)
        elif node is not None:
            for child in node.children:
                self._skip(child)

    def visit_Expr(self, node: cst.Expr) -> Node:
        lowered = self.expression(node.value)
        # Edits need the whole statement, parentheses included.
        lowered.start, lowered.end = self.outer_start, self.offset
        return lowered

    def visit_Assign(self, node: cst.Assign) -> Node:
        targets, start = [self.expression(node.targets[0].target)], self.outer_start
        targets += [self.expression(each.target) for each in node.targets[1:]]
        value = self.expression(node.value)
        return Assign(start, self.offset, targets, value)

    def visit_AnnAssign(self, node: cst.AnnAssign) -> Node:
        target, annotation = self.expression(node.target), self.annotation(node.annotation)
        value = self.optional(node.value)
        return Assign(target.start, self.offset, [target], value, annotation)

    def visit_AugAssign(self, node: cst.AugAssign) -> Node:
        target, start = self.expression(node.target), self.outer_start
        operator = OPERATORS[type(node.operator).__name__.removesuffix("Assign")]
        value = self.expression(node.value)
        return Assign(start, self.offset, [target], value, None, operator)

    def visit_TypeAlias(self, node: cst.TypeAlias) -> Node:
        start, target = self.take("type"), self.expression(node.name)
        self._skip(node.type_parameters)
        value = self.expression(node.value)
        return Assign(start, self.offset, [target], value)

    def _simple(self, keyword: str, *parts: cst.BaseExpression | None) -> Node:
        start = self.take(keyword)
        operands = [self.expression(part) for part in parts if part is not None]
        return Operation(start, self.offset, keyword, operands)

    def visit_Pass(self, _: cst.Pass) -> Node:
        return self._simple("pass")

    def visit_Del(self, node: cst.Del) -> Node:
        start, target = self.take("del"), self.expression(node.target)
        is_several = isinstance(node.target, cst.Tuple) and not node.target.lpar
        return Operation(
            start, self.offset, "del", [*target.children()] if is_several else [target]
        )

    def visit_Assert(self, node: cst.Assert) -> Node:
        return self._simple("assert", node.test, node.msg)

    def visit_Global(self, node: cst.Global | cst.Nonlocal) -> Node:
        keyword, names = type(node).__name__.lower(), [each.name.value for each in node.names]
        start, end = self.take_all(keyword, *names), self.offset
        return Operation(start, end, keyword, [Name(start, end, name) for name in names])

    visit_Nonlocal = visit_Global

    def visit_Break(self, _: cst.Break) -> Node:
        return Jump(self.take("break"), self.offset, "break")

    def visit_Continue(self, _: cst.Continue) -> Node:
        return Jump(self.take("continue"), self.offset, "continue")

    def visit_Return(self, node: cst.Return) -> Node:
        start, value = self.take("return"), self.optional(node.value)
        return Jump(start, self.offset, "return", value)

    def visit_Raise(self, node: cst.Raise) -> Node:
        start, error = self.take("raise"), self.optional(node.exc)
        cause = []
        if node.cause:
            self.take("from")
            cause.append(self.expression(node.cause.item))
        return Raise(start, self.offset, error, cause)

    def _dotted(self, node: cst.BaseExpression | None) -> str:
        return (get_full_name_for_node(node) or "") if node and self.expression(node) else ""

    def _alias(self, node: cst.AsName | None) -> Node | None:
        if node is None:
            return None
        self.take("as")
        return self.expression(node.name)

    def _bind_imports(self, start: int, pairs: list[tuple[Node | str, Import]]) -> list[Node]:
        end = self.offset
        return [
            Assign(start, end, [Name(start, end, name) if isinstance(name, str) else name], value)
            for name, value in pairs
        ]

    def visit_Import(self, node: cst.Import) -> list[Node]:
        start = self.take_all(*["lazy"] * (not isinstance(node, cst.Import)), "import")
        pairs: list[tuple[Node | str, Import]] = []
        for each in node.names:
            module, alias = self._dotted(each.name), self._alias(each.asname)
            module = module if alias else module.partition(".")[0]
            pairs.append((alias or module, Import(start, self.offset, module)))
        return self._bind_imports(start, pairs)

    def visit_ImportFrom(self, node: cst.ImportFrom) -> list[Node]:
        start = self.take_all(*["lazy"] * (not isinstance(node, cst.ImportFrom)), "from")
        module, level = self._dotted(node.module), len(node.relative)
        self.take("import")
        if isinstance(node.names, cst.ImportStar):
            self.take("*")
            return self._bind_imports(start, [("*", Import(start, start, module, None, level))])
        pairs: list[tuple[Node | str, Import]] = []
        for each in node.names:
            member, alias = self._dotted(each.name), self._alias(each.asname)
            pairs.append((alias or member, Import(start, self.offset, module, member, level)))
        if node.rpar:
            self.take(")")
        return self._bind_imports(start, pairs)

    visit_LazyImport = visit_Import
    visit_LazyImportFrom = visit_ImportFrom

    def visit_If(self, node: cst.If, keyword: str = "if") -> Node:
        start, test, then = self.take(keyword), self.expression(node.test), self._suite(node.body)
        if isinstance(node.orelse, cst.If):
            self.descend()
            orelse = [self.visit_If(node.orelse, "elif")]
            self.depth -= 1
        else:
            orelse = self._clause("else", node.orelse)
        return Branch(start, self.offset, test, then, orelse)

    def visit_Match(self, node: cst.Match) -> Node:
        start, cases = self.take("match"), Cases(self.expression(node.subject))
        for case in node.cases:
            at, first = self.take("case"), next_token(self.text, self.offset)
            # Only the white space of what libcst writes can differ from the text.
            for character in "".join(cst.Module([]).code_for_node(case.pattern).split()):
                self.offset = self.text.index(character, self.offset) + 1
            tests = written_pattern(self._source, first, self.offset, cases)
            if case.guard:
                self.take("if")
            cases.add(at, cases.test(at, tests, self.optional(case.guard)), self._suite(case.body))
        return cases.lowered(start, self.offset, [])

    def _start_of(self, keyword: str, node: cst.For | cst.With | cst.FunctionDef) -> int:
        return self.take_all(*["async"] * bool(node.asynchronous), keyword)

    def visit_For(self, node: cst.For) -> Node:
        start = self.offset = self._start_of("for", node)
        is_async = node.asynchronous is not None
        target, head = self.for_header(is_async, node.target, node.iter)
        body, orelse = self._suite(node.body), self._clause("else", node.orelse)
        return Loop(start, self.offset, target, head, body, orelse, is_async)

    def visit_While(self, node: cst.While) -> Node:
        start, head = self.take("while"), self.expression(node.test)
        body, orelse = self._suite(node.body), self._clause("else", node.orelse)
        return Loop(start, self.offset, None, head, body, orelse)

    def visit_With(self, node: cst.With) -> Node:
        start = self._start_of("with", node)
        items = [(self.expression(each.item), self._alias(each.asname)) for each in node.items]
        body = self._suite(node.body)
        for manager, target in reversed(items):
            body = [With(start, self.offset, manager, target, body, bool(node.asynchronous))]
        return body[0]

    def visit_Try(self, node: cst.Try) -> Node:
        start, body = self.take("try"), self._suite(node.body)
        handlers = [self._handler(each) for each in node.handlers]
        orelse, final = self._clause("else", node.orelse), self._clause("finally", node.finalbody)
        return Try(start, self.offset, body, handlers, orelse, final)

    visit_TryStar = visit_Try

    def _handler(self, node: Any) -> Handler:
        start, caught, alias = self.take("except"), self.optional(node.type), self._alias(node.name)
        header_end, body = self.offset, self._suite(node.body)
        return Handler(
            start,
            self.offset,
            header_end,
            [caught] if caught else [],
            alias.id if isinstance(alias, Name) else None,
            body,
            "group" if isinstance(node, cst.ExceptStarHandler) else "clause",
        )

    def _decorators(self, node: cst.FunctionDef | cst.ClassDef) -> list[Node]:
        return [self.expression(each.decorator) for each in node.decorators]

    def visit_FunctionDef(self, node: cst.FunctionDef) -> Node:
        decorators, start, name = self._decorators(node), self._start_of("def", node), node.name
        self.take(name.value)
        self._skip(node.type_parameters)
        parameters, returns = self.parameters(node.params), self.annotation(node.returns)
        body, is_async = self._suite(node.body), node.asynchronous is not None
        return Function(
            start, self.offset, name.value, "def", parameters, body, decorators, returns, is_async
        )

    def visit_ClassDef(self, node: cst.ClassDef) -> Node:
        decorators, start = self._decorators(node), self.take_all("class", node.name.value)
        self._skip(node.type_parameters)
        bases = [self.argument(each) for each in (*node.bases, *node.keywords)]
        body = self._suite(node.body)
        return Class(start, self.offset, node.name.value, bases, body, decorators)

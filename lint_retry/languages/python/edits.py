"""Edits to Python. A function returns none where it cannot write right ones.

Importing libcst takes longer than checking most files, so import this only to build an edit.
"""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

import libcst as cst

from lint_retry.languages import layout
from lint_retry.languages.python.rewriting import rewrite_call, rewrite_lines
from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import Call, Handler, Node

_Clause = cst.ExceptHandler | cst.ExceptStarHandler
_CLAUSES: tuple[type[_Clause], ...] = (cst.ExceptHandler, cst.ExceptStarHandler)
_Holder = cst.With | cst.Try | cst.TryStar
_Statements = Sequence[cst.BaseStatement]
_SPACE = cst.SimpleWhitespace(" ")
_Item = TypeVar("_Item", cst.Arg, cst.BaseElement)


def end_handler(
    source: Source,
    handler: Handler,
    statement: str,
    *,
    keeps_value: bool,
    variable: str | None = None,
    spared: Collection[int] = (),
) -> list[Edit]:
    """Ends a handler with a statement. The classes at `spared` get a copy of it as it was."""

    def change(clause: _Clause) -> list[_Clause]:
        ended = clause.with_changes(body=_ended(clause.body, statement, keeps_value))
        if variable and not clause.name:
            ended = ended.with_changes(
                type=clause.type or cst.Name("Exception"),
                name=cst.AsName(cst.Name(variable)),
                whitespace_after_except=_SPACE,
            )
        if not spared:
            return [ended]
        copy = clause.with_changes(type=_only(clause, spared), whitespace_after_except=_SPACE)
        return [copy, _without(ended, spared)]

    return rewrite_lines(source, handler, handler, _CLAUSES, change)


def let_through(
    source: Source, handler: Handler, caught: str, first: Sequence[str], moved: Collection[int]
) -> list[Edit]:
    """Adds a clause that runs `first` and raises. It takes over the classes at `moved`."""

    def change(clause: _Clause) -> list[_Clause]:
        block = clause.body
        if not isinstance(block, cst.IndentedBlock):
            block = cst.IndentedBlock([], indent=layout.indent_step(source, handler.start, "    "))
        body = cst.IndentedBlock(
            [*map(cst.parse_statement, (*first, "raise"))], indent=block.indent
        )
        added = type(clause)(body=body, type=cst.parse_expression(caught))
        return [added, _without(clause, moved) if moved else clause]

    return rewrite_lines(source, handler, handler, _CLAUSES, change)


def _ended(suite: cst.BaseSuite, statement: str, keeps_value: bool) -> cst.BaseSuite:
    line = cst.ensure_type(cst.parse_statement(statement), cst.SimpleStatementLine)
    *earlier, last = suite.body
    if isinstance(last, cst.If) and _always_leaves(last):
        return suite.with_changes(body=[*earlier, _arms_ended(last, statement, keeps_value)])
    if isinstance(last, cst.BaseSmallStatement):
        effects = _effects(last, keeps_value)
        kept = [each.with_changes(semicolon=cst.MaybeSentinel.DEFAULT) for each in effects]
        return suite.with_changes(body=[*earlier, *kept, *_closing_as(last, line)])
    if not (isinstance(last, cst.SimpleStatementLine) and _does_nothing(last.body[-1])):
        return suite.with_changes(body=[*earlier, last, line])
    if effects := _effects(last.body[-1], keeps_value):
        lines = [last.with_changes(body=[*last.body[:-1], *effects]), line]
    else:
        comments = [*last.leading_lines, *_comment_lines(last.body[-1])]
        lines = [
            last.with_changes(
                body=[*last.body[:-1], *_closing_as(last.body[-1], line)], leading_lines=comments
            )
        ]
    return suite.with_changes(body=[*earlier, *lines])


def _closing_as(last: cst.BaseSmallStatement, line: cst.SimpleStatementLine) -> list[Any]:
    """A closing semicolon holds the space before a comment."""
    return [line.body[0].with_changes(semicolon=last.semicolon)]


def _effects(last: cst.BaseSmallStatement, keeps_value: bool) -> list[cst.BaseSmallStatement]:
    """What must stay of the statement that closes a handler."""
    if isinstance(last, cst.Return) and last.value and keeps_value:
        is_literal = isinstance(last.value, cst.Name | cst.BaseNumber | cst.SimpleString)
        return [] if is_literal else [cst.Expr(last.value)]
    return [] if _does_nothing(last) else [last]


def _last_of(suite: cst.BaseSuite) -> cst.CSTNode:
    last = suite.body[-1]
    return last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last


def _always_leaves(node: cst.CSTNode | None) -> bool:
    if isinstance(node, cst.If):
        return _always_leaves(_last_of(node.body)) and _always_leaves(node.orelse)
    if isinstance(node, cst.Else):
        return _always_leaves(_last_of(node.body))
    return isinstance(node, cst.Return | cst.Raise | cst.Break | cst.Continue)


def _arms_ended(arm: Any, statement: str, keeps_value: bool) -> Any:
    """Nothing after such an `if` would run, so each of its jumps is replaced."""
    if not isinstance(_last_of(arm.body), cst.Raise):
        arm = arm.with_changes(body=_ended(arm.body, statement, keeps_value))
    if isinstance(arm, cst.If):
        arm = arm.with_changes(orelse=_arms_ended(arm.orelse, statement, keeps_value))
    return arm


def _comment_lines(*nodes: cst.CSTNode) -> list[cst.EmptyLine]:
    found = (each for node in nodes for each in _comments_in(node))
    return [cst.EmptyLine(comment=cst.ensure_type(each, cst.Comment)) for each in found]


def _in_one_line(items: Sequence[_Item]) -> list[_Item]:
    return [each.with_changes(comma=cst.MaybeSentinel.DEFAULT) for each in items]


def _only(clause: _Clause, kept: Collection[int]) -> cst.BaseExpression:
    elements = cst.ensure_type(clause.type, cst.Tuple).elements
    chosen = _in_one_line([elements[index] for index in kept])
    return chosen[0].value if len(chosen) == 1 else cst.Tuple(chosen)


def _without(clause: _Clause, removed: Collection[int]) -> _Clause:
    classes = cst.ensure_type(clause.type, cst.Tuple)
    if _comment_lines(classes):
        return clause  # A class that an earlier clause takes does no harm.
    kept = [index for index in range(len(classes.elements)) if index not in removed]
    return clause.with_changes(type=_only(clause, kept), whitespace_after_except=_SPACE)


def keep_arguments(source: Source, call: Node, kept: Collection[int]) -> list[Edit]:
    def change(node: cst.Call) -> cst.Call:
        arguments = _in_one_line([node.args[index] for index in kept])
        return cst.Call(node.func, arguments, node.lpar, node.rpar)

    return rewrite_call(source, call, change)


def add_argument(source: Source, call: Call, keyword: str | None, value: str) -> list[Edit]:
    def change(node: cst.Call) -> cst.Call:
        written = f"_({keyword}={value})" if keyword else f"_({value})"
        added = cst.ensure_type(cst.parse_expression(written), cst.Call).args[0]
        if not node.args:
            return node.with_changes(args=[added])
        *earlier, last = _enclosed(node.args)
        # The new argument takes the old last one's comma and line break, as a formatter would.
        gaps = [node.whitespace_before_args, *(_gap(each) for each in earlier)]
        if isinstance(closing := _gap(last), cst.ParenthesizedWhitespace):
            is_listed = isinstance(gaps[-1], cst.ParenthesizedWhitespace)
            opening = gaps[-1] if isinstance(gaps[-1], cst.ParenthesizedWhitespace) else closing
            if is_listed and isinstance(last.comma, cst.Comma):
                bare = closing.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=[])
                added = added.with_changes(comma=cst.Comma(whitespace_after=bare))
                comma = cst.Comma(
                    whitespace_after=closing.with_changes(last_line=opening.last_line)
                )
                return node.with_changes(args=[*earlier, last.with_changes(comma=comma), added])
        added = added.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)
        last = last.with_changes(
            comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
        )
        return node.with_changes(args=[*earlier, last, added])

    return rewrite_call(source, call, change)


def _gap(argument: cst.Arg) -> cst.BaseParenthesizableWhitespace:
    comma = argument.comma
    return comma.whitespace_after if isinstance(comma, cst.Comma) else argument.whitespace_after_arg


def _enclosed(arguments: Sequence[cst.Arg]) -> list[cst.Arg]:
    """A generator expression may share the call's parentheses only while it is alone."""
    return [
        each.with_changes(value=_parenthesised(each.value))
        if isinstance(each.value, cst.GeneratorExp)
        else each
        for each in arguments
    ]


def _parenthesised(value: cst.BaseExpression) -> cst.BaseExpression:
    return (
        value if value.lpar else value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    )


def await_instead(
    source: Source, call: Call, function: str, *, passing: str, is_operand: bool
) -> list[Edit]:
    """Awaits a function, `passing` it the call's `arguments`, its `callee` too, or a `lambda`."""

    def change(node: cst.Call) -> cst.BaseExpression:
        inner = node.with_changes(lpar=[], rpar=[])
        outer = inner.with_changes(func=cst.parse_expression(function))
        if passing == "lambda":
            outer = cst.Call(outer.func, [cst.Arg(cst.Lambda(cst.Parameters(), inner))])
        elif passing == "callee":
            gap = node.whitespace_before_args
            is_listed = isinstance(gap, cst.ParenthesizedWhitespace) and not _comment_lines(gap)
            callee = cst.Arg(node.func)
            if is_listed and node.args:
                callee = callee.with_changes(comma=cst.Comma(whitespace_after=gap))
            outer = outer.with_changes(args=[callee, *_enclosed(node.args)])
        awaited = cst.Await(outer, node.lpar, node.rpar)
        return _parenthesised(awaited) if is_operand else awaited

    return rewrite_call(source, call, change)


def _lines(suite: cst.BaseSuite) -> list[Any]:
    if isinstance(suite, cst.SimpleStatementSuite):
        return [cst.SimpleStatementLine(suite.body, trailing_whitespace=suite.trailing_whitespace)]
    return list(suite.body)


def _led_by(comments: Sequence[cst.EmptyLine], lines: Sequence[Any]) -> _Statements:
    first, *rest = lines
    return [first.with_changes(leading_lines=[*comments, *first.leading_lines]), *rest]


def _unwrapped(compound: cst.With | cst.Finally) -> _Statements:
    """The body, under the comments of its header."""
    suite = compound.body
    header = compound.with_changes(body=cst.SimpleStatementSuite([]), leading_lines=[])
    comments = _comment_lines(
        header, *[suite.header] if isinstance(suite, cst.IndentedBlock) else []
    )
    return _led_by([*compound.leading_lines, *comments], _lines(suite))


def unwrap(source: Source, statement: Node) -> list[Edit]:
    """Leaves only the body of a `with` that has one manager."""

    def change(node: cst.With) -> _Statements:
        return _unwrapped(node) if len(node.items) == 1 and not node.items[0].asname else [node]

    return rewrite_lines(source, statement, statement, (cst.With,), change)


def move_last_out(source: Source, statement: Node) -> list[Edit]:
    """Moves the last line of a `with` that has one manager, or of a `finally`, to after it."""

    def change(node: _Holder) -> _Statements:
        holder = node if isinstance(node, cst.With) else node.finalbody
        assert holder
        *earlier, last = _lines(holder.body)
        if not isinstance(last, cst.SimpleStatementLine) or len(last.body) > 1:
            return [node]
        shorter = holder.with_changes(body=holder.body.with_changes(body=earlier))
        if isinstance(node, cst.With):
            return [shorter, last] if earlier and len(node.items) == 1 else [node]  # type: ignore[list-item]
        if earlier:
            return [node.with_changes(finalbody=shorter), last]
        return [node.with_changes(finalbody=None), *_unwrapped(holder)] if node.handlers else [node]

    kinds: tuple[type[_Holder], ...] = (cst.With, cst.Try, cst.TryStar)
    return rewrite_lines(source, statement, statement, kinds, change)


def copy_first(source: Source, statement: Node, name: str) -> list[Edit]:
    """Copies what the last statement of a `with` iterates, and runs that statement after it."""

    def change(node: cst.With) -> _Statements:
        *earlier, last = _lines(node.body)
        if len(node.items) > 1 or not isinstance(node.body, cst.IndentedBlock):
            return [node]
        iterated = last.iter if isinstance(last, cst.For) else last.body[-1].value.value.item
        argument = _parenthesised(iterated) if isinstance(iterated, cst.Tuple) else iterated
        copy = cst.Assign(
            [cst.AssignTarget(cst.Name(name))], cst.Call(cst.Name("list"), [cst.Arg(argument)])
        )
        body = node.body.with_changes(body=[*earlier, cst.SimpleStatementLine([copy])])
        space = cst.SimpleWhitespace(" ")  # `from(a)` and `in[a]` have none.
        if isinstance(last, cst.For):
            moved = last.with_changes(iter=cst.Name(name), whitespace_after_in=space)
        else:
            moved = last.with_deep_changes(
                last.body[-1].value.value, item=cst.Name(name), whitespace_after_from=space
            )
        return [node.with_changes(body=body), moved]

    return rewrite_lines(source, statement, statement, (cst.With,), change)


def guard(
    source: Source, acquire: Node, release: Node, early: Sequence[Node], lock: str | None
) -> list[Edit]:
    """Puts what lies between two lines under `with lock`, or with no `lock` in a `try`.

    The `early` releases go, and their comments stay.
    """
    step = layout.indent_step(source, acquire.start, "    ")
    removal = _Removal({source.text[each.start : each.end] for each in early})

    def change(loop: cst.While) -> cst.While:
        first, *between, last = _lines(loop.body)
        block = cst.ensure_type(
            cst.IndentedBlock(between, indent=step).visit(removal), cst.IndentedBlock
        )
        body: _Statements
        if lock is None:
            body = [
                first,
                cst.Try(block, finalbody=cst.Finally(cst.IndentedBlock([last], indent=step))),
            ]
        else:
            comments = _comment_lines(last)
            block = block.with_changes(header=first.trailing_whitespace, footer=comments)
            asynchronous = None if isinstance(acquire, Call) else cst.Asynchronous()
            body = [cst.With([cst.WithItem(cst.parse_expression(lock))], block, asynchronous)]
        return loop.with_changes(body=loop.body.with_changes(body=body))

    # The lines come inside the loop under which `rewrite_lines` indents them.
    is_indented = layout.indent_at(source, acquire.start)
    return rewrite_lines(source, acquire, release, (cst.While,), change) if is_indented else []


class _Removal(cst.CSTTransformer):
    """Removes lines, each of which another follows, by their code."""

    def __init__(self, code: Collection[str]) -> None:
        self._code = code

    def leave_IndentedBlock(self, original_node: Any, updated_node: Any) -> Any:
        kept: list[cst.BaseStatement] = []
        comments: list[cst.EmptyLine] = []
        for line in updated_node.body:
            is_simple = isinstance(line, cst.SimpleStatementLine)
            if is_simple and cst.Module([]).code_for_node(line.body[0]) in self._code:
                comments = [*line.leading_lines, *_comment_lines(line.trailing_whitespace)]
            else:
                kept += _led_by(comments, [line])
                comments = []
        return updated_node.with_changes(body=kept)


# `libcst.matchers` could do these two, but takes longer to import than libcst itself.
def _does_nothing(node: cst.CSTNode) -> bool:
    is_ellipsis = isinstance(node, cst.Expr) and isinstance(node.value, cst.Ellipsis)
    return is_ellipsis or isinstance(node, cst.Pass | cst.Return | cst.Break | cst.Continue)


def _comments_in(node: cst.CSTNode) -> list[cst.Comment]:
    own = [node] if isinstance(node, cst.Comment) else []
    return [*own, *(each for child in node.children for each in _comments_in(child))]

"""Writing edits to Python. A function returns no edits where it cannot write complete ones."""

import sys
from collections.abc import Sequence

from lint_retry.languages import layout
from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import (
    Assign,
    Call,
    Constant,
    Handler,
    Import,
    Jump,
    Loop,
    Node,
    Operation,
    Try,
    With,
)

_STEP = "    "


def end_with(
    source: Source, block: Sequence[Node], statement: str, *, keeps_value: bool
) -> list[Edit]:
    """Ends a block with a statement, in place of a closing `pass` or jump."""
    last, edits = block[-1], []
    if isinstance(last, Jump) and last.value and keeps_value:
        gap = source.text[last.start + len("return") : last.value.start]
        edits.append(layout.replace(source, last.start, last.value.start - len(gap.lstrip()), ""))
    elif isinstance(last, Jump) or (isinstance(last, Operation) and last.operator == "pass"):
        return [layout.replace(source, last.start, last.end, statement)]
    if not layout.starts_line(source, block[0].start):
        return [*edits, layout.insert(source, last.end, f"; {statement}")]
    indent = layout.indent_at(source, block[0].start)
    return [*edits, layout.insert(source, source.line_end(last.end), f"\n{indent}{statement}")]


def name_error(source: Source, handler: Handler, variable: str) -> list[Edit]:
    text = f" as {variable}" if handler.classes else f" Exception as {variable}"
    return [layout.insert(source, handler.header_end, text)]


def let_through(source: Source, handler: Handler, caught: str) -> list[Edit]:
    indent, first = layout.indent_at(source, handler.start), handler.body[0].start
    is_block = layout.starts_line(source, first)
    inner = (
        layout.indent_at(source, first)
        if is_block
        else indent + layout.indent_step(source, handler.start, _STEP)
    )
    keyword = "except*" if handler.form == "group" else "except"
    return [layout.insert(source, handler.start, f"{keyword} {caught}:\n{inner}raise\n{indent}")]


def add_import(source: Source, module_body: Sequence[Node], package: str, line: str) -> list[Edit]:
    """Adds an import to those that open the file, beside any from the same package."""
    header: list[tuple[Node, str]] = []
    for node in module_body:
        if isinstance(node, Assign) and isinstance(node.value, Import):
            header.append((node, node.value.module.partition(".")[0]))
        elif isinstance(node, Constant) and not header:
            header.append((node, "__doc__"))
        else:
            break
    before = [node for node, name in header if name == package]
    if package in sys.stdlib_module_names:
        before = before or [node for node, name in header if name in ("__doc__", "__future__")]
    else:
        before = before or [node for node, _ in header]
    if before:
        return [layout.insert(source, source.line_end(before[-1].end), f"\n{line}")]
    first = module_body[0]
    start = min(each.start for each in (first, *getattr(first, "decorators", ())))
    return [layout.insert(source, source.line_start(start), f"{line}\n")]


def _dedent(source: Source, outer: Node, block: Sequence[Node], after: int) -> list[Edit]:
    old, new = layout.indent_at(source, block[0].start), layout.indent_at(source, outer.start)
    return layout.reindent(source, source.line_end(after), block[-1].end, block, old, new)


def unwrap(source: Source, statement: Node) -> list[Edit]:
    """Leaves only the body of a `with` that has one manager."""
    if (
        not isinstance(statement, With)
        or statement.target
        or statement.body[0].start == statement.start
    ):
        return []
    colon = source.text.index(":", statement.manager.end) + 1
    if source.text[statement.start : statement.manager.start].strip("( \t\n") != "with":
        return []
    if not layout.starts_line(source, statement.body[0].start):
        return [layout.replace(source, statement.start, statement.body[0].start, "")]
    header = Operation(statement.start, colon, "pass", [])
    return [
        layout.remove_statement(source, header),
        *_dedent(source, statement, statement.body, colon),
    ]


def move_last_out(source: Source, statement: Node) -> list[Edit]:
    """Moves the last statement of a `with` or a `finally` to after it."""
    block = statement.final if isinstance(statement, Try) else getattr(statement, "body", [])
    if not block or not layout.has_own_lines(source, block[-1]):
        return []
    if len(block) > 1:
        return _dedent(source, statement, block[-1:], block[-2].end)
    if not isinstance(statement, Try) or not statement.handlers:
        return []
    keyword = source.text.rindex("finally", 0, block[0].start)
    header = Operation(keyword, source.text.index(":", keyword) + 1, "pass", [])
    return [layout.remove_statement(source, header), *_dedent(source, statement, block, header.end)]


def guard(
    source: Source, acquire: Node, block: Sequence[Node], release: Node, lock: str | None
) -> list[Edit]:
    """Puts a block under `with lock`, or with no `lock` under `try` and `finally`."""
    indent = layout.indent_at(source, acquire.start)
    step = layout.indent_step(source, acquire.start, _STEP)
    header_end = source.line_end(acquire.end)
    edits = layout.reindent(
        source, header_end, source.line_start(release.start) - 1, block, indent, indent + step
    )
    if lock is None:
        return [
            layout.insert(source, header_end, f"\n{indent}try:"),
            *edits,
            layout.insert(source, release.start, f"finally:\n{indent}{step}"),
        ]
    keyword = "with" if isinstance(acquire, Call) else "async with"
    header = layout.replace(source, acquire.start, acquire.end, f"{keyword} {lock}:")
    return [header, *edits, layout.remove_statement(source, release)]


def copy_before_loop(source: Source, statement: With, name: str) -> list[Edit]:
    """Copies what a loop iterates under the lock, and runs the loop outside it."""
    loop = statement.body[-1]
    if (
        not isinstance(loop, Loop)
        or loop.target is None
        or loop.is_async
        or loop.form != "statement"
    ):
        return []
    head, outer = (
        source.text[loop.head.start : loop.head.end],
        layout.indent_at(source, statement.start),
    )
    return [
        layout.insert(source, loop.start, f"{name} = list({head})\n{outer}"),
        layout.replace(source, loop.head.start, loop.head.end, name),
        *_dedent(source, statement, [loop], loop.head.end),
    ]


def in_thread(source: Source, call: Call, runner: str, *, as_lambda: bool = False) -> list[Edit]:
    """`f(x)` becomes `await runner(f, x)`, or `await runner(lambda: f(x))`."""
    is_owner = source.text[call.end : call.end + 1] in (".", "[")
    edits = [
        layout.insert(
            source, call.start, f"{'(' * is_owner}await {runner}({'lambda: ' * as_lambda}"
        )
    ]
    if not as_lambda:
        opening = source.text.index("(", call.callee.end)
        edits.append(layout.replace(source, opening, opening + 1, ", " if call.arguments else ""))
    closing = ")" * (is_owner + as_lambda)
    return [*edits, layout.insert(source, call.end, closing)] if closing else edits

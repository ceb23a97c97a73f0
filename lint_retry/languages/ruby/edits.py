"""Writing edits to Ruby. A function returns no edits where it cannot write complete ones."""

import re
from collections.abc import Sequence

from lint_retry.languages import layout
from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import Call, Constant, Handler, Jump, Name, Node, Try

_STEP = "  "
_HEREDOC = re.compile(r"""<<[~-]?(["'`]?)([A-Za-z_]\w*)\1""")


def _last_line_end(source: Source, node: Node) -> int:
    """The end of a statement's last line, which for a heredoc is that of its terminator."""
    end = source.line_end(node.end)
    for opening in _HEREDOC.finditer(source.text, source.line_start(node.end), node.end):
        terminator = re.compile(rf"^[ \t]*{opening[2]}$", re.M).search(source.text, end)
        end = terminator.end() if terminator else end
    return end


def end_with(
    source: Source, block: Sequence[Node], statement: str, *, keeps_value: bool
) -> list[Edit]:
    """Ends a block with a statement, in place of a closing jump or a value that does nothing."""
    last, edits = block[-1], []
    keeps_value |= bool(_HEREDOC.search(source.text, last.start, last.end))
    is_value = isinstance(last, Constant | Name) or getattr(last, "operator", "") in (
        "list",
        "dict",
    )
    if isinstance(last, Jump) and last.value and keeps_value:
        start = (
            last.value.start if last.end == last.value.end else source.text.index("(", last.start)
        )
        edits.append(layout.replace(source, last.start, start, ""))
    elif isinstance(last, Jump) or (is_value and not keeps_value):
        return [layout.replace(source, last.start, last.end, statement)]
    if not layout.has_own_lines(source, last):
        return [*edits, layout.insert(source, last.end, f"; {statement}")]
    line = f"\n{layout.indent_at(source, last.start)}{statement}"
    return [*edits, layout.insert(source, _last_line_end(source, last), line)]


def fill(source: Source, handler: Handler, statement: str) -> list[Edit]:
    """Gives an empty `rescue` its first statement, after any comments in it."""
    if not layout.ends_line(source, handler.end) or not layout.starts_line(source, handler.start):
        return [layout.insert(source, handler.header_end, f"; {statement}")]
    indent = layout.indent_at(source, handler.start)
    end = source.line_end(handler.end)
    comments = re.compile(rf"(?:\n{re.escape(indent)}[ \t]+#.*)*").match(source.text, end)
    step = "\t" if "\t" in indent else _STEP
    return [
        layout.insert(source, comments.end() if comments else end, f"\n{indent}{step}{statement}")
    ]


def let_through(source: Source, handler: Handler, caught: str) -> list[Edit]:
    clause, indent = f"rescue {caught}", layout.indent_at(source, handler.start)
    if handler.form == "modifier":
        return []
    if not layout.starts_line(source, handler.start):
        return [layout.insert(source, handler.start, f"{clause}; raise; ")]
    step = "\t" if "\t" in indent else _STEP
    return [layout.insert(source, handler.start, f"{clause}\n{indent}{step}raise\n{indent}")]


def drop_modifier(source: Source, statement: Try) -> list[Edit]:
    return [layout.replace(source, statement.body[-1].end, statement.end, "")]


def unwrap(source: Source, call: Node) -> list[Edit]:
    """Leaves only the block of a call, where that is one expression."""
    body = call.block.body if isinstance(call, Call) and call.block else []
    text = source.text[call.start : call.end]
    if (
        len(body) != 1
        or isinstance(body[0], Try | Jump)
        or "\n" in source.text[body[0].start : body[0].end]
    ):
        return []
    if re.search(r"#(?!\{)|<<", text):
        return []
    return [
        layout.replace(source, call.start, body[0].start, ""),
        layout.replace(source, body[0].end, call.end, ""),
    ]


def move_before(source: Source, statement: Node, other: Node) -> list[Edit]:
    if not layout.has_own_lines(source, statement) or not layout.has_own_lines(source, other):
        return []
    start, end = source.line_start(statement.start), source.line_end(statement.end)
    moved = layout.insert(source, source.line_start(other.start), source.text[start:end] + "\n")
    return [moved, layout.replace(source, start - 1, end, "")]


def guard(source: Source, acquire: Node, block: Sequence[Node], release: Node) -> list[Edit]:
    """Puts a block under `begin` and `ensure`. Unlike `synchronize`, that keeps its variables."""
    indent = layout.indent_at(source, acquire.start)
    step = layout.indent_step(source, acquire.start, _STEP)
    start, end = source.line_end(acquire.end), source.line_start(release.start) - 1
    # Indentation is part of a heredoc's text, and `=begin` must keep its column.
    is_literal = _HEREDOC.search(source.text, start, end) or "\n=begin" in source.text[start:end]
    return [
        layout.insert(source, start, f"\n{indent}begin"),
        *([] if is_literal else layout.reindent(source, start, end, block, indent, indent + step)),
        layout.insert(source, release.start, f"ensure\n{indent}{step}"),
        layout.insert(source, source.line_end(release.end), f"\n{indent}end"),
    ]


def in_thread(source: Source, call: Call) -> list[Edit]:
    return [
        layout.insert(source, call.start, "Thread.new { "),
        layout.insert(source, call.end, " }.value"),
    ]

"""Edits to Ruby. A function returns none where it cannot write right ones."""

from collections.abc import Collection, Sequence

from lint_retry.languages import layout
from lint_retry.languages.ruby.verbatim import has_heredoc, last_line_end, verbatim
from lint_retry.model.finding import Edit
from lint_retry.model.source import Source
from lint_retry.model.tree import Branch, Call, Handler, Jump, Keyword, Node, Operation, Raise, Try

_STEP = "  "


def _step(indent: str) -> str:
    return "\t" if "\t" in indent else _STEP


def _text(source: Source, node: Node) -> str:
    return source.text[node.start : node.end]


def end_handler(
    source: Source, handler: Handler, *, inert: Collection[Node], spared: Collection[int] = ()
) -> list[Edit]:
    """Ends a handler with `raise`, in place of a closing jump or value if that is `inert`.

    The classes at `spared` get a copy of the handler as it was.
    """
    blocks = _closing_blocks(source, handler.body)
    edits = [each for block in blocks for each in _end_block(source, block[-1], inert)]
    edits = edits if handler.body else _fill(source, handler)
    if not spared:
        return edits
    if not layout.starts_line(source, handler.start):
        return []
    classes, end = handler.classes, _handler_end(source, handler)
    names = ", ".join(_text(source, classes[index]) for index in spared)
    copy = f"rescue {names}{source.text[classes[-1].end : end]}"
    if handler.body and not layout.ends_line(source, handler.body[-1].end):
        return []
    added = f"{copy}\n{layout.indent_at(source, handler.start)}"
    return [layout.insert(source, handler.start, added), *_without(source, classes, spared), *edits]


def _handler_end(source: Source, handler: Handler) -> int:
    return last_line_end(source, handler.body[-1].end if handler.body else handler.header_end)


def _without(source: Source, classes: Sequence[Node], removed: Collection[int]) -> list[Edit]:
    start, end = classes[0].start, classes[-1].end
    if "#" in source.text[start:end]:
        return []  # A class that an earlier clause takes does no harm.
    kept = (_text(source, each) for index, each in enumerate(classes) if index not in removed)
    return [layout.replace(source, start, end, ", ".join(kept))]


def _closing_blocks(source: Source, block: Sequence[Node]) -> list[Sequence[Node]]:
    """Where every arm of a closing `if` leaves, nothing after it would run."""
    last = block[-1] if block else None
    if isinstance(last, Branch) and last.then and last.orelse:
        arms = [*_closing_blocks(source, last.then), *_closing_blocks(source, last.orelse)]
        if _always_leaves(last):
            return [each for each in arms if isinstance(each[-1], Jump)]
    return [block] if block else []


def _always_leaves(node: Node) -> bool:
    if isinstance(node, Branch):
        return all(arm and _always_leaves(arm[-1]) for arm in (node.then, node.orelse))
    return isinstance(node, Jump | Raise)


def _end_block(source: Source, last: Node, inert: Collection[Node]) -> list[Edit]:
    value = last.value if isinstance(last, Jump) else last
    if value is None or value in inert:
        return [layout.replace(source, last.start, last.end, "raise")]
    edits = []
    if isinstance(last, Jump):
        # `return a, b` has no brackets, and `return(a)` has its own.
        written = source.text[last.start : last.end].removeprefix("return").lstrip()
        written = written if last.kind == "return" else _text(source, value)
        is_bare_list = isinstance(value, Operation) and value.operator == "list"
        if isinstance(value, Keyword) or (is_bare_list and written[0] not in "[%"):
            written = f"[{written}]"
        edits.append(layout.replace(source, last.start, last.end, written))
    if not layout.has_own_lines(source, last):
        return [*edits, layout.insert(source, last.end, "; raise")]
    line = f"\n{layout.indent_at(source, last.start)}raise"
    return [*edits, layout.insert(source, last_line_end(source, last.end), line)]


def _fill(source: Source, handler: Handler) -> list[Edit]:
    """Gives an empty `rescue` its first statement, after any comments in it."""
    rest = source.text[handler.header_end : source.line_end(handler.header_end)]
    is_alone = rest.partition("#")[0].strip(" \t;") in ("", "then")
    if not (is_alone and layout.starts_line(source, handler.start)):
        keyword = rest.index("then") + len("then") if rest.split()[:1] == ["then"] else 0
        return [layout.insert(source, handler.header_end + keyword, "; raise")]
    indent = layout.indent_at(source, handler.start)
    end = layout.end_of_comments(source, handler.header_end, indent)
    return [layout.insert(source, end, f"\n{indent}{_step(indent)}raise")]


def let_through(
    source: Source, handler: Handler, caught: str, first: Sequence[str], moved: Collection[int]
) -> list[Edit]:
    """Adds a clause that runs `first` and raises. It takes over the classes at `moved`."""
    if handler.form == "modifier":
        return []
    indent, lines = layout.indent_at(source, handler.start), (f"rescue {caught}", *first, "raise")
    clause = f"\n{indent}{_step(indent)}".join(lines) + f"\n{indent}"
    if not layout.starts_line(source, handler.start):
        clause = "; ".join((*lines, ""))
    narrowing = _without(source, handler.classes, moved) if moved else []
    return [layout.insert(source, handler.start, clause), *narrowing]


def drop_modifier(source: Source, statement: Try) -> list[Edit]:
    return [layout.replace(source, statement.body[-1].end, statement.end, "")]


def raise_after_fallback(source: Source, fallback: Node) -> list[Edit]:
    return [
        layout.insert(source, fallback.start, "("),
        layout.insert(source, fallback.end, "; raise)"),
    ]


def unwrap(source: Source, call: Call, *, is_statement: bool) -> list[Edit]:
    """Leaves only the block of a call, where that is one expression."""
    body = call.block.body if call.block else []
    if len(body) != 1 or isinstance(body[0], Try) or "\n" in _text(source, body[0]):
        return []
    opening, closing = ("", "") if is_statement else "()"
    edits = [
        layout.replace(source, call.start, body[0].start, opening),
        layout.replace(source, body[0].end, call.end, closing),
    ]
    return [] if has_heredoc(source, call) else edits


def keep_arguments(source: Source, call: Call, kept: Collection[int]) -> list[Edit]:
    removed = [index for index in range(len(call.arguments)) if index not in kept]
    return _without(source, call.arguments, removed)


def add_argument(source: Source, call: Call, keyword: str | None, value: str) -> list[Edit]:
    text = f"{keyword}: {value}" if keyword else value
    plain = [
        each for each in call.arguments if not (isinstance(each, Keyword) and each.name == "&")
    ]
    if plain:
        return [layout.insert(source, plain[-1].end, f", {text}")]
    if call.arguments:
        return [layout.insert(source, call.arguments[0].start, f"{text}, ")]
    if source.text.startswith("(", call.callee.end):
        return [layout.insert(source, call.callee.end + 1, text)]
    return [layout.insert(source, call.callee.end, f"({text})")]


def move_before(source: Source, statement: Node, other: Node) -> list[Edit]:
    """Each keeps the comments above it."""
    if not layout.has_own_lines(source, statement) or not layout.has_own_lines(source, other):
        return []
    start = layout.start_of_comments(source, statement.start)
    end = last_line_end(source, statement.end)
    at = layout.start_of_comments(source, other.start)
    moved = layout.insert(source, at, source.text[start:end] + "\n")
    return [moved, layout.replace(source, start - 1, end, "")]


def guard(source: Source, acquire: Node, release: Node, early: Sequence[Node]) -> list[Edit]:
    """Puts what lies between two lines under `begin` and `ensure`. The `early` releases go.

    Unlike `synchronize`, that keeps its variables.
    """
    indent = layout.indent_at(source, acquire.start)
    step = layout.indent_step(source, acquire.start, _STEP)
    start, removed = source.line_end(acquire.end), {source.line_start(e.start): e for e in early}
    edits = [layout.insert(source, start, f"\n{indent}begin")]
    literals = [(a, b) for a, b in verbatim(source) if start <= b and a < release.start]
    while (start := source.line_end(start) + 1) < source.line_start(release.start):
        end = source.line_end(start)
        if node := removed.get(start):
            comment = source.text.find("#", node.end, end)
            edits.append(
                layout.replace(source, start - 1, end, "")
                if comment < 0
                else layout.replace(source, node.start, comment, step)
            )
        elif source.text[start:end].strip() and not any(a < start < b for a, b in literals):
            edits.append(layout.insert(source, start + len(layout.indent_at(source, start)), step))
    return [
        *edits,
        layout.insert(source, release.start, f"ensure\n{indent}{step}"),
        layout.insert(source, source.line_end(release.end), f"\n{indent}end"),
    ]


def in_thread(source: Source, call: Call) -> list[Edit]:
    return [
        layout.insert(source, call.start, "Thread.new { "),
        layout.insert(source, call.end, " }.value"),
    ]

"""From places in the tree to findings and notes."""

from collections.abc import Callable, Iterable

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import last_name
from lint_retry.model.finding import Cause, Finding, Fix, Note, Severity
from lint_retry.model.outline import term
from lint_retry.model.source import Span
from lint_retry.model.tree import Call, Class, Function, Handler, Loop, Node, With, spelling
from lint_retry.rules.registry import rule


def span_of(ref: Ref) -> Span:
    """The first line of a node, and of a compound statement only its header."""
    node, source = ref.node, ref.frame.source
    end = node.end
    match node:
        case Handler():
            end = node.header_end
        case Function() | Class() if (
            at := source.text.find(f" {node.name}", node.start, end)
        ) >= 0:
            end = at + 1 + len(node.name)
        case With():
            end = node.manager.end
        case Loop() if node.form == "statement":
            end = node.head.end
        case Call() if node.block:
            end = node.block.start
    text = source.text[node.start : min(end, source.line_end(node.start))]
    return source.span(node.start, node.start + len(text.rstrip()))


def note(ref: Ref, message: str, *, is_step: bool = False) -> Note:
    return Note(message, span_of(ref), is_step)


def call_steps(calls: Iterable[Ref]) -> list[Note]:
    return [note(each, f"calls `{last_name(spelling(each.node))}`", is_step=True) for each in calls]


def report(
    code: str,
    at: Ref,
    message: str,
    *,
    help: str,
    notes: Iterable[Note] = (),
    fix: Callable[[], Fix | None] | None = None,
    label: str = "",
    within: str = "",
    cause: Cause | None = None,
    doubts: Iterable[str] = (),
    severity: Severity | None = None,
) -> Finding:
    """`within` names the definition that a finding belongs to, when it lies outside its body.

    `fix` is called only for a finding that will be shown.
    """
    in_test = ["it is test code"] * is_test_code(at.frame)
    doubts = tuple(dict.fromkeys((*in_test, *doubts)))
    is_shown = not doubts or at.frame.world.project.options.strict
    anchor = f"{within or at.frame.qualified_name}: {_gist(at.node)}"
    unique = tuple(dict.fromkeys(notes))
    return rule(code).finding(
        span_of(at),
        message,
        help=help,
        anchor=anchor,
        notes=unique,
        fix=fix() if fix and is_shown else None,
        label=label,
        cause=cause,
        doubts=doubts,
        severity=severity,
    )


def is_test_code(frame: Frame) -> bool:
    path = frame.source.path
    return is_test_file(path) or frame.world.has_term(path, term("imports", "pytest"))


def _gist(node: Node) -> str:
    """Baselines store a hash of this, so it must not change between releases."""
    if isinstance(node, Handler):
        names = (
            spelling(each)
            for caught in node.classes
            for each in getattr(caught, "operands", [caught])
        )
        return f"catch {' '.join(sorted(names))}"
    return spelling(node) or getattr(node, "name", "") or type(node).__name__.lower()

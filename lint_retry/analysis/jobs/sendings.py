"""What is done with a job after it is named, through variables and the project's helpers."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.jobs.documents import unknown_at
from lint_retry.analysis.jobs.uses import JobUse
from lint_retry.analysis.mentions import Mention, mentions_in, parent_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import Ref, Table, named_parts
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Keyword,
    Name,
    Node,
    Operation,
    called_name,
)

_OPTION_TABLE = "options"


class Sending(Struct, frozen=True):
    calls: tuple[tuple[str, Ref], ...]
    """Each with its method's name, which is empty where the job itself is called."""

    @property
    def methods(self) -> list[str]:
        return [name for name, _ in self.calls]

    def options(self, framework: Framework, *, with_unread: bool = False) -> dict[str, Ref]:
        """Those that it gives. `with_unread` adds those that a splat or a table may hide."""
        found: dict[str, Ref] = {}
        for method, ref in self.calls:
            if names := framework.sent_with.get(method):
                given, is_open = _keywords(ref)
                if is_open and with_unread:
                    found |= dict.fromkeys(names, unknown_at(ref))
                found |= {name: given[name] for name in names if name in given}
        return found


def sendings(use: JobUse, framework: Framework, seen: set[Node] | None = None) -> Iterator[Sending]:
    """One for each way that goes on from a use."""
    steps, (end, *outer) = _calls(use), use.around[len(use.chain) :]
    is_sent = any(name in (*framework.enqueue_methods, *framework.sent_by) for name, _ in steps)
    seen = seen or {end.node}
    following = () if is_sent or not outer else _next_mentions(end, outer)
    onward = [each for each in following if each[0].node not in seen]
    seen.update(each[0].node for each in onward)
    for mention in onward:
        for rest in sendings(JobUse(mention), framework, seen):
            yield Sending((*steps, *rest.calls))
    if not onward:
        yield Sending((*steps, *([] if steps else _named_in(outer))))


def _calls(use: JobUse) -> list[tuple[str, Ref]]:
    return [
        (inner.node.name if index and isinstance(inner.node, Attribute) else "", ref)
        for index, (inner, ref) in enumerate(zip(use.around, use.chain, strict=False))
        if isinstance(ref.node, Call)
    ]


def _named_in(outer: Mention) -> list[tuple[str, Ref]]:
    """`send_task("name")`, or an entry of a schedule, which is a signature written as a table."""
    match outer[0].node if outer else None:
        case Call() as call:
            return [(called_name(call), outer[0])]
        case Operation(operator="dict"):
            return [("signature", outer[0])]
    return []


def _next_mentions(end: Ref, outer: Mention) -> Iterator[Mention]:
    """The uses of the local variable, or of the helper's parameter, that takes an expression."""
    argument, holder = (*outer, end)[:2] if isinstance(outer[0].node, Keyword) else (end, outer[0])
    frame = holder.frame
    match node := holder.node:
        case Assign(targets=[Name(id=name)]) if node.value is end.node and frame.function:
            found = (each for each in mentions_in(name, frame) if each[0].node.start >= node.end)
        case Call() if inner := calls.function_frame(node, frame):
            names = (name for name, given in inner.passed.items() if given == argument)
            found = (each for name in names for each in mentions_in(name, inner))
        case _:
            return
    for each in found:
        is_target = each[0].node in getattr(parent_of(each), "targets", ())
        if isinstance(each[0].node, Name) and not is_target:
            yield each


def _keywords(ref: Ref) -> tuple[dict[str, Ref], bool]:
    """The named parts of a call or a table, with those of its options, and whether more may be."""
    if isinstance(ref.node, Call):
        passed = calls.arguments(ref.node, ref.frame)
        given, is_open = dict(passed.keywords), passed.is_open
        tables = passed.positional if ref.frame.is_ruby and called_name(ref.node) == "set" else []
    else:
        given, is_open, tables = named_parts(ref.value), False, []
    for table in (each.value for each in (*tables, *filter(None, [given.get(_OPTION_TABLE)]))):
        given = given | named_parts(table)
        is_open |= not isinstance(table, Table) or table.is_open
    return given, is_open

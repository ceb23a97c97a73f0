"""The default format: each finding with its evidence and its fix, as a compiler shows them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lint_retry.model.finding import Applicability, Finding, Severity
from lint_retry.model.run import Run
from lint_retry.model.source import Span
from lint_retry.output.escaping import inline
from lint_retry.output.excerpt import Label, excerpt
from lint_retry.output.gutter import Heading, Line, Row, lay_out
from lint_retry.output.places import place
from lint_retry.output.preview import preview
from lint_retry.output.terminal import SEVERITY_STYLES, Paint, Style, painter

_EXAMPLES = 3


def render(run: Run, *, colour: bool) -> str:
    paint = painter(colour)
    return "".join(
        render_finding(group[0], run, colour=colour) + _rest_of(group, paint) + "\n"
        for group in _groups(run.findings)
    )


def _groups(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Findings with one cause, where there are too many to show each. Errors come first."""
    by_cause = defaultdict(list)
    for finding in findings:
        if cause := finding.cause:
            by_cause[finding.code, cause.span.path, cause.label].append(finding)
    large = [group for group in by_cause.values() if len(group) > _EXAMPLES]
    grouped = {id(finding) for group in large for finding in group}
    groups = [sorted(group, key=_rank) for group in large]
    groups += ([finding] for finding in findings if id(finding) not in grouped)
    return sorted(groups, key=lambda group: _rank(group[0]))


def _rank(finding: Finding) -> tuple[bool, Span]:
    return finding.severity is not Severity.ERROR, finding.span


def _rest_of(group: list[Finding], paint: Paint) -> str:
    if len(group) == 1 or (cause := group[0].cause) is None:
        return ""
    lines = [
        f"{paint('note', Style.HELP)}: {len(group):,} findings have this cause, "
        f"{inline(cause.label)} in {inline(cause.span.path)}",
        *(f"  also {place(each.span)}: {inline(each.message)}" for each in group[1:_EXAMPLES]),
        f"  and {len(group) - _EXAMPLES:,} more, which --output-format concise lists",
    ]
    return "".join(line + "\n" for line in lines)


def render_finding(finding: Finding, run: Run, *, colour: bool) -> str:
    paint = painter(colour)
    title = paint(f"{finding.severity}[{finding.code}]", SEVERITY_STYLES[finding.severity])
    message = paint(f": {inline(finding.message)}", Style.STRONG)
    lines = [title + message, *_evidence(finding, run, paint), *_remedy(finding, run, paint)]
    return lay_out(lines, paint)


def _evidence(finding: Finding, run: Run, paint: Paint) -> Iterator[Line]:
    for path, labels in _labels_by_file(finding).items():
        yield Heading("-->" if path == finding.span.path else ":::", place(labels[0].span))
        if source := run.sources(path):
            yield from (Row(), *excerpt(source, labels, paint), Row())
        else:
            for label in labels:
                for message in label.messages:
                    yield Row(f"line {label.span.start.row}: {message}", sign="=")


def _labels_by_file(finding: Finding) -> dict[str, list[Label]]:
    """The finding's own label comes first."""
    words = [inline(finding.label)] if finding.label else []
    labels = {finding.span: Label(finding.span, words, "^", SEVERITY_STYLES[finding.severity])}
    # An excerpt is in the order of the file, so a chain needs numbers to keep its own.
    is_chain = sum(note.is_step for note in finding.notes) > 1
    step = 0
    for note in finding.notes:
        step += note.is_step
        number = f"({step}) " if is_chain and note.is_step else ""
        label = labels.setdefault(note.span, Label(note.span, []))
        label.messages.append(number + inline(note.message))
    by_file: dict[str, list[Label]] = {}
    for span, label in labels.items():
        by_file.setdefault(span.path, []).append(label)
    return by_file


def _remedy(finding: Finding, run: Run, paint: Paint) -> Iterator[Line]:
    yield f"{paint('help', Style.HELP)}: {inline(finding.help)}"
    if (fix := finding.fix) and (source := run.sources(finding.span.path)):
        if fix.applicability is Applicability.SUGGESTED:
            how = "needs --unsafe-fixes" if fix.is_complete else "by hand only"
            yield f"{paint('suggestion', Style.HELP)} ({how}): {inline(fix.message)}"
        yield from preview(source, fix, paint)

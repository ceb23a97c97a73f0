"""The default format: each finding with its evidence and its fix, as a compiler shows them."""

from collections.abc import Iterator

from lint_retry.model.finding import Applicability, Finding
from lint_retry.model.run import Run
from lint_retry.output.escaping import inline
from lint_retry.output.excerpt import Label, excerpt
from lint_retry.output.gutter import Heading, Line, Row, lay_out
from lint_retry.output.places import place
from lint_retry.output.preview import preview
from lint_retry.output.terminal import SEVERITY_STYLES, Paint, Style, painter


def render(run: Run, *, colour: bool) -> str:
    return "".join(render_finding(finding, run, colour=colour) + "\n" for finding in run.findings)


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
            yield f"{paint('suggestion', Style.HELP)} (not applied by --fix): {inline(fix.message)}"
        yield from preview(source, fix, paint)

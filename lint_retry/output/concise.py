"""One line for each finding."""

from lint_retry.model.run import Run
from lint_retry.output.escaping import inline
from lint_retry.output.places import place
from lint_retry.output.terminal import SEVERITY_STYLES, Style, painter


def render(run: Run, *, colour: bool) -> str:
    paint = painter(colour)
    return "".join(
        f"{paint(place(finding.span), Style.STRONG)}: "
        f"{paint(finding.code, SEVERITY_STYLES[finding.severity])} {inline(finding.message)}\n"
        for finding in run.findings
    )

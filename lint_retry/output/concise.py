"""One line for each finding."""

from lint_retry.model.finding import Finding, Severity
from lint_retry.model.run import Run
from lint_retry.output.escaping import inline
from lint_retry.output.places import place
from lint_retry.output.terminal import SEVERITY_STYLES, Style, painter


def render(run: Run, *, colour: bool) -> str:
    paint = painter(colour)
    return "".join(
        f"{paint(place(finding.span), Style.STRONG)}: "
        f"{paint(finding.code, SEVERITY_STYLES[finding.severity])} {inline(headline(finding))}\n"
        for finding in run.findings
    )


def headline(finding: Finding) -> str:
    """What follows the code, in a format that has no field for the severity."""
    is_error = finding.severity is Severity.ERROR
    return finding.message if is_error else f"[{finding.severity}] {finding.message}"

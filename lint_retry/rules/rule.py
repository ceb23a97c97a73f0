"""What every rule has."""

from dataclasses import dataclass

from lint_retry.model.finding import Finding, Fix, Note, Severity
from lint_retry.model.source import Span


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    severity: Severity
    page: str
    """Markdown. Its first line is the summary."""

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]

    def finding(
        self,
        span: Span,
        message: str,
        *,
        help: str,
        anchor: str,
        notes: tuple[Note, ...] = (),
        fix: Fix | None = None,
        label: str = "",
    ) -> Finding:
        kind = (self.code, self.name, self.severity)
        return Finding(*kind, message, help, span, anchor, notes, fix, label)

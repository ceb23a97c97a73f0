"""What every rule has."""

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.model.finding import Applicability, Cause, Finding, Fix, Note, Severity
from lint_retry.model.source import Span


class Rule(Struct, frozen=True):
    code: str
    name: str
    severity: Severity
    """The highest that a finding of this rule can have."""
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
        cause: Cause | None = None,
        doubts: tuple[str, ...] = (),
        severity: Severity | None = None,
    ) -> Finding:
        # Whatever is in doubt is no error.
        severity = Severity.WARNING if doubts else severity or self.severity
        if fix and fix.edits[0].span.path != span.path:
            fix = None
        if fix and fix.applicability is Applicability.AUTOMATIC and severity is Severity.WARNING:
            remedy = f"{fix.message}; check that the code is not meant as it is"
            fix = replace(fix, message=remedy, applicability=Applicability.SUGGESTED)
        kind = (self.code, self.name, severity)
        return Finding(*kind, message, help, span, anchor, notes, fix, label, cause, doubts)

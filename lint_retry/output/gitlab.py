"""GitLab's Code Quality report."""

from lint_retry.model.finding import Severity
from lint_retry.model.run import Run
from lint_retry.output.documents import dump
from lint_retry.output.places import Repository

_SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor"}


def render(run: Run) -> str:
    repository = Repository(run.folder)
    return dump(
        [
            {
                "description": f"{finding.code}: {finding.message} (help: {finding.help})",
                "check_name": finding.code,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.severity],
                "location": {
                    "path": repository.path(finding.span),
                    "lines": {"begin": finding.span.start.row},
                },
            }
            for finding, fingerprint in zip(run.findings, run.fingerprints, strict=True)
        ]
    )

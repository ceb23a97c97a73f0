"""Findings for the renderers' tests, placed by the text that they cover."""

from pathlib import Path

from lint_retry.model.finding import Applicability, Edit, Finding, Fix, Note, Severity
from lint_retry.model.run import Run
from lint_retry.model.source import Language, Source


def source(text, path="tasks.py"):
    return Source(path, Language.PYTHON, text)


def at(file, text):
    start = file.text.index(text)
    return file.span(start, start + len(text))


def after(file, text):
    end = file.text.index(text) + len(text)
    return file.span(end, end)


def finding(span, *notes, **changes):
    fields = {
        "code": "LRT101",
        "name": "swallowed-retry",
        "severity": Severity.ERROR,
        "message": "never retried",
        "help": "raise the error again",
        "anchor": "",
    }
    return Finding(span=span, notes=notes, **fields | changes)


def warning(span):
    return finding(span, code="LRT102", name="lost-failure", severity=Severity.WARNING)


def fix(*edits, applicability=Applicability.AUTOMATIC, message="add a raise"):
    return Fix(message, applicability, tuple(Edit(*edit) for edit in edits))


def run_of(findings, *files, folder=Path("/nowhere/project")):
    fingerprints = [f"print-{number}" for number in range(len(findings))]
    return Run(findings, fingerprints, {file.path: file for file in files}.get, folder)


TASKS = source(
    "\n" * 13
    + """\
@app.task(autoretry_for=(ConnectionError,))
def charge(order_id):
    try:
        gateway.charge(order_id)
    except Exception:
        log.exception("could not charge %s", order_id)
""",
    "shop/tasks.py",
)
SWALLOW = finding(
    at(TASKS, "except Exception"),
    Note("ConnectionError should be retried", at(TASKS, "autoretry_for=(ConnectionError,)")),
    Note("caught here and not raised again", at(TASKS, "except Exception")),
    message="this handler ends the job as a success, so Celery never retries it",
    fix=fix((after(TASKS, '%s", order_id)'), "\n        raise")),
)

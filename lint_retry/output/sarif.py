"""SARIF 2.1.0, as GitHub's code scanning reads it."""

import os
from urllib.parse import quote

from lint_retry.model.finding import Finding, Fix, Note
from lint_retry.model.run import Run
from lint_retry.model.source import Span
from lint_retry.output.documents import Object, dump
from lint_retry.output.escaping import well_formed
from lint_retry.output.places import Repository
from lint_retry.rules.registry import CODES, rule
from lint_retry.version import VERSION

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "%SRCROOT%"
# In a message, braces are placeholders and brackets are links.
_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": r"\\"})


def render(run: Run) -> str:
    repository = Repository(run.folder)
    driver = {"name": "lint-retry", "version": VERSION, "rules": [_rule(code) for code in CODES]}
    only_run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "originalUriBaseIds": {_ROOT: {"description": {"text": "The root of the repository."}}},
        "results": [
            _result(finding, fingerprint, repository)
            for finding, fingerprint in zip(run.findings, run.fingerprints, strict=True)
        ],
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [only_run]})


def _rule(code: str) -> Object:
    described = rule(code)
    return {
        "id": code,
        "name": described.name,
        "shortDescription": {"text": described.name.replace("-", " ").capitalize()},
        "fullDescription": {"text": described.summary},
        "help": {"text": described.page, "markdown": described.page},
        "defaultConfiguration": {"level": described.severity},
        "properties": {"tags": ["reliability"], "precision": "high"},
    }


def _result(finding: Finding, fingerprint: str, repository: Repository) -> Object:
    notes = list(enumerate(finding.notes, 1))
    # GitHub shows a related location only where the message links to it.
    lines = [
        _literal(finding.message),
        *(f"[{_literal(note.message)}]({number})" for number, note in notes),
        f"help: {_literal(finding.help)}",
    ]
    result: Object = {
        "ruleId": finding.code,
        "ruleIndex": CODES.index(finding.code),
        "level": finding.severity,
        "message": {"text": "\n".join(lines)},
        "locations": [_location(finding.span, repository)],
        "relatedLocations": [{"id": number, **_note(note, repository)} for number, note in notes],
        # GitHub's own key is left to its upload action, which warns of any value but its own.
        "partialFingerprints": {"lintRetry/v1": fingerprint},
    }
    if steps := [note for note in finding.notes if note.is_step]:
        if all(step.span != finding.span for step in steps):
            steps.insert(0, Note(finding.message, finding.span))
        flow = [{"location": _note(step, repository)} for step in steps]
        result["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    if finding.fix:
        result["fixes"] = [_fix(finding.fix, _artifact(finding.span, repository))]
    return result


def _fix(fix: Fix, artifact: Object) -> Object:
    replacements = [
        {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.content}}
        for edit in fix.edits
    ]
    return {
        "description": {"text": _literal(fix.message)},
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"applicability": fix.applicability},
    }


def _note(note: Note, repository: Repository) -> Object:
    return {**_location(note.span, repository), "message": {"text": _literal(note.message)}}


def _location(span: Span, repository: Repository) -> Object:
    physical = {"artifactLocation": _artifact(span, repository), "region": _region(span)}
    return {"physicalLocation": physical}


def _artifact(span: Span, repository: Repository) -> Object:
    file = repository.locate(span)
    if file.is_absolute():
        return {"uri": file.as_uri()}
    return {"uri": quote(os.fsencode(file.as_posix())), "uriBaseId": _ROOT}


def _region(span: Span) -> Object:
    return {
        "startLine": span.start.row,
        "startColumn": span.start.column,
        "endLine": span.end.row,
        "endColumn": span.end.column,
    }


def _literal(text: str) -> str:
    return well_formed(text).translate(_ESCAPES)

"""JUnit XML: a suite for each file, and a failing case for each finding."""

from collections import Counter
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lint_retry.model.finding import Finding
from lint_retry.model.run import Run
from lint_retry.output.concise import headline
from lint_retry.output.escaping import inline
from lint_retry.output.full import render_finding
from lint_retry.output.places import place

_TOOL = "lint-retry"


def render(run: Run) -> str:
    report = Element("testsuites", _totals(_TOOL, len(run.findings)))
    for path, findings in groupby(run.findings, lambda finding: finding.span.path):
        report.append(_suite(inline(path), list(findings), run))
    if not run.findings:
        # A report with no case looks like a test run that never happened.
        suite = SubElement(report, "testsuite", _totals(_TOOL, 0))
        SubElement(suite, "testcase", name="no findings", classname=_TOOL)
    indent(report)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(report, "us-ascii").decode()}\n'


def _suite(path: str, findings: list[Finding], run: Run) -> Element:
    suite = Element("testsuite", _totals(path, len(findings)))
    seen: Counter[str] = Counter()
    for finding in findings:
        # GitLab keeps only the first of the cases that share a name.
        name = f"{finding.code} at {place(finding.span)}"
        seen[name] += 1
        if seen[name] > 1:
            name += f" ({seen[name]})"
        row = str(finding.span.start.row)
        case = SubElement(suite, "testcase", name=name, classname=path, file=path, line=row)
        failure = SubElement(case, "failure", message=inline(headline(finding)), type=finding.name)
        failure.text = render_finding(finding, run, colour=False)
    return suite


def _totals(name: str, failures: int) -> dict[str, str]:
    return {"name": name, "tests": str(failures or 1), "failures": str(failures), "errors": "0"}

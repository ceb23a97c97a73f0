"""The formats that programs read, and the tables."""

import json
import os
import re
from math import inf
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from output_samples import SWALLOW, TASKS, after, at, finding, fix, run_of, source, warning

from lint_retry.model.finding import Answer, Cause, JobListing, Note, Severity
from lint_retry.output.explain import render_page
from lint_retry.output.formats import FORMATS, render
from lint_retry.output.github import step_summary
from lint_retry.output.jobs import render_jobs
from lint_retry.output.tables import render_rules, render_statistics
from lint_retry.rules.registry import CODES, rule

RUN = run_of([SWALLOW], TASKS)


def loaded(format, run=RUN):
    return json.loads(render(format, run, colour=True))


def sarif(run=RUN):
    log = loaded("sarif", run)
    if schema := os.environ.get("SARIF_SCHEMA"):
        jsonschema.validate(log, json.loads(Path(schema).read_bytes()))
    assert log["version"] == "2.1.0"
    (only_run,) = log["runs"]
    return only_run


def extent(row, column, end_column):
    return {
        "location": {"row": row, "column": column},
        "end_location": {"row": row, "column": end_column},
    }


def test_json_holds_the_whole_finding():
    file = {"filename": "shop/tasks.py"}
    assert loaded("json") == [
        {
            "code": "LRT101",
            "name": "swallowed-retry",
            "severity": "error",
            "message": SWALLOW.message,
            "help": "raise the error again",
            **file,
            **extent(18, 5, 21),
            "notes": [
                {"message": "ConnectionError should be retried", **file, **extent(14, 11, 43)},
                {"message": "caught here and not raised again", **file, **extent(18, 5, 21)},
            ],
            "fix": {
                "message": "add a raise",
                "applicability": "automatic",
                "edits": [{"content": "\n        raise", **extent(19, 55, 55)}],
            },
            "cause": None,
            "doubts": [],
        }
    ]


def test_json_names_the_cause_and_the_doubts():
    found = finding(SWALLOW.span, cause=Cause(at(TASKS, "try:"), "the try"), doubts=("a", "b"))
    (entry,) = loaded("json", run_of([found]))
    assert entry["cause"] == {"label": "the try", "filename": "shop/tasks.py", **extent(16, 5, 9)}
    assert entry["doubts"] == ["a", "b"]


def test_concise_is_one_line():
    assert render("concise", RUN, colour=False) == f"shop/tasks.py:18:5: LRT101 {SWALLOW.message}\n"


def test_a_clean_run_is_a_valid_document():
    clean = run_of([])
    assert [render(name, clean, colour=True) for name in ("full", "concise", "github")] == [""] * 3
    assert loaded("json", clean) == loaded("gitlab", clean) == []
    assert loaded("rdjson", clean)["diagnostics"] == sarif(clean)["results"] == []
    report = ElementTree.fromstring(render("junit", clean, colour=False))
    assert (report.get("failures"), len(report.findall("*/testcase"))) == ("0", 1)
    assert "No findings" in step_summary(clean)


def test_github_puts_errors_first():
    run = run_of([warning(at(TASKS, "try:")), SWALLOW])
    first, second = render("github", run, colour=False).splitlines()
    assert first == (
        "::error title=LRT101 swallowed-retry,file=shop/tasks.py,line=18,endLine=18,col=5,"
        f"endColumn=21::shop/tasks.py:18:5: LRT101 {SWALLOW.message}"
        "%0Ahelp: raise the error again"
        "%0Anote: shop/tasks.py:14:11: ConnectionError should be retried"
        "%0Anote: shop/tasks.py:18:5: caught here and not raised again"
    )
    assert second.startswith("::warning title=LRT102 lost-failure,")
    assert re.findall(r"LRT\d+", step_summary(run)) == ["LRT101", "LRT102"]


def test_a_step_summary_stays_within_githubs_limit():
    summary = step_summary(run_of([finding(SWALLOW.span, message="é" * 1000)] * 1000))
    assert len(summary.encode()) < 1024 * 1024
    assert f"Only {summary.count('LRT101')} of 1000 findings fit" in summary


def test_gitlab_has_the_required_fields():
    (entry,) = loaded("gitlab")
    assert SWALLOW.message in entry.pop("description")
    assert entry == {
        "check_name": "LRT101",
        "fingerprint": "print-0",
        "severity": "major",
        "location": {"path": "shop/tasks.py", "lines": {"begin": 18}},
    }


def test_rdjson_counts_bytes_and_suggests_a_fix_as_a_whole():
    file = source('import a\nx = "é😀"; pass\n')
    edits = (after(file, "import a"), ", b"), (at(file, "pass"), "raise")
    found = finding(at(file, "pass"), Note("see", at(TASKS, "try:")), fix=fix(*edits))
    (diagnostic,) = loaded("rdjson", run_of([found], file))["diagnostics"]
    end = {"line": 2, "column": 19}
    assert (diagnostic["severity"], diagnostic["code"]) == ("ERROR", {"value": "LRT101"})
    assert diagnostic["location"]["range"] == {"start": {"line": 2, "column": 15}, "end": end}
    assert diagnostic["suggestions"] == [
        {"range": {"start": {"line": 1, "column": 9}, "end": end}, "text": ', b\nx = "é😀"; raise'}
    ]
    (unread,) = diagnostic["related_locations"]
    assert unread["location"]["range"] == {"start": {"line": 16}, "end": {"line": 16}}


def test_junit_case_names_are_unique():
    run = run_of([SWALLOW, SWALLOW, warning(at(source("x"), "x"))], TASKS)
    report = ElementTree.fromstring(render("junit", run, colour=True))
    assert [(suite.get("name"), suite.get("failures")) for suite in report] == [
        ("shop/tasks.py", "2"),
        ("tasks.py", "1"),
    ]
    assert len({case.get("name") for case in report.iter("testcase")}) == 3
    assert "   +         raise" in report.find("*/*/failure").text


def test_sarif_describes_every_rule_as_github_requires():
    only_run = sarif()
    rules = only_run["tool"]["driver"]["rules"]
    assert only_run["columnKind"] == "unicodeCodePoints"
    assert [each["id"] for each in rules] == list(CODES)
    assert rules[only_run["results"][0]["ruleIndex"]]["id"] == "LRT101"
    for each in rules:
        assert each["help"]["text"]
        assert 0 < len(each["shortDescription"]["text"]) <= 1024
        assert 0 < len(each["fullDescription"]["text"]) <= 1024


def test_sarif_links_its_evidence_and_carries_the_fix():
    (result,) = sarif()["results"]
    region = {"startLine": 18, "startColumn": 5, "endLine": 18, "endColumn": 21}
    assert result["locations"][0]["physicalLocation"]["region"] == region
    assert result["partialFingerprints"] == {"lintRetry/v1": "print-0"}
    for related, note in zip(result["relatedLocations"], SWALLOW.notes, strict=True):
        assert f"[{note.message}]({related['id']})" in result["message"]["text"]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"] == {"text": "\n        raise"}
    assert "codeFlows" not in result


@pytest.mark.parametrize("steps", [["gateway", "log"], ["try:", "gateway", "log"]])
def test_a_sarif_call_chain_starts_at_the_finding(steps):
    notes = [Note("calls", at(TASKS, text), is_step=True) for text in steps]
    found = finding(at(TASKS, "try:"), Note("aside", at(TASKS, "def")), *notes)
    flow = sarif(run_of([found]))["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]
    rows = [step["location"]["physicalLocation"]["region"]["startLine"] for step in flow]
    assert rows == [16, 17, 19]


def hosted_paths(run):
    return {
        loaded("gitlab", run)[0]["location"]["path"],
        sarif(run)["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        re.search("file=([^,]*)", render("github", run, colour=False))[1],
        re.search("<code>([^:]*)", step_summary(run))[1],
    }


@pytest.mark.parametrize("marker", [".git", "GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
def test_code_hosts_get_paths_from_the_root_of_the_repository(marker, tmp_path, monkeypatch):
    if marker == ".git":
        (tmp_path / marker).touch()
    else:
        monkeypatch.setenv(marker, str(tmp_path))
    run = run_of([SWALLOW], TASKS, folder=tmp_path / "services/billing")
    assert hosted_paths(run) == {"services/billing/shop/tasks.py"}
    assert loaded("rdjson", run)["diagnostics"][0]["location"]["path"] == "shop/tasks.py"


def test_code_hosts_get_the_file_behind_a_symlink(tmp_path):
    for name in (".git", "app", "real"):
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to("real")
    found = finding(at(source("x", "../link/job.py"), "x"))
    assert hosted_paths(run_of([found], folder=tmp_path / "app")) == {"real/job.py"}


def test_sarif_gives_a_file_outside_the_repository_an_absolute_uri(tmp_path):
    (tmp_path / "app/.git").mkdir(parents=True)
    run = run_of([finding(at(source("x", "../job.py"), "x"))], folder=tmp_path / "app")
    location = sarif(run)["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"] == {"uri": (tmp_path / "job.py").resolve().as_uri()}


def test_jobs_are_listed_in_aligned_columns_or_as_json():
    here, elsewhere = at(TASKS, "def"), at(source("x"), "x")
    answers = {
        "attempts": Answer(4, here),
        "manual_retry": Answer(False),
        "time_limit": Answer(90.0, elsewhere),
        "redelivered": Answer(False),
    }
    jobs = [
        JobListing("charge", "Celery", "retries OSError", here, answers=answers),
        JobListing(
            "請求", "retry", "retries", here, "retried-call", answers={"attempts": Answer(inf)}
        ),
        JobListing("stand_in", "RQ", "no retry", elsewhere, is_test=True),
    ]
    assert render_jobs(jobs, False).splitlines() == [
        "PLACE             JOB     FRAMEWORK  ATTEMPTS  MANUAL RETRY  TIME LIMIT  REDELIVERED  "
        "SCHEDULED  RETRY POLICY",
        "shop/tasks.py:15  charge  Celery     4         no            90 s [1]    no           "
        "?          retries OSError",
        "",
        "PLACE             RETRIED CALL  LIBRARY  ATTEMPTS  RETRY POLICY",
        "shop/tasks.py:15  請求          retry    no end    retries",
        "",
        "[1] see tasks.py:1",
        "? cannot be told from the source",
        "",
        "Never retried: 0 of 1",
        "No time limit: 0 of 1",
        "Lost when a worker is killed: 1 of 1",
        "Retried calls: 1",
        "Left out as test code: 1",
    ]
    job, call, stand_in = json.loads(render_jobs(jobs, True))
    place = {"filename": "shop/tasks.py", "location": {"row": 15, "column": 1}}
    assert job == {
        "name": "charge",
        "framework": "Celery",
        "policy": "retries OSError",
        **place,
        "kind": "job",
        "test": False,
        "attempts": 4,
        "manual_retry": False,
        "time_limit": 90,
        "redelivered": False,
        "scheduled": None,
        "set_at": {
            "attempts": place,
            "manual_retry": None,
            "time_limit": {"filename": "tasks.py", "location": {"row": 1, "column": 1}},
            "redelivered": None,
            "scheduled": None,
        },
    }
    assert (call["kind"], call["attempts"], stand_in["test"]) == ("retried-call", "none", True)
    assert (render_jobs([], False), render_jobs([], True)) == ("", "[]\n")


def test_statistics_put_the_commonest_rule_first():
    findings = [SWALLOW, warning(SWALLOW.span), warning(SWALLOW.span)]
    assert render_statistics(findings, False).splitlines()[1:] == [
        "2      LRT102  lost-failure",
        "1      LRT101  swallowed-retry",
    ]
    commonest = {"count": 2, "code": "LRT102", "name": "lost-failure"}
    assert json.loads(render_statistics(findings, True))[0] == commonest


def test_every_rule_is_listed():
    assert [each["code"] for each in json.loads(render_rules(True))] == list(CODES)
    assert [line.split()[0] for line in render_rules(False).splitlines()] == ["CODE", *CODES]


def test_a_page_is_markdown_unless_it_goes_to_a_terminal():
    markdown, laid_out = (render_page("LRT101", colour=on) for on in (False, True))
    assert markdown.startswith(f"# LRT101: swallowed-retry (error)\n\n{rule('LRT101').summary}\n")
    assert "swallowed-retry" in laid_out and "\x1b[" in laid_out and "```" not in laid_out


@pytest.mark.parametrize("format", FORMATS)
def test_severity_is_the_findings_own_in_every_format(format):
    error, milder = (run_of([finding(SWALLOW.span, severity=each)]) for each in Severity)
    word = {"gitlab": "minor", "rdjson": "WARNING"}.get(format, "warning")
    counts = [render(format, run, colour=False).count(word) for run in (error, milder)]
    assert counts[0] < counts[1]

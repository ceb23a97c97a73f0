"""tools/score.py, on a small repository in which one commit fixes one blocking call of four."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

SCORE = Path(__file__).parent.parent / "tools/score.py"
SERVICE = """\
import asyncio
import time

from fastapi import FastAPI

app = FastAPI()


@app.get("/a")
async def first():
    time.sleep(5)


@app.get("/b")
async def second():
    time.sleep(5)
"""
FIXED = SERVICE.replace("time.sleep(5)", "await asyncio.sleep(5)", 1)
BEFORE, AFTER = "acme/shop@HEAD^", "acme/shop@HEAD"
LABEL_COLUMNS = ("source", "path", "line", "family", "label", "reason")
FIX_COLUMNS = ("fix", "path", "first", "last", "family", "kind", "check", "summary")


@pytest.fixture
def score(unmarked, monkeypatch):
    unmarked.git("init")
    for text in SERVICE, FIXED:
        unmarked.write({"my service.py": text, "other.py": SERVICE})
        unmarked.git("add", ".")
        unmarked.git("commit", "-m", "Change the service")
    unmarked.git("clone", "--bare", ".", "clones/acme+shop/repo")
    monkeypatch.setenv("LINT_RETRY_CORPUS", str(unmarked.path / "store"))

    def run(*arguments, **tables):
        for name, rows in tables.items():
            lines = ("\t".join(map(str, row)) + "\n" for row in rows)
            unmarked.write({f"{name}.tsv": "".join(lines)})
        command = [sys.executable, SCORE, *arguments, "--corpus=.", "--clones=clones"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def printing(*findings):
    """The option that scores a command which reports just these."""
    program = f"print({json.dumps(findings)!r})"
    return f"--command={shlex.join([sys.executable, '-c', program])}"


def finding(row, severity="warning", **more):
    about = {"code": "LRT203", "severity": severity, "message": "", "notes": []}
    return about | {"filename": "a.py", "location": {"row": row}} | more


def test_a_label_counts_once_under_its_highest_tier(score):
    command = printing(
        finding(1, doubts=["it is test code"]),
        finding(9, "error", doubts=[], notes=[finding(1)]),
        finding(2, doubts=[]),
        finding(3, doubts=["it is test code"]),
    )
    labels = [
        LABEL_COLUMNS,
        (BEFORE, "a.py", 1, "LRT2", "real", "met by a note"),
        (BEFORE, "a.py", 2, "LRT2", "false", "never called"),
        (BEFORE, "a.py", 2, "LRT1", "real", "of another family"),
        (BEFORE, "a.py", 3, "LRT2", "real", "doubted"),
    ]
    ran = score("labels", command, labels=labels)
    assert ran.returncode == 1, ran.stderr
    assert [" ".join(line.split()) for line in ran.stdout.splitlines() if line] == [
        f"false: {BEFORE} a.py:2 LRT203 never called",
        f"missed: {BEFORE} a.py:2 LRT1 of another family",
        f"strict only: {BEFORE} a.py:3 LRT2 doubted",
        "error LRT203 1 real 0 meant 0 false 0 unlabelled",
        "warning LRT203 0 real 0 meant 1 false 0 unlabelled",
        "strict LRT203 1 real 0 meant 0 false",
        "errors: real 1/1 (100%), false 0/1 (0%), recall 1/3 (33%)",
        "default: real 1/2 (50%), false 1/2 (50%), recall 1/3 (33%)",
        "with --strict: real 2/3 (67%), false 1/3 (33%), recall 2/3 (67%)",
    ]

    ran = score("labels", printing(finding(1)))
    assert ran.returncode == 2
    assert "pass --no-strict" in ran.stderr


def test_only_the_chosen_rules_and_sources_are_scored(score):
    labels = [
        LABEL_COLUMNS,
        (BEFORE, "my service.py", 11, "LRT2", "real", ""),
        (BEFORE, "my service.py", 1, "LRT1", "real", ""),
        ("acme/absent@HEAD", "a.py", 1, "LRT2", "real", ""),
    ]
    ran = score("labels", "LRT203", "--no-strict", "--source", "shop", labels=labels)
    assert ran.returncode == 0, ran.stderr
    assert f"unlabelled: {BEFORE} 3 " in ran.stdout
    assert ran.stdout.endswith("default: real 1/1 (100%), false 0/1 (0%), recall 1/1 (100%)\n")

    ran = score("labels", "--source", "absent")
    assert ran.returncode == 2
    assert "acme+absent" in ran.stderr.splitlines()[-1]


def test_a_fix_is_caught_when_its_finding_goes(score):
    ran = score(
        "replay",
        replay=[
            FIX_COLUMNS,
            (AFTER, "my service.py", 10, 11, "LRT2", "sleep", "file", "fixed"),
            (AFTER, "my service.py", 1, 6, "LRT2", "other", "file", "on other lines"),
            (AFTER, "other.py", 10, 11, "LRT2", "other", "project", "still there"),
        ],
    )
    assert ran.returncode == 1, ran.stderr
    assert [line for line in ran.stdout.splitlines() if line.startswith("missed")] == [
        f"missed: {AFTER} my service.py:1 on other lines",
        f"missed: {AFTER} other.py:10 still there",
    ]
    assert ran.stdout.endswith("default: caught 1/3 (33%)\nwith --strict: caught 1/3 (33%)\n")


def test_findings_with_no_label_are_listed(score):
    ran = score(
        "unlabelled",
        projects=[("source",), (BEFORE,)],
        labels=[LABEL_COLUMNS, (BEFORE, "my service.py", 11, "LRT2", "real", "")],
    )
    listed = [line.split("\t")[1:3] for line in ran.stdout.splitlines()]
    assert listed == [["my service.py", "16"], ["other.py", "11"], ["other.py", "16"]]

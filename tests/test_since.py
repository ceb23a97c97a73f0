"""--since, on real repositories."""

import json
import os
from pathlib import Path

import pytest
from job_samples import (
    CAUSED,
    CAUSED_FINDINGS,
    DOUBTFUL,
    HARMLESS_GUARDS,
    PYTHON,
    PYTHON_FIXED,
    RUBY,
    with_cause_comment,
    with_comment,
)

REFUND = PYTHON.replace("def charge", "def refund")


def commit(project, files):
    """A file whose content is None is deleted."""
    change(project, files)
    project.git("add", "--all")
    project.git("commit", "--allow-empty", "-m", "Change")


def change(project, files):
    project.write({name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        os.remove(name)


@pytest.fixture
def branch(project):
    """Commits some files to main, and starts a branch there."""

    def start(files):
        project.git("init", "--initial-branch=main")
        commit(project, files)
        project.git("switch", "--create", "work")

    return start


def renamed(files, old, new):
    moved = {name.replace(old, new): text.replace(old, new) for name, text in files.items()}
    return dict.fromkeys(files) | moved


@pytest.mark.parametrize("apply", [change, commit])
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a.py": PYTHON}, {"a.py": "\n\n" + PYTHON.replace("\n", "\r\n")}, []),
        ({"a.py": PYTHON}, {"a.py": None, "né w/b.py": PYTHON}, []),
        ({"a.py": PYTHON}, {"a.py": "", "b.py": PYTHON}, []),
        ({"a.py": PYTHON}, {"a.py": REFUND}, []),
        ({"a.rb": RUBY}, {"a.rb": RUBY.replace("rescue", "  log\n  rescue StandardError")}, []),
        (
            {"a.rb": RUBY, "config/sidekiq.yml": ":max_retries: 0\n"},
            {"config/sidekiq.yml": None},
            ["a.rb:8 LRT101"],
        ),
        (CAUSED, renamed(CAUSED, "guards", "shields"), []),
        (CAUSED, renamed(CAUSED, "logged", "traced"), []),
        ({"a.py": PYTHON}, {"b.py": PYTHON}, ["b.py:8 LRT101"]),
        ({"a.py": PYTHON}, {"a.py": REFUND + PYTHON}, ["a.py:8 LRT101"]),
        ({"a.py": PYTHON}, {"a.py": PYTHON_FIXED, "b.py": PYTHON}, ["b.py:8 LRT101"]),
        ({"a.py": DOUBTFUL}, {"a.py": PYTHON}, ["a.py:8 LRT101"]),
        ({"a.py": with_comment(PYTHON, "# noqa")}, {"a.py": PYTHON}, ["a.py:8 LRT101"]),
        ({"a.py": "(", "b.py": ""}, {"a.py": "", "b.py": "("}, ["b.py:1 LRT001"]),
        (CAUSED | HARMLESS_GUARDS, CAUSED, CAUSED_FINDINGS),
        (
            CAUSED | with_cause_comment("shop/guards.py", "# lint-retry: ignore[LRT101]"),
            {"shop/tasks.py": None},
            ["shop/guards.py:9 LRT002"],
        ),
    ],
)
def test_only_what_the_change_causes_is_reported(project, branch, apply, before, after, expected):
    branch(before)
    apply(project, after)
    everything = project.found()
    assert everything
    assert project.found("--since=main") == expected
    assert project.found() == everything


def test_a_job_may_be_renamed_with_its_file_or_move_with_its_project(project, branch):
    branch({"charge_job.rb": RUBY, "old/pyproject.toml": "", "old/a.py": PYTHON})
    project.git("mv", "old", "new")
    commit(project, {"charge_job.rb": None, "bill_job.rb": RUBY.replace("ChargeJob", "BillJob")})
    status, out, _ = project.lint("--since=main")
    assert status == 0
    assert out == "Checked 2 files and 2 jobs: 0 findings, 2 that the merge base has too.\n"


def test_what_the_other_branch_has_fixed_since_is_not_new(project, branch, monkeypatch):
    branch({"shop/a.py": PYTHON})
    project.git("switch", "main")
    commit(project, {"shop/a.py": PYTHON_FIXED})
    project.git("switch", "work")
    commit(project, {"shop/b.py": REFUND})
    monkeypatch.chdir("shop")
    assert project.found("--since=main", "--no-cache") == ["b.py:8 LRT101"]
    assert project.found("--since=main", "a.py") == []


def test_a_baseline_still_accepts_and_hides_no_new_copy(project, branch):
    branch({"a.py": PYTHON})
    project.lint("--write-baseline")
    change(project, {"a.py": PYTHON.replace("log.", "logger.") + "\n" + PYTHON})
    assert len(project.found("--since=main")) == 1
    project.lint("--write-baseline")
    assert project.found("--since=main") == []


def test_the_checkout_is_left_untouched(project, branch):
    def state():
        return {each: each.stat().st_mtime_ns for each in Path().rglob("*")}

    branch({"a.py": PYTHON, "b.py": PYTHON})
    change(project, {"a.py": REFUND + PYTHON, "b.py": PYTHON})
    before = state()
    assert project.lint("--since=main").status == 1
    assert state() == before


def test_code_hosts_get_the_changed_line(project, branch):
    def report(name):
        return project.lint("--since=main", f"--output-format={name}", "shop").out

    def place():
        [diagnostic] = json.loads(report("rdjson"))["diagnostics"]
        return diagnostic["location"]["path"], diagnostic["location"]["range"]["start"]["line"]

    harmless = "def logged(function):\n    return function\n"
    branch(CAUSED | {"shop/guards.py": harmless})
    commit(project, CAUSED)
    assert place() == ("shop/guards.py", 9)
    assert "file=shop/guards.py,line=9," in report("github")
    assert "this causes a finding at shop/tasks.py:7" in report("github")
    [result] = json.loads(report("sarif"))["runs"][0]["results"]
    files = [each["physicalLocation"]["artifactLocation"]["uri"] for each in result["locations"]]
    assert (files, "fixes" in result) == (["shop/guards.py"], False)
    assert json.loads(report("json"))[0]["filename"] == "shop/tasks.py"

    project.git("switch", "main")
    commit(project, CAUSED | HARMLESS_GUARDS)
    change(project, CAUSED)
    assert place() == ("shop/guards.py", 10)  # Above the `raise` that was removed.


def test_each_obstacle_gets_one_line_that_says_what_to_do(project, branch, monkeypatch, tmp_path):
    assert "needs a git repository" in project.refusal("--since=main")
    branch({"a.py": PYTHON})
    commit(project, {})
    for ref in ("mian", "--all", ""):
        assert f"knows no commit `{ref}`; check the name" in project.refusal(f"--since={ref}")
    assert "not allowed with" in project.refusal("--since=main", "--write-baseline")
    project.git("clone", "--depth=1", project.path.as_uri(), tmp_path / "shallow")
    assert "fetch-depth: 0" in project.refusal("--since=origin/main", str(tmp_path / "shallow"))
    project.git("checkout", "--orphan", "apart")
    commit(project, {"b.py": ""})
    assert "shares no commit with `main`" in project.refusal("--since=main")
    monkeypatch.setenv("PATH", "")
    assert "needs git" in project.refusal("--since=main")


def test_a_broken_file_is_old_only_if_git_sees_it_renamed(project, branch):
    branch({"deleted.py": "print 1", "renamed.py": PYTHON + "("})
    commit(project, {"deleted.py": None, "renamed.py": None, "b.py": PYTHON + "(", "c.py": "("})
    assert project.found("--since=main") == ["c.py:1 LRT001"]


@pytest.mark.parametrize("name", ["Procfile", "deploy/w.sh", "deploy/eu/workers/w.sh"])
@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_deleted_file_that_is_not_code_causes_findings(project, branch, name, is_renamed):
    job = "import celery, requests\n@celery.shared_task\ndef poll():\n    requests.get(URL)\n"
    command = "celery -A shop worker --time-limit 60\n"
    branch({"a.py": job, "b.py": PYTHON, name: command})
    assert project.found() == ["b.py:8 LRT101"]
    commit(project, {name: None} | ({"notes.txt": command} if is_renamed else {}))
    assert project.found("--since=main") == ["a.py:4 LRT205"]
    assert project.found() == ["a.py:4 LRT205", "b.py:8 LRT101"]


@pytest.mark.parametrize("name", ["local.py", "scratch/deep/b.py", "new/local.py", "kept/b.py"])
def test_a_named_file_that_git_ignores_is_new(project, branch, name):
    branch({"kept/a.py": PYTHON, "kept/untracked.py": REFUND})
    project.git("rm", "--cached", "kept/untracked.py")
    project.write({".gitignore": "local.py\nscratch/\nkept/\n", name: PYTHON, "new/c.py": ""})
    named = ("kept/a.py", "kept/untracked.py", name)
    assert project.found("--since=HEAD", *named) == [f"{name}:8 LRT101"]

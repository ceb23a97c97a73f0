"""The real pre-commit, installing a copy of this repository from a local git URL."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from job_samples import (
    CAUSED,
    HARMLESS_GUARDS,
    PYTHON,
    PYTHON_FIXED,
    RUBY,
    SPREAD,
    with_cause_comment,
)

REPOSITORY = Path(__file__).parents[2]
SHIPPED = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")
RUBY_OLD = RUBY.replace("ChargeJob", "OldJob")
FILES = SPREAD | {"legacy/a.py": PYTHON, ".lint-retry.toml": 'exclude = ["legacy"]'}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Shared, so that each hook's environment is built once."""
    return tmp_path_factory.mktemp("installs")


@pytest.fixture
def url(project, home, monkeypatch):
    copy = home / "lint-retry"
    if not copy.exists():
        junk = shutil.ignore_patterns("__pycache__")
        shutil.copytree(REPOSITORY / "lint_retry", copy / "lint_retry", ignore=junk)
        for name in SHIPPED:
            shutil.copy(REPOSITORY / name, copy)
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "v1"]):
            project.git(*arguments, cwd=copy)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # pip reads this negated option backwards.
    project.git("init")
    return copy.as_uri()


def own_hook(url):
    hook = {"id": "lint-retry", "args": ["--output-format=concise"]}
    return {"repo": url, "rev": "v1", "hooks": [hook]}


def flake8_hook(url):
    hook = {
        "id": "flake8",
        "name": "flake8",
        "entry": "flake8 --require-plugins=lint-retry --select=LRT",
        "language": "python",
        "types": ["python"],
        "additional_dependencies": ["flake8", f"lint-retry @ git+{url}@v1"],
    }
    return {"repo": "local", "hooks": [hook]}


def pre_commit(project, repository, *arguments):
    project.write({".pre-commit-config.yaml": json.dumps({"repos": [repository]})})
    project.git("add", ".")
    status, out, err = project.spawn("pre-commit", "run", *arguments, timeout=600)
    assert status in (0, 1), out + err
    return status, [line.partition(": LRT")[0] for line in out.splitlines() if ": LRT" in line]


def test_our_own_hook(project, url):
    repository = own_hook(url)
    project.write(FILES | {"-x.py": PYTHON})
    everything = ["-x.py:8:5", "app/work/charge.rb:8:3", "shop/tasks.py:8:5"]
    assert pre_commit(project, repository, "--all-files") == (1, everything)
    assert pre_commit(project, repository, "--files", "shop/tasks.py") == (1, everything[2:])

    project.lint("--write-baseline")
    project.write({"new.py": PYTHON})
    assert pre_commit(project, repository, "--all-files") == (1, ["new.py:8:5"])
    project.write({"new.py": PYTHON_FIXED})
    assert pre_commit(project, repository, "--all-files") == (0, [])


def test_as_a_dependency_of_the_flake8_hook(project, url):
    project.write(FILES)
    assert pre_commit(project, flake8_hook(url), "--all-files") == (1, ["shop/tasks.py:8:5"])


def test_a_week_of_commits(project, url):
    def commit(files):
        """The findings for which git refuses the commit: our hook's, and then flake8's."""
        project.write(files)
        project.git("add", "--all")
        try:
            project.git("commit", "-m", "Work")
        except subprocess.CalledProcessError as error:
            output = (error.stdout + error.stderr).decode()
            found = re.findall(r"(?m)^(\S+:\d+):\d+: (LRT\d+)", output)
            assert found, output
            return [" ".join(each) for each in found]
        return []

    def baseline():
        entries = json.loads(project.read(".lint-retry-baseline.json"))["entries"]
        return [each["path"] for each in entries]

    # Adopt.
    assert commit(CAUSED | HARMLESS_GUARDS | {"old.py": PYTHON, "old.rb": RUBY_OLD}) == []
    config = json.dumps({"repos": [own_hook(url), flake8_hook(url)]})
    project.write({".pre-commit-config.yaml": config})
    assert project.spawn("pre-commit", "install").status == 0
    assert "Accepted 2 new findings:" in project.lint("--write-baseline").out
    assert commit({"old.py": PYTHON + "# Touched.\n"}) == []
    project.git("tag", "monday")

    # Rename two files, and then move a function.
    project.git("mv", "old.py", "shop/legacy.py")
    project.git("mv", "old.rb", "app/old_job.rb")
    assert commit({}) == []
    assert commit({"shop/legacy.py": "", "shop/billing.py": PYTHON}) == []
    assert commit({"shop/billing.py": "# Touched.\n" + PYTHON}) == []
    assert project.found() == project.found("--since=monday", "--no-baseline") == []

    # Break two jobs from other files.
    at_jobs = ["app/charge_job.rb:7 LRT101", "shop/tasks.py:7 LRT101"]
    assert commit(CAUSED) == [*at_jobs, "shop/guards.py:9 LRT101"]
    assert project.found("--since=monday", "--no-baseline") == at_jobs

    # Suppress both at their causes. The next person to touch a job is not stopped.
    for name in HARMLESS_GUARDS:
        project.write(with_cause_comment(name, "# lint-retry: ignore[swallowed-retry] swept"))
    assert commit({}) == []
    assert commit({"shop/tasks.py": CAUSED["shop/tasks.py"] + "# Touched.\n"}) == []

    # Fix, and prune while a new fault is in the tree.
    assert commit(HARMLESS_GUARDS | {"shop/billing.py": PYTHON_FIXED}) == []
    project.write({"new.py": PYTHON.replace("def charge", "def refund")})
    assert "1 stale entry, which --prune-baseline removes" in project.lint().out
    project.lint("--prune-baseline")
    assert baseline() == ["app/old_job.rb"]
    assert commit({}) == ["new.py:8 LRT101"] * 2

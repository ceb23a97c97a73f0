"""The real pre-commit, installing a copy of this repository from a local git URL."""

import json
import shutil
from pathlib import Path

import pytest
from job_samples import PYTHON, PYTHON_FIXED, SPREAD

REPOSITORY = Path(__file__).parent.parent
SHIPPED = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")


@pytest.fixture
def url(project, tmp_path, monkeypatch):
    copy = tmp_path / "lint-retry"
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "lint_retry", copy / "lint_retry", ignore=junk)
    for name in SHIPPED:
        shutil.copy(REPOSITORY / name, copy)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "v1"]):
        project.git(*arguments, cwd=copy)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # pip reads this negated option backwards.
    project.git("init")
    project.write(SPREAD | {"legacy/a.py": PYTHON, ".lint-retry.toml": 'exclude = ["legacy"]'})
    return copy.as_uri()


def pre_commit(project, repository, *arguments):
    project.write({".pre-commit-config.yaml": json.dumps({"repos": [repository]})})
    project.git("add", ".")
    status, out, err = project.spawn("pre-commit", "run", *arguments, timeout=600)
    assert status in (0, 1), out + err
    return status, [line.partition(": LRT")[0] for line in out.splitlines() if ": LRT" in line]


def test_our_own_hook(project, url):
    hook = {"id": "lint-retry", "args": ["--output-format=concise"]}
    repository = {"repo": url, "rev": "v1", "hooks": [hook]}
    project.write({"-x.py": PYTHON})
    everything = ["-x.py:8:5", "app/work/charge.rb:8:3", "shop/tasks.py:8:5"]
    assert pre_commit(project, repository, "--all-files") == (1, everything)
    assert pre_commit(project, repository, "--files", "shop/tasks.py") == (1, everything[2:])

    project.lint("--write-baseline")
    project.write({"new.py": PYTHON})
    assert pre_commit(project, repository, "--all-files") == (1, ["new.py:8:5"])
    project.write({"new.py": PYTHON_FIXED})
    assert pre_commit(project, repository, "--all-files") == (0, [])


def test_as_a_dependency_of_the_flake8_hook(project, url):
    hook = {
        "id": "flake8",
        "name": "flake8",
        "entry": "flake8 --require-plugins=lint-retry --select=LRT",
        "language": "python",
        "types": ["python"],
        "additional_dependencies": ["flake8", f"lint-retry @ git+{url}@v1"],
    }
    repository = {"repo": "local", "hooks": [hook]}
    assert pre_commit(project, repository, "--all-files") == (1, ["shop/tasks.py:8:5"])

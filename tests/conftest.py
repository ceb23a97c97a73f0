import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from lint_retry.cli import main

_OUTSIDE_SETTINGS = (
    "GITHUB_ACTIONS",
    "GITHUB_STEP_SUMMARY",
    "GITHUB_WORKSPACE",
    "NO_COLOR",
    "FORCE_COLOR",
)


@pytest.fixture(autouse=True)
def cache_dir(tmp_path_factory, monkeypatch):
    """Keeps every test from the user's cache and from the CI that runs it."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("LINT_RETRY_CACHE_DIR", str(folder))
    for name in _OUTSIDE_SETTINGS:
        monkeypatch.delenv(name, raising=False)
    return folder


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Folder:
    """The working folder, with the commands that a user would run in it."""

    def __init__(self, path, capsys):
        self.path = path
        self._capsys = capsys

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def lint(self, *arguments):
        return Ran(main(arguments), *self._capsys.readouterr())

    def json(self, *arguments):
        ran = self.lint("--output-format=json", *arguments)
        assert ran.status in (0, 1), ran.err
        return json.loads(ran.out)

    def found(self, *arguments):
        """Each finding as `path:row code`."""
        return [
            f"{each['filename']}:{each['location']['row']} {each['code']}"
            for each in self.json(*arguments)
        ]

    def refusal(self, *arguments):
        """The one line with which a run is refused."""
        status, out, err = self.lint(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1), err
        return err.removeprefix("lint-retry: error: ").rstrip()

    def spawn(self, program, *arguments, **options):
        """Runs an installed command in a process of its own."""
        command = [Path(sys.executable).with_name(program), *arguments]
        options = {"encoding": "utf-8", "timeout": 120} | options
        done = subprocess.run(command, capture_output=True, check=False, **options)
        return Ran(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments, **options):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, **options)


@pytest.fixture
def unmarked(tmp_path, monkeypatch, capsys):
    """An empty folder that is no project's root."""
    path = tmp_path.resolve() / "project"
    path.mkdir()
    monkeypatch.chdir(path)
    return Folder(path, capsys)


@pytest.fixture
def project(unmarked):
    unmarked.write({".lint-retry.toml": ""})
    return unmarked

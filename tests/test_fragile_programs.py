"""Working programs that a careless fix would break. They are in tests/fragile."""

import subprocess
import sys
from pathlib import Path

import pytest
from fixed_code import UNSAFE, assert_sound

FRAGILE = Path(__file__).with_name("fragile")
NAMES = sorted(each.name for each in FRAGILE.iterdir())
RUNNERS = {"main.py": [sys.executable], "main.rb": ["ruby", "--disable-gems"]}


def copy(name, project):
    files = {each.name: each.read_text() for each in (FRAGILE / name).glob("*.*")}
    project.write(files)
    return files


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"import-before-gevent"}))
def test_fix_leaves_it_alone(project, name):
    files = copy(name, project)
    assert project.lint("--fix", "--strict").status in (0, 1)
    assert {each: project.read(each) for each in files} == files


@pytest.mark.parametrize("name", NAMES)
def test_unsafe_fixes_leave_it_parsing_with_its_comments(project, name):
    files = copy(name, project)
    assert project.lint(*UNSAFE, "--strict").status in (0, 1)
    for each, before in files.items():
        assert_sound(each, before, project.read(each))


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("double-release", "None False\n"),
        ("double-release-callback", "held while the job runs: True\n"),
        ("double-release-rb", ":missing\n"),
        ("fix-deadlock", "0\n"),
        ("ruby-modifier-drops", "rolled back\nraised\n"),
        ("ruby-modifier-heredoc", "1\n"),
        ("ruby-suppress-precedence", "end\n"),
    ],
)
def test_it_still_works_after_unsafe_fixes(project, name, printed):
    [main] = RUNNERS.keys() & copy(name, project)
    project.lint(*UNSAFE, "--strict")
    done = subprocess.run([*RUNNERS[main], main], capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == (printed, "")


def test_an_import_goes_after_the_patch(project):
    copy("import-before-gevent", project)
    project.lint(*UNSAFE)
    assert "shared_task\nfrom celery.exceptions import Retry\n@" in project.read("tasks.py")


def test_a_signal_still_runs_the_clean_up(project):
    copy("signal-skips-cleanup", project)
    project.lint(*UNSAFE)
    assert "except Retry:\n        SLOTS.release()\n        raise\n" in project.read("main.py")


@pytest.mark.parametrize("name", ["retry-name", "duplicate-retry"])
def test_a_retry_is_asked_for_only_where_that_works(project, name):
    copy(name, project)
    project.lint(*UNSAFE, "--strict")
    assert "        raise\n" in project.read("main.py")
    assert ".retry(" not in project.read("main.py")


def test_a_returned_call_is_still_made(project):
    copy("return-dropped", project)
    project.lint(*UNSAFE)
    assert "        failed.append(x)\n        raise\n" in project.read("main.py")

"""Runs every project under fixtures/. Its README says how to add one."""

import os
import re

import pytest
from flake8.main.cli import main as flake8_main
from marked_code import FIXTURES, TWIN, Fixture, assert_parses, marked_fixtures, marks

from lint_retry import check_paths
from lint_retry.engine.splicing import splice
from lint_retry.engine.tasks import Content


@pytest.fixture(params=marked_fixtures(), ids=lambda fixture: fixture.name)
def fixture(request, project):
    """A fixture, copied into the working folder."""
    project.write(request.param.files())
    return request.param


def changed_files(fixture, project):
    now = {name: (project.path / name).read_bytes() for name in fixture.files()}
    return dict(now.items() - fixture.files().items())


def rewrite_twins(fixture, twins):
    for name in fixture.files(TWIN):
        (fixture.folder / (name + TWIN)).unlink()
    for name, data in twins.items():
        (fixture.folder / (name + TWIN)).write_bytes(data)


def lines(files):
    return {name: data.splitlines(keepends=True) for name, data in files.items()}


def assert_worded_like_a_compilers(finding):
    phrases = [finding.message, finding.help, *(note.message for note in finding.notes)]
    phrases += [finding.fix.message] if finding.fix else []
    phrases += [finding.label] if finding.label else []
    for phrase in phrases:
        prose = re.sub(r"`[^`]+`", "code", phrase)
        assert prose.split(" ") == prose.split(), f"not one tidy line: {phrase!r}"
        assert not prose.endswith((".", "!", ":", ",")), f"ends in punctuation: {phrase}"
        assert not re.match(r"(This|The|An?|It) ", prose), f"starts with a capital: {phrase}"
        assert not re.search(r"[`{}]|\bline \d", prose), f"markup or a line number: {phrase}"
    assert finding.span.start.row == finding.span.end.row
    assert finding.span.start < finding.span.end


def assert_fix_parses_when_applied_alone(finding):
    before = Content.read(finding.span.path)
    after = splice(before, [finding])
    assert after != before, finding
    assert_parses(finding.span.path, after.data)


def test_findings_are_those_marked_and_well_formed(fixture, project):
    """One test, so that the later runs find the first in the cache."""
    assert sorted(project.found()) == marks(fixture.files(), "expect")
    assert sorted(project.found("--strict")) == marks(fixture.files(), "expect", "strict")
    for finding in check_paths(strict=True):
        assert_worded_like_a_compilers(finding)
        if finding.fix:
            assert_fix_parses_when_applied_alone(finding)


def test_complete_fixes_give_the_twins_and_settle(fixture, project):
    assert project.lint("--fix", "--unsafe-fixes").err.count("not fixed") == 0
    fixed = changed_files(fixture, project)
    if fixture.files(TWIN):
        if os.environ.get("UPDATE_TWINS"):
            rewrite_twins(fixture, fixed)
        assert lines(fixed) == lines(fixture.files(TWIN))
    project.lint("--fix", "--unsafe-fixes")
    assert changed_files(fixture, project) == fixed
    for name, data in fixed.items():
        assert_parses(name, data)


def test_flake8_agrees_with_the_command(fixture, project, capsys):
    flake8_main(["--isolated", "--select=LRT", "--jobs=1"])
    plugin = [line.removeprefix("./") for line in capsys.readouterr().out.splitlines()]
    command = project.lint("--quiet", "--output-format=concise").out.splitlines()
    assert sorted(plugin) == sorted(line for line in command if re.match(r"[^:]*\.py:", line))


def test_the_findings_of_the_demo(project):
    project.write(Fixture(FIXTURES / "demo").files())
    assert project.found() == [
        "shop/prices.py:14 LRT301",
        "shop/tasks.py:16 LRT101",
        "shop/tasks.py:20 LRT105",
        "storefront/app/controllers/products_controller.rb:3 LRT201",
        "storefront/app/jobs/ship_order_job.rb:6 LRT101",
    ]


def test_the_readme_shows_a_finding_as_the_demo_prints_it(project):
    demo = Fixture(FIXTURES / "demo").files()
    project.write({f"fixtures/demo/{name}": data for name, data in demo.items()})
    shown = (FIXTURES.parent / "README.md").read_text(encoding="utf-8").split("```\n")[1]
    assert shown.startswith("error[") and shown in project.lint("fixtures/demo").out

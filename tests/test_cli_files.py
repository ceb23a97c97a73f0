"""Which files are checked, and which project each belongs to."""

import os

import pytest
from job_samples import PYTHON, RUBY, SPREAD, SPREAD_FINDINGS


def files_of(findings):
    return [each.rpartition(":")[0] for each in findings]


@pytest.mark.parametrize("marker", [".lint-retry.toml", "pyproject.toml", "Gemfile", ".git"])
def test_findings_do_not_depend_on_how_files_are_named(unmarked, monkeypatch, marker):
    unmarked.write(SPREAD | {marker: ""})
    assert unmarked.found("-n") == SPREAD_FINDINGS
    assert [f for name in sorted(SPREAD) for f in unmarked.found("-n", name)] == SPREAD_FINDINGS
    assert unmarked.found(str(unmarked.path), "shop", "./shop/../shop/tasks.py") == SPREAD_FINDINGS
    monkeypatch.chdir("app/work")
    assert unmarked.found("-n") == ["charge.rb:8 LRT101"]
    assert unmarked.found("-n", "../../shop") == ["../../shop/tasks.py:8 LRT101"]


def test_without_a_marker_the_top_package_is_the_project(unmarked, monkeypatch):
    job = SPREAD["shop/tasks.py"]
    unmarked.write(SPREAD | {"shop/commands/more.py": job, "script.py": job, "other/far.py": job})
    expected = ["script.py", "shop/commands/more.py", "shop/tasks.py"]
    assert files_of(unmarked.found("-n")) == expected
    assert files_of(unmarked.found("-n", *expected, "other/far.py")) == expected
    monkeypatch.chdir("shop/commands")
    assert unmarked.found("-n") == ["more.py:8 LRT101"]


def test_a_nested_project_has_its_own_facts_and_inherits_settings(project):
    project.write({f"inner/{name}": text for name, text in SPREAD.items()})
    project.write({"inner/pyproject.toml": "", "outer.rb": SPREAD["app/work/charge.rb"]})
    assert project.found() == [f"inner/{each}" for each in SPREAD_FINDINGS]
    project.write({".lint-retry.toml": 'ignore = ["LRT101"]'})
    assert project.found() == []
    project.write({"inner/pyproject.toml": "[tool.lint-retry]"})
    assert len(project.found()) == 2


@pytest.mark.parametrize("in_repository", [False, True])
def test_gitignore(project, monkeypatch, in_repository):
    if in_repository:
        project.git("init")
    names = ["a/gen_1.py", "a/gen_kept.py", "a/local.py", "build/x.py", ".hidden/x.py", "local.py"]
    project.write(dict.fromkeys(names, PYTHON))
    project.write({".gitignore": "build/\ngen_*\n[z-a\n", "a/.gitignore": "local.py\n!gen_kept.py"})
    assert files_of(project.found()) == [".hidden/x.py", "a/gen_kept.py", "local.py"]
    assert files_of(project.found("build", "a/local.py")) == ["a/local.py", "build/x.py"]
    monkeypatch.chdir("a")
    assert files_of(project.found()) == ["gen_kept.py"]


def test_an_ignored_file_sees_the_project_and_is_seen_by_none(project):
    project.write(SPREAD | {".gitignore": "tasks.py\nrunner.rb\n"})
    assert project.found(*SPREAD) == ["shop/tasks.py:8 LRT101"]


def test_other_peoples_code_is_passed_over(project):
    foreign = [".venv/x.py", "env3/x.py", "vendor/gem/x.py", "web/node_modules/x.py"]
    own = ["app/jobs/vendor/x.py", "shop/vendor/x.py"]
    project.write(dict.fromkeys(foreign + own, PYTHON))
    project.write({"env3/pyvenv.cfg": "", "shop/vendor/apps.py": "", "vendor/gem/Gemfile": ""})
    assert files_of(project.found()) == own
    assert files_of(project.found("--force-exclude", *foreign, *own)) == own
    assert files_of(project.found(*foreign)) == foreign
    assert files_of(project.found(".venv")) == [".venv/x.py"]


@pytest.mark.parametrize("beside", ["shop/vendor/__init__.py", "shop/vendor/licenses.py"])
def test_a_vendor_package_of_the_projects_own_is_checked(project, beside):
    project.write({"shop/vendor/prices.py": PYTHON, beside: ""})
    assert project.found() == ["shop/vendor/prices.py:8 LRT101"]


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("shop/vendor", {"prices.py": PYTHON, "six/LICENSE": ""}),
        ("shop/_vendor", {"prices.py": PYTHON}),
        ("vendor", {"gem/Gemfile": "", "gem/job.rb": RUBY, "bundle/installed.rb": RUBY}),
    ],
)
def test_a_vendor_folder_that_holds_a_job_is_named(project, folder, files):
    project.write({f"{folder}/{name}": text for name, text in files.items()})
    project.write({"a.py": "", "lib/vendored/idle.py": "print 1"})
    status, _, err = project.lint()
    assert (status, err.count("passed over")) == (0, 1)
    assert f"{folder} holds 1 job, but was passed over" in err
    assert "passed over" not in project.lint("--exclude", folder).err
    assert project.found(folder)


def test_a_template_that_does_not_parse_is_no_error(project):
    project.write({"{{cookiecutter.name}}/pyproject.toml": "{% if a %}"})
    project.write({"{{cookiecutter.name}}/a.py": "import {{ name }}\n" + PYTHON})
    assert project.lint().status == 0
    project.write({"{{cookiecutter.name}}/b.py": PYTHON})
    assert project.found() == ["{{cookiecutter.name}}/b.py:8 LRT101"]


def test_a_ruby_script_named_as_python(project):
    project.write({"flame.py": "#!/usr/bin/env ruby\n" + RUBY})
    assert project.found() == ["flame.py:9 LRT101"]


def test_exclusion(project):
    names = ["a.py", "legacy/b.py", "legacy/c_pb2.py"]
    project.write(dict.fromkeys(names, PYTHON))
    project.write({".lint-retry.toml": 'exclude = ["./legacy", "*_pb2.py"]'})
    assert files_of(project.found()) == ["a.py"]
    assert files_of(project.found("--exclude", "z.py,a.py")) == []
    assert files_of(project.found("legacy")) == ["legacy/b.py"]
    assert files_of(project.found(*names)) == names
    assert files_of(project.found("--force-exclude", "legacy", *names)) == ["a.py"]
    assert project.lint("--force-exclude", "legacy/b.py")[::2] == (0, "")


def test_an_excluded_project_is_not_opened(project):
    project.write({".lint-retry.toml": 'exclude = ["samples"]', "samples/a/x.py": PYTHON})
    project.write({"samples/a/.lint-retry.toml": "wrong = 1", "tasks.py": PYTHON})
    assert files_of(project.found()) == ["tasks.py"]
    assert files_of(project.found("--force-exclude", "samples/a/x.py", "tasks.py")) == ["tasks.py"]


def test_excluded_code_still_supplies_facts(project):
    project.write(SPREAD)
    assert project.found("--exclude=queueing.py,app/models") == SPREAD_FINDINGS


def test_kinds_of_file(project):
    scripts = {
        "bin/py": "#!/usr/bin/env python3\n" + PYTHON,
        "bin/rb": "#!/usr/bin/ruby -w\n" + RUBY,
    }
    others = {"bin/sh": "#!/bin/sh\n(", "x.pyi": "(", "._x.py": "\0", "folder.py/x.txt": ""}
    project.write(scripts | others | {"lib/x.rake": RUBY.replace("ChargeJob", "OtherJob")})
    os.symlink("someone@host.1", ".#x.py")
    assert files_of(project.found()) == ["bin/py", "bin/rb", "lib/x.rake"]
    assert project.lint("bin/sh")[::2] == (
        0,
        "warning: bin/sh was not checked: it is neither Python nor Ruby\n",
    )


def test_an_empty_run_says_so(project):
    assert project.lint()[::2] == (0, "warning: no Python or Ruby file was found\n")


def test_a_project_named_through_a_link(project):
    project.write(SPREAD)
    os.symlink(project.path / "shop", "../link")
    assert project.found("../link/tasks.py") == ["shop/tasks.py:8 LRT101"]


def test_a_project_that_is_its_own_virtual_environment(project):
    project.write(SPREAD | {"pyvenv.cfg": "", "lib/python3/site-packages/x.py": PYTHON})
    assert project.found() == SPREAD_FINDINGS


@pytest.mark.parametrize("wrong", ["other/.lint-retry.toml", ".lint-retry.toml"])
def test_the_wrong_settings_of_an_unrelated_project_stop_no_run(project, wrong):
    project.git("init")
    project.write({wrong: "wrong = 1", "other/a.py": "", "shop/.lint-retry.toml": ""})
    project.write({"shop/a.py": "x = 1  # lint-retry: ignore[LRT101]\n"})
    assert project.found("shop/a.py") == ["shop/a.py:1 LRT002"]
    assert project.found("--follow-causes", "shop/a.py") == ["shop/a.py:1 LRT002"]
    assert "unknown key `wrong`" in project.refusal()


def test_wrong_settings_stop_a_run_only_if_their_project_uses_the_file(project):
    unused = "x = 1  # lint-retry: ignore[LRT101]\n"
    project.git("init")
    project.write({"app/Gemfile": 'gem "lib", path: "../lib"', "lib/Gemfile": ""})
    project.write({"app/a.rb": unused, "lib/b.rb": unused, "lib/.lint-retry.toml": "wrong = 1"})
    assert project.found("app/a.rb") == ["app/a.rb:1 LRT002"]
    os.rename("lib/.lint-retry.toml", "app/.lint-retry.toml")
    assert project.refusal("lib/b.rb").startswith("app/.lint-retry.toml: unknown key")

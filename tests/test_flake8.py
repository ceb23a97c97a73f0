import pytest
from flake8.main.cli import main as flake8_main
from job_samples import (
    CAUSED,
    DOUBTFUL,
    HARMLESS_GUARDS,
    PYTHON,
    PYTHON_FIXED,
    SPREAD,
    UNRETRIED,
    with_cause_comment,
    with_comment,
)

from lint_retry.rules import check


def flake8(project, *arguments, **options):
    status, out, err = project.spawn("flake8", "--isolated", "--select=LRT", *arguments, **options)
    assert (status, err) == (1 if out else 0, "")
    return sorted(line.removeprefix("./") for line in out.splitlines())


def command(project):
    return project.lint("-q", "--output-format=concise", "--exclude=*.rb").out.splitlines()


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_same_findings_as_the_command(project, jobs):
    project.write({"old.py": PYTHON})
    project.lint("--write-baseline")
    config = 'strict = true\nexclude = ["legacy"]\nper-file-ignores = {"free.py" = ["LRT1"]}'
    project.write(SPREAD | {".lint-retry.toml": config, "doubtful.py": DOUBTFUL})
    project.write(dict.fromkeys(["legacy/a.py", "vendor/a.py", "free.py"], PYTHON))
    project.write(
        {
            "windows.py": UNRETRIED.replace("\n", "\r\n").encode("utf-8-sig"),
            "latin.py": ("# coding: latin-1\n# é\n" + PYTHON).encode("latin-1"),
            "silenced.py": with_comment(PYTHON, "# lint-retry: ignore[LRT101]"),
            "unused.py": 'x = "é😀"  # lint-retry: ignore[LRT101]\n',
            "noqa.py": with_comment(PYTHON, "# noqa: LRT101"),
            "other_noqa.py": with_comment(PYTHON, "# noqa: BLE001"),
            "joined.py": PYTHON.replace("Exception:", "\\\n Exception:  # noqa: LRT101"),
            "bracket.py": PYTHON.replace("Exception:", "(\n Exception):  # noqa: LRT101"),
            "skipped.py": "# flake8: noqa\n" + PYTHON,
        }
    )
    found = flake8(project, f"--jobs={jobs}")
    assert [line.partition(".py")[0] for line in found] == [
        *("bracket", "doubtful", "latin", "other_noqa", "shop/tasks", "unused", "windows")
    ]
    assert found == command(project)


def test_flake8_decides_about_noqa(project):
    project.write({"a.py": with_comment(PYTHON, "# noqa")})
    assert len(flake8(project, "--disable-noqa")) == 1


def test_it_analyses_the_lines_that_it_is_handed(project):
    project.write(SPREAD | {"shop/tasks.py": ""})
    text = SPREAD["shop/tasks.py"]
    [named] = flake8(project, "--stdin-display-name=shop/tasks.py", "-", input=text)
    [unnamed] = flake8(project, "-", input=text)
    assert named.startswith("shop/tasks.py:8:5: LRT101")
    assert unnamed.startswith("stdin:8:5: LRT101")
    assert project.found("shop") == []


def test_a_bad_setting_is_a_finding(project):
    project.write({".lint-retry.toml": "strct = true", "a.py": ""})
    [line] = flake8(project)
    assert line.startswith("a.py:1:1: LRT001")
    assert line.endswith(".lint-retry.toml: unknown key `strct`; did you mean `strict`?")


def test_an_internal_error_is_a_finding(project, monkeypatch):
    monkeypatch.setattr(check, "check_file", lambda *_: compile("(", "", "exec"))
    project.write({"a.py": PYTHON})
    flake8_main(["--isolated", "--select=LRT", "--output-file=report", "a.py"])
    assert project.read("report").startswith("a.py:1:1: LRT001")
    assert "fault in lint-retry: SyntaxError" in project.read("report")


def test_a_second_run_in_one_process_sees_changes(project):
    project.write({"a.py": PYTHON})
    assert flake8_main(["--isolated", "--select=LRT", "-qq", "a.py"]) == 1
    project.write({"a.py": PYTHON_FIXED})
    assert flake8_main(["--isolated", "--select=LRT", "-qq", "a.py"]) == 0


def test_what_its_workers_report_is_kept_for_the_next_run(project, monkeypatch):
    project.write(SPREAD | {f"job_{number}.py": PYTHON for number in range(4)})
    found = flake8(project, "--jobs=2")
    monkeypatch.delattr(check, "check_file")
    assert command(project) == found


def test_a_finding_is_reported_at_its_cause_when_its_own_file_is_not_given(project):
    project.write(CAUSED)
    [at_cause] = flake8(project, "shop/guards.py", "shop/__init__.py", "--jobs=2")
    assert at_cause.startswith(
        "shop/guards.py:9:9: LRT101 this causes a finding at shop/tasks.py:7"
    )
    [at_job] = flake8(project, "shop")
    assert at_job.startswith("shop/tasks.py:7:")
    project.write(HARMLESS_GUARDS)
    unsaved = CAUSED["shop/guards.py"]
    assert flake8(project, "--stdin-display-name=shop/guards.py", "-", input=unsaved) == [at_cause]


def test_a_comment_at_the_cause_is_obeyed_and_in_use(project):
    project.write(CAUSED | with_cause_comment("shop/guards.py", "# lint-retry: ignore[LRT101]"))
    assert flake8(project, "shop/guards.py") == flake8(project, "shop/tasks.py") == []

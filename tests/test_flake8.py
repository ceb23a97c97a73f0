import pytest
from flake8.main.cli import main as flake8_main
from job_samples import DOUBTFUL, PYTHON, PYTHON_FIXED, SPREAD, UNRETRIED, with_comment

from lint_retry.engine import checker
from lint_retry.flake8_plugin import Plugin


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
    monkeypatch.setattr(checker, "check_file", lambda *_: compile("(", "", "exec"))
    Plugin.parse_options(None)
    [(row, column, text, _)] = Plugin(None, [PYTHON], "a.py").run()
    assert (row, column, text[:6]) == (1, 0, "LRT001")
    assert "fault in lint-retry: SyntaxError" in text


def test_a_second_run_in_one_process_sees_changes(project):
    project.write({"a.py": PYTHON})
    assert flake8_main(["--isolated", "--select=LRT", "-qq", "a.py"]) == 1
    project.write({"a.py": PYTHON_FIXED})
    assert flake8_main(["--isolated", "--select=LRT", "-qq", "a.py"]) == 0

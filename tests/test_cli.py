import json
import os
import subprocess
import sys

import pytest
from job_samples import DOUBTFUL, PYTHON, PYTHON_FIXED, RUBY, UNRETRIED

from lint_retry import __version__
from lint_retry.cli import console
from lint_retry.output.formats import FORMATS
from lint_retry.rules.registry import CODES


def test_a_clean_run_counts_files_and_jobs(project):
    project.write({"tasks.py": PYTHON_FIXED, "other.py": "x = 1\n"})
    assert project.lint() == (0, "Checked 2 files and 1 job: 0 findings.\n", "")


def test_findings_come_with_the_offer_of_a_fix(project):
    project.write({"tasks.py": PYTHON, "job.rb": RUBY})
    status, out, err = project.lint()
    assert (status, err) == (1, "")
    assert "--> tasks.py:8:5" in out
    assert "Checked 2 files and 2 jobs: 2 findings.\n2 suggested edits can be shown" in out
    assert project.read("tasks.py") == PYTHON


@pytest.mark.parametrize("output_format", FORMATS)
def test_the_status_is_the_same_in_every_format(project, output_format):
    project.write({"tasks.py": PYTHON})
    ran = project.lint("--output-format", output_format)
    assert ran.status == 1
    assert ("Checked 1 file" in ran.out) == (output_format in ("full", "concise"))
    assert project.lint("--output-format", output_format, "--exit-zero") == (0, ran.out, ran.err)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["nowhere.py"], "nowhere.py: no such file or directory"),
        (["--select", "LRT1O1"], "unknown rule `LRT1O1` in `--select`; did you mean `LRT"),
        (["--ignore", "lrt101"], "unknown rule `lrt101` in `--ignore`; did you mean `LRT101`?"),
        (["--explain", "LRT999"], "unknown rule `LRT999` in `--explain`; `--list-rules` lists"),
        (["--explain", "LRT2"], "will not do here, so name one rule, such as `LRT201`"),
        (["--select", ""], "argument --select: it is empty"),
        (["--jobs", "0"], "`0` is neither a number above 0 nor `auto`"),
        (["--output-format", "xml"], "invalid choice: 'xml'"),
        (["--unsafe-fixes"], "needs --fix or --diff"),
        (["--fix", "--diff"], "not allowed with argument --fix"),
        (["--config", "none.toml"], "none.toml: no such configuration file"),
        (["-", "."], "cannot be given with other paths"),
        (["--stdin-filename", "a.py", "."], "cannot be given with paths"),
        (["--output-file", "tasks.py/out"], "tasks.py/out: it cannot be written"),
        (["--exit-zero", "a\n::error::b"], "a\\n::error::b: no such file"),
    ],
)
def test_misuse_is_one_clear_line(project, arguments, expected):
    project.write({"tasks.py": PYTHON})
    assert expected in project.refusal(*arguments)


@pytest.mark.parametrize(
    ("arguments", "codes"),
    [
        ([], ["LRT101", "LRT102"]),
        (["--select", "LRT101"], ["LRT101"]),
        (["--select=LRT101, LRT102", "--ignore=LRT102"], ["LRT101"]),
        (["--select=LRT2", "--extend-select=LRT102"], ["LRT102"]),
        (["--ignore=LRT1", "--extend-select=LRT101"], ["LRT101"]),
        (["--select=ALL", ".", "--ignore=LRT10"], []),
    ],
)
def test_selection(project, arguments, codes):
    project.write({"a.py": PYTHON, "b.py": UNRETRIED})
    assert [each["code"] for each in project.json(*arguments)] == codes


def test_a_file_that_does_not_parse_is_counted_even_when_not_selected(project):
    project.write({"broken.py": "def (\n"})
    assert project.lint("--select=LRT1")[:2] == (
        0,
        "Checked 1 file and 0 jobs: 0 findings; 1 file could not be analysed.\n",
    )


def test_strict(project):
    project.write({"tasks.py": DOUBTFUL})
    assert project.found() == []
    assert project.found("--strict") == ["tasks.py:8 LRT101"]


def test_quiet_prints_findings_alone(project):
    project.write({"tasks.py": PYTHON, "notes.txt": ""})
    _, out, err = project.lint("-q", "--output-format=concise", "tasks.py", "notes.txt")
    assert (out.count("\n"), out[:20], err) == (1, "tasks.py:8:5: LRT101", "")


def test_statistics(project):
    project.write({"a.py": PYTHON, "b.py": UNRETRIED, "c.rb": RUBY})
    counts = [(each["code"], each["count"]) for each in project.json("--statistics")]
    assert counts == [("LRT101", 2), ("LRT102", 1)]


def test_output_file_holds_the_report_alone(project, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    project.write({"tasks.py": PYTHON})
    status, out, err = project.lint("--output-file=reports/out.txt")
    assert (status, out) == (1, "")
    assert err.startswith("Checked 1 file")
    assert project.read("reports/out.txt").startswith("warning[LRT101]")


def test_colour_can_be_forced_and_forbidden(project, monkeypatch):
    project.write({"tasks.py": PYTHON})
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in project.lint().out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in project.lint().out


def test_a_terminal_gets_colour_and_progress(project, monkeypatch):
    project.write({"tasks.py": PYTHON})
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(console, "_PROGRESS_DELAY", 0)
    monkeypatch.setattr(console, "_PROGRESS_INTERVAL", 0)
    assert project.lint("--no-cache").err == ""
    monkeypatch.setattr(console, "_is_terminal", lambda _: True)
    _, out, err = project.lint("--no-cache")
    assert "\x1b[" in out
    assert "\rChecking 1 of 1 files" in err
    assert err.endswith(" \r")


def test_github_actions_gets_annotations_and_a_summary(project, monkeypatch):
    project.write({"tasks.py": PYTHON, "summary.md": "earlier\n"})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    assert project.lint().out.startswith("::warning ")
    assert project.read("summary.md").startswith("earlier\n")
    assert "LRT101" in project.read("summary.md")
    assert project.found() == ["tasks.py:8 LRT101"]


def test_fingerprints_are_unique_and_survive_moves(project, monkeypatch):
    def fingerprints():
        report = json.loads(project.lint("--output-format=gitlab").out)
        return [each["fingerprint"] for each in report]

    twice = PYTHON + PYTHON[PYTHON.index("    try:") :].replace("order)", "order, 2)")
    project.write({"a/tasks.py": twice, "a/b/tasks.py": PYTHON, "a/b/pyproject.toml": ""})
    project.write({".lint-retry.toml": "strict = true"})
    before = fingerprints()
    assert len(set(before)) == 3
    project.write({"a/tasks.py": "\n\n" + twice})
    monkeypatch.chdir("a")
    assert fingerprints() == before


def test_list_jobs(project):
    project.write({"tasks.py": PYTHON, "job.rb": RUBY})
    jobs = [(each["filename"], each["framework"]) for each in project.json("--list-jobs")]
    assert jobs == [("job.rb", "Sidekiq"), ("tasks.py", "Dramatiq")]
    status, out, _ = project.lint("--list-jobs")
    assert (status, out.splitlines()[-1]) == (0, "Checked 2 files and 2 jobs.")
    project.write({"tasks.py": PYTHON + "("})
    assert project.lint("--list-jobs").out.endswith("1 job; 1 file could not be analysed.\n")


def test_list_jobs_refuses_a_format_that_it_cannot_print(project):
    refusal = project.refusal("--list-jobs", "--output-format", "sarif")
    assert refusal == "--list-jobs prints a table or JSON, and not sarif"


def test_list_rules_explain_and_version(project):
    assert tuple(each["code"] for each in project.json("--list-rules")) == CODES
    page = project.lint("--explain", "LRT101")
    assert page.out.startswith("# LRT101: swallowed-retry")
    assert project.lint("--explain", "swallowed-retry") == page
    assert project.spawn("lint-retry", "--version") == (0, f"lint-retry {__version__}\n", "")


def test_standard_input_takes_the_place_of_the_file(project):
    project.write({"tasks.py": PYTHON_FIXED})
    ran = project.spawn("lint-retry", "--stdin-filename=tasks.py", "-", input="\n" + PYTHON)
    assert "--> tasks.py:9:5" in ran.out
    assert " 9 |     except Exception:" in ran.out
    assert project.found() == []


@pytest.mark.parametrize(
    ("text", "arguments", "place"),
    [(PYTHON, [], "stdin:8:5"), (RUBY, ["--stdin-filename=new/job.rb"], "new/job.rb:8:3")],
)
def test_standard_input_needs_no_file(project, text, arguments, place):
    ran = project.spawn("lint-retry", "--output-format=concise", "-", *arguments, input=text)
    assert ran.out.startswith(f"{place}: LRT101")


def test_a_name_that_looks_like_a_flag(project):
    project.write({"-x.py": PYTHON})
    assert project.found("-x.py") == project.found("--", "-x.py") == ["-x.py:8 LRT101"]


@pytest.mark.parametrize(("argument", "status"), [(".", 1), ("--help", 0)])
def test_a_closed_pipe_ends_quietly(project, argument, status):
    project.write({"tasks.py": PYTHON})
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "lint_retry", argument]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


def test_rule_names_work_wherever_codes_do(project):
    project.write({"a.py": PYTHON, "b.py": UNRETRIED})
    assert project.found("--select=lost-failure") == ["b.py:8 LRT102"]
    assert project.found("--select=LRT101,LRT102", "--ignore=lost-failure") == ["a.py:8 LRT101"]
    assert project.found("--select=lost-failure", "--ignore=LRT102") == []
    assert project.refusal("--select=lost-falure").endswith("did you mean `lost-failure`?")
    settings = 'ignore = ["lost-failure"]\nper-file-ignores = {"a.py" = ["swallowed-retry"]}'
    project.write({".lint-retry.toml": settings})
    assert project.found() == []


def test_ruby_on_standard_input_gets_a_hint(project):
    assert "--stdin-filename job.rb" in project.spawn("lint-retry", "-", input=RUBY).err
    assert project.spawn("lint-retry", "--stdin-filename=a.py", input=RUBY).err == ""


@pytest.mark.parametrize("options", [[], ["--select=LRT1"], ["--output-format=json"]])
def test_list_jobs_names_the_files_that_it_could_not_analyse(project, options):
    project.write({"tasks.py": PYTHON + "("})
    status, _, err = project.lint("--list-jobs", *options)
    assert status == 0
    assert err.count("warning: tasks.py:10: this file was not analysed: ") == 1


@pytest.mark.parametrize("flag", ["--statistics", "--list-rules"])
@pytest.mark.parametrize("output_format", FORMATS)
def test_a_table_is_not_passed_off_as_another_format(project, flag, output_format):
    project.write({"tasks.py": PYTHON})
    arguments = (flag, "--output-format", output_format)
    if output_format in ("full", "concise", "github", "json"):
        assert "LRT101" in project.lint(*arguments).out
    else:
        expected = f"{flag} prints a table or JSON, and not {output_format}"
        assert project.refusal(*arguments) == expected

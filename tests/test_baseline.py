import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from job_samples import PYTHON, PYTHON_FIXED, RUBY, SPREAD, UNRETRIED

from lint_retry.engine import baseline

FILE = ".lint-retry-baseline.json"


def entries(project, name=FILE):
    document = json.loads(project.read(name))
    return [(each["path"], each["code"], each["count"]) for each in document["entries"]]


def test_adoption(project, monkeypatch):
    project.write({"shop/tasks.py": PYTHON, "job.rb": RUBY})
    assert project.lint().status == 1
    status, out, _ = project.lint("--write-baseline")
    assert (status, out.splitlines()[-1]) == (0, f"Wrote {FILE}, which holds 2 findings.")
    assert entries(project) == [("job.rb", "LRT101", 1), ("shop/tasks.py", "LRT101", 1)]
    assert project.lint()[:2] == (
        0,
        "Checked 2 files and 2 jobs: 0 findings, 2 hidden by the baseline.\n",
    )

    reformatted = (
        PYTHON.replace("    ", "  ").replace('"', "'").replace("Exception:", "Exception :")
    )
    project.write({"shop/tasks.py": "# Billing.\n\n" + reformatted})
    project.write({"job.rb": "# Billing.\n" + RUBY.replace("  ", "\t").replace("\n", "\r\n")})
    assert project.found() == []

    new_job = PYTHON.replace("def charge", "def refund")
    project.write({"shop/tasks.py": new_job + reformatted})
    assert project.found() == ["shop/tasks.py:8 LRT101"]
    assert len(project.found("--no-baseline")) == 3
    monkeypatch.chdir("shop")
    assert project.found() == ["tasks.py:8 LRT101"]


def test_a_second_copy_of_an_old_fault_is_shown(project):
    project.write({"a.py": PYTHON})
    project.lint("--write-baseline")
    project.write({"a.py": PYTHON + PYTHON})
    assert project.found() == ["a.py:17 LRT101"]
    project.lint("--write-baseline")
    assert entries(project) == [("a.py", "LRT101", 2)]


def test_writing_keeps_what_the_run_did_not_look_at(project):
    project.write({"a.py": PYTHON, "b.py": PYTHON, "c.py": UNRETRIED, "d.py": PYTHON})
    project.lint("--write-baseline")
    noted = project.read(FILE).replace('"count": 1', '"count": 1, "note": "später"')
    project.write({FILE: noted, "a.py": PYTHON_FIXED, "b.py": PYTHON_FIXED, "d.py": PYTHON + "("})
    project.write({".lint-retry.toml": 'per-file-ignores = {"d.py" = ["LRT001"]}'})
    project.lint("--write-baseline", "--select=LRT101", "a.py", "c.py", "d.py")
    assert entries(project) == [("b.py", "LRT101", 1), ("c.py", "LRT102", 1), ("d.py", "LRT101", 1)]
    assert project.read(FILE).count('"note": "später"') == 3


def test_stale_entries_are_counted_and_dropped_only_on_request(project):
    project.write({"a.py": PYTHON, "b.py": PYTHON, "c.py": PYTHON})
    project.lint("--write-baseline")
    project.write({"a.py": PYTHON_FIXED})
    os.remove("b.py")
    status, out, _ = project.lint()
    assert status == 0
    assert "The baseline has 2 stale entries, which --prune-baseline removes." in out
    assert "stale" not in project.lint("c.py").out
    assert len(entries(project)) == 3
    project.lint("--write-baseline")
    assert entries(project) == [("c.py", "LRT101", 1)]


def test_the_setting_moves_the_file(project):
    project.write({".lint-retry.toml": 'baseline = "ci/known.json"', "a.py": PYTHON})
    project.write({"inner/pyproject.toml": "", "inner/a.py": PYTHON})
    project.lint("--write-baseline")
    assert entries(project, "ci/known.json") == [("a.py", "LRT101", 1), ("inner/a.py", "LRT101", 1)]
    assert project.found() == []


def test_folders_without_a_marker_share_one_baseline(unmarked, monkeypatch):
    unmarked.write({"a/x.py": PYTHON, "b/x.py": PYTHON})
    unmarked.lint("--write-baseline")
    assert entries(unmarked) == [("a/x.py", "LRT101", 1), ("b/x.py", "LRT101", 1)]
    monkeypatch.chdir("a")
    assert unmarked.found() == []


def test_a_clean_project_gets_an_empty_baseline(project):
    project.write({"a.py": PYTHON_FIXED, "inner/Gemfile": ""})
    project.lint("--write-baseline")
    assert json.loads(project.read(FILE)) == {"version": 1, "entries": []}
    assert not os.path.exists(f"inner/{FILE}")


def test_a_file_saved_on_windows(project):
    project.write({"a.py": PYTHON})
    project.lint("--write-baseline")
    project.write({FILE: "\ufeff" + project.read(FILE).replace("\n", "\r\n")})
    assert project.found() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"version": 2, "other": {}}', "has version 2, from a newer lint-retry"),
        ("", "is damaged"),
        ("<<<<<<< HEAD\n", "is damaged (Expecting value: line 1"),
        ("[]", "is damaged"),
        ('{"version": 1, "entries": [{"path": "a.py"}]}', "missing required field `code`"),
        pytest.param("[" * 100_000, "is damaged", id="deep"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(project, text, expected):
    project.write({FILE: text, "a.py": PYTHON})
    for arguments in ([], ["--write-baseline"]):
        line = project.refusal(*arguments)
        assert line.startswith(f"{FILE}: ")
        assert expected in line
    assert project.read(FILE) == text
    assert project.found("--no-baseline") == ["a.py:8 LRT101"]


def test_writing_lists_what_it_newly_accepts(project):
    project.write({"old.py": PYTHON})
    project.lint("--write-baseline")
    project.write({"new.py": PYTHON})
    heading, accepted, *rest = project.lint("--write-baseline").out.splitlines()
    assert (heading, len(rest)) == ("Accepted 1 new finding:", 2)
    assert accepted.startswith("  new.py:8:5: LRT101 ")
    assert "Accepted" not in project.lint("--write-baseline").out


def test_pruning_accepts_nothing(project):
    project.write({"a.py": PYTHON, "b.py": PYTHON})
    assert project.lint("--prune-baseline").out.endswith("There is no baseline to prune.\n")
    assert not os.path.exists(FILE)
    project.lint("--write-baseline")
    project.write({"a.py": PYTHON_FIXED, "b.py": PYTHON + PYTHON, "c.py": PYTHON})
    status, out, _ = project.lint("--prune-baseline")
    assert status == 0
    assert out.endswith(f"Removed 1 stale entry from {FILE}, which holds 1 finding.\n")
    assert project.found() == ["b.py:17 LRT101", "c.py:8 LRT101"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a.py": PYTHON}, {"jobs/b.py": PYTHON}),
        ({"a.py": PYTHON}, {"a.py": "from b import charge\n", "b.py": PYTHON}),
        ({"job.rb": RUBY}, {"billing/job.rb": RUBY.replace("Charge", "Billing::Charge")}),
    ],
)
def test_an_entry_follows_its_code_with_its_note(project, before, after):
    project.write(before)
    project.lint("--write-baseline")
    project.write({FILE: project.read(FILE).replace('"count": 1', '"count": 1, "note": "later"')})
    os.remove(*before)
    project.write(after)
    *_, moved = after
    assert project.found() == project.found(moved) == []
    assert "stale" not in project.lint().out
    project.lint("--prune-baseline", "--select=LRT2")
    assert entries(project) == [(moved, "LRT101", 1)]
    assert '"note": "later"' in project.read(FILE)


def test_an_entry_covers_no_copy_and_no_namesake(project):
    project.write({"a.py": PYTHON})
    project.lint("--write-baseline")
    project.write({"b.py": PYTHON})
    assert project.found("b.py") == ["b.py:8 LRT101"]
    for left in (PYTHON_FIXED, PYTHON + "("):
        project.write({"a.py": left})
        assert project.found("b.py") == ["b.py:8 LRT101"]
    os.rename("a.py", "c.py")
    project.write({"c.py": PYTHON})
    assert project.found() == ["c.py:8 LRT101"]


def test_an_accepted_file_that_was_not_analysed_is_named_on_every_run(project):
    project.write({"a.py": PYTHON + "("})
    project.lint("--write-baseline")
    status, out, err = project.lint()
    assert status == 0
    assert out == "Checked 1 file and 0 jobs: 0 findings; 1 file could not be analysed.\n"
    assert err.startswith("warning: a.py: this file was not analysed")


def test_parallel_runs_lose_no_entry(project):
    names = [f"job_{number}.py" for number in range(4)]
    project.write(dict.fromkeys(names, PYTHON))
    with ThreadPoolExecutor(len(names)) as pool:
        runs = pool.map(lambda name: project.spawn("lint-retry", "--write-baseline", name), names)
    assert {ran.status for ran in runs} == {0}
    assert entries(project) == [(name, "LRT101", 1) for name in names]
    assert sorted(os.listdir()) == [FILE, ".lint-retry.toml", *names]


def test_a_lock_that_was_left_behind_is_named(project, monkeypatch):
    monkeypatch.setattr(baseline, "_LOCK_SECONDS", 0)
    project.write({"a.py": PYTHON, f"{FILE}.lock": ""})
    assert project.refusal("--write-baseline").endswith(f"delete {FILE}.lock")


def test_the_entry_of_a_deleted_broken_file_covers_no_other(project):
    project.write({"old.py": "print 1"})
    project.lint("--write-baseline")
    os.remove("old.py")
    project.write({"a.py": PYTHON + "("})
    assert project.found() == ["a.py:10 LRT001"]


@pytest.mark.parametrize("action", ["--prune-baseline", "--write-baseline"])
@pytest.mark.parametrize("options", [[], ["--select=LRT101"], ["shop/tasks.py", "app/work"]])
@pytest.mark.parametrize(
    ("helper", "broken"),
    [
        ("shop/queueing.py", SPREAD["shop/queueing.py"] + "("),
        ("app/models/runner.rb", "class Runner\n  x = (\nend\n"),
    ],
)
def test_entries_outlast_a_helper_that_does_not_parse(project, action, options, helper, broken):
    project.write(SPREAD)
    project.lint("--write-baseline")
    project.write({FILE: project.read(FILE).replace('"count": 1', '"count": 1, "note": "later"')})
    project.write({helper: broken})
    assert "stale" not in project.lint(*options).out
    status, _, err = project.lint(action, *options)
    assert project.read(FILE).count('"note": "later"') == 2
    assert status == 0
    assert f"{helper} could not be analysed in full, so baseline entries" in err
    project.write(SPREAD)
    assert project.found() == []


def test_an_entry_outlasts_a_move_to_a_file_that_does_not_parse(project):
    project.write({"a.py": PYTHON})
    project.lint("--write-baseline")
    os.remove("a.py")
    project.write({"b.py": PYTHON + "("})
    project.lint("--prune-baseline")
    assert entries(project) == [("a.py", "LRT101", 1)]


@pytest.mark.parametrize(
    "files",
    [
        {"old.py": "("},
        {"old.py": "# lint-retry: ignore-file[LRT001] Python 2\nprint 1\n"},
        {"old.py": "print 1  # noqa: LRT001\n"},
        {"old.py": "(", ".lint-retry.toml": 'exclude = ["old.py"]'},
        {"old.py": "(", ".lint-retry.toml": 'ignore = ["LRT001"]'},
        {"old.py": "(", ".lint-retry.toml": 'per-file-ignores = {"old.py" = ["LRT001"]}'},
        {"{{name}}/old.py": "("},
        {"odd.rb": "x = :$,\n", ".lint-retry.toml": 'exclude = ["odd.rb"]'},
    ],
)
@pytest.mark.parametrize("named", [".", "a.py"])
def test_a_file_that_is_broken_for_good_does_not_stop_pruning(project, files, named):
    project.write({"a.py": PYTHON} | files)
    project.lint("--write-baseline")
    project.write({"a.py": PYTHON_FIXED})
    _, out, err = project.lint("--prune-baseline", named)
    assert "Removed 1 stale entry" in out
    assert "are kept" not in err


@pytest.mark.parametrize("action", ["--prune-baseline", "--write-baseline"])
def test_standard_input_changes_no_baseline(project, action):
    project.write({"a.py": PYTHON})
    project.lint("--write-baseline")
    status, _, err = project.spawn("lint-retry", action, "--stdin-filename=a.py", input="")
    assert entries(project) == [("a.py", "LRT101", 1)]
    assert status == 2
    assert "not of standard input" in err

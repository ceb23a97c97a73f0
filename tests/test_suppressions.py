import pytest
from job_samples import DOUBTFUL, PYTHON, PYTHON_FIXED, RUBY, with_comment, with_line_above

IGNORE = "# lint-retry: ignore[LRT101] the ledger retries it"
both_languages = pytest.mark.parametrize(("name", "text"), [("a.py", PYTHON), ("a.rb", RUBY)])


def codes(project, name, text, *arguments):
    project.write({name: text})
    return [each["code"] for each in project.json(*arguments)]


@both_languages
@pytest.mark.parametrize(
    "change",
    [
        lambda text: with_comment(text, IGNORE),
        lambda text: with_comment(text, "#lint-retry:ignore[LRT101]"),
        lambda text: with_comment(text, f"# noqa: BLE001  {IGNORE}"),
        lambda text: with_line_above(text, IGNORE),
        lambda text: with_line_above(text, f"  {IGNORE},\n  # every night"),
        lambda text: with_comment(text, IGNORE).replace("\n", "\r\n"),
        lambda text: "# lint-retry: ignore-file[LRT101] é\n" + text,
        lambda text: text + "# lint-retry: ignore-file[LRT101]",
    ],
)
def test_our_comment_silences(project, name, text, change):
    assert codes(project, name, change(text)) == []


@both_languages
@pytest.mark.parametrize(
    "change",
    [
        lambda text: with_comment(text, "# lint-retry: ignore[LRT102]"),
        lambda text: with_comment(text, "# lint-retry: ignore[LRT1]"),
        lambda text: with_comment(text, "# lint-retry: ignore"),
        lambda text: with_comment(text, "# lint-retry: ignore[]"),
        lambda text: with_line_above(text, IGNORE + "\n"),
        lambda text: text.replace("charge(order)\n", f"charge(order)  {IGNORE}\n"),
    ],
)
def test_a_comment_that_misses_is_reported(project, name, text, change):
    assert sorted(codes(project, name, change(text))) == ["LRT002", "LRT101"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", PYTHON + 'x = "\\" # lint-retry: ignore-file[LRT101]"'),
        ("a.py", PYTHON + "x = '''it's\n# lint-retry: ignore-file[LRT101]\n'''"),
        ("a.rb", RUBY + "x = <<~TEXT\n# lint-retry: ignore-file[LRT101]\nTEXT\n"),
        ("a.rb", RUBY + "x = %w(\n# lint-retry: ignore-file[LRT101]\n)\n"),
    ],
)
def test_a_string_is_no_comment(project, name, text):
    assert codes(project, name, text) == ["LRT101"]


def test_a_comment_survives_the_wrapping_of_its_line(project):
    wrapped = PYTHON.replace("Exception:", f"(\n        Exception\n    ):  {IGNORE}")
    assert codes(project, "a.py", wrapped) == []


@pytest.mark.parametrize(
    ("comment", "message", "remedy", "edit"),
    [
        ("ignore[LRT101, LRT203]", "no LRT203 here", "remove LRT203", "LRT101"),
        ("ignore[LRT203] why", "no LRT203 here", "remove the comment", ""),
        ("ignore-file[LRT203]", "no LRT203 in this file", "remove the comment", ""),
        ("ignore[LRT101,LTR203]", "`LTR203`, which is not a rule", "`LRT203`?", None),
    ],
)
def test_what_lrt002_says(project, comment, message, remedy, edit):
    project.write({"a.py": with_comment(PYTHON, f"# lint-retry: {comment}")})
    [finding] = project.json("--select=LRT002")
    assert finding["location"] == {"row": 8, "column": 24}
    assert message in finding["message"]
    assert remedy in finding["help"]
    assert (finding["fix"] and finding["fix"]["edits"][0]["content"]) == edit


def test_lrt002_can_itself_be_silenced(project):
    comment = "# lint-retry: ignore[LRT101, LRT002]"
    assert codes(project, "a.py", with_line_above(PYTHON_FIXED, comment)) == []
    assert codes(project, "a.py", with_line_above(PYTHON, comment)) == ["LRT002"]


def test_a_comment_is_in_use_whatever_this_run_selects(project):
    assert codes(project, "a.py", with_comment(PYTHON, IGNORE), "--ignore=LRT101") == []
    assert codes(project, "a.py", with_comment(DOUBTFUL, IGNORE)) == []
    assert codes(project, "a.py", with_comment(DOUBTFUL, IGNORE), "--strict") == []


def test_a_file_that_does_not_parse(project):
    broken = with_comment(PYTHON, IGNORE) + 'print "old"\n'
    assert codes(project, "a.py", broken) == ["LRT001"]
    assert codes(project, "a.py", "# lint-retry: ignore-file[LRT001]\n" + broken) == []


@both_languages
@pytest.mark.parametrize(
    ("comment", "silences"),
    [
        ("# noqa", True),
        ("# NOQA:E501,LRT101 reason", True),
        ("# noqa: LRT1", True),
        ("# noqa: BLE001", False),
        ("# noqa: lrt101", False),
        ("#noqa", False),
    ],
)
def test_noqa(project, name, text, comment, silences):
    assert codes(project, name, with_comment(text, comment)) == ([] if silences else ["LRT101"])


def test_a_rule_may_be_named(project):
    comment = "# lint-retry: ignore[swallowed-retry, blocking-on-loop]"
    project.write({"a.py": with_comment(PYTHON, comment)})
    [finding] = project.json()
    assert finding["message"].startswith("there is no blocking-on-loop here")
    assert finding["fix"]["edits"][0]["content"] == "swallowed-retry"

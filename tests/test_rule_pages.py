"""The examples on each rule's page are true, and the manual's copies cannot go stale unseen."""

import re
import runpy
from pathlib import Path

import pytest
from marked_code import marks

from lint_retry.rules.registry import CODES, rule

GENERATOR = Path(__file__).parents[1] / "tools/generate_docs.py"
FILE_NAMES = {"python": "example.py", "ruby": "example.rb"}
ABOUT_THE_RUN = ("LRT001", "LRT002")


def examples(code):
    """Each example as a project of one file, with the page's lock file if it shows one."""
    blocks = re.findall(r"^```(python|ruby)\n(.*?)^```$", rule(code).page, re.DOTALL | re.MULTILINE)
    locks = re.findall(r"^```text\n(GEM\n.*?)^```$", rule(code).page, re.DOTALL | re.MULTILINE)
    beside = {"Gemfile.lock": locks[0].encode()} if locks else {}
    return [{FILE_NAMES[language]: text.encode(), **beside} for language, text in blocks]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(files, id=f"{code}-{number}")
        for code in CODES
        for number, files in enumerate(examples(code), 1)
    ],
)
def test_an_example_has_the_findings_that_it_marks(project, files):
    project.write(files)
    assert sorted(project.found()) == marks(files, "expect")


@pytest.mark.parametrize("code", CODES)
def test_a_page_shows_the_defect_and_the_remedy(code):
    marked = [{mark.split()[1] for mark in marks(files, "expect")} for files in examples(code)]
    assert any(code in codes for codes in marked)
    assert set() in marked or code in ABOUT_THE_RUN


@pytest.mark.parametrize("code", CODES)
def test_a_page_gives_its_tiers_and_shows_each_language(code):
    page = " ".join(rule(code).page.split())
    assert f"**{rule(code).severity}**" in page
    assert "which only `--strict` reports" in page or code in ABOUT_THE_RUN
    assert "```python" in page
    assert ("```ruby" in page) != ("for Python only" in page)


@pytest.mark.parametrize(
    "damage",
    [
        {"docs/rules/LRT101.md": "# Edited by hand\n"},
        {"docs/rules/LRT999.md": "# A rule that is gone\n"},
        {"README.md": "Before\n<!-- rules -->\n<!-- /rules -->\nAfter\n"},
    ],
    ids=lambda damage: next(iter(damage)),
)
def test_a_stale_page_fails_the_check_until_it_is_generated(project, damage):
    generate = runpy.run_path(str(GENERATOR))["main"]
    project.write(
        {
            "README.md": "Before\n<!-- rules --><!-- /rules -->\nAfter\n",
            "docs/frameworks.md": "<!-- options --><!-- /options -->\n",
            "docs/catalog.md": "<!-- keys --><!-- /keys -->\n",
        }
    )
    generate([], project.path)
    project.write(damage)
    assert [generate(["--check"], project.path) for _ in range(2)] == [1, 1]
    assert generate([], project.path) == generate(["--check"], project.path) == 0
    assert re.fullmatch(r"Before\n.*\[LRT305\].*\nAfter\n", project.read("README.md"), re.DOTALL)
    assert project.lint("--explain=LRT101").out.endswith(project.read("docs/rules/LRT101.md"))

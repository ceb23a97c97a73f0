"""What users of 0.1.0 have stored. That release wrote the baseline: never write it again."""

import pytest
from marked_code import FIXTURES, Fixture

STORED = Fixture(FIXTURES / "stored-0.1.0").files()


@pytest.mark.parametrize("arguments", [[], ["--strict"]])
def test_settings_comments_and_baseline_still_hide_what_they_hid(project, arguments):
    project.write(STORED)
    status, out, err = project.lint(*arguments)
    assert (status, err) == (0, "")
    assert out == "Checked 4 files and 9 jobs: 0 findings, 7 hidden by the baseline.\n"


def test_the_baseline_is_written_back_byte_for_byte(project):
    project.write(STORED)
    project.lint("--write-baseline")
    assert project.read("known.json") == STORED["known.json"].decode()

"""The warning for an entry of the project's own catalog that matches nothing."""

import pytest

JOB = "from acme.queue import job\n\n\n@job\ndef run():\n    pass\n"
MISSPELT = '[[python.frameworks]]\nname = "Acme"\ndecorators = ["acme.queues.job"]\n'
WARNING = (
    "warning: the entry for `acme.queues.job` in `python.frameworks` matches nothing: "
    "no code has the name `queues`\n"
)


def test_it_is_given_once_and_only_for_the_whole_project(project):
    project.write({".lint-retry.toml": MISSPELT, "app/a.py": JOB, "app/b.py": JOB})
    project.write({"member/pyproject.toml": "", "member/c.py": JOB})
    for _ in ("cold", "warm"):
        assert project.lint()[::2] == (0, WARNING)
    for arguments in (["app"], ["app/a.py"], ["member"], ["--quiet"]):
        assert project.lint(*arguments).err == ""


def test_a_match_in_any_project_of_the_settings_counts(project):
    project.write({".lint-retry.toml": MISSPELT, "a.py": JOB, "member/pyproject.toml": ""})
    project.write({"member/c.py": JOB.replace("queue", "queues")})
    assert project.lint().err == ""


def test_ruby_entries_are_looked_for_too(project):
    entries = '[ruby]\nrecords = ["Audit.failed!", "Audit.lost!"]\n'
    project.write({".lint-retry.toml": entries, "a.rb": "Audit.failed!(1)\n"})
    assert project.lint().err.splitlines() == [
        "warning: the entry for `Audit.lost!` in `ruby.records` matches nothing: "
        "no code has the name `lost`"
    ]


@pytest.mark.parametrize(
    ("language", "pattern", "files"),
    [
        ("python", "acme.{gone,fetch}", {"a.py": "from acme import fetch as f\nf()"}),
        ("python", "acme.get_*", {"a.py": "import acme\nacme.get_all()"}),
        ("python", "shop.net.pull", {"shop/net.py": "def pull(): ...\npull()"}),
        (
            "python",
            "acme.Client().pull",
            {"a.py": "import acme\ndef c() -> acme.Client: ...\nc().pull()"},
        ),
        (
            "python",
            "requests.Session().pull",
            {"a.py": "import requests\nrequests.session().pull()"},
        ),
        ("ruby", "Kernel.pause", {"a.rb": "pause(1)"}),
        (
            "ruby",
            "Acme::Client.new().pull",
            {"a.rb": "class A < Acme::Client\ndef f; pull; end\nend"},
        ),
    ],
)
def test_an_entry_that_can_match_gets_none(project, language, pattern, files):
    project.write({".lint-retry.toml": f'[[{language}.blocking]]\ncalls = ["{pattern}"]', **files})
    assert project.lint().err == ""

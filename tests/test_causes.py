"""Findings in one file whose cause lies in another."""

import pytest
from job_samples import CAUSED, CAUSED_FINDINGS, HARMLESS_GUARDS, PYTHON, with_cause_comment

GUARDS = ["app/guarded.rb", "shop/guards.py"]
each_guard = pytest.mark.parametrize(
    ("guard", "finding"), list(zip(GUARDS, CAUSED_FINDINGS, strict=True))
)


@pytest.fixture(autouse=True)
def files(project):
    project.write(CAUSED)


def test_the_cause_is_named_from_the_working_folder(project, monkeypatch):
    monkeypatch.chdir("shop")
    [cause] = [each["cause"] for each in project.json()]
    assert (cause["filename"], cause["location"]["row"]) == ("guards.py", 9)


@each_guard
def test_a_named_file_answers_for_what_it_causes_and_no_more(project, guard, finding):
    project.write({"unrelated.py": PYTHON, "broken.py": "("})
    job = finding.partition(":")[0]
    assert project.found(guard) == []
    assert project.found("--follow-causes", guard) == [finding]
    assert project.found("--follow-causes", guard, job) == [finding]
    assert project.found("--follow-causes", guard, f"--exclude={job}") == []
    assert "Checked 1 file and 0 jobs: 1 finding." in project.lint("--follow-causes", guard).out
    project.lint("--write-baseline")
    assert project.lint("--follow-causes", guard)[::2] == (0, "")


def test_a_file_on_the_way_to_the_cause_answers_too(project):
    view = "import middle, fastapi\napp = fastapi.FastAPI()\n@app.get('/')\n"
    project.write(
        {
            "view.py": view + "async def view():\n    middle.load()\n",
            "middle.py": "import client\ndef load():\n    client.get()\n",
            "client.py": "import requests\ndef get():\n    requests.get('https://example.com')\n",
        }
    )
    assert project.found("--follow-causes", "middle.py") == ["view.py:5 LRT203"]


@each_guard
@pytest.mark.parametrize(
    "comment",
    ["# lint-retry: ignore[LRT101] why", "# lint-retry: ignore-file[LRT101]", "# noqa: LRT101"],
)
def test_a_comment_at_the_cause_silences_and_is_in_use(project, guard, finding, comment):
    assert project.found() == CAUSED_FINDINGS
    project.write(with_cause_comment(guard, comment))
    assert project.found() == [each for each in CAUSED_FINDINGS if each != finding]
    assert project.found(guard) == project.found(finding.partition(":")[0]) == []


def test_a_comment_at_a_cause_is_reported_for_what_it_does_not_silence(project):
    project.write(with_cause_comment("shop/guards.py", "# lint-retry: ignore[LRT101, LRT203]"))
    [finding] = project.json("shop/guards.py")
    assert finding["message"].startswith("there is no LRT203 here")
    project.write({"shop/tasks.py": ""})
    [finding] = project.json("shop/guards.py")
    assert finding["message"].startswith("there is no LRT101 or LRT203 here")
    project.write(CAUSED | HARMLESS_GUARDS)
    assert project.found() == []


def test_a_cause_in_a_project_that_the_job_depends_on(project):
    project.git("init")
    project.write(
        {
            "shop/tasks.py": "",
            "lib/pyproject.toml": '[project]\nname = "guards"',
            "lib/guards.py": CAUSED["shop/guards.py"],
            "worker/pyproject.toml": '[tool.uv.sources]\nguards = {path = "../lib"}',
            "worker/tasks.py": CAUSED["shop/tasks.py"].replace("shop.guards", "guards"),
        }
    )
    assert project.found("--follow-causes", "lib/guards.py") == ["worker/tasks.py:7 LRT101"]
    [silenced] = with_cause_comment("shop/guards.py", "# lint-retry: ignore[LRT101]").values()
    project.write({"lib/guards.py": silenced})
    assert project.found("lib") == project.found("worker") == []


def test_waits_below_one_call_are_told_apart(project):
    project.write(
        {
            "post.py": "import requests\n\n"
            "def sign_in(url):\n    requests.get(url)\n\n"
            "def send(url):\n    sign_in(url)\n    requests.post(url)\n",
            "tasks.py": "from celery import shared_task\nfrom post import send\n\n"
            "@shared_task\ndef notify(url):\n    send(url)\n",
        }
    )
    homes = [each["message"].split("`")[1] for each in project.json("--select=LRT205")]
    assert sorted(homes) == ["send", "sign_in"]

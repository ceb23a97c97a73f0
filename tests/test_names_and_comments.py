"""A name that a library also has, and a comment in a schedule, change no result."""

import pytest
from job_samples import PYTHON, RUBY

STREAM = """\
import requests
from fastapi import FastAPI

app = FastAPI()


def NAME(pages):
    BODY


@app.get("/")
async def index(urls):
    NAME(requests.get(each) for each in urls)
"""

SENDERS = {
    "app/jobs/charge_job.rb": RUBY,
    "app/billing.rb": "class Billing\n  def self.sweep = ChargeJob.perform_async(1)\nend\n",
    "app/other.rb": "class Other\n  def self.sweep; end\nend\n",
    "app/controllers/orders_controller.rb": (
        "class OrdersController < ActionController::Base\n"
        "  def create\n    Billing.sweep\n  end\nend\n"
    ),
}
SCRIPT = "every(:day) { runner 'Other.sweep' }\n"


@pytest.mark.parametrize("name", ["tell", "reraise"])
@pytest.mark.parametrize(
    ("body", "found"), [("log.error(error)", ["a.py:8 LRT101"]), ("raise error", [])]
)
def test_a_helper_raises_again_only_if_its_code_does(project, name, body, found):
    job = PYTHON.replace("Exception:", "Exception as error:")
    job = job.replace('log.exception("failed")', f"{name}(error)")
    project.write({"a.py": f"{job}\n\ndef {name}(error):\n    {body}\n"})
    assert project.found("--strict") == found


def test_a_librarys_reraise_is_taken_at_its_word(project):
    job = PYTHON.replace('log.exception("failed")', "six.reraise(*sys.exc_info())")
    project.write({"a.py": f"import six, sys\n{job}"})
    assert project.found("--strict") == []


def test_the_configuration_can_name_a_call_that_raises_again(project):
    job = PYTHON.replace('log.exception("failed")', "errors.escalate()")
    project.write({"a.py": f"import errors\n{job}"})
    assert project.found("--strict") == ["a.py:9 LRT101"]
    project.write({".lint-retry.toml": '[python]\nreraisers = ["escalate"]\n'})
    assert project.found("--strict") == []


@pytest.mark.parametrize("name", ["keep", "update", "join"])
def test_a_helper_that_keeps_a_generator_does_not_run_it(project, name):
    project.write({"a.py": STREAM.replace("NAME", name).replace("BODY", "KEPT.append(pages)")})
    assert project.found() == []
    assert project.found("--strict") == ["a.py:13 LRT203"]


@pytest.mark.parametrize(
    ("path", "text", "scheduled"),
    [
        ("schedule.rb", SCRIPT, False),
        ("schedule.rb", f"# Billing has no entry.\n{SCRIPT}", False),
        ("schedule.rb", f"{SCRIPT}=begin\nBilling.sweep\n=end\n", False),
        ("schedule.rb", SCRIPT.replace("Other", "Billing"), None),
        ("schedule.rb", 'every(:day) { command "#{path}/bin/run Billing.sweep" }\n', None),
        ("sidekiq.yml", "note: Billing.sweep\n", False),
        ("sidekiq.yml", "# We use no cron.\nnote: Billing.sweep\n", False),
        ("schedule.yml", "a:\n  cron: '0 * * * *'\n  args:\n    - Billing.sweep\n", None),
        ("schedule.yml", "a:\n  cron: '0 * * * *'\n  args:\n    # - Billing.sweep\n", False),
    ],
)
def test_only_what_a_schedule_runs_may_send_a_job(project, path, text, scheduled):
    project.write(SENDERS | {f"config/{path}": text})
    [job] = project.json("--list-jobs")
    assert job["scheduled"] is scheduled

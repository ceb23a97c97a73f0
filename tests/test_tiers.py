"""Doubts and severities: what a run shows, and what fails it."""

import json

import pytest
from job_samples import DOUBTFUL, PYTHON, UNRETRIED

BASELINE = ".lint-retry-baseline.json"


def test_a_doubt_holds_a_finding_back_and_is_counted(project):
    project.write({"a.py": DOUBTFUL})
    closing = "Checked 1 file and 1 job: 0 findings; --strict would add 1.\n"
    assert project.lint()[:2] == (0, closing)
    assert "--strict" not in project.lint("--ignore=LRT101").out
    assert "--strict" not in project.lint("--strict").out
    [finding] = project.json("--strict")
    assert finding["severity"] == "warning"
    assert finding["message"].endswith(f"it (strict: {'; '.join(finding['doubts'])})")
    assert finding["doubts"]


def test_a_baseline_serves_runs_with_and_without_strict(project):
    project.write({"a.py": DOUBTFUL})
    project.lint("--write-baseline")
    assert json.loads(project.read(BASELINE))["entries"] == []
    project.lint("--write-baseline", "--strict")
    assert project.lint().out.endswith(": 0 findings, 1 hidden by the baseline.\n")
    project.lint("--write-baseline")
    assert project.found("--strict") == []


def test_a_copy_in_doubt_does_not_take_the_entry_of_a_sure_one(project):
    project.write({"a.py": DOUBTFUL + PYTHON})
    project.lint("--write-baseline")
    assert project.found() == []
    assert project.found("--strict") == ["a.py:8 LRT101"]


@pytest.mark.parametrize(
    ("setting", "arguments", "status"),
    [
        ("", [], 1),
        ("", ["--fail-on=error"], 0),
        ('fail-on = "error"', [], 0),
        ('fail-on = "error"', ["--fail-on=warning"], 1),
    ],
)
def test_fail_on_decides_about_warnings_only(project, setting, arguments, status):
    project.write({".lint-retry.toml": setting, "a.py": UNRETRIED})
    ran = project.lint(*arguments)
    assert ran.status == status
    assert ran.out.startswith("warning[LRT102]")
    project.write({"b.py": PYTHON.replace("actor", "actor(max_retries=3)")})
    assert project.lint(*arguments).status == 1


def test_a_wrong_fail_on_is_refused(project):
    project.write({".lint-retry.toml": 'fail-on = "errors"'})
    assert project.refusal().endswith("`fail-on` cannot be `errors`; did you mean `error`?")


@pytest.mark.parametrize(
    ("base", "own", "severity"),
    [
        ("", "retry_on Net::ReadTimeout", "error"),
        ("retry_on StandardError", "", "error"),
        ("retry_on ActiveRecord::Deadlocked", "", "warning"),
    ],
)
def test_a_swallow_is_an_error_where_its_job_asks_for_retries(project, base, own, severity):
    job = f"class ShipJob < Base\n{own}\ndef perform(id)\nShip.now!(id)\nrescue\nend\nend\n"
    project.write({"a.rb": f"class Base < ActiveJob::Base\n{base}\nend\n{job}"})
    assert [(each["code"], each["severity"]) for each in project.json()] == [("LRT101", severity)]


@pytest.mark.parametrize(
    ("listed", "severity"), [("Redis::TimeoutError", "error"), ("Faraday::Error", "warning")]
)
def test_a_retry_is_dead_only_if_the_guarded_calls_can_raise_its_class(project, listed, severity):
    job = f"retry_on {listed}\ndef perform(id)\nRedis.new.incr(id)\nrescue\nend\n"
    project.write({"a.rb": f"class A < ActiveJob::Base\nself.queue_adapter = :sidekiq\n{job}end\n"})
    assert [(each["code"], each["severity"]) for each in project.json()] == [("LRT101", severity)]


def test_a_retry_is_not_dead_while_later_work_can_still_fail(project):
    asked = PYTHON.replace("actor", "actor(max_retries=3)")
    project.write({"a.py": asked + "        return\n    depot.ship(order)\n"})
    assert [(each["code"], each["severity"]) for each in project.json()] == [("LRT101", "warning")]


def test_a_defeated_limit_is_an_error_only_if_it_was_put_around_the_call(project):
    job = "@dramatiq.actor(time_limit=60_000)\ndef job(url):\n    requests.post(url)\n"
    scope = "async def task(url):\n    async with asyncio.timeout(5):\n        requests.post(url)\n"
    project.write({"a.py": "import asyncio, dramatiq, requests\n" + job + scope})
    found = [(each["code"], each["severity"]) for each in project.json()]
    assert found == [("LRT204", "warning"), ("LRT204", "error")]


def test_a_cancellation_that_a_job_drops_by_name_is_a_warning(project):
    body = "    try:\n        await work()\n    except asyncio.CancelledError:\n        pass\n"
    settings = "class WorkerSettings:\n    functions = [serve]\n"
    project.write({"a.py": f"import asyncio, arq\nasync def serve(ctx):\n{body}{settings}"})
    assert [(e["code"], e["severity"]) for e in project.json()] == [("LRT103", "warning")]


@pytest.mark.parametrize(("kind", "severity"), [("Lock", "error"), ("RLock", "warning")])
def test_a_lock_across_an_await_is_an_error_only_if_it_can_deadlock(project, kind, severity):
    task = "async def save(row):\n    with LOCK:\n        await row.write()\n"
    project.write({"a.py": f"import threading\nLOCK = threading.{kind}()\n{task}"})
    assert [(e["code"], e["severity"]) for e in project.json()] == [("LRT301", severity)]


@pytest.mark.parametrize(
    ("last", "ending"), [("raise error", "fails the job"), ("nil", "ends the job as a success")]
)
def test_a_callback_that_hides_a_retry_is_told_how_the_job_ends(project, last, ending):
    job = f"""class ShipJob < ActiveJob::Base
      self.queue_adapter = :solid_queue
      retry_on Net::OpenTimeout
      rescue_from(StandardError) {{ |error| Rails.error.report(error); {last} }}
      def perform(url) = Net::HTTP.get(url)
    end"""
    project.write({"job.rb": job})
    [found] = project.json("--select", "LRT101")
    assert ending in found["message"]


def test_the_note_names_the_adapter_that_retries(project):
    job = "class A < ActiveJob::Base\ndef perform(id)\nBilling.charge(id)\nrescue\nend\nend\n"
    setting = "config.active_job.queue_adapter = :sidekiq\n"
    project.write({"a.rb": job, "config/application.rb": setting})
    [found] = project.json()
    notes = [(each["filename"], each["message"]) for each in found["notes"]]
    assert notes == [("config/application.rb", "this adapter retries errors")]

"""What --list-jobs says of a job is what its library does with it."""

import json

import pytest
from prerequisites import need_command, need_module
from servers import redis_server
from specimens import PROGRAMS, Specimen


def listed(name, folder):
    """A program, and the row of its one job."""
    if name.endswith(".py"):
        need_module(name.partition("_")[0])
    specimen = Specimen(PROGRAMS / "policies" / name, folder / "project")
    [job] = json.loads(specimen.lint("--list-jobs", "--output-format", "json"))
    return specimen, job


def runs(specimen, **settings):
    with specimen.start(**settings) as run:
        assert run.exit_status() == 0
    return specimen.attempts()


@pytest.mark.parametrize(
    ("name", "attempts"),
    [
        ("celery_app_base.py", 2),
        ("celery_annotations.py", 2),
        ("celery_old_setting.py", 2),
        ("dramatiq_middleware.py", 1),
        ("dramatiq_meta.py", 2),
        ("retrying_classes.py", 2),
        ("retrying_coroutine.py", 1),
        ("retry_coroutine.py", 1),
    ],
)
def test_a_job_runs_as_often_as_is_listed(name, attempts, tmp_path):
    specimen, job = listed(name, tmp_path)
    assert job["attempts"] == runs(specimen) == attempts


def test_sidekiqs_default_options_switch_retry_off(tmp_path):
    need_command("sidekiq")
    specimen, job = listed("sidekiq_default_options.rb", tmp_path)
    with (
        redis_server(specimen.folder) as url,
        specimen.start("run_sidekiq.rb", REDIS_URL=url) as run,
    ):
        assert run.next_line() == "failed"
    assert job["attempts"] == specimen.attempts() == 1


def test_an_arq_cron_job_cannot_ask_for_another_run(tmp_path):
    specimen, job = listed("arq_cron.py", tmp_path)
    with redis_server(specimen.folder) as url:
        assert job["attempts"] == runs(specimen, REDIS_URL=url) == 1


def test_a_sensor_that_returns_false_is_poked_again(tmp_path):
    specimen, job = listed("airflow_sensor.py", tmp_path)
    assert job["framework"] == "Airflow"
    assert runs(specimen, AIRFLOW_HOME=str(tmp_path)) == 3


@pytest.mark.parametrize("name", ["celery_threads.py", "huey_threads.py"])
def test_a_pool_of_threads_ignores_time_limits(name, tmp_path):
    specimen, job = listed(name, tmp_path)
    with specimen.start() as run:
        assert (job["time_limit"], run.next_line()) == (None, "ran to its end")

"""LRT1: the job calls a gateway that accepts only the third attempt."""

import pytest
from prerequisites import need_command, need_gem, need_module
from servers import redis_server
from specimens import reported_and_fixed

# How often the job ran, and what the queue recorded.
DROPPED = (1, "succeeded")
FAILED = (1, "failed")
LOST = (1, "waiting for a retry")
RETRIED = (3, "succeeded")
DUPLICATED = (5, "succeeded")

BEFORE_AND_AFTER = {
    "celery_swallowed_retry.py": (DROPPED, RETRIED),
    "celery_lost_failure.py": (DROPPED, FAILED),
    "celery_swallowed_signal.py": (DUPLICATED, RETRIED),
    "celery_unretried_reraise.py": (FAILED, RETRIED),
    "celery_inert_retry.py": (FAILED, RETRIED),
    "celery_error_as_arguments.py": (FAILED, RETRIED),
    "celery_retry_by_hand.py": (LOST, RETRIED),
    "dramatiq_swallowed_retry.py": (DROPPED, RETRIED),
    "rq_swallowed_retry.py": (DROPPED, RETRIED),
    "huey_swallowed_retry.py": (DROPPED, RETRIED),
    "arq_lost_failure.py": (DROPPED, RETRIED),
    "arq_swallowed_signal.py": (DROPPED, RETRIED),
}


def work(specimen, driver):
    with redis_server(specimen.folder) as url, specimen.start(driver, REDIS_URL=url) as run:
        state = run.next_line()
    return specimen.attempts(), state


@pytest.mark.parametrize("name", BEFORE_AND_AFTER)
def test_python_worker(name, tmp_path):
    harm, cure = BEFORE_AND_AFTER[name]
    framework = name.partition("_")[0]
    need_module(framework)
    reported, fixed = reported_and_fixed(name, tmp_path)
    assert work(reported, f"run_{framework}.py") == harm
    assert work(fixed, f"run_{framework}.py") == cure


def test_sidekiq_worker(tmp_path):
    need_command("sidekiq")
    reported, fixed = reported_and_fixed("sidekiq_swallowed_retry.rb", tmp_path)
    assert work(reported, "run_sidekiq.rb") == DROPPED
    assert work(fixed, "run_sidekiq.rb") == RETRIED


@pytest.mark.parametrize(
    ("name", "output"),
    [("tenacity_swallowed_retry.py", "None"), ("tenacity_inert_retry.py", "the gateway is down")],
)
def test_tenacity_tries_only_once(name, output, tmp_path):
    need_module("tenacity")
    reported, fixed = reported_and_fixed(name, tmp_path)
    assert (reported.output(), reported.attempts()) == (output, 1)
    assert (fixed.output(), fixed.attempts()) == ("receipt", 3)


DOWN = "the gateway is down"
PRINTED = {
    "celery_manual_backoff.py": ("180 180", "2 4"),
    "celery_crossed_limits.py": ("ValueError", "sent"),
    "celery_builtin_listed.py": ("1", "3"),
    "celery_text_for_error.py": ("TypeError", "RuntimeError"),
    "celery_unbound_self.py": ("TypeError", "sent"),
    "celery_exhaustion_after_exc.py": (DOWN, "gave up"),
    "celery_exhaustion_beside_retry.py": (DOWN, "gave up"),
    "celery_exhaustion_under_autoretry.py": (DOWN, "gave up"),
    "tenacity_dead_handler.py": (DOWN, "gave up"),
}


@pytest.mark.parametrize("name", PRINTED)
def test_what_the_library_does_in_place(name, tmp_path):
    need_module(name.partition("_")[0])
    reported, fixed = reported_and_fixed(name, tmp_path)
    assert (reported.output(), fixed.output()) == PRINTED[name]


def test_active_job_runs_only_the_last_handler(tmp_path):
    need_gem("activejob")
    reported, fixed = reported_and_fixed("active_job_hidden_handler.rb", tmp_path)
    assert (reported.output(), reported.attempts()) == ("gave up", 2)
    assert (fixed.output(), fixed.attempts()) == ("receipt", 3)

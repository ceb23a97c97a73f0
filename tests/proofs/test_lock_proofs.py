"""LRT3: a lock is never given back, or keeps nobody out."""

import pytest
from prerequisites import need_module
from servers import redis_server
from specimens import assert_hangs_until_fixed, reported_and_fixed


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("lock_across_await.py", "refreshed north south"),
        ("abandoned_generator.py", "added"),
        ("abandoned_fiber.rb", "added"),
        ("lock_across_join.py", "compacted"),
        ("lock_across_fork.py", "compacted"),
        ("leak_on_cancellation.py", "acquired"),
        ("leak_on_error.rb", "acquired"),
    ],
)
def test_deadlock(name, ending, tmp_path):
    assert_hangs_until_fixed(name, tmp_path, ending)


def test_reentrant_lock_across_await_loses_an_update(tmp_path):
    reported, fixed = reported_and_fixed("rlock_across_await.py", tmp_path)
    assert reported.output() == "10"
    assert fixed.output() == "20"


def test_lock_outlives_a_killed_worker(tmp_path):
    need_module("celery")

    def next_run(specimen):
        driver = "run_celery_and_kill.py"
        with redis_server(specimen.folder) as url, specimen.start(driver, REDIS_URL=url) as run:
            return run.next_line()

    reported, fixed = reported_and_fixed("celery_lock_without_expiry.py", tmp_path)
    assert next_run(reported) == "skipped SUCCESS"
    assert next_run(fixed) == "recounted SUCCESS"

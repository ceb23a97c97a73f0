"""LRT401: the transaction goes on until the worker has run every job that was sent so far."""

from prerequisites import need_command, need_gem, need_module
from servers import postgres_server, redis_server
from specimens import reported_and_fixed


def outcome(specimen, driver):
    with (
        postgres_server() as host,
        redis_server(specimen.folder) as url,
        specimen.start(driver, PGHOST=host, REDIS_URL=url) as run,
    ):
        return run.next_line()


def test_celery_with_django(tmp_path):
    for name in ("celery", "django", "psycopg"):
        need_module(name)
    specimens = reported_and_fixed("celery_enqueue_before_commit.py", tmp_path)
    outcomes = [outcome(each, "run_celery_in_transaction.py") for each in specimens]
    assert outcomes == ["missed", "found"]


def test_sidekiq_with_active_record(tmp_path):
    need_command("sidekiq")
    need_gem("activerecord")
    need_gem("pg")
    specimens = reported_and_fixed("sidekiq_enqueue_before_commit.rb", tmp_path)
    outcomes = [outcome(each, "run_sidekiq_in_transaction.rb") for each in specimens]
    assert outcomes == ["missed", "found"]

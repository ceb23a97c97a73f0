"""LRT2: a signal, a cancellation or a timeout cannot end a wait."""

import signal
import socket

import pytest
from prerequisites import need_gem, need_module
from processes import HUNG_AFTER, PATIENCE
from servers import LOOPBACK, calling_silent_ledger, redis_server, silent_ledger
from specimens import assert_hangs_until_fixed, reported_and_fixed


@pytest.mark.parametrize(
    ("name", "need"), [("grpc_under_mask.py", need_module), ("grpc_under_mask.rb", need_gem)]
)
def test_grpc_call_under_a_mask_is_deaf_to_sigterm(name, need, tmp_path):
    need("grpc")
    reported, fixed = reported_and_fixed(name, tmp_path)
    with calling_silent_ledger(reported) as run:
        run.terminate()
        assert run.is_hung()
    with calling_silent_ledger(fixed) as run:
        run.terminate()
        assert run.exit_status() == -signal.SIGTERM


def check_health(run, timeout):
    with socket.create_connection((LOOPBACK, int(run.next_line())), PATIENCE) as connection:
        connection.settimeout(timeout)
        return connection.recv(100)


def test_grpc_call_on_a_loop_stalls_its_other_work(tmp_path):
    reported, fixed = reported_and_fixed("grpc_on_loop.py", tmp_path)
    with calling_silent_ledger(reported) as run, pytest.raises(TimeoutError):
        check_health(run, HUNG_AFTER)
    with calling_silent_ledger(fixed) as run:
        assert check_health(run, PATIENCE) == b"healthy"


def test_lazy_call_in_a_thread_still_stalls_the_loop_that_reads_it(tmp_path):
    need_module("redis")
    reported, fixed = reported_and_fixed("stream_from_thread.py", tmp_path)
    with redis_server(reported.folder) as url:
        with reported.start(REDIS_URL=url) as run:
            assert run.next_line() == "waiting"
            assert run.is_hung()
        with fixed.start(REDIS_URL=url) as run:
            assert [run.next_line(), run.next_line()] == ["waiting", "subscribe"]


def test_grpc_call_outlasts_an_asyncio_timeout(tmp_path):
    reported, fixed = reported_and_fixed("grpc_under_timeout.py", tmp_path)
    with calling_silent_ledger(reported) as run:
        assert run.is_hung()
    # On a busy machine the timeout may fire before the call arrives, so do not wait for that.
    with silent_ledger(tmp_path) as (_, address):
        assert fixed.output(LEDGER=address) == "timed out"


def test_timeout_under_a_mask_never_fires(tmp_path):
    assert_hangs_until_fixed("timeout_under_mask.rb", tmp_path, ending="timed out")


def test_wait_under_a_shield_outlasts_cancellation(tmp_path):
    need_module("trio")
    assert_hangs_until_fixed("wait_under_shield.py", tmp_path, ending="cancelled")


def test_request_with_no_timeout_stops_a_celery_worker(tmp_path):
    need_module("celery")
    need_module("requests")
    reported, fixed = reported_and_fixed("celery_unbounded_wait.py", tmp_path)
    driver = "run_celery_on_silent_peer.py"
    with redis_server(reported.folder) as url, reported.start(driver, REDIS_URL=url) as run:
        assert run.next_line() == "called"
        assert run.is_hung()
    with redis_server(fixed.folder) as url, fixed.start(driver, REDIS_URL=url) as run:
        assert [run.next_line(), run.next_line()] == ["called", "failed"]


def test_coroutine_that_is_not_awaited_does_nothing(tmp_path):
    reported, fixed = reported_and_fixed("unawaited_commit.py", tmp_path)
    assert reported.output(PYTHONWARNINGS="ignore") == "saved: 0"
    assert fixed.output() == "saved: 1"

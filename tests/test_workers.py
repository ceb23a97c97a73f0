import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from job_samples import PYTHON, SPREAD, SPREAD_FINDINGS

from lint_retry.engine import pool


def test_the_output_is_the_same_for_any_number_of_workers(project):
    project.write(SPREAD | {"inner/Gemfile": "", "inner/a.py": PYTHON, "broken.py": "("})
    alone = project.lint("--no-cache", "--jobs=1")
    assert alone.status == 1
    assert project.lint("--jobs=3") == alone


def test_checked_code_is_never_imported(project):
    trap = "open('imported', 'w')\n"
    project.write(dict.fromkeys(["queue.py", "libcst.py", "json.py", "tomllib.py"], trap))
    project.write({"a.py": PYTHON})
    assert project.spawn("lint-retry", "-n", "--jobs=2").status == 1
    assert project.spawn("python", "-m", "lint_retry", "-n", "--jobs=2").status == 1
    assert not os.path.exists("imported")


def test_a_dead_worker_costs_only_its_file(project, monkeypatch):
    def perform(worker, view, task, real=pool._Worker.perform):
        if (task.action, task.path) == ("check", "a.py"):
            worker.process.kill()
            worker.process.wait()
        return real(worker, view, task)

    monkeypatch.setattr(pool._Worker, "perform", perform)
    project.write(dict.fromkeys(["a.py", "b.py", "c.py", "d.py"], PYTHON))
    status, out, err = project.lint("--jobs=2")
    assert (status, out.count("warning[LRT101]")) == (2, 3)
    assert err.startswith("lint-retry: internal error: a.py: ")
    assert err.endswith("its worker process ended with status -9\n")


@pytest.mark.parametrize("python", ["/nowhere/python", "/bin/false"])
def test_without_workers_the_work_is_still_done(project, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    project.write(SPREAD)
    assert project.found("--jobs=2") == SPREAD_FINDINGS


def running_in_group(group):
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, member_of = file.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        found += [file] if member_of == str(group) and state != "Z" else []
    return len(found)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("jobs", "send", "number", "status"),
    [
        (2, os.killpg, signal.SIGINT, 130),
        (2, os.kill, signal.SIGINT, 130),
        (1, os.kill, signal.SIGINT, 130),
        (2, os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_an_interrupted_run_is_quiet_and_leaves_no_worker(
    project, cache_dir, jobs, send, number, status
):
    project.write({f"job_{each}.py": f"x = {each}\n" + PYTHON * 20 for each in range(300)})
    with subprocess.Popen(
        [sys.executable, "-m", "lint_retry", f"--jobs={jobs}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell that runs the tests in the background has them ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: any(cache_dir.iterdir()))
        assert running_in_group(process.pid) == (3 if jobs == 2 else 1)
        send(process.pid, number)
        assert (*process.communicate(timeout=30), process.returncode) == (b"", b"", status)
    wait_until(lambda: not running_in_group(process.pid))
    assert len(project.found("job_0.py")) == 20

"""What the marks of the lock fixtures cannot say: severities and causes."""

import pytest

LEAK = """\
import threading

import redis
import requests

LOCK = {lock}

def check(order):
    if not order:
        raise ValueError

def place(order):
    LOCK.acquire()
    {work}
    LOCK.release()
"""

AGAIN = """\
import threading

LOCK = threading.Lock()

def count():
    with LOCK:
        return 1

def report():
    with LOCK:
        return count()
"""


@pytest.mark.parametrize(
    ("lock", "work", "severity"),
    [
        ("threading.Lock()", "check(order)", "error"),
        ("threading.Lock()", "requests.get(order, timeout=5)", "error"),
        ("threading.Lock()", "if order: return", "error"),
        ("threading.Lock()", "order.send(1)", "warning"),
        ("redis.Redis().lock('a', timeout=60)", "check(order)", "warning"),
    ],
)
def test_a_leak_is_an_error_only_where_it_is_shown_and_lasts(project, lock, work, severity):
    project.write({"a.py": LEAK.format(lock=lock, work=work)})
    assert [(each["code"], each["severity"]) for each in project.json()] == [("LRT305", severity)]


def test_a_comment_at_the_inner_acquire_dismisses_the_deadlock(project):
    project.write({"a.py": AGAIN})
    assert project.found() == ["a.py:11 LRT303"]
    project.write({"a.py": AGAIN.replace("LOCK:", "LOCK:  # lint-retry: ignore[LRT303]", 1)})
    assert project.found() == []

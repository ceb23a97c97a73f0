"""A suggested edit is right, or there is none. Each case gives the text to expect, or None."""

from textwrap import indent

import pytest
from fixed_code import UNSAFE, edited


def assert_edit(project, name, text, expected):
    result = edited(project, name, text)
    assert result is None if expected is None else expected in (result or "")


def python(header, body, depth=1):
    return f"{header}\n{indent(body, '    ' * depth)}\n"


TASK = """\
from contextlib import suppress
from celery import shared_task
import gateway
@shared_task(autoretry_for=(ConnectionError,))
def charge(order):"""
WORKER = "class WorkerSettings: functions = [f]\n"
TRY = "try:\n    gateway.charge(order)\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (TRY + "except Exception as e:\n    return {'why': str(e)}", "as e:\n        raise\n"),
        (TRY + "except Exception: return undo(order)", "Exception: undo(order); raise\n"),
        (TRY + "except Exception:\n    return (  # why\n        1)", "# why\n        raise\n"),
        (
            TRY + "except Exception:\n    if order: return 1\n    else: return undo()",
            "if order: raise\n        else: undo(); raise\n",
        ),
        (
            TRY + "except(KeyError, ConnectionError) as e:\n    print(e)",
            "except KeyError as e:\n        print(e)\n    except ConnectionError as e:\n",
        ),
        (
            TRY + "except (KeyError,  # a\n        ConnectionError):  # b\n    pass",
            "    except (KeyError,  # a\n            ConnectionError):  # b\n        raise\n",
        ),
        (
            "with suppress(\n    Exception,  # why\n):\n    gateway.charge(order)",
            "(order):\n    # why\n    gateway.charge(order)\n",
        ),
        ("with suppress(KeyError, OSError): gateway.charge(order)", "suppress(KeyError): gateway"),
        ("with open(order) as f, suppress(Exception):\n    gateway.charge(f)", None),
        (
            TRY + "finally:\n    gateway.close()\n    return 1",
            "        gateway.close()\n    return 1\n",
        ),
        (
            "for _ in range(3):\n    try:\n        return gateway.charge(order)\n"
            "    except Exception:\n        print('again')",
            None,
        ),
    ],
)
def test_python_swallows(project, body, expected):
    assert_edit(project, "a.py", python(TASK, body), expected)


JOB = "class Job\n  include Sidekiq::Job\n  def perform(id)\n{}\n  end\nend\n"
RESCUE = "Gateway.charge(id)\nrescue => e\n  "


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Gateway.charge(id) rescue Db.rollback", "rescue (Db.rollback; raise)\n"),
        ("Gateway.charge(id) rescue warn(<<~A)\n  no\nA", "(warn(<<~A); raise)\n"),
        (RESCUE + "return false, Db.rollback", "[false, Db.rollback]\n      raise\n"),
        (RESCUE + "{ error: e.message }", "=> e\n      raise\n"),
        (RESCUE + "warn(<<~A, <<~B)\n  a\n  A\n  b\n  B", "  B\n      raise\n"),
        (RESCUE + "warn(e) and return", None),
        ("id && suppress(StandardError) { @a || Gateway.charge(id) }", "&& (@a || Gateway"),
        ("Rails.error.handle { Gateway.charge(id) }", None),
    ],
)
def test_ruby_swallows(project, body, expected):
    assert_edit(project, "a.rb", JOB.format(indent(body, "    ")), expected)


def test_rescue_from_is_moved_and_never_made_to_raise(project):
    text = """
        class Job < ActiveJob::Base
          # Twice is enough.
          retry_on StandardError, attempts: 2
          # Tell the tracker.
          rescue_from(StandardError) { |error| Sentry.capture_exception(error) }
          def perform(id) = Gateway.charge(id)
        end
    """
    assert_edit(project, "a.rb", text, "(error) }\n  # Twice is enough.\n  retry_on")


MASKED = """\
import signal, subprocess, pymysql, redis
def main(command, options):
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("subprocess.run(command)", "run(command, timeout=5)"),
        ("subprocess.run((command))", "run((command), timeout=5)"),
        ("subprocess.run(a for a in command)", "run((a for a in command), timeout=5)"),
        ("subprocess.run(\n    command,  # why\n)", "  # why\n        timeout=5,\n    )"),
        ("subprocess.run(command, timeout=None)", "timeout=5)"),
        ("subprocess.getoutput(command)", None),
        ("options = pymysql.connect(read_timeout=1e3); options.commit()", "read_timeout=5)"),
        ("cursor: pymysql.cursors.Cursor = options\ncursor.execute(command)", None),
        ("redis.Redis().blpop('jobs')", "timeout=1)"),
    ],
)
def test_python_limits(project, body, expected):
    assert_edit(project, "a.py", python(MASKED, body), expected)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("Thread.new { work }.join", ".join(5)"),
        ("Redis.new.blpop key(1)", "key(1), timeout: 5"),
        ("Thread.new { work }.value", None),
        ("Net::HTTP.get(uri)", None),
    ],
)
def test_ruby_limits(project, call, expected):
    text = f"def run(uri)\n  Thread.handle_interrupt(Object => :never) do\n    {call}\n  end\nend\n"
    assert_edit(project, "a.rb", text, expected)


def test_no_flag_applies_a_placeholder(project):
    text = python(MASKED, "subprocess.run(command)")
    project.write({"a.py": text})
    assert project.lint(*UNSAFE).status == 1
    assert project.read("a.py") == text


ON_LOOP = (
    "import asyncio, threading, time, redis, requests\nLOCK = threading.Lock()\nasync def f(url):"
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "return (requests.get(url)\n    .json())",
            "((await asyncio.to_thread(requests.get, url))\n",
        ),
        ("requests.get(\n    url,\n)", "to_thread(\n        requests.get,\n        url,\n    )"),
        ("requests.Session().get(url)", "to_thread(lambda: requests.Session().get(url))"),
        ("time.sleep(2)", "await asyncio.sleep(2)"),
        ("with LOCK:\n    requests.get(url)", None),
        ("for each in redis.Redis().pubsub().listen(): print(each)", None),
        ("return list(redis.Redis().scan_iter())", None),
        ("return sum(requests.get(each).ok for each in url)", None),
    ],
)
def test_calls_moved_off_the_loop(project, body, expected):
    assert_edit(project, "a.py", python(ON_LOOP, body), expected)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('"""Text."""\nimport time', '"""Text."""\nimport asyncio\nimport time\n'),
        (
            "from __future__ import annotations\nimport abc\nimport time",
            "abc\nimport asyncio\nimport t",
        ),
        (
            "import time\nimport gevent.monkey\ngevent.monkey.patch_all(time=False)",
            ")\nimport asyncio\n",
        ),
        ("import time\nasyncio = None", "import asyncio as asyncio_\n"),
        ("import time\nif False:\n    import asyncio", "await asyncio_.sleep(2)"),
    ],
)
def test_imports(project, header, expected):
    text = python(f"{header}\nimport psycopg2\nasync def f():", "time.sleep(2)\npsycopg2.connect()")
    assert_edit(project, "a.py", text, expected)


@pytest.mark.parametrize(
    ("lock", "body", "expected"),
    [
        (
            "Lock()",
            "with GUARD:\n    await items",
            "asyncio.Lock()\nasync def f(items):\n    async with",
        ),
        ("RLock()", "with GUARD:\n    await items", None),
        ("Condition(threading.Lock())", "with GUARD:\n    await items", None),
        ("Lock()", "with open('a') as f, GUARD:\n    f.read()\n    await items", None),
        ("Lock()", "with GUARD:\n    for a in items, 1: yield a", "snapshot = list((items, 1))\n"),
        ("Lock()", "with GUARD:\n    for a in iter(items.get, None): yield a", None),
        ("Lock()", "with GUARD:\n    for a in items.listen(): yield a", None),
        ("Lock()", "with GUARD:\n    for a in items.keys(): yield a", "list(items.keys())"),
        ("Lock()", "with GUARD:\n    for a in(items): yield a", "for a in snapshot: yield a"),
    ],
)
def test_locks(project, lock, body, expected):
    header = f"import threading\nGUARD = threading.{lock}\nasync def f(items):"
    assert_edit(project, "a.py", python(header, body), expected)


@pytest.mark.parametrize("iterated", [" items", "(items)", "[*items]"])
def test_what_a_generator_delegates_to_is_copied_under_the_lock(project, iterated):
    header = "import threading\nGUARD = threading.Lock()\ndef f(items):"
    text = python(header, f"with GUARD:\n    yield from{iterated}")
    result = edited(project, "a.py", text) or ""
    assert "        snapshot = list(" in result
    assert result.endswith("\n    yield from snapshot\n")


@pytest.mark.parametrize(
    ("decorator", "expected"),
    [
        ("shared_task(retry=True)", None),
        ("shared_task(auto_retry_for=(OSError,))", "(autoretry_for=(OSError,))"),
        ("RedisHuey().task(autoretry_for=(OSError,))", None),
        ("RedisHuey().task(max_retries=2)", "(retries=2)"),
    ],
)
def test_an_option_is_renamed_only_if_its_value_suits(project, decorator, expected):
    header = f"from celery import shared_task\nfrom huey import RedisHuey\n@{decorator}\ndef f(a):"
    assert_edit(project, "a.py", python(header, "a.charge()"), expected)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("class Failed(Exception): ...\n", "", "(ConnectionError, Failed)"),
        ("", "class Failed(Exception): ...\n", "except ConnectionError:\n        raise\n"),
    ],
)
def test_a_class_is_listed_only_where_it_is_bound(project, before, after, expected):
    body = TRY + "except ConnectionError:\n    raise Failed(order)"
    assert_edit(project, "a.py", before + python(TASK, body) + after, expected)


def test_a_returned_request_is_raised_with_its_parentheses(project):
    text = python("from arq import Retry\nasync def f(a):", "return (Retry())") + WORKER
    assert_edit(project, "a.py", text, "raise (Retry())")


def test_a_job_with_one_try_is_not_told_to_retry(project):
    text = python("import arq, gateway\nasync def f(order):", TRY + "except Exception:\n    pass")
    text += "class Worker: cron_jobs = [arq.cron(f, minute=0)]\n"
    assert_edit(project, "a.py", text, "        raise\n")


IMPORTER = """\
class Order < ApplicationRecord; end
class ReceiptJob
  include Sidekiq::Job
  def perform(id) = Order.find(id).mail
end
class Importer
  def call(rows)
    Order.transaction do
      {}
    end
  end

  def place(row)
    @order = Order.create!(row)
    ReceiptJob.perform_async(@order.id)
  end
end
"""
PLACE = "{0} = Order.create!(row); ReceiptJob.perform_async({0}.id)"


@pytest.mark.parametrize(
    ("body", "has_edit"),
    [
        ("place(rows.first)", True),
        ("rows.each { |row| place(row) }", False),
        (f"rows.each {{ |row| {PLACE.format('order')} }}", True),
        (f"rows.each {{ |row| {PLACE.format('@order')} }}", False),
        (f"order = nil; rows.each {{ |row| {PLACE.format('order')} }}", False),
        (f"row = rows.first; {PLACE.format('@order')}; @order = nil", False),
    ],
)
def test_a_commit_hook_must_send_the_same_record(project, body, has_edit):
    project.write({"Gemfile.lock": "GEM\n  specs:\n    activerecord (7.2.1)\n"})
    expected = "after_all_transactions_commit" if has_edit else None
    assert_edit(project, "importer.rb", IMPORTER.format(body), expected)

"""Which fixes are automatic. Each case takes one thing away from a proof."""

import pytest
from fixed_code import fixes
from output_samples import TASKS, at, fix

from lint_retry.rules.registry import rule

TASK = """\
import logging

from celery import shared_task

import gateway

log = logging.getLogger(__name__)


@shared_task(autoretry_for=(ConnectionError,))
def charge(order):
    try:
        gateway.charge(order)
    except Exception as error:
        log.exception("no charge: %s", error)
"""
JOB = """\
class ChargeJob
  include Sidekiq::Job
  sidekiq_options retry: 5

  def perform(order)
    Gateway.charge(order)
  rescue => e
    logger.error(e.message)
  end
end
"""
HOLDER = """\
import asyncio

GUARD = asyncio.Lock()


async def flush(store):
    await GUARD.acquire()
    await store.flush()
    GUARD.release()
"""
DELAYED = """\
Sidekiq::Extensions.enable_delay!

class Order
  def charge_later = delay(retry: 5).charge

  def charge
    Gateway.charge(self)
  rescue => e
    logger.error(e.message)
  end
end
"""
ENQUEUED = """\
import logging

from rq import Queue, Retry

import gateway


class Order:
    def charge_later(self):
        Queue().enqueue(self.charge, retry=Retry(max=5))

    def charge(self):
        try:
            gateway.charge(self)
        except Exception:
            logging.exception("no charge")
"""
FILES = {"tasks.py": TASK, "job.rb": JOB, "holder.py": HOLDER}
LOGGING = 'log.exception("no charge: %s", error)'


def verdict(project, files):
    """None for an automatic fix, and otherwise what the suggestion says to check."""
    project.write(files)
    found = fixes(project)[0]
    check = found["message"].partition("; check that ")[2]
    assert (found["applicability"] == "suggested") == bool(check)
    return check or None


WAITING = """\
class ShipJob < ActiveJob::Base
  retry_on Net::OpenTimeout, wait: :exponentially_longer{condition}
  def perform(order) = order.ship!
end
"""
OWN_GEM = "PATH\n  remote: .\n  specs:\n    ships (1.0.0)\n\n"


@pytest.mark.parametrize(
    ("own", "condition", "is_automatic"),
    [("", "", True), (OWN_GEM, "", False), ("", " if Rails.version < '7.1'", False)],
)
def test_a_wait_is_renamed_only_for_one_version(project, own, condition, is_automatic):
    lock = f"{own}GEM\n  specs:\n    activejob (7.2.1)\n"
    project.write({"Gemfile.lock": lock, "job.rb": WAITING.format(condition=condition)})
    assert (fixes(project)[0]["applicability"] == "automatic") == is_automatic


@pytest.mark.parametrize(
    ("way_out", "is_automatic"),
    [
        ("raise ValueError('empty')", True),
        ("return store", True),
        ("raise ValueError(f'{store} is empty')", False),
        ("return repr(store)", False),
    ],
)
def test_nothing_is_formatted_under_a_lock_that_was_released(project, way_out, is_automatic):
    early = f"    if store.is_empty:\n        GUARD.release()\n        {way_out}\n    await store"
    project.write({"holder.py": HOLDER.replace("    await store", early)})
    [found] = fixes(project)
    assert (found is not None and found["applicability"] == "automatic") == is_automatic


def test_a_plain_swallow_is_fixed_in_both_languages(project):
    project.write({"tasks.py": TASK, "job.rb": JOB})
    out = project.lint().out
    assert "2 can be fixed with --fix" in out
    assert "safe to run twice" in out
    assert project.lint("--fix").status == 0
    assert project.read("tasks.py") == TASK + "        raise\n"
    assert project.read("job.rb") == JOB.replace("message)\n", "message)\n    raise\n")


@pytest.mark.parametrize(
    ("name", "old", "new", "check"),
    [
        ("tasks.py", LOGGING, "pass", None),
        ("tasks.py", LOGGING, "return\n    order.save()", None),
        ("tasks.py", LOGGING, "return False\n    order.save()", "value"),
        ("tasks.py", "    gateway.charge", "    return gateway.charge", "value"),
        ("tasks.py", LOGGING, f"{LOGGING}\n    return None", None),
        ("tasks.py", LOGGING, f"{LOGGING}\n    seen.discard(order)", "skipped"),
        ("tasks.py", LOGGING, f"{LOGGING}\n    finally:\n        gateway.close()", "around"),
        ("tasks.py", LOGGING, f"{LOGGING}\n        # The nightly run covers it.", "comment"),
        ("tasks.py", "    except", "    # Never raise.\n    except", "comment"),
        ("tasks.py", LOGGING, "return {'ok': False}", "value"),
        ("tasks.py", LOGGING, "order.refund()", "every attempt"),
        ("tasks.py", LOGGING, "gateway.release(order)", "every attempt"),
        ("tasks.py", LOGGING, "gateway.Chat.post('the charge did not go')", "every attempt"),
        ("tasks.py", LOGGING, "order.state = 'failed'", "every attempt"),
        ("tasks.py", LOGGING, "if order: gateway.audit.delay(order)", "every attempt"),
        ("tasks.py", "def charge", "@gateway.atomic\ndef charge", "around"),
        ("tasks.py", "except Exception", "except* Exception", "reaches a retry"),
        ("tasks.py", "autoretry_for=(ConnectionError,)", "", "meant to fail"),
        ("job.rb", "logger.error(e.message)", "", None),
        ("job.rb", "\n  rescue => e\n    logger.error(e.message)", " rescue nil", None),
        ("job.rb", "  sidekiq_options retry: 5\n", "", "meant to fail"),
        ("job.rb", "message)\n", "message)\n    # Do not raise.\n", "comment"),
        ("job.rb", "message)\n", "message)\n=begin\nDo not raise.\n=end\n", "comment"),
        ("job.rb", "message)\n", "message)\n  ensure\n    File.delete(order)\n", "around"),
        ("job.rb", "logger.error(e.message)", "@order.refund", "every attempt"),
        ("job.rb", "logger.error(e.message)", "Gateway.release(order)", "every attempt"),
        ("job.rb", "logger.error(e.message)", "ENV.delete('TOKEN')", "every attempt"),
        ("job.rb", "logger.error(e.message)", "Gateway.wipe if order.env == 'test'", "ruled out"),
        ("job.rb", "  def perform", "  def self.now(a) = new.perform(a)\n  def perform", "callers"),
        ("holder.py", "", "", None),
        ("holder.py", "    await store", "    if store.is_empty: return\n    await store", "keep"),
        ("holder.py", "store.flush()", "store.flush(GUARD)", "keep"),
    ],
)
def test_the_code_around_decides(project, name, old, new, check):
    assert old in FILES[name]
    found = verdict(project, {name: FILES[name].replace(old, new)})
    assert check in (found or "") if check else found is None


REPORTERS = """
def undo(mode):
    if mode == "refund": gateway.refund()
class Failure:
    def __init__(self, mode): undo(mode)
class Reporter:
    def report(self, mode): log.error(mode)
class Refunder(Reporter):
    def report(self, mode): undo(mode)
def tell(reporter: Reporter, mode): reporter.report(mode)
"""


@pytest.mark.parametrize("call", ["undo('log')", "Failure('log')", "tell(order.reporter, 'log')"])
def test_no_proof_rests_on_a_branch_that_is_ruled_out(project, call):
    assert "ruled out" in verdict(project, {"tasks.py": TASK.replace(LOGGING, call) + REPORTERS})


@pytest.mark.parametrize(
    ("name", "other", "text", "is_automatic"),
    [
        ("tasks.py", "a.py", "from tasks import charge\ncharge.delay(1)", True),
        ("tasks.py", "a.py", "import tasks\ntasks.charge.apply_async((1,))", True),
        ("tasks.py", "a.py", "def charge(): ...\ncharge()\nprint('no charge')", True),
        ("tasks.py", "a.py", "from tasks import charge\ncharge.delay(1)\ncharge(1)", False),
        ("tasks.py", "a.py", "from tasks import log, charge as pay\npay(1)", False),
        ("tasks.py", "a.py", "from tasks import charge\nHANDLERS = [charge]", False),
        ("tasks.py", "a.py", "import tasks\ngetattr(tasks, 'charge')(1)", False),
        ("tasks.py", "a.py", "def pay(module): module.charge(1)", False),
        ("tasks.py", "test_a.py", "from tasks import *\ndef test(): charge(1)", False),
        ("job.rb", "a.rb", "ChargeJob.set(queue: :low).perform_async(1)", True),
        ("job.rb", "a.rb", "ChargeJob.perform_async(1)\nChargeJob.new.perform(1)", False),
        ("job.rb", "a.rb", "class Kind < ChargeJob\n  def run = perform(1)\nend", False),
        ("holder.py", "z.py", "from holder import GUARD\nprint(GUARD.locked())", True),
        ("holder.py", "z.py", "from holder import GUARD\ndef undo(): GUARD.release()", False),
    ],
)
def test_a_mention_in_another_file_decides_even_through_the_cache(
    project, name, other, text, is_automatic
):
    project.write({name: FILES[name], other: ""})
    assert project.json(name)[0]["fix"]["applicability"] == "automatic"
    project.write({other: text + "\n"})
    [finding] = project.json("--strict", name)
    assert (finding["fix"]["applicability"] == "automatic") == is_automatic
    assert project.json(name) in ([finding], [])


@pytest.mark.parametrize(
    ("name", "model", "other", "call"),
    [
        ("order.rb", DELAYED, "a.rb", "current_order.charge\n"),
        ("order.py", ENQUEUED, "a.py", "def pay(request): request.order.charge()\n"),
    ],
    ids=["delayed", "enqueued"],
)
def test_a_sent_method_may_be_called_where_its_class_is_not_named(
    project, name, model, other, call
):
    assert verdict(project, {name: model}) is None
    assert "callers" in verdict(project, {other: call})


def test_a_warning_has_no_automatic_fix():

    span = at(TASKS, "try:")
    for code, doubts in (("LRT102", ()), ("LRT101", ("it is test code",))):
        found = rule(code).finding(span, "", help="", anchor="", fix=fix((span, "")), doubts=doubts)
        assert found.fix.applicability == "suggested"


def test_libcst_is_loaded_only_to_build_an_edit(project):
    code = "import sys, lint_retry; lint_retry.check_paths(); print('libcst' in sys.modules)"
    project.write({"tasks.py": TASK + "        raise\n", "job.rb": JOB})
    assert project.spawn("python", "-c", code).out == "False\n"
    project.write({"tasks.py": TASK})
    assert project.spawn("python", "-c", code).out == "True\n"


OWN_WAYS = """\
import celery, django_rq, rq
def job(function):
    return django_rq.job(function, retry=rq.Retry(max=2))
def enqueue(function):
    return function() if EAGER else rq.Queue().enqueue(function, retry=rq.Retry(max=2))
def queued(function):
    def delay():
        return function() if EAGER else rq.Queue().enqueue_call(function, retry=rq.Retry(max=2))
    function.delay = delay
    return function
def alone(function):
    def run():
        lock.take()
        function()
        lock.give()
    return run
class Shop(celery.Celery):
    def nightly(self, **options):
        def decorate(function):
            function = alone(function)
            return self.task(function, **options)
        return decorate
app, plain = Shop(), celery.Celery()
"""


@pytest.mark.parametrize(
    ("above", "below", "applicability"),
    [
        ("@plain.task(autoretry_for=(Exception,))", "", "automatic"),
        ("", "rq.Queue().enqueue(charge, retry=rq.Retry(max=2))", "automatic"),
        ("@app.nightly(autoretry_for=(Exception,))", "", "suggested"),
        ("import tenacity\n@tenacity.retry(reraise=True)", "", "suggested"),
        ("@queued", "", "suggested"),
        ("", "enqueue(charge)", "suggested"),
        ("", "made = job(charge)\nmade()", "suggested"),
        ("", "made = plain.task(charge, autoretry_for=(Exception,))\nmade()", "suggested"),
    ],
)
def test_a_raise_is_automatic_only_where_the_library_itself_runs_the_job(
    project, above, below, applicability
):
    body = "    try:\n        gateway.charge()\n    except Exception:\n        pass\n"
    project.write({"tasks.py": f"{OWN_WAYS}{above}\ndef charge():\n{body}{below}\n"})
    assert [each["fix"]["applicability"] for each in project.json()] == [applicability]

"""Jobs that a project's own decorator makes, and Ruby jobs that have a part in a gem."""

from textwrap import indent

import pytest

DECORATORS = """
import logging, vendor
from functools import partial, wraps
from celery import shared_task

def retried(tries):
    return shared_task(autoretry_for=(Exception,), max_retries=tries)

def optional(work=None, *, tries=1):
    if work is None:
        return partial(optional, tries=tries)
    return retried(tries)(work)

def starred(*args, **options):
    if len(args) == 1 and callable(args[0]):
        return shared_task(args[0])
    return lambda work: shared_task(**options)(work)

def switched(is_on=False):
    def decorate(work):
        return retried(5)(work) if is_on else shared_task(work)
    return decorate

def graded(grade):
    def decorate(work):
        match grade:
            case "vital" | "urgent":
                return retried(3)(work)
        return shared_task(work)
    return decorate

class Lane:
    def __init__(self, tries):
        self.tries = tries

    def __call__(self, work=None, *, tries=None):
        if not work:
            return lambda work: self.build(work=work, tries=tries)
        return self.build(work=work, tries=self.tries)

    def build(self, *, work, tries):
        def run(*args):
            return work(*args)
        return retried(tries)(wraps(work)(run))

    def once(self, work):
        return self.build(work=work, tries=0)

class Holder:
    def __init__(self, work):
        self.work = work
        self.task = retried(6)(self.run)

    def run(self):
        return self.work()

class Maker:
    def __new__(cls, work):
        return retried(7)(work)

slow = Lane(2)
preset = partial(shared_task, autoretry_for=(Exception,), max_retries=8)
"""

WRAPPER = """
import contextlib, vendor
from celery import shared_task

def patient(work):
    def run():
        with contextlib.suppress(OSError):
            work()
    return run

def job(work):
    {decorator}
    def run():
{body}
    {ending}

@job
def charge(): ...
"""

SWALLOW = """
try:
    vendor.pay()
except Exception:
    logging.exception("failed")
"""


def decorated(decorator, body="..."):
    task = f"from jobs import *\n\n@{decorator}\ndef charge():\n{indent(body, '    ')}\n"
    return {"jobs.py": DECORATORS, "tasks.py": task}


def wrapped(body="return work()", decorator="", ending="return shared_task(run)"):
    parts = {"body": indent(body, " " * 8), "decorator": decorator, "ending": ending}
    return {"tasks.py": WRAPPER.format(**parts)}


@pytest.mark.parametrize(
    ("decorator", "attempts"),
    [
        ("optional", 2),
        ("optional(tries=3)", 4),
        ("starred", 1),
        ("starred(autoretry_for=(Exception,))", 4),
        ("switched()", 1),
        ("switched(True)", 6),
        ("switched(vendor.flag())", None),
        ("graded('urgent')", 4),
        ("graded('idle')", 1),
        ("slow", 3),
        ("slow(tries=4)", 5),
        ("slow.once", 1),
        ("Lane(9)", 10),
        ("Holder", 7),
        ("Maker", 8),
        ("preset", 9),
        ("preset(max_retries=1)", 2),
    ],
)
def test_a_projects_decorator_makes_a_job_however_it_is_written(project, decorator, attempts):
    project.write(decorated(decorator))
    jobs = [job for job in project.json("--list-jobs") if job["filename"].endswith("tasks.py")]
    assert [(job["name"], job["attempts"]) for job in jobs] == [("charge", attempts)]


@pytest.mark.parametrize(
    ("decorator", "hidden"), [("slow", "Lane.build.run"), ("Holder", "Holder.run")]
)
def test_the_wrapper_of_a_decorator_class_is_not_listed(project, decorator, hidden):
    files = decorated(decorator)
    files["jobs.py"] = DECORATORS.replace("retried(tries)(wraps(work)(run))", "shared_task(run)")
    files["jobs.py"] = files["jobs.py"].replace("retried(6)", "shared_task")
    project.write(files)
    names = [job["name"] for job in project.json("--list-jobs")]
    assert "charge" in names
    assert hidden not in names


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (wrapped(), [1, False, "none"]),
        (wrapped("try: work()\nexcept OSError: raise"), [1, False, "none"]),
        (wrapped("with vendor.context(): work()"), [1, False, "none"]),
        (wrapped("try: work()\nexcept OSError: vendor.again()"), [None] * 3),
        (wrapped("with contextlib.suppress(OSError): work()"), [None] * 3),
        (wrapped(decorator="@vendor.again"), [None] * 3),
        (wrapped(ending="return shared_task(patient(work))"), [None] * 3),
        (wrapped(ending="return shared_task(vendor.again(run))"), [None] * 3),
        (wrapped(ending="task = shared_task(run); task.time_limit = 5; return task"), [None] * 3),
    ],
)
def test_a_wrapper_that_is_not_understood_gives_no_default(project, files, expected):
    project.write(files)
    [job] = project.json("--list-jobs")
    assert [job["attempts"], job["manual_retry"], job["time_limit"]] == expected


@pytest.mark.parametrize(
    ("decorator", "is_fixed"),
    [("retried(3)", True), ("slow", False), ("slow(tries=3)", False), ("Holder", False)],
)
def test_a_raise_under_a_wrapper_is_not_automatic(project, decorator, is_fixed):
    files = decorated(decorator, SWALLOW)
    project.write(files)
    assert [each["code"] for each in project.json()] == ["LRT101"]
    assert (project.json("--fix") == []) is is_fixed


MAILER = "class Receipts < Post::Letter\n  def paid = mail\nend"
POSTING = "\nclass Outbox\n  def self.post(mail) = mail.deliver_later\nend"
POLL = "class Poll < ActiveJob::Base\n  include Machine\nend\nclass Scan < Poll\nend"
CARRIER = "class Carrier < ActionMailer::MailDeliveryJob\nend"


@pytest.mark.parametrize(
    ("classes", "use", "names"),
    [
        (MAILER, "Receipts.paid.deliver_later", ["Receipts"]),
        (MAILER, "Receipts.with(id: 1).paid.deliver_later", ["Receipts"]),
        (MAILER.replace("Letter", "Mailer") + POSTING, "Outbox.post(Receipts.paid)", ["Receipts"]),
        (MAILER, "Receipts.paid.deliver_now", []),
        (MAILER, "Receipts.new.paid.deliver_later", []),
        (POLL, "run_with(Scan)", ["Scan"]),
        (POLL, "", []),
        (CARRIER, "config.action_mailer.delivery_job = 'Carrier'", ["Carrier"]),
        (
            CARRIER,
            "class Post < ActionMailer::Base\n  self.delivery_job = Carrier\nend",
            ["Carrier"],
        ),
        (CARRIER, "", []),
    ],
)
def test_a_class_with_a_part_in_a_gem_is_a_job_where_it_is_used(project, classes, use, names):
    project.write({"lib/classes.rb": classes, "config/application.rb": use})
    assert [job["name"] for job in project.json("--list-jobs")] == names


@pytest.mark.parametrize(
    ("base", "use", "names"),
    [
        ("Struct.new(:id)", "", ["PurgeJob#perform"]),
        ("Vendor::Command", "", ["PurgeJob#perform"]),
        ("Struct.new(:id)", "Delayed::Job.enqueue(PurgeJob.new(2))", ["PurgeJob"]),
    ],
)
def test_a_class_whose_perform_is_delayed_is_one_job(project, base, use, names):
    project.write(
        {
            "Gemfile": "gem 'delayed_job'",
            "app/jobs/purge_job.rb": f"class PurgeJob < {base}\n  def perform = purge\nend",
            "lib/use.rb": f"PurgeJob.new(1).delay.perform\n{use}",
        }
    )
    jobs = project.json("--list-jobs")
    assert [(job["name"], job["framework"]) for job in jobs] == [(e, "Delayed::Job") for e in names]


def test_a_project_can_say_that_a_gems_mixin_sends_no_job(project):
    job = "class Sync < ActiveJob::Base\n  include Tidy\n  include Own\n  def perform = 1\nend"
    project.write({"sync.rb": f"module Own\n  extend self\nend\n{job}"})
    assert project.json("--list-jobs")[0]["manual_retry"] is None
    project.write({".lint-retry.toml": "[ruby]\npassive = ['Tidy']"})
    assert project.json("--list-jobs")[0]["manual_retry"] is False


@pytest.mark.parametrize("root", ["", "::"])
def test_a_constant_is_used_whether_or_not_it_is_written_from_the_root(project, root):
    swallow = "def perform(id)\n  Order.find(id).charge!\nrescue => e\n  Rails.logger.error(e)\nend"
    job = f"class Charge\n  include Sidekiq::Job\n  sidekiq_options retry: 5\n{swallow}\nend\n"
    concern = "module Export\n  included { include Sidekiq::Job }\n  def perform = write\nend\n"
    user = f"class Tags\n  include {root}Export\n  def pay = {root}Charge.new.perform(1)\nend\n"
    project.write({"charge.rb": job, "export.rb": concern, "tags.rb": user})
    assert [each["name"] for each in project.json("--list-jobs")] == ["Charge", "Tags"]
    project.lint("--fix", "--strict")
    assert project.read("charge.rb") == job


def test_a_schedule_made_through_a_variable_is_not_said_to_be_absent(project):
    job = "import celery\napp = celery.Celery()\n@app.task\ndef sweep(): work()\n"
    project.write({"tasks.py": job})
    assert project.json("--list-jobs")[0]["scheduled"] is False
    project.write({"tasks.py": f"{job}add = app.add_periodic_task\nadd(60, sweep)\n"})
    assert project.json("--list-jobs")[0]["scheduled"] is None

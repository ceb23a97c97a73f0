"""What --list-jobs says of a job, for each place in which a project can decide it."""

import pytest

ACTIVE_JOB = "class ChargeJob < ActiveJob::Base\n  {}\n  def perform = Billing.charge!\nend\n"
SIDEKIQ = "class ChargeJob\n  include Sidekiq::Job\n  {}\n  def perform = Billing.charge!\nend\n"
RESQUE = "class Charge\n  extend Resque::Plugins::{}\n  def self.perform = Billing.charge!\nend\n"
CELERY = "from celery import shared_task\n@shared_task({})\ndef charge(self): ...\n"
AIRFLOW = "from airflow.sdk import task\n@task\ndef charge(): ...\n"
TEMPORAL = (
    "from temporalio import activity\n@activity.defn(name='billing.charge')\ndef pay(): ...\n"
)
PATIENT = """module Patient
  def perform
    super
  rescue IOError
    later
  end
  def later = {}.perform_async
end
"""
PATIENT_DECORATOR = """from celery import shared_task
def patient(**options):
    def decorate(function):
        def run(*args):
            try:
                return function(*args)
            except OSError as error:
                raise task.retry(exc=error)
        task = shared_task(**options)(run)
        return task
    return decorate
"""
MAILER = """class Receipts < ActionMailer::Base
  def paid
    mail
  rescue IOError
  end
  def late
    mail
  rescue IOError
  end
  private
  def footer
    Footer.fetch
  rescue IOError
  end
  self.delivery_job = Patient
end
class Patient < ActionMailer::MailDeliveryJob
  retry_on IOError
end
"""
PLAIN = "def charge(): ...\n"


def celery(options="", **others):
    return {"shop/tasks.py": CELERY.format(options)} | {f"{n}.py": t for n, t in others.items()}


def sidekiq(options="", others=None):
    return {"app/jobs/charge_job.rb": SIDEKIQ.format(options)} | (others or {})


def active_job(declarations, adapter=None, others=None):
    setting = {"config/application.rb": f"config.active_job.queue_adapter = {adapter}\n"}
    job = {"app/jobs/charge_job.rb": ACTIVE_JOB.format(declarations)}
    return job | (setting if adapter else {}) | (others or {})


def inheriting(declarations):
    return {
        "app/jobs/base.rb": f"class Base < ActiveJob::Base\n  {declarations}\nend\n",
        "app/jobs/charge_job.rb": ACTIVE_JOB.format("").replace("ActiveJob::Base", "Base"),
    }


def decorated(imports, decorator, signature="def charge()"):
    return {"tasks.py": f"{imports}\n@{decorator}\n{signature}: ...\n"}


def registered(code):
    return {"tasks.py": PLAIN, "main.py": f"from tasks import charge\n{code}\n"}


def locked(gem):
    return {"Gemfile.lock": f"GEM\n  specs:\n    {gem}\n"}


def sent(code):
    return celery(views=f"from shop.tasks import charge\ndef pay():\n    {code}")


def huey(body, decorator="task()"):
    imports = "from huey import CancelExecution, crontab\nfrom huey.contrib.djhuey import "
    return {"tasks.py": f"{imports}task, periodic_task\n@{decorator}\ndef charge():\n    {body}\n"}


def heir(declarations="", sending=""):
    return {"charge.rb": f"class Charge < Till::Robot\n{declarations}\nend", "order.rb": sending}


SERVICE = "class Nightly < Service\n  def work = ChargeJob.perform_async\nend"


def mailer(initializer):
    return {
        "mailer.rb": "class Receipts < ActionMailer::Base\n  def paid = mail\nend\n"
        "Receipts.paid.deliver_later",
        "config/application.rb": f"config.active_job.queue_adapter = :sidekiq\n{initializer}",
    }


def django_q(code):
    imports = "from django_q.models import Schedule\nfrom django_q.tasks import Chain, schedule"
    return registered(f"{imports}\n{code}")


def apscheduler(arguments):
    imports = "from apscheduler.schedulers.blocking import BlockingScheduler"
    return registered(f"{imports}\nBlockingScheduler().add_job({arguments})")


def delayed(sender, gemfile):
    return {"order.rb": f"class Order\n{sender}\ndef settle = charge!\nend", "Gemfile": gemfile}


def activity(base, declarations=""):
    return {"charge.rb": f"class Charge < {base}\n{declarations}\ndef execute = charge!\nend"}


RELAY = {"queues.py": "import rq\ndef later(job, most): rq.Queue().enqueue(job, job_timeout=most)"}
RAKE = {"lib/tasks/shop.rake": "task(bill: :environment) { ChargeJob.perform_async }"}
RETRIED = "autoretry_for=(OSError,)"
ENQUEUED = "import rq\nrq.Queue().enqueue(charge)"
WINDOW = "sidekiq_options retry: 0, retry_for: 3600"

AROUND = "around_perform{} {{ |_job, work| Timeout.timeout({}) {{ work.call }} }}"
RESCUE = "rescue_from(StandardError) {{ |error| {} }}"
RECORDED = f"""module RecordedJob
  extend ActiveSupport::Concern
  included do
    {RESCUE.format("record(error)")}
  end
  def perform = work
  def record(error) = Failure.create!(text: error.message)
end
"""
CHORES = """module Chores
  module_function
  def nightly = start(ChargeJob)
  def start(job) = job.perform_later
end
"""


def performing(body):
    return {"charge_job.rb": SIDEKIQ.format("").replace(" = Billing.charge!", f"\n{body}\nend")}


def on_sidekiq(declarations, others=None):
    return active_job(declarations, ":sidekiq", others)


def configured(source):
    return celery(app=f"from celery import Celery\napp = Celery()\n{source}", options_file="")


def sent_later(sender, definition="def self.settle = charge!"):
    return {"order.rb": f"class Order\n{sender}\n{definition}\nend", "Gemfile": "gem 'sidekiq'"}


def nightly(entry, **code):
    schedule = {"config/resque_schedule.yml": f"nightly:\n  every: 1h\n  {entry}\n"}
    return schedule | {f"{name}.rb": text for name, text in code.items()}


UNREAD = {"time_limit": None, "redelivered": None, "attempts": 1}
BY_DEFAULT = {"time_limit": "none", "redelivered": False}
WITH_RESQUE = {"Gemfile": "gem 'resque'"}
SENDER = "class Orders < ActionController::Base\n  def settle = ChargeJob.perform_async\nend"
BEAT = "beat_schedule = {'x': {'task': 'bank.tasks.charge', 'schedule': 60}}"
PAY = "from shop.tasks import charge\n{}\ndef pay(): charge.delay()\n"
CRON = """from rq import Queue
from tasks import charge
def sweep(): Queue().enqueue(charge)
"""
LATER = """module Later
  class_methods do
    def later(name) = Resque.enqueue(base_class, name)
    def perform(name) = send(name)
  end
end
"""
CREATOR = """from rq.job import Job
def first(job): Job.create(func=job, timeout=7)
def second(job): first(job)
def third(job): second(job)
"""

OWN_JOB = "import django_rq\ndef job(*args, **options): return django_rq.job(*args, **options)"
OWN_APPLICATION = {
    "queues.py": """import celery
def alone(function):
    def run():
        with lock:
            return function()
    return run
class Shop(celery.Celery):
    def nightly(self, **options):
        def decorate(function):
            if EXCLUSIVE:
                function = alone(function)
            return self.task(function, **options)
        return decorate
app = Shop()
"""
}
OWN_DELAY = {
    "queues.py": """import rq
def queued(function):
    def delay():
        rq.Queue().enqueue_call(function, retry=rq.Retry(max=2))
    function.delay = delay
    return function
"""
}
CASES = {
    "the project's own way of delivering": (
        {
            "mailer.rb": "class Receipts < ActionMailer::Base\n  def paid = mail\nend",
            "order.rb": "Receipts.paid.deliver_soon",
            "soon.rb": "module Soon\n  def deliver_soon = after_commit { deliver_later }\nend",
        },
        {"name": "Receipts"},
    ),
    "an entry whose job is computed": (
        sent("charge.delay()")
        | {"beat.py": "beat = {row: {'task': row.task, 'schedule': 60} for row in rows()}"},
        {"scheduled": None},
    ),
    "a workflow on a schedule": (
        activity("Temporal::Activity")
        | {
            "flow.rb": "class Flow < Temporal::Workflow\n  def execute = Charge.execute!\nend",
            "start.rb": "Temporal.schedule_workflow(Flow, '0 * * * *')",
        },
        {"scheduled": None},
    ),
    "a library's settings": (celery(settings="from house_style.celery import *"), UNREAD),
    "a library's class of settings": (
        celery(settings="import house\nclass Live(house.Base):\n    INSTALLED_APPS = []"),
        UNREAD,
    ),
    "a library's settings, in Django's under another name": (
        celery(live="from house_style.celery import *\nINSTALLED_APPS = []"),
        UNREAD,
    ),
    "a library's settings, in a module that is loaded": (
        configured("app.config_from_object('knobs')") | {"knobs.py": "from house_style import *"},
        UNREAD,
    ),
    "settings from a file": (celery(settings="vars().update(load(PATH))"), UNREAD),
    "one machine's settings": (celery(settings="from .local import *"), BY_DEFAULT),
    "settings from an unknown object": (configured("app.conf.update(make().config)"), UNREAD),
    "settings that the environment names": (configured("app.config_from_envvar('C')"), UNREAD),
    "settings in a module": (configured("app.config_from_object('options_file')"), BY_DEFAULT),
    "Django's settings": (configured("app.config_from_object('django.conf:settings')"), BY_DEFAULT),
    "a limit that the environment overrides": (
        decorated(
            "import celery, pydantic\nclass Knobs(pydantic.BaseSettings):\n    most: int = 5",
            "celery.shared_task(time_limit=Knobs().most)",
        ),
        {"time_limit": None},
    ),
    "a schedule's argument": (
        sidekiq("", nightly("args:\n    - ChargeJob", order=SENDER)),
        {"scheduled": None},
    ),
    "a sender that a schedule names": (
        sidekiq("", nightly("class: Order\n  args: settle", order=SENDER)),
        {"scheduled": None},
    ),
    "no sender, beside a schedule": (sidekiq("", nightly("class: Other")), {"scheduled": None}),
    "a traced sender, beside a schedule": (
        sidekiq("", nightly("class: Other", order=SENDER)),
        {"scheduled": False},
    ),
    "a queue's mixin in an Active Job": (
        on_sidekiq("include Paced", {"paced.rb": "module Paced\n  include Sidekiq::Job\nend"}),
        {"framework": "Active Job"},
    ),
    "a delay's options in a hash": (
        sent_later("def pay = Order.delay_for(5, { retry: 0 }).settle"),
        {"attempts": 1, "manual_retry": False},
    ),
    "a delayed method that sends itself": (
        sent_later("", "def self.settle = paid? || delay_for(5).settle"),
        {"manual_retry": None},
    ),
    "a delayed method of a concern's includer": (
        sent_later("include Paying")
        | {"paying.rb": "module Paying\n  def settle = self.class.delay_for(5).settle\nend"},
        {"filename": "order.rb"},
    ),
    "a delayed class method of a concern": (
        {
            "order.rb": "class Order < ActiveRecord::Base\nend\nOrder.delay_for(5).settle",
            "paying.rb": "module Paying\nmodule ClassMethods\ndef settle = charge!\nend\nend",
            "Gemfile": "gem 'sidekiq'",
        },
        {"filename": "paying.rb"},
    ),
    "a class that enqueues itself": (
        sent_later("def self.pay = Resque.enqueue(self)", "def self.perform = work") | WITH_RESQUE,
        {"framework": "Resque"},
    ),
    "a class that its concern enqueues": (
        {"order.rb": "class Order\n  include Later\nend", "later.rb": LATER} | WITH_RESQUE,
        {"name": "Order", "framework": "Resque"},
    ),
    "a class that only a schedule names": (
        sent_later("", "def self.perform = work") | nightly("class: Order") | WITH_RESQUE,
        {"framework": "Resque", "scheduled": True},
    ),
    "three helpers before Job.create": (
        registered("from queues import third\nthird(charge)") | {"queues.py": CREATOR},
        {"framework": "RQ", "time_limit": 7},
    ),
    "backoff on a result": (
        decorated("import backoff", "backoff.on_predicate(backoff.expo, max_tries=4)"),
        {"attempts": 1},
    ),
    "a timeout in a callback": (on_sidekiq(AROUND.format("", 40)), {"time_limit": 40}),
    "a timeout in a base's callback": (
        inheriting(AROUND.format("", "patience") + "\ndef patience = 15"),
        {"time_limit": 15},
    ),
    "a timeout that is handed the block": (
        on_sidekiq("around_perform :timed\ndef timed(&work) = Timeout.timeout(9, &work)"),
        {"time_limit": 9},
    ),
    "a timeout of unknown length": (on_sidekiq(AROUND.format("", "Plan.x")), {"time_limit": None}),
    "a timeout on a condition": (
        on_sidekiq(AROUND.format("(if: :slow?)", 40)),
        {"time_limit": None},
    ),
    "a timeout beside the work": (
        on_sidekiq("around_perform { |_, work| Timeout.timeout(2) { Db.ping }; work.call }"),
        {"time_limit": "none"},
    ),
    "a timeout around the body": (
        performing("Timeout.timeout(30) { Billing.charge! }"),
        {"time_limit": 30},
    ),
    "a timeout around a part": (
        performing("Timeout.timeout(30) { Billing.charge! }\nBilling.upload!"),
        {"time_limit": None},
    ),
    "a timeout for each item": (
        performing("@cards.each { |card| Timeout.timeout(30) { card.charge! } }"),
        {"time_limit": None},
    ),
    "a concern ends every error": (
        on_sidekiq("include RecordedJob", {"lib/recorded_job.rb": RECORDED}),
        {"attempts": 1, "policy": "never retried: `rescue_from` ends every error"},
    ),
    "rescue_from raises again": (on_sidekiq(RESCUE.format("raise error")), {"attempts": 26}),
    "rescue_from hides a retry_on": (
        active_job("retry_on IOError\n" + RESCUE.format("raise error"), ":solid_queue"),
        {"attempts": 1, "policy": "decided by the adapter: `rescue_from` raises again"},
    ),
    "rescue_from hides a retry_on from Sidekiq": (
        on_sidekiq("retry_on StandardError\n" + RESCUE.format("raise error")),
        {"attempts": 26},
    ),
    "rescue_from hides a retry_on from an unknown adapter": (
        active_job("retry_on IOError\n" + RESCUE.format("raise error")),
        {"attempts": None},
    ),
    "rescue_from asks for a retry": (on_sidekiq(RESCUE.format("retry_job")), {"attempts": None}),
    "rescue_from of one class": (on_sidekiq("rescue_from(IOError) { nil }"), {"attempts": 26}),
    "rescue_from after which some errors are retried": (
        on_sidekiq(RESCUE.format("nil") + "\nretry_on IOError"),
        {"attempts": None},
    ),
    "a schedule runs a helper": (
        sidekiq("", {"chores.rb": CHORES, "clock.rb": "every(1.day, 'a') { Chores.nightly }"}),
        {"scheduled": None},
    ),
    "no schedule runs the helper": (
        sidekiq("", {"chores.rb": CHORES, "seed.rb": "Chores.nightly"}),
        {"scheduled": False},
    ),
    "a decorator is given the finished job": (
        decorated("import dramatiq\ndef daily(job): return job\n@daily", "dramatiq.actor"),
        {"scheduled": None},
    ),
    "celery defaults": (
        celery(),
        {"attempts": 1, "manual_retry": False, "time_limit": "none", "redelivered": False},
    ),
    "celery counts the first run": (celery(f"{RETRIED}, max_retries=5"), {"attempts": 6}),
    "celery without end": (celery(f"{RETRIED}, max_retries=None"), {"attempts": "none"}),
    "celery unknown count": (celery(f"{RETRIED}, max_retries=count()"), {"attempts": None}),
    "celery hard limit first": (celery("time_limit=30, soft_time_limit=90"), {"time_limit": 30}),
    "celery by hand": (
        {"tasks.py": CELERY.format("bind=True").replace("...", "raise self.retry()")},
        {"attempts": 1, "manual_retry": True},
    ),
    "celery by hand, in a helper": (
        {
            "tasks.py": "import helpers\n"
            + CELERY.format("bind=True").replace("...", "helpers.go(self)"),
            "helpers.py": "def go(task):\n    task.retry()",
        },
        {"manual_retry": True},
    ),
    "a library's own retry": (
        {
            "tasks.py": "import stripe\n"
            + CELERY.format("").replace("...", "stripe.Invoice.retry()")
        },
        {"manual_retry": False},
    ),
    "rq by its result": (
        registered(ENQUEUED) | {"tasks.py": "import rq\ndef charge():\n    return rq.Retry(max=2)"},
        {"manual_retry": True},
    ),
    "a generic application": (
        decorated("from celery import Celery, Task\napp = Celery[Task]('shop')", "app.task"),
        {"attempts": 1, "time_limit": "none"},
    ),
    "celery app.conf": (
        celery(app="app.conf.update(task_acks_late=True, task_time_limit=5 * 60)"),
        {"time_limit": 300, "redelivered": True},
    ),
    "the job outweighs the application": (
        celery("soft_time_limit=9, acks_late=False", settings="CELERY_TASK_ACKS_LATE = True"),
        {"time_limit": 9, "redelivered": False},
    ),
    "production outweighs the base": (
        celery(
            base="task_time_limit = 1", production="task_time_limit = 2", dev="task_time_limit = 3"
        ),
        {"time_limit": 2},
    ),
    "settings that disagree": (
        celery(one="task_time_limit = 1", other="task_time_limit = 2"),
        {"time_limit": None},
    ),
    "a local variable is no setting": (
        celery(other="def show():\n    task_time_limit = 1"),
        {"time_limit": "none"},
    ),
    "an old name": (celery(settings="CELERYD_TASK_TIME_LIMIT = 7"), {"time_limit": 7}),
    "an old name under a namespace": (
        celery(
            settings="CELERYD_TASK_TIME_LIMIT = 7",
            app="app.config_from_object('django.conf:settings', namespace='CELERY')",
        ),
        {"time_limit": None},
    ),
    **{
        f"an old name under a namespace, in Celery {version}": (
            celery(settings="CELERYD_TASK_TIME_LIMIT = 7", app="Celery(namespace='CELERY')")
            | {"requirements.txt": f"celery=={version}"},
            {"time_limit": limit},
        )
        for version, limit in (("5.6.3", "none"), ("5.7.0", 7))
    },
    "a new name without a namespace": (
        celery(
            settings="CELERY_TASK_TIME_LIMIT = 7\nCELERY_ACKS_LATE = True",
            app="app.config_from_object('django.conf:settings')",
        ),
        {"time_limit": "none", "redelivered": True},
    ),
    "huey's retries by position": (huey("pass", "task(2)"), {"attempts": 3}),
    "huey's retries after a time": (huey("pass", "periodic_task(crontab(), 4)"), {"attempts": 5}),
    "a helper that enqueues": (
        registered("import queues\nqueues.later(charge, 7)") | RELAY,
        {"framework": "RQ", "time_limit": 7},
    ),
    "a helper of a helper": (
        registered("import queues\nqueues.soon(charge)")
        | {"queues.py": RELAY["queues.py"] + "\ndef soon(job): later(job, 3)"},
        {"time_limit": 3},
    ),
    "a helper that may enqueue in two ways": (
        registered("import queues\nqueues.soon(charge)")
        | {"queues.py": RELAY["queues.py"] + "\ndef soon(job): later(job, 3) or later(job, 4)"},
        {"time_limit": None, "attempts": None},
    ),
    "a mailer that a method returns": (
        {
            "mailer.rb": "class Receipts < ActionMailer::Base\n  def paid = mail\nend",
            "base.rb": "def receipts = Receipts.with(id: 1)",
            "post.rb": "def post = receipts.paid.deliver_later",
        },
        {"name": "Receipts"},
    ),
    "an enqueue of the project's that cannot be followed": (
        registered("import rq\ndef enqueue(job): send(job)\nenqueue(charge)"),
        {"time_limit": None},
    ),
    "two enqueues that differ": (
        registered(f"{ENQUEUED}\nrq.Queue().enqueue(charge, job_timeout=5)"),
        {"time_limit": None},
    ),
    "a table for rq-scheduler": (
        registered("import rq_scheduler\nJOBS = [{'func': charge, 'interval': 9, 'timeout': 4}]"),
        {"time_limit": 4, "scheduled": True},
    ),
    "a method by its dotted name": (
        {
            "tasks.py": "class Sweeper:\n    def run(self): ...\nsweeper = Sweeper()",
            "main.py": "import rq\nPeriodic(func='tasks.sweeper.run', cron_string='0 * * * *')",
        },
        {"name": "Sweeper.run", "time_limit": None, "scheduled": True},
    ),
    "a chain of Django Q's": (
        django_q("Chain().append(charge, q_options={'timeout': 6})"),
        {"framework": "Django Q", "time_limit": 6},
    ),
    "a method of an unknown object": (
        django_q("def pay(order): Chain().append(order.settle)")
        | {"tasks.py": "class Order:\n    def settle(self): ...\n"},
        {"name": "Order.settle"},
    ),
    "a dotted name in the job's own file": (
        {"shop/jobs.py": f"from django_q import tasks\n{PLAIN}tasks.schedule('shop.jobs.charge')"},
        {"name": "charge", "scheduled": False},
    ),
    "a maintenance task": (
        {"fill.rb": "class Fill < MaintenanceTasks::Task\n  def process(row) = row.fill!\nend"},
        {"attempts": 1, "time_limit": None},
    ),
    "Django Q's schedule": (
        django_q("Schedule.objects.create(func='tasks.charge', schedule_type=Schedule.DAILY)"),
        {"scheduled": True},
    ),
    "Django Q's schedule for one run": (
        django_q("schedule('tasks.charge', schedule_type=Schedule.ONCE)"),
        {"scheduled": False},
    ),
    "apscheduler's own job": (
        apscheduler("charge, 'cron'"),
        {"framework": "APScheduler", "attempts": 1, "redelivered": False, "scheduled": True},
    ),
    "apscheduler by name": (apscheduler("'tasks:charge', 'interval'"), {"scheduled": True}),
    "apscheduler on a date": (apscheduler("charge, trigger='date'"), {"scheduled": False}),
    "a job in a partial": (
        registered("import functools, rq\nrq.Queue().enqueue(functools.partial(charge, 1))"),
        {"name": "charge"},
    ),
    "a job in a variable": (
        registered("import rq\ndef pay():\n    job = charge\n    rq.Queue().enqueue(job)"),
        {"name": "charge"},
    ),
    "apscheduler at once": (apscheduler("charge"), {"scheduled": False}),
    "flask-apscheduler": (
        decorated("from flask_apscheduler import APScheduler", "APScheduler().task('cron')"),
        {"framework": "APScheduler", "scheduled": True},
    ),
    "django-cron": (
        {
            "cron.py": "import django_cron\n"
            "class Charge(django_cron.CronJobBase):\n    def do(self): ...\n",
            "settings.py": "CRON_CLASSES = ['cron.Charge']",
        },
        {"framework": "django-cron", "attempts": None, "scheduled": True},
    ),
    "a background task that repeats": (
        decorated("from background_task import background", "background(schedule=5)")
        | {"main.py": "from tasks import charge\ncharge(repeat=60)"},
        {"attempts": 25, "scheduled": True},
    ),
    "a delayed method": (
        delayed("def pay = delay(queue: 'a').settle", "gem 'delayed_job_active_record'"),
        {"name": "Order#settle", "framework": "Delayed::Job", "attempts": 25},
    ),
    "a delayed method of an unknown object": (
        delayed("def pay(other) = other.delay.settle", "gem 'delayed_job'"),
        {"name": "Order#settle"},
    ),
    "a delayed method that send names": (
        delayed("def pay = delay.send(:settle)", "gem 'delayed_job'"),
        {"name": "Order#settle"},
    ),
    "sidekiq's delay": (
        delayed("def pay = self.delay(retry: 2).settle", "Sidekiq::Extensions.enable_delay!"),
        {"framework": "Sidekiq", "attempts": 3},
    ),
    "resque": (
        {
            "charge.rb": "class Charge\n  def self.perform = work\nend\nResque.enqueue(Charge)",
            "Gemfile": "gem 'resque'",
        },
        {"framework": "Resque", "attempts": 1},
    ),
    "sucker punch": (
        {"charge.rb": SIDEKIQ.format("").replace("Sidekiq", "SuckerPunch")},
        {"attempts": 1, "redelivered": False},
    ),
    "temporal in ruby": (
        activity("Temporalio::Activity::Definition")
        | {
            "flow.rb": "require 'temporalio'\nTemporalio::Workflow.execute_activity(Charge, "
            "start_to_close_timeout: 9, retry_policy: Temporalio::RetryPolicy.new(max_attempts: 2))"
        },
        {"attempts": 2, "time_limit": 9},
    ),
    "an activity in ruby that nothing calls": (
        activity("Temporalio::Activity::Definition"),
        {"attempts": None, "time_limit": None},
    ),
    "temporal-ruby": (
        activity("Temporal::Activity", "retry_policy(max_attempts: 3)"),
        {"attempts": 3, "time_limit": 30},
    ),
    "annotations outweigh the job": (
        celery(f"{RETRIED}, max_retries=5", conf="task_annotations = {'*': {'max_retries': 1}}"),
        {"attempts": 2},
    ),
    "annotations by name": (
        celery(conf="task_annotations = {'shop.tasks.charge': {'time_limit': 4}}"),
        {"time_limit": 4},
    ),
    "a base class by name": (
        celery(
            app="from celery import Celery\napp = Celery(task_cls='bases:Patient')",
            bases="from celery import Task\nclass Patient(Task):\n    autoretry_for = (OSError,)",
        ),
        {"attempts": 4, "policy": "retries OSError"},
    ),
    "a limit from the sender": (
        celery(views="from shop.tasks import charge as pay\npay.apply_async(time_limit=8)"),
        {"time_limit": 8},
    ),
    "a limit from a sender that imports several names": (
        celery(views="from shop.tasks import other, charge as pay\npay.apply_async(time_limit=8)"),
        {"time_limit": 8},
    ),
    "a limit in a signature's options": (
        sent(
            "given = {}\n    given['time_limit'] = 8\n    charge.signature(options=given).delay()"
        ),
        {"time_limit": 8},
    ),
    "a limit set on a kept signature": (
        sent("kept = charge.s()\n    kept.set(time_limit=8).delay()"),
        {"time_limit": 8},
    ),
    "a limit from a helper": (
        sent("later(charge)\ndef later(task):\n    task.apply_async(time_limit=8)"),
        {"time_limit": 8},
    ),
    "a limit beside the name": (
        sent("app.send_task('shop.tasks.charge', time_limit=8)"),
        {"time_limit": 8},
    ),
    "a limit from one sender of two": (
        sent("charge.apply_async(time_limit=8)\n    charge.delay()"),
        {"time_limit": None},
    ),
    "a sender's options that cannot be read": (
        sent("charge.apply_async(**plan())"),
        {"time_limit": None},
    ),
    "a job's own arguments are no options": (
        sent("charge.delay(**plan())"),
        {"time_limit": "none"},
    ),
    "a timeout in a helper": (
        performing("timed\nend\ndef timed\nTimeout.timeout(30) { Billing.charge! }"),
        {"time_limit": None},
    ),
    "a schedule runs a service": (
        sidekiq("", {"nightly.rb": SERVICE, "clock.rb": "every(1.day, 'a') { Nightly.call }"}),
        {"scheduled": None},
    ),
    "a timeout in a prepended module": (
        sidekiq(
            "prepend Timed",
            {"a.rb": "module Timed\ndef perform = Timeout.timeout(3) { super }\nend"},
        ),
        {"time_limit": None},
    ),
    "sent again outside a handler": (
        performing("self.class.perform_in(5) unless Billing.ready?"),
        {"manual_retry": None},
    ),
    "sent by its own class method": (
        sidekiq("def self.start = perform_async"),
        {"manual_retry": False},
    ),
    "a mailer that is chosen by name": (
        {
            "mailer.rb": "class Receipts < ActionMailer::Base\n  def paid = mail\nend",
            "post.rb": "KINDS = { a: 'Receipts' }\ndef post(kind) = find(kind).paid.deliver_later",
        },
        {"name": "Receipts"},
    ),
    "a Rake task that a schedule runs": (
        sidekiq("", {"config/schedule.rb": "every(:day) { rake 'shop:bill' }"} | RAKE),
        {"scheduled": None},
    ),
    "a Rake task that no schedule runs": (
        sidekiq("", {"config/schedule.rb": "every(:day) { rake 'shop:tidy' }"} | RAKE),
        {"scheduled": None},
    ),
    "a Rake task in a project with no schedule": (sidekiq("", RAKE), {"scheduled": None}),
    "a Rake task runs a helper": (
        sidekiq("", {"chores.rb": CHORES, "Rakefile": "task(:bill) { Chores.nightly }"}),
        {"scheduled": None},
    ),
    "a management command sends it": (
        celery() | {"shop/management/commands/bill.py": PAY.format("")},
        {"scheduled": None},
    ),
    "a script sends it": (
        celery(bill=PAY.format("") + "if __name__ == '__main__':\n    pay()\n"),
        {"scheduled": None},
    ),
    "a Ruby script sends it": (
        sidekiq("", {"chores.rb": CHORES, "run.rb": "if __FILE__ == $0\n  Chores.nightly\nend\n"}),
        {"scheduled": None},
    ),
    "a string that quotes a script's guard": (
        celery(bill=PAY.format("") + "pay()\nHELP = '''\nif __name__ == '__main__':\n'''\n"),
        {"scheduled": False},
    ),
    "a script does not run the sender": (
        celery(bill=PAY.format("") + "if __name__ == '__main__':\n    print(1)\n"),
        {"scheduled": False},
    ),
    "huey's request, built before it is raised": (
        huey("error = CancelExecution(retry=True)\n    raise error"),
        {"manual_retry": True},
    ),
    "huey's retries from a sender": (
        huey("pass") | {"views.py": "from tasks import charge\ncharge(retries=2)"},
        {"attempts": 3},
    ),
    "a gem's job that is sent": (
        heir("", "Charge.perform_later"),
        {"framework": "Active Job", "attempts": None, "manual_retry": None, "time_limit": None},
    ),
    "a gem's job with options": (
        heir("sidekiq_options retry: 2"),
        {"framework": "Sidekiq", "attempts": 3, "time_limit": None},
    ),
    "a gem's job among the jobs": (
        {"app/jobs/charge.rb": heir()["charge.rb"]},
        {"framework": "naming convention", "attempts": None},
    ),
    "devise's mailer": (
        {
            "mailer.rb": "class Accounts < Devise::Mailer\nend",
            "devise.rb": "Devise.setup { |config| config.mailer = 'Accounts' }",
            "user.rb": "def send_devise_notification(n) = devise_mailer.send(n).deliver_later",
        },
        {"name": "Accounts", "framework": "Action Mailer"},
    ),
    "a limit from the command": (
        celery() | {"Procfile": "worker: celery -A shop worker \\\n  --time-limit=45\n"},
        {"time_limit": 45},
    ),
    "a limit for one way of deploying": (
        celery() | {"install.sh": 'CELERYD_OPTS="--time-limit=45"', "Procfile": "w: celery worker"},
        {"time_limit": None},
    ),
    "a limit deep in a folder of deployment": (
        celery() | {"deploy/docker/workers/short.conf": "command=celery multi --time-limit=45"},
        {"time_limit": 45},
    ),
    "a reliable fetch that is only tried": (
        sidekiq("", {"init.rb": "Sidekiq.configure_server { |c| c.try(:super_fetch!) }"}),
        {"redelivered": None},
    ),
    "a job in a table": (
        sidekiq("", {"chores.rb": "def daily = [ChargeJob]"}),
        {"scheduled": None},
    ),
    "a schedule in a folder": (
        sidekiq("", {"config/schedules/night.yaml": "ChargeJob:\n  every: 1h\n"}),
        {"scheduled": True},
    ),
    "a script for production": (
        sidekiq(
            "", {"config/schedule_production.rb": "every(:day) { runner 'ChargeJob.new.x 1' }"}
        ),
        {"scheduled": True},
    ),
    "a handler for every job": (
        on_sidekiq(
            "", {"config/a.rb": "ActiveSupport.on_load(:active_job) { discard_on Exception }"}
        ),
        {"attempts": 1},
    ),
    "a handler for mails only": (
        on_sidekiq("", {"config/a.rb": "ActionMailer::MailDeliveryJob.discard_on(Exception)"}),
        {"attempts": 26},
    ),
    "a handler for every mail": (
        mailer("ActionMailer::MailDeliveryJob.rescue_from(StandardError) { nil }"),
        {"attempts": 1},
    ),
    "options for every mail": (
        mailer("class ActionMailer::MailDeliveryJob\n  sidekiq_options retry: 2\nend"),
        {"attempts": 3},
    ),
    "the options of a delivery job": (
        mailer(
            "class Post < ActionMailer::MailDeliveryJob\n  sidekiq_options retry: 4\nend\n"
            "config.action_mailer.delivery_job = 'Post'"
        ),
        {"attempts": 5},
    ),
    "a pool that ignores limits": (
        celery("time_limit=30") | {"compose.yaml": "  command: celery -A shop worker -P threads\n"},
        {"time_limit": None},
    ),
    "one pool of several": (
        celery("time_limit=30")
        | {"docker/run.sh": "celery worker -P solo -Q a &\ncelery worker\n"},
        {"time_limit": 30},
    ),
    "a pool for development": (
        celery("time_limit=30") | {"compose.dev.yml": "command: celery worker --pool=solo\n"},
        {"time_limit": 30},
    ),
    "celery beat by attribute": (
        celery(
            conf="from shop import tasks\nBEAT = {'x': {'task': tasks.charge.name, 'schedule': 1}}"
        ),
        {"scheduled": True},
    ),
    "celery beat": (
        celery(conf="beat_schedule = {'x': {'task': 'shop.tasks.charge', 'schedule': 60}}"),
        {"scheduled": True},
    ),
    "celery beat, for another module": (
        celery(conf=BEAT, views=PAY.format("import flask\n@flask.Flask('shop').route('/')")),
        {"scheduled": False},
    ),
    "a sender that is a hook, beside a schedule": (
        celery(conf=BEAT, plugin=PAY.format("from hooks import hook\n@hook")),
        {"scheduled": None},
    ),
    "a sender that is a hook, with no schedule": (
        celery(plugin=PAY.format("from hooks import hook\n@hook")),
        {"scheduled": False},
    ),
    "a sender in a table that a schedule reads": (
        celery(
            steps=PAY.format("") + "STEPS = [pay]",
            clock="from steps import STEPS\ndef run(): [each() for each in STEPS]\n"
            "scheduler.every_day(run, schedule=60)",
        ),
        {"scheduled": None},
    ),
    "a sender that is a record, beside a schedule": (
        sidekiq(
            "", nightly("class: Other", order=SENDER.replace("ActionController", "ActiveRecord"))
        ),
        {"scheduled": None},
    ),
    "a namesake of a class is no setting": (
        registered("from rq import Queue\nQueue().enqueue(charge)\nlog['Queue'] = name"),
        {"time_limit": 180},
    ),
    "rq's repeat": (
        registered("import rq\nrq.Queue().enqueue(charge, repeat=rq.Repeat(3, 60))"),
        {"scheduled": True},
    ),
    "a job that sends itself for later": (
        performing("self.class.perform_in(3600)"),
        {"scheduled": None, "manual_retry": None},
    ),
    "a base's callback that sends the job": (
        active_job("after_perform { |job| job.again }\n  def again = enqueue(wait: 5)"),
        {"manual_retry": None},
    ),
    "a gem's mixin": (active_job("include Polling"), {"manual_retry": None}),
    "a mixin of rails": (active_job("include ActionView::Helpers"), {"manual_retry": False}),
    "a library's base task": (
        {"tasks.py": "from once import Once\n" + CELERY.format("base=Once")},
        {"manual_retry": None},
    ),
    **{
        f"sidekiq's initializer: {code}": (
            sidekiq("", {"config/initializers/sidekiq.rb": code}),
            {"attempts": attempts},
        )
        for code, attempts in {
            "chain.add Sidekiq::Middleware::Server::RetryJobs, max_retries: 0": 1,
            "chain.add Sidekiq::Middleware::Server::RetryJobs, :max_retries => 7": 8,
            "Sidekiq[:max_retries] = 2": 3,
            "Sidekiq.options.store(:max_retries, 2)": None,
            "Sidekiq.options.store(:max_retries, 2) if Rails.env.test?": 26,
            "Sidekiq.default_job_options = Settings.jobs": None,
            "Sidekiq.default_job_options = { backtrace: true }": 26,
        }.items()
    },
    "another of sidekiq's files": (
        sidekiq("", {"config/sidekiq_mail.yml": ":max_retries: 1\n"}),
        {"attempts": None},
    ),
    "a setting in an unknown form": (
        celery(conf="app.conf.setdefault('task_time_limit', 5)"),
        {"time_limit": None},
    ),
    "apscheduler": (
        celery(conf="scheduler.add_job('shop.tasks:charge.delay', 'cron')"),
        {"scheduled": True},
    ),
    "a name that is handed on": (celery(conf="nightly('shop.tasks.charge')"), {"scheduled": None}),
    "dramatiq defaults": (
        decorated("import dramatiq", "dramatiq.actor"),
        {"attempts": 21, "time_limit": 600, "redelivered": True},
    ),
    "dramatiq middleware": (
        decorated("import dramatiq", "dramatiq.actor") | {"broker.py": "Retries(max_retries=0)"},
        {"attempts": 1, "policy": "switched off"},
    ),
    "airflow without its dag": ({"tasks.py": AIRFLOW}, {"attempts": None, "time_limit": None}),
    "airflow dag in another file": (
        {
            "tasks.py": AIRFLOW,
            "nightly.py": "from datetime import timedelta\nfrom airflow import DAG\nimport tasks\n"
            "ARGS = {'retries': 2, 'execution_timeout': timedelta(hours=1, seconds=1)}\n"
            "with DAG('nightly', schedule='@daily', default_args=ARGS):\n    tasks.charge()\n",
        },
        {"attempts": 3, "time_limit": 3601, "redelivered": True, "scheduled": True},
    ),
    "temporal without its workflow": ({"tasks.py": TEMPORAL}, {"attempts": None}),
    "temporal by a name in a constant": (
        {
            "tasks.py": TEMPORAL,
            "names.py": "CHARGE = 'billing.charge'",
            "flow.py": "from temporalio import common, workflow\nimport names\n"
            "workflow.execute_activity(names.CHARGE, retry_policy=common.RetryPolicy("
            "maximum_attempts=3, non_retryable_error_types=['Declined']))",
        },
        {"attempts": 3, "policy": "retries every error but Declined"},
    ),
    "rq": (
        registered("import rq\nrq.Queue().enqueue(charge, retry=rq.Retry(max=2))"),
        {"attempts": 3, "time_limit": 180, "redelivered": True},
    ),
    "rq queues that differ": (
        registered(ENQUEUED)
        | {"conf.py": "RQ_QUEUES = {'a': {'DEFAULT_TIMEOUT': 1}, 'b': {'DEFAULT_TIMEOUT': 2}}"},
        {"time_limit": None},
    ),
    "rq cron": (
        registered("from rq import cron\ncron.register(charge, interval=60)"),
        {"attempts": 1, "scheduled": True, "redelivered": False},
    ),
    "arq cron": (
        registered(
            "import arq\nclass Worker:\n    job_timeout = 9\n    cron_jobs = [arq.cron(charge)]"
        ),
        {"time_limit": 9, "scheduled": True, "redelivered": False},
    ),
    "django q on redis": (
        registered("from django_q.tasks import async_task\nasync_task(charge)"),
        {"framework": "Django Q", "attempts": 1, "redelivered": False},
    ),
    "django q on the database": (
        registered("from django_q.tasks import async_task\nasync_task('tasks.charge')")
        | {"settings.py": "Q_CLUSTER = {'orm': 'default', 'max_attempts': 3, 'timeout': 60}"},
        {"attempts": 3, "time_limit": 60, "redelivered": True},
    ),
    "docket": (
        registered("from docket import Docket\nDocket().register(charge)")
        | {"tasks.py": "from docket import Retry\nasync def charge(retry=Retry(attempts=3)): ..."},
        {"framework": "Docket", "attempts": 3},
    ),
    "faktory": (
        registered("import faktory\nfaktory.Worker().register('charge', charge)"),
        {"framework": "Faktory", "policy": "retries every error", "attempts": None},
    ),
    "hatchet": (
        decorated(
            "from hatchet_sdk import Hatchet, TaskDefaults\n"
            "flow = Hatchet().workflow(task_defaults=TaskDefaults(retries=2))",
            "flow.task()",
        ),
        {"framework": "Hatchet", "attempts": 3, "time_limit": 60},
    ),
    "dbos": (
        decorated("from dbos import DBOS", "DBOS.step(retries_allowed=True)"),
        {"kind": "retried-call", "attempts": 3},
    ),
    "retry": (
        decorated("from retry import retry", "retry(OSError, 4)"),
        {"kind": "retried-call", "attempts": 4, "policy": "retries OSError"},
    ),
    "retry on a coroutine": (
        decorated("from retry import retry", "retry(tries=4)", "async def charge()"),
        {"attempts": 1, "policy": "never retried: it is a coroutine"},
    ),
    "tenacity": (
        decorated("import tenacity", "tenacity.retry(stop=tenacity.stop_after_attempt(3))"),
        {"attempts": 3},
    ),
    "tenacity by the clock": (
        decorated("import tenacity", "tenacity.retry(stop=tenacity.stop_after_delay(3))"),
        {"attempts": None},
    ),
    "sidekiq defaults": (
        sidekiq(),
        {"attempts": 26, "time_limit": "none", "redelivered": False, "scheduled": False},
    ),
    "sent again on an error": (
        sidekiq("def run\n call\n rescue Busy\n self.class.perform_in(5)\n end"),
        {"manual_retry": True},
    ),
    "sent again by a helper of a prepended module": (
        sidekiq("prepend Patient", {"patient.rb": PATIENT.format("self.class.set(wait: 5)")}),
        {"manual_retry": True},
    ),
    "another job is sent on an error": (
        sidekiq("prepend Patient", {"patient.rb": PATIENT.format("Alarm") + "class Alarm; end"}),
        {"manual_retry": False},
    ),
    "an unknown job is sent on an error": (
        sidekiq("prepend Patient", {"patient.rb": PATIENT.format("@next")}),
        {"manual_retry": None},
    ),
    "a prepended module that cannot be read": (sidekiq("prepend Patient"), {"manual_retry": None}),
    "retry_job in an inherited handler": (
        inheriting("rescue_from(IOError) { retry_job wait: 5 }"),
        {"manual_retry": True},
    ),
    "sent again by an inherited handler": (
        inheriting("rescue_from(IOError) { self.class.perform_later }"),
        {"manual_retry": True},
    ),
    "an inherited handler that only logs": (
        inheriting("rescue_from(IOError) { |error| logger.warn(error) }"),
        {"manual_retry": False},
    ),
    "a base whose heirs are counted": (
        inheriting("def perform = Base.subclasses"),
        {"name": "ChargeJob"},
    ),
    "a stand-in for Cucumber": (
        {"features/support/jobs.rb": SIDEKIQ.format("")},
        {"test": True},
    ),
    "a method that a script names": (
        sidekiq("", {"config/schedule.rb": "every(:day) { runner 'Order.all.each(&:bill!)' }"})
        | {"order.rb": "class Order\n  def bill! = ChargeJob.perform_async\nend"},
        {"scheduled": None},
    ),
    "an activity of a scheduled workflow": (
        {
            "pay.py": f"{TEMPORAL}from temporalio import client, workflow\n"
            "class Flow:\n    async def run(self): await workflow.execute_activity(pay)\n"
            "client.ScheduleActionStartWorkflow(Flow.run)"
        },
        {"scheduled": None},
    ),
    "prefect's deployments are not seen": (
        decorated("import prefect", "prefect.flow"),
        {"scheduled": None},
    ),
    "a base that is never sent": (inheriting("def perform = super"), {"name": "ChargeJob"}),
    "a class that is opened twice": (
        active_job("", others={"app/a.rb": "class ChargeJob\n  LIMIT = 3\nend\n"}),
        {"filename": "app/jobs/charge_job.rb"},
    ),
    "a decorator that makes the task and retries it": (
        decorated("from patient import patient", "patient(max_retries=2)")
        | {"patient.py": PATIENT_DECORATOR},
        {"name": "charge", "attempts": 1, "manual_retry": True},
    ),
    "retry_on before an unknown adapter": (active_job("retry_on IOError"), {"attempts": None}),
    "retry_on that leaves an unknown adapter nothing": (
        active_job("retry_on(StandardError) { |job| job.give_up }"),
        {"attempts": 5},
    ),
    "sidekiq.yml": (
        sidekiq(
            "sidekiq_options retry: true",
            {"config/sidekiq.yml": "production:\n  :max_retries: 3\ntest:\n  :max_retries: 0\n"},
        ),
        {"attempts": 4},
    ),
    "sidekiq.yml with erb": (
        sidekiq("", {"config/sidekiq.yml": ":max_retries: <%= ENV['RETRIES'] %>\n"}),
        {"attempts": None},
    ),
    "sidekiq initializer": (
        sidekiq(
            "",
            {"init.rb": "Sidekiq.configure_server { |c| c[:max_retries] = 2; c.super_fetch! }"},
        ),
        {"attempts": 3, "redelivered": True},
    ),
    "a setting for tests only": (
        sidekiq("", {"init.rb": "Sidekiq.default_job_options = { retry: 0 } if Rails.env.test?"}),
        {"attempts": 26},
    ),
    "sidekiq set": (
        sidekiq("sidekiq_options retry: false", {"a.rb": "ChargeJob.set(retry: 2).perform_async"}),
        {"attempts": 3},
    ),
    "retry_for": (sidekiq(WINDOW, locked("sidekiq (8.1.0)")), {"policy": "retries every error"}),
    "retry_for before 8.1": (
        sidekiq(WINDOW, locked("sidekiq (7.3.9)")),
        {"policy": "switched off"},
    ),
    "retry_for beside the limit": (
        sidekiq("sidekiq_options retry_for: 3600", locked("sidekiq (7.3.9)")),
        {"policy": "retries every error", "attempts": None},
    ),
    "a call of the project's own decorator": (
        registered(f"{OWN_JOB}\ncharge_job = job(charge)"),
        {"name": "charge", "framework": "RQ", "time_limit": 180, "scheduled": None},
    ),
    "a decorator of the project's application class": (
        decorated("from queues import app", "app.nightly(time_limit=5)") | OWN_APPLICATION,
        {"name": "charge", "framework": "Celery", "time_limit": 5},
    ),
    "a decorator that attaches a sender": (
        decorated("from queues import queued", "queued") | OWN_DELAY,
        {"name": "charge", "framework": "RQ", "attempts": 3},
    ),
    "sidekiq-cron": (
        sidekiq(
            "", {"config/cron_jobs.yml": "charge:\n  cron: '0 * * * *'\n  class: \"ChargeJob\"\n"}
        ),
        {"scheduled": True},
    ),
    "a schedule by key": (
        sidekiq("", {"config/sidekiq.yml": ":schedule:\n  ChargeJob:\n    every: 1h\n"}),
        {"scheduled": True},
    ),
    "a schedule in a comment": (
        sidekiq("", {"config/schedule.yml": "charge:\n  cron: '0 * * * *'\n  # class: ChargeJob\n"})
        | {"order.rb": SENDER},
        {"scheduled": False},
    ),
    "a class that schedules itself": (
        sidekiq("def self.install = Sidekiq::Cron::Job.create(cron: timing, class: name)"),
        {"scheduled": True},
    ),
    "whenever": (
        sidekiq("", {"config/schedule.rb": "every(:day) { runner 'ChargeJob.perform_async 1' }"}),
        {"scheduled": True},
    ),
    "no adapter": (active_job(""), {"attempts": None, "redelivered": None, "time_limit": None}),
    "solid queue": (active_job("", ":solid_queue"), {"attempts": 1, "redelivered": False}),
    "retry_on": (
        active_job("retry_on IOError, attempts: 3", ":good_job"),
        {"attempts": 3, "redelivered": True},
    ),
    "retry_on, then the adapter": (
        active_job("retry_on StandardError", ":sidekiq"),
        {"attempts": 30},
    ),
    "retry_on in a loop": (
        active_job("[IOError, 'Busy'].each { |error| retry_on error }"),
        {"policy": "retries IOError, Busy"},
    ),
    "a mailer's own delivery job": (
        {
            "mailer.rb": "class Receipts < ActionMailer::Base\n  self.delivery_job = Patient\n"
            "  def paid = mail\nend\nReceipts.with(id: 1).paid.deliver_later\n",
            "job.rb": "class Patient < ActionMailer::MailDeliveryJob\n  retry_on IOError\nend\n",
            "config/application.rb": "config.active_job.queue_adapter = :solid_queue\n",
        },
        {"framework": "Action Mailer", "attempts": 5},
    ),
    "retry_on that gives up": (
        active_job("retry_on(StandardError) { |job| job.give_up }", ":sidekiq"),
        {"attempts": 5},
    ),
    "a discard before retry_on": (
        active_job("discard_on StandardError; retry_on IOError", ":sidekiq"),
        {"policy": "retries IOError"},
    ),
    "a discard after retry_on": (
        active_job("retry_on IOError; discard_on StandardError", ":sidekiq"),
        {"attempts": 1},
    ),
    "an adapter from the environment": (
        active_job("", "ENV.fetch('QUEUE', 'delayed_job').to_sym"),
        {"attempts": 25, "time_limit": 14400},
    ),
    "good job cron": (
        active_job(
            "", ":good_job", {"a.rb": "CRON = { a: { cron: '* * * * *', class: 'ChargeJob' } }"}
        ),
        {"scheduled": True},
    ),
    "a beat entry that names a task by a phrase": (
        celery("name='Charge cards'", beat="b = {'a': {'task': 'Charge cards', 'schedule': 60}}"),
        {"scheduled": True},
    ),
    "a class with a Resque queue": (
        {"charge.rb": "class Charge\n  @queue = :bills\n  def self.perform = pay\nend"}
        | WITH_RESQUE,
        {"framework": "Resque"},
    ),
    "a Resque class whose mixin is named like a job": (
        sent_later("extend TimedJob\n@queue = :bills", "def self.perform = work")
        | nightly("class: Order", timed_job="module TimedJob\nend")
        | WITH_RESQUE,
        {"framework": "Resque", "scheduled": True},
    ),
    "a sender of resque-scheduler": (
        {"charge.rb": "class Charge\n  def self.perform = pay\nend"}
        | {"order.rb": "Resque.enqueue_in_with_queue(:bills, 60, Charge)"}
        | WITH_RESQUE,
        {"framework": "Resque"},
    ),
    "aiocron": (
        {"jobs.py": "import aiocron\n@aiocron.crontab('0 * * * *')\nasync def charge(): ..."},
        {"framework": "aiocron", "scheduled": True},
    ),
    "aiocron, given a function": (
        {"jobs.py": "import aiocron\ndef charge(): ...\naiocron.Cron(spec, charge)"},
        {"framework": "aiocron", "scheduled": True},
    ),
    "aiocron, given a computed time": (
        {"jobs.py": "import aiocron\ndef spec(): ...\n@aiocron.crontab(spec)\ndef charge(): ..."},
        {"framework": "aiocron", "name": "charge"},
    ),
    "schedule": (
        {"jobs.py": "import schedule\ndef charge(): ...\nschedule.every().day.at(noon).do(charge)"},
        {"framework": "schedule", "scheduled": True},
    ),
    "schedule's decorator": (
        {"jobs.py": "from schedule import every, repeat\n@repeat(every().day)\ndef charge(): ..."},
        {"framework": "schedule", "scheduled": True},
    ),
    "a Discord loop": (
        {"jobs.py": "from discord.ext import tasks\n@tasks.loop(hours=1)\nasync def charge(): ..."},
        {"framework": "discord.ext.tasks", "scheduled": True},
    ),
    "fastapi-utils": (
        {"jobs.py": "from fastapi_utils import tasks\n@tasks.repeat_every()\ndef charge(): ..."},
        {"framework": "fastapi-utils", "scheduled": True},
    ),
    "Flask-RQ2": (
        {"jobs.py": "import flask_rq2\nrq = flask_rq2.RQ()\n@rq.job(timeout=9)\ndef charge(): ..."},
        {"framework": "RQ", "time_limit": 9},
    ),
    "Flask-Dramatiq": (
        {"jobs.py": "import flask_dramatiq\n@flask_dramatiq.Dramatiq().actor\ndef charge(): ..."},
        {"framework": "Dramatiq", "attempts": 21},
    ),
    "Racecar": (
        {"charge.rb": "class Charge < Racecar::Consumer\ndef process(m) = pay\nend"},
        {"framework": "Racecar", "policy": "retries every error"},
    ),
    "Hutch": (
        {"charge.rb": "class Charge\ninclude Hutch::Consumer\ndef process(m) = pay\nend"},
        {"framework": "Hutch", "attempts": 1},
    ),
    "a recurring Delayed::Job": (
        {"a.rb": "class A\ninclude Delayed::RecurringJob\nrun_every 60\ndef perform = 1\nend"},
        {"framework": "Delayed::Job", "scheduled": True},
    ),
    "resque-retry": ({"charge.rb": RESQUE.format("Retry")}, {"attempts": 2}),
    **{
        f"resque-retry with {plugin} and {delays}": (
            {"charge.rb": RESQUE.format(f"{plugin}\n@retry_exceptions = {delays}")},
            {"attempts": attempts},
        )
        for plugin, delays, attempts in [
            ("Retry", "{ IOError => [1, 2, 3], StandardError => 9 }", 4),
            ("Retry", "{ IOError => 9 }", 2),
            ("Retry", "{ IOError => Backoff.delays }", None),
            ("Retry", "[IOError, KeyError]", 2),
            ("Retry\n@retry_limit = 1", "{ IOError => [1, 2, 3] }", 2),
            ("ExponentialBackoff", "{ IOError => [1, 2, 3] }", 7),
        ]
    },
    "resque-retry before it counted delays": (
        {"charge.rb": RESQUE.format("Retry\n@retry_exceptions = { IOError => [1, 2, 3] }")}
        | locked("resque-retry (1.7.3)"),
        {"attempts": 2},
    ),
    "resque-retry backoff": ({"charge.rb": RESQUE.format("ExponentialBackoff")}, {"attempts": 7}),
    "sneakers": (
        {"charge.rb": "class Charge\n  include Sneakers::Worker\n  def work(m) = requeue!\nend\n"},
        {"framework": "Sneakers", "policy": "decided at run time", "manual_retry": True},
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_a_job_is_listed_with_its_real_policy(project, files, expected):
    project.write(files)
    jobs = project.json("--list-jobs")
    # A mailer's delivery job has a row of its own.
    [job] = [each for each in jobs if each["framework"] == "Action Mailer"] or jobs
    assert {key: job[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("sending", "rows"),
    [
        ("Notify.(1) do\n  Receipts.paid.deliver_later\nend", [4]),
        ("Notify.(Receipts.paid.deliver_later)", [4]),
        ("Receipts.with(id: 1).send(:late).deliver_later", [8]),
        ("def pay\n  mail = Receipts.late\n  mail.deliver_later\nend", [8]),
        ("def post(mail) = mail.deliver_later\npost(Receipts.paid)", [4]),
        ("Receipts.late.deliver_later!", [8]),
        ("Receipts.public_send(kind).deliver_later", [4, 8]),
    ],
)
def test_the_actions_that_are_sent_are_a_mailers_jobs(project, sending, rows):
    project.write({"receipts.rb": MAILER, "order.rb": sending})
    assert [job["name"] for job in project.json("--list-jobs")] == ["Receipts", "Patient"]
    assert [each["location"]["row"] for each in project.json("--strict")] == rows


@pytest.mark.parametrize(
    "files",
    [
        delayed("def pay = delay.settle", ""),
        delayed("def send(text) = nil\ndef pay(to, how) = to.delay.send(how)", "gem 'delayed_job'"),
        delayed("def delay = self\ndef pay = delay.settle", "gem 'delayed_job'"),
        delayed("def pay(other) = other.delay.settle", "gem 'delayed_job'")
        | {"debt.rb": "class Debt\ndef settle = nil\nend"},
    ],
)
def test_a_delay_is_no_job_without_its_gem_or_a_sure_method(project, files):
    project.write(files)
    assert project.json("--list-jobs") == []


@pytest.mark.parametrize(
    "files",
    [
        registered("def add_job(job): menu.append(job)\nadd_job(charge)")
        | {"clock.py": "import apscheduler"},
        delayed("attr_reader :delay\ndef pay = delay.settle", "gem 'delayed_job'"),
        delayed("attr_accessor :rate, :delay\ndef pay = self.delay.settle", "gem 'delayed_job'"),
    ],
)
def test_the_projects_namesake_of_a_librarys_method_sends_no_job(project, files):
    project.write(files)
    assert project.json("--list-jobs") == []


@pytest.mark.parametrize(
    ("environment", "command", "names"),
    [
        ("production", "Order.sweep!", ["Order#sweep!"]),
        ("production", "'Order.new(1).settle'", ["Order#settle"]),
        ("production", "Invoice.sweep!", []),
        ("development", "Order.sweep!", []),
    ],
)
def test_a_recurring_command_is_a_scheduled_job(project, environment, command, names):
    entry = f"{environment}:\n  tidy:\n    command: {command}\n    schedule: every hour\n"
    project.write(delayed("def self.sweep! = purge", "") | {"config/recurring.yml": entry})
    jobs = project.json("--list-jobs")
    assert [(job["name"], job["scheduled"]) for job in jobs] == [(each, True) for each in names]


def test_a_preview_does_not_send_the_mail_that_it_returns(project):
    sample = "class Sample < ActionMailer::Base\n  def blank = mail\nend"
    project.write(mailer("") | {"a.rb": sample, "b.rb": "class Look\ndef paid = Sample.blank\nend"})
    assert [job["name"] for job in project.json("--list-jobs")] == ["Receipts"]


def test_a_subclass_of_a_gems_class_needs_a_witness(project):
    project.write(heir("", "Charge.new.run"))
    assert project.json("--list-jobs") == []


def test_a_job_that_a_periodic_one_sends_may_be_scheduled(project):
    sweep = "@periodic_task(crontab())\ndef sweep():\n    start()\ndef start():\n    charge()"
    project.write(huey(f"pass\n{sweep}"))
    assert [job["scheduled"] for job in project.json("--list-jobs")] == [None, True]


def test_a_job_that_an_rq_cron_job_sends_may_be_scheduled(project):
    clock = "from rq import cron\nimport sweeps\ncron.register(sweeps.sweep, 'q', cron='0 5 * * *')"
    project.write({"tasks.py": PLAIN, "sweeps.py": CRON, "clock.py": clock})
    rows = {job["name"]: job["scheduled"] for job in project.json("--list-jobs")}
    assert rows == {"sweep": True, "charge": None}


def test_a_job_that_is_run_in_place_asks_for_its_callers_retry(project):
    outer = "@task()\ndef outer():\n    charge.call_local()\n@task()\ndef sender():\n    charge()"
    project.write(huey(f"raise CancelExecution(retry=True)\n{outer}"))
    assert [job["manual_retry"] for job in project.json("--list-jobs")] == [True, True, False]


def test_a_base_that_is_sent_is_listed(project):
    project.write(inheriting("def perform = work") | {"order.rb": "Base.perform_later"})
    assert [job["name"] for job in project.json("--list-jobs")] == ["Base", "ChargeJob"]


@pytest.mark.parametrize(("callback", "count"), [("", 1), (AROUND.format("", 40), 0)])
def test_a_callbacks_timeout_bounds_the_jobs_waits(project, callback, count):
    files = on_sidekiq(callback)
    project.write({n: t.replace("Billing.charge!", "HTTP.get(@url)") for n, t in files.items()})
    assert len(project.json("--select", "LRT205")) == count


def test_settings_that_cannot_be_read_may_bound_a_wait(project):
    task = CELERY.format("").replace("...", "requests.get(URL)")
    project.write({"tasks.py": f"import requests\n{task}"})
    assert len(project.json("--select", "LRT205")) == 1
    project.write({"settings.py": "from house_style.celery import *"})
    assert project.json("--select", "LRT205") == []
    assert len(project.json("--select", "LRT205", "--strict")) == 1


def test_a_function_that_only_tests_send_is_no_job(project):
    project.write({"tasks.py": PLAIN, "tests/test_a.py": registered(ENQUEUED)["main.py"]})
    assert project.json("--list-jobs") == []


def test_the_cache_sees_a_new_schedule(project):
    project.write(sidekiq("", {"config/database.yml": ""}))
    assert project.json("--list-jobs")[0]["scheduled"] is False
    project.write({"config/our_schedule.yml": "ChargeJob:\n  every: 1h\n"})
    assert project.json("--list-jobs")[0]["scheduled"] is True


def test_each_answer_has_the_place_that_sets_it(project):
    project.write(celery(f"\n{RETRIED},\nmax_retries=2", settings="\ntask_time_limit = 5"))
    [job] = project.json("--list-jobs")
    places = {n: (e["filename"], e["location"]["row"]) for n, e in job["set_at"].items() if e}
    assert places == {"attempts": ("shop/tasks.py", 4), "time_limit": ("settings.py", 2)}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_cache_follows_files_that_are_not_code(project, ending):
    def attempts():
        return project.json("--list-jobs")[0]["attempts"]

    project.write(sidekiq())
    assert attempts() == 26
    project.write({"config/sidekiq.yml": f"\ufeff:max_retries: 1{ending}"})
    assert attempts() == 2
    project.write({"config/sidekiq.yml": f":max_retries: 10 # at most{ending}"})
    assert attempts() == 11

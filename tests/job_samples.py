"""Small jobs for the tests of the engine. Each has its handler on row 8."""

import re

PYTHON = """\
import dramatiq


@dramatiq.actor
def charge(order):
    try:
        gateway.charge(order)
    except Exception:
        log.exception("failed")
"""
PYTHON_FIXED = PYTHON + "        raise\n"

RUBY = """\
require "sidekiq"

class ChargeJob
  include Sidekiq::Job

  def perform(order)
    Gateway.charge(order)
  rescue => e
    logger.error(e)
  end
end
"""
RUBY_FIXED = RUBY.replace("error(e)\n", "error(e)\n    raise\n")

# Celery does not retry it, so it is LRT102.
UNRETRIED = PYTHON.replace("dramatiq.actor", "celery.shared_task").replace("dramatiq", "celery")
UNRETRIED = re.sub(r"log\.exception.*", "pass", UNRETRIED)

# It raises on one path, so only --strict reports it.
DOUBTFUL = PYTHON + "        if order.is_urgent:\n            raise\n"

# Jobs that only other files show to be jobs.
SPREAD = {
    "shop/__init__.py": "",
    "shop/queueing.py": "import dramatiq\n\nbackground = dramatiq.actor(max_retries=3)\n",
    "shop/tasks.py": PYTHON.replace("@dramatiq.actor", "@background").replace(
        "import dramatiq", "from shop.queueing import background"
    ),
    "app/models/runner.rb": "class Runner\n  include Sidekiq::Job\nend\n",
    "app/work/charge.rb": RUBY.replace("ChargeJob", "Charge < Runner").replace(
        "  include Sidekiq::Job", ""
    ),
}
SPREAD_FINDINGS = ["app/work/charge.rb:8 LRT101", "shop/tasks.py:8 LRT101"]


def with_comment(text, comment):
    """The comment goes at the end of the handler's line."""
    lines = text.split("\n")
    lines[7] += f"  {comment}"
    return "\n".join(lines)


def with_line_above(text, line):
    lines = text.split("\n")
    lines.insert(7, line)
    return "\n".join(lines)


# A Sidekiq job and a Dramatiq job that lose their retries in a guard from another file.
CAUSED = {
    "shop/__init__.py": "",
    "shop/guards.py": """\
import functools


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        try:
            return function(*arguments)
        except Exception:
            log.exception("failed")

    return wrapper
""",
    "shop/tasks.py": """\
import dramatiq

from shop.guards import logged


@dramatiq.actor(max_retries=3)
@logged
def charge(order):
    gateway.charge(order)
""",
    "app/guarded.rb": """\
module Guarded
  def guarded
    yield
  rescue => e
    logger.error(e)
  end
end
""",
    "app/charge_job.rb": """\
class ChargeJob
  include Sidekiq::Job
  include Guarded
  sidekiq_options retry: 3

  def perform(order)
    guarded { Gateway.charge(order) }
  end
end
""",
}
CAUSED_FINDINGS = ["app/charge_job.rb:7 LRT101", "shop/tasks.py:7 LRT101"]
HARMLESS_GUARDS = {
    "shop/guards.py": CAUSED["shop/guards.py"].replace('")\n', '")\n            raise\n'),
    "app/guarded.rb": CAUSED["app/guarded.rb"].replace("(e)\n", "(e)\n    raise\n"),
}


def with_cause_comment(name, comment):
    """A guard of `CAUSED`, with the comment at the end of its handler's line."""
    return {name: re.sub("(?m)^ *(except|rescue).*", rf"\g<0>  {comment}", CAUSED[name])}

"""A finding is about what code does, and not about what it is called or where it is kept."""

from random import Random
from textwrap import indent
from typing import NamedTuple

import pytest

# Each of these suggests a purpose that the function does not have.
NAMES = (
    "init_payment", "startup_check", "info_for_rates", "stats_for_rates", "log_order", "cleanup",
    "get_summary", "save_draft", "release_funds", "report_error", "thread_reply", "lock_price",
    "close_account", "notify_error", "is_ready", "update_feed",
)  # fmt: skip

PYTHON_HEADER = """\
import logging, signal, threading, time
import requests
from celery import shared_task
from celery.exceptions import Ignore, MaxRetriesExceededError
from fastapi import FastAPI
from state import LOCK
app, log = FastAPI(), logging.getLogger()
"""
UNRELATED = {
    ".py": "@shared_task(autoretry_for=(OSError,))\ndef unrelated():\n    mail.send(1)\n",
    ".rb": "class UnrelatedJob\n  include Sidekiq::Job\n  def perform = Mail.send(1)\nend\n",
}


class Scenario(NamedTuple):
    """`{step}` in the entry is the statement that is moved into helpers."""

    suffix: str
    entry: str
    step: str
    expected: tuple[str, ...]


def guarded(statement, handler, caught="Exception"):
    return f"try:\n{indent(statement, '    ')}\nexcept {caught}:\n    {handler}"


def python(decorator, body, step, *expected, keyword="def"):
    return Scenario(".py", f"{decorator}\n{keyword} {{name}}(x):\n{body}\n", step, expected)


def ruby(body, step, *expected):
    entry = f"class ChargeJob\n  include Sidekiq::Job\n  def perform(x)\n{body}\n  end\nend\n"
    return Scenario(".rb", entry, step, expected)


RETRIED, QUIET = "@shared_task(autoretry_for=(Exception,))", "log.warning('no')"
SWALLOW = guarded("billing.charge(x)", QUIET)
LISTED = "@shared_task(autoretry_for=(requests.ConnectionError,))"
CONVERSION = guarded("requests.post(x, timeout=5)", "raise ValueError")
SAVES = "x.status = 'failed'\n    x.save()\n    raise"
SCENARIOS = {
    "swallow": python(RETRIED, "{step}", SWALLOW, "error LRT101"),
    "guarded work": python(RETRIED, guarded("{step}", QUIET), "billing.charge(x)", "error LRT101"),
    "logging": python(RETRIED, guarded("billing.charge(x)", "{step}"), QUIET, "error LRT101"),
    "raising": python(RETRIED, guarded("billing.charge(x)", "{step}"), "raise OSError"),
    "later work": python(RETRIED, SWALLOW + "\n{step}", "depot.ship(x)", "strict LRT101"),
    "later logging": python(RETRIED, SWALLOW + "\n{step}", QUIET, "error LRT101"),
    "earlier work": python(
        RETRIED, "{step}\n" + SWALLOW, "depot.pack(x)\ndepot.ship(x)", "strict LRT101"
    ),
    "swallow after a save": python(RETRIED, "x.save()\n{step}", SWALLOW, "error LRT101"),
    "swallow after work": python(RETRIED, "depot.pack(x)\n{step}", SWALLOW, "warning LRT101"),
    "swallow after most work": python(
        RETRIED, "depot.pack(x)\ndepot.ship(x)\n{step}", SWALLOW, "strict LRT101"
    ),
    "swallow in a lesser branch": python(
        RETRIED,
        "if x:\n    depot.pack(x)\n    depot.ship(x)\nelse:\n    {step}",
        SWALLOW,
        "strict LRT101",
    ),
    "saved on the way": python(
        RETRIED, guarded("{step}", QUIET), guarded("billing.charge(x)", SAVES), "strict LRT101"
    ),
    "one class saved on the way": python(
        RETRIED,
        guarded("{step}", QUIET),
        guarded("billing.charge(x)", SAVES, "KeyError"),
        "error LRT101",
    ),
    "exhaustion": python(
        "@shared_task(bind=True)",
        guarded("{step}\nx.retry(exc=OSError())", "raise", "MaxRetriesExceededError"),
        "unknown()",
        "strict LRT106",
    ),
    "narrow": python("@shared_task", "{step}", guarded("x.charge()", QUIET, "KeyError")),
    "narrow, of a library": python(
        "@shared_task",
        "{step}",
        guarded("requests.post(x, timeout=5)", QUIET, "requests.HTTPError"),
        "strict LRT102",
    ),
    "conversion": python(
        LISTED, "depot.pack(x)\ndepot.ship(x)\n{step}", CONVERSION, "error LRT104"
    ),
    "conversion before work": python(LISTED, "{step}\ndepot.ship(x)", CONVERSION, "strict LRT104"),
    "signal": python(
        "@shared_task",
        guarded("{step}", "raise OSError"),
        "if x:\n    raise Ignore()",
        "error LRT103",
    ),
    "route": python(
        '@app.post("/{name}")', "{step}", "requests.post(x)", "warning LRT203", keyword="async def"
    ),
    "mask": python(
        "",
        "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])\n{step}",
        "requests.post(x)",
        "error LRT201",
    ),
    "acquire": python(
        "", "{step}\nawait x.send()", "LOCK.acquire()", "error LRT301", keyword="async def"
    ),
    "ruby swallow": ruby(
        "{step}", "begin\nBilling.charge(x)\nrescue => e\nputs e\nend", "warning LRT101"
    ),
    "ruby work": ruby("{step}\nrescue => e\nputs e", "Billing.charge(x)", "warning LRT101"),
    "ruby later work": ruby(
        "begin\nBilling.charge(x)\nrescue => e\nputs e\nend\n{step}",
        "Depot.ship(x)",
        "strict LRT101",
    ),
    "ruby shutdown": ruby(
        "{step}",
        "begin\nBilling.charge(x)\nrescue Sidekiq::Shutdown\nputs x\nend",
        "error LRT103",
    ),
    "ruby mask": ruby(
        "Thread.handle_interrupt(Object => :never) do\n{step}\nend",
        "sleep 60",
        "error LRT201",
    ),
}


def placed(template, step):
    """The template with a step of any number of lines in it."""
    line = next(each for each in template.splitlines() if "{step}" in each)
    return template.replace(line, indent(step, line.partition("{")[0]))


def refactored(scenario, random):
    """The scenario's files, with its step some helpers down, each in any file."""
    suffix, step = scenario.suffix, scenario.step
    entry, *helpers = random.sample(NAMES, random.randint(1, 8))
    files = ["entry", *(f"{letter}_file" for letter in random.sample("abcdef", 3))]
    parts = {each: [UNRELATED[suffix]] * random.randint(0, 1) for each in files}
    homes = [*random.choices(files, k=len(helpers)), "entry"]
    for name, home, caller in zip(helpers, homes, homes[1:], strict=False):
        if suffix == ".py":
            parts[home].append(f"def {name}(x):\n{indent(step, '    ')}\n")
            ways = (f"from {home} import {name}\n{name}(x)", f"import {home}\n{home}.{name}(x)")
            step = f"{name}(x)" if home == caller else random.choice(ways)
        else:
            owner = name.title().replace("_", "")
            parts[home].append(f"class {owner}\n  def {name}(x)\n{step}\n  end\nend\n")
            step = f"{owner}.new.{name}(x)"
    head, colon, body = scenario.entry.replace("{name}", entry).partition("(x):\n")
    parts["entry"].append(placed(head + colon + indent(body, "    "), step))
    header = PYTHON_HEADER if suffix == ".py" else ""
    texts = {h + suffix: header + "\n".join(random.sample(e, len(e))) for h, e in parts.items()}
    return texts | {"state.py": "import threading\nLOCK = threading.Lock()\n"}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", SCENARIOS)
def test_names_helpers_and_files_change_no_finding(project, name, seed):
    random = Random(f"{name} {seed}")
    files = refactored(SCENARIOS[name], random)
    project.write(files)
    found = project.json("--strict", "--no-cache", *random.sample(sorted(files), len(files)))
    tiers = [f"{'strict' if each['doubts'] else each['severity']} {each['code']}" for each in found]
    assert tuple(tiers) == SCENARIOS[name].expected, files

"""Who runs a function, and what a run says when nobody is known to."""

import pytest
from test_job_facts import Files

from lint_retry.analysis.graph.callers import callers, entry_of, routes
from lint_retry.analysis.index.loader import Options
from lint_retry.analysis.index.project import Project
from lint_retry.analysis.values.world import World

WORK = """
from celery import shared_task
@shared_task
def work(): pass
async def step(): pass
"""
BLOCKS = "import time\nasync def tick():\n    time.sleep(1)\n"
ROUTE = """
import fastapi, clock
app = fastapi.FastAPI()
@app.get("/")
async def home():
    await clock.tick()
"""


def function(name, files):
    world = World(Project(Files(files), {}, Options()), next(iter(files)))
    return next(e for e in world.module(world.path).descendants() if e.qualified_name == name)


@pytest.mark.parametrize(
    ("name", "use", "kind"),
    [
        ("work", "work()", "call"),
        ("work", "print(work())", "call"),
        ("work", "work.delay()", "enqueue"),
        ("work", "await asyncio.to_thread(work)", "thread"),
        ("work", "await loop.run_in_executor(None, work)", "thread"),
        ("work", "loop.hooks.append(work)", "callback"),
        ("step", "await step()", "await"),
        ("step", "await asyncio.gather(step(), loop)", "await"),
        ("step", "asyncio.create_task(step())", "task"),
    ],
)
def test_the_kind_of_an_edge(name, use, kind):
    user = f"import asyncio\nfrom jobs import {name}\nasync def user(loop):\n    {use}\n"
    [caller] = callers(function(name, {"jobs.py": WORK, "user.py": user}))
    assert (caller.frame.qualified_name, caller.kind) == ("user", kind)
    assert caller.is_guess == (kind == "callback")


def test_a_job_is_an_entry_point_that_shares_no_loop():
    jobs = WORK.replace("work(): pass", "work(): helper()") + "def helper(): pass\n"
    route = entry_of(function("helper", {"jobs.py": jobs}))
    assert (route.entry.point.name, route.shares_loop) == ("a job of Celery", False)
    assert [each.site.text for each in route.calls] == ["helper"]


def test_a_ruby_method_is_traced_to_its_job():
    files = {
        "billing.rb": "class Billing\n  def charge\n  end\nend\n",
        "job.rb": "class Pay\ninclude Sidekiq::Job\ndef perform = Billing.new.charge\nend\n",
    }
    [route] = routes(function("Billing#charge", files))
    assert (route.start.qualified_name, route.is_guess) == ("Pay#perform", False)


def test_a_run_says_when_no_entry_point_is_known_until_one_is_added(project):
    project.write({"clock.py": BLOCKS})
    assert "No entry point is known for 1 blocking call;" in project.lint().out
    assert "No entry point" not in project.lint("--ignore=LRT203").out
    project.write({"web.py": ROUTE})
    assert "No entry point" not in project.lint().out
    [finding] = project.json()
    assert [(each["filename"], each["message"]) for each in finding["notes"]] == [
        ("web.py", "`home` is a FastAPI route"),
        ("web.py", "which leads here"),
    ]

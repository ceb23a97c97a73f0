"""What awaits or runs a coroutine is known by what it is, and not by what it is called."""

from textwrap import indent

import pytest

ROUTE = """\
import asyncio
import requests
import demo_pb2_grpc
from asyncio import gather as both
from fastapi import FastAPI
from tqdm.asyncio import tqdm

app = FastAPI()


async def limited(work):
    async with slots:
        return await work


async def passed_on(work):
    return await limited(work)


def bounded(work):
    return asyncio.wait_for(work, 3)


async def gather(page):
    await store.put(page.text)


@app.get("/")
async def index(channel, queue, group, keys):
    stub = demo_pb2_grpc.DemoStub(channel)
"""

JOB = """\
import asyncio
import uvloop
from asyncio import run as start
from celery import shared_task


class Pump:
    def run_until_complete(self, work):
        self.kept = work


async def charge(order):
    try:
        await billing.charge(order)
    except Exception:
        log.exception("failed")


@shared_task(autoretry_for=(Exception,))
def job(order, loop):
"""

STOP = """\
import asyncio
from asyncio import gather as both


async def stop(task, socket):
    while True:
        task.cancel()
        try:
            await {}
        except asyncio.CancelledError:
            pass
        await socket.send()
"""


def codes(project, text, *arguments):
    project.write({"a.py": text})
    return [each["code"] for each in project.json(*arguments)]


@pytest.mark.parametrize(
    "body",
    [
        "await both(stub.Get(1), stub.Get(2))",
        "await asyncio.wait_for(both(stub.Get(1), stub.Get(2)), 3)",
        "await tqdm.gather(*[stub.Get(each) for each in keys])",
        "await asyncio.wait([asyncio.ensure_future(stub.Get(1))])",
        "await group.create_task(stub.Get(1))",
        "await passed_on(stub.Get(1))",
        "await bounded(stub.Get(1))",
        "await both(*(limited(work=limited(stub.Get(each))) for each in keys))",
        "made = {each: stub.Get(each) for each in keys}\nawait both(*made.values())",
        "made = []\nmade.append(stub.Get(1))\nfor each in asyncio.as_completed(made):\n await each",
        "replies = stub.List(1)\nasync for each in replies:\n    print(each)",
    ],
)
def test_a_result_that_is_awaited_was_no_blocking_call(project, body):
    assert codes(project, ROUTE + indent(body, "    "), "--strict") == []


@pytest.mark.parametrize("call", ["stub.Get(1)", "requests.get(keys)"])
@pytest.mark.parametrize(
    "body",
    [
        "await queue.wait({})",
        "await queue.gather({})",
        "await gather({})",
        "await asyncio.shield(queue.put({}))",
        "page = {}\nawait both(gather(page), queue.put(page))",
        "saving = queue.put({})\nawait saving",
        "page = {}\npage = queue.put(1)\nawait page",
    ],
)
def test_a_result_that_is_only_handed_to_what_is_awaited_blocks(project, body, call):
    assert codes(project, ROUTE + indent(body.format(call), "    ")) == ["LRT203"]


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("asyncio.run(charge(order))", ["LRT101"]),
        ("asyncio.run(charge(order), debug=True)", ["LRT101"]),
        ("start(charge(order))", ["LRT101"]),
        ("uvloop.run(charge(order))", ["LRT101"]),
        ("loop.run_until_complete(charge(order))", ["LRT101"]),
        ("uvloop.new_event_loop().run_until_complete(charge(order))", ["LRT101"]),
        ("with asyncio.Runner() as runner:\n    runner.run(charge(order))", ["LRT101"]),
        ("Pump().run_until_complete(charge(order))", []),
    ],
)
def test_a_job_fails_with_the_coroutine_that_it_runs(project, body, found):
    assert codes(project, JOB + indent(body, "    ")) == found


@pytest.mark.parametrize(
    ("awaited", "found"),
    [("both(task)", []), ("asyncio.wait([task])", []), ("socket.wait()", ["LRT103"])],
)
def test_a_cancellation_is_the_tasks_own_only_where_the_task_is_awaited(project, awaited, found):
    assert codes(project, STOP.format(awaited), "--strict") == found


def test_the_configuration_can_name_a_runner(project):
    text = "import bridge\n" + JOB + "    bridge.block_on(charge(order))\n"
    assert codes(project, text) == []
    settings = '[python]\nrunners = ["bridge.block_on"]\n'
    project.write({".lint-retry.toml": settings})
    assert codes(project, text) == ["LRT101"]

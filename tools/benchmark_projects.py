"""Projects of any size for the scaling rows, each with the findings that it must give."""

from collections import Counter
from typing import NamedTuple

_CHAINS = 20

_APP = 'from celery import Celery\n\napp = Celery("shop")\n'
_IMPORTS = "import logging\nimport time\n\nimport requests\n\nfrom shop.app import app\n"
_TASK = "@app.task(autoretry_for=(Exception,))\n"
_ROUTE = 'from fastapi import FastAPI\n\nweb = FastAPI()\n\n\n@web.get("/")\n'
_SWALLOW = """\
    try:
        requests.post(url, timeout=5)
    except Exception:
        logging.exception("could not post")
"""
_RUBY_JOB = """\
class Post{number}Job
  include Sidekiq::Job

  def perform(url)
    Net::HTTP.post(URI(url), "")
  rescue => error
    logger.error(error)
  end
end
"""


class Project(NamedTuple):
    files: dict[str, str]
    expected: Counter[str]


def many_files(count: int) -> Project:
    """Half Python and half Ruby, with one faulty job in each file."""
    files = {}
    for number in range(count // 2):
        files[f"shop/tasks_{number}.py"] = _module([_python_job(number)])
        files[f"app/jobs/post{number}_job.rb"] = _RUBY_JOB.format(number=number)
    return _project(files, LRT101=len(files))


def many_jobs(count: int) -> Project:
    """One file of each language, with `count` faulty jobs in it."""
    files = {
        "shop/tasks.py": _module([_python_job(number) for number in range(count)]),
        "app/jobs/jobs.rb": "\n".join(_RUBY_JOB.format(number=number) for number in range(count)),
    }
    return _project(files, LRT101=2 * count)


def many_helpers(count: int) -> Project:
    """One file with `count` jobs, each of which calls a helper that swallows."""
    pairs = (
        f"def send_{number}(url):\n{_SWALLOW}\n\n"
        f"{_TASK}def post_{number}(url):\n    send_{number}(url)\n"
        for number in range(count)
    )
    return _project({"shop/tasks.py": _module(list(pairs))}, LRT101=count)


def many_branches(count: int) -> Project:
    """One function that can fail in each of `count` branches, between acquire and release."""
    branches = (
        f"    if order.kind == {number}:\n        requests.post(url, timeout=5)\n"
        for number in range(count)
    )
    body = f"    LOCK.acquire()\n{''.join(branches)}    LOCK.release()\n"
    definitions = ["import threading\nLOCK = threading.Lock()\n", f"def post(order, url):\n{body}"]
    return _project({"shop/orders.py": _module(definitions)}, LRT305=1)


def deep_calls(depth: int) -> Project:
    """Jobs that reach a swallow, and coroutines that reach a sleep, through `depth` helpers."""
    files = {}
    for number in range(_CHAINS):
        files[f"shop/tasks_{number}.py"] = _module(
            [f"{_TASK}def post(url):\n    step_1(url)\n", *_chain(depth, _SWALLOW)]
        )
        files[f"shop/views_{number}.py"] = _module(
            [
                f"{_ROUTE}async def show(url):\n    step_1(url)\n",
                *_chain(depth, "    time.sleep(30)\n"),
            ]
        )
    return _project(files, LRT101=_CHAINS, LRT203=_CHAINS)


def _python_job(number: int) -> str:
    return f"{_TASK}def post_{number}(url):\n{_SWALLOW}"


def _chain(depth: int, last_body: str) -> list[str]:
    links = [f"def step_{step}(url):\n    step_{step + 1}(url)\n" for step in range(1, depth)]
    return [*links, f"def step_{depth}(url):\n{last_body}"]


def _module(definitions: list[str]) -> str:
    return "\n\n".join([_IMPORTS, *definitions])


def _project(files: dict[str, str], **expected: int) -> Project:
    return Project({"shop/__init__.py": "", "shop/app.py": _APP, **files}, Counter(expected))

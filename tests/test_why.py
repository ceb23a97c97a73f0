"""--why: what is known at a line, and why it is or is not reported."""

import re
from pathlib import Path

import pytest

from lint_retry.rules.registry import CODES, rule

TASKS = """\
from celery import shared_task

from billing import push


@shared_task(autoretry_for=(Exception,))
def charge(url):
    push(url)
"""
BILLING = """\
import requests


def push(url):
    try:
        requests.post(url, timeout=5)
    except Exception:
        pass
"""
HEAD = """\
import asyncio, json, requests, signal, threading, time
from celery import shared_task
from fastapi import FastAPI
LOCK = threading.Lock()
"""
TASK = "@shared_task(autoretry_for=(ConnectionError,))\ndef run(url):\n"
ROUTE = "@FastAPI().get('/')\nasync def show(url):\n"
SENDS = f"from django.db import transaction\n{TASK}    print(url)\ndef save(url):\n"
ATOMIC = "    with transaction.atomic():\n        "
RUBY_JOB = "class J\n  include Sidekiq::Job\n  M = Mutex.new\n  def perform(url)\n{}\n  end\nend\n"


def why(project, place, *arguments):
    status, out, err = project.lint("--why", place, *arguments)
    assert (status, err) == (0, "")
    return out


def reason(text, code):
    return re.search(rf"^  (?:LRT\d+, )*{code}(?:, LRT\d+)*: (.*)", text, re.MULTILINE)[1]


def test_the_manuals_example_is_what_is_printed(project):
    project.write({"tasks.py": TASKS, "billing.py": BILLING.replace("pass", "raise")})
    manual = (Path(__file__).parent.parent / "docs/usage.md").read_text()
    assert f"$ lint-retry --why billing.py:7\n{why(project, 'billing.py:7')}```" in manual


@pytest.mark.parametrize(
    ("files", "arguments", "fate"),
    [
        ({}, [], "reported as an error"),
        ({}, ["--ignore=LRT101"], "not reported, because the rule is not selected"),
        (
            {".lint-retry.toml": 'per-file-ignores = {"tasks.py" = ["LRT1"]}'},
            [],
            "not reported, because the rule is ignored for its file",
        ),
        ({}, ["--exclude=tasks.py"], "reported only when its file is named"),
        (
            {"billing.py": BILLING.replace("n:", "n:  # lint-retry: ignore[LRT101]")},
            [],
            "silenced by a comment",
        ),
        (
            {"tasks.py": TASKS.replace("push(url)", "push(url)  # noqa")},
            [],
            "silenced by a comment",
        ),
        (
            {"billing.py": BILLING + "    requests.post(url, timeout=5)\n"},
            [],
            "in doubt, so only --strict reports it",
        ),
    ],
)
def test_a_finding_that_a_helper_causes_is_given_with_its_fate(project, files, arguments, fate):
    project.write({"tasks.py": TASKS, "billing.py": BILLING} | files)
    text = why(project, "billing.py:7", *arguments)
    assert f"  tasks.py:8: LRT101 swallowed-retry is {fate}\n" in text
    assert ("doubt: other work follows" in text) == fate.startswith("in doubt")


def test_a_baselined_finding_is_named_from_each_line_of_it(project):
    project.write({"tasks.py": TASKS, "billing.py": BILLING})
    project.lint("--write-baseline")
    for place in ("billing.py:5", "billing.py:8", "tasks.py:8:5"):
        assert "is hidden by .lint-retry-baseline.json" in why(project, place)


def test_a_file_that_a_run_passes_over_says_so(project):
    project.write({".gitignore": "billing.py", "tasks.py": TASKS, "billing.py": BILLING})
    project.write({"broken.py": "def f(:\n"})
    assert "This file is ignored by git or vendored" in why(project, "billing.py:7")
    assert "This file is excluded" in why(project, "tasks.py:8", "--exclude=tasks.py")
    assert "LRT001 not-analysed is reported" in why(project, "broken.py:1")


def test_a_job_of_a_project_that_depends_on_this_one_is_found(project):
    project.git("init")
    project.write({"lib/pyproject.toml": "", "lib/billing.py": BILLING, "app/tasks.py": TASKS})
    project.write({"app/pyproject.toml": "", "app/requirements.txt": "-e ../lib\n"})
    text = why(project, "lib/billing.py:7")
    assert "Findings (in the project app)\n  app/tasks.py:8: LRT101" in text


def test_the_scopes_of_a_caller_in_another_file_enclose_a_helper(project):
    view = f"from billing import push\n{HEAD}{ROUTE}    with LOCK:\n        push(url)\n"
    project.write({"views.py": view, "billing.py": BILLING})
    text = why(project, "billing.py:6")
    assert "  views.py:6: `show` is a FastAPI route\n    views.py:9: calls `push`\n" in text
    assert "  views.py:8: the thread lock `LOCK`, which is held\n" in text
    assert "views.py:9: LRT203 blocking-on-loop is reported" in text


def test_a_parameter_is_what_the_job_passes(project):
    helper = "def pull(client):\n    client.get('/', timeout=5)  # here\n"
    text = explained(project, f"{helper}{TASK}    pull(requests.Session())\n")
    assert "cannot be resolved" not in text
    assert reason(text, "LRT205") == "the HTTP request has a limit of 5 s"


def handled(clause, body):
    return f"    try:\n        requests.post(url)\n    except {clause}:  # here\n        {body}\n"


LACKING = [
    ("def run(url):\n" + handled("Exception", "pass"), "LRT101", "no job reaches this handler"),
    (TASK + handled("KeyError", "pass"), "LRT101", "`run` retries nothing that is caught here"),
    (TASK + handled("KeyError", "pass"), "LRT102", "the handler takes only a narrow class"),
    (TASK + handled("Exception", "raise"), "LRT101", "the handler raises again"),
    (TASK + handled("Exception", "pass") + "    raise OSError\n", "LRT101", "the job fails"),
    (TASK + handled("Exception", "raise ConnectionError"), "LRT104", "`run` retries what"),
    (ROUTE + "    try:\n        await url\n    except BaseException:  # here\n        raise\n",
     "LRT103", "the handler passes CancelledError on"),
    ("@unknown  # here\ndef run(): ...\n", "LRT105", "this definition is not known to be a job"),
    (TASK + "    requests.post(url)  # here\n", "LRT201", "no mask defers termination"),
    (TASK + "    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})\n"
     "    requests.post(url, timeout=2)  # here\n", "LRT201", "has a limit of 2 s"),
    (TASK + "    requests.post(url)  # here\n", "LRT202", "no shield encloses it"),
    (TASK + "    requests.post(url)  # here\n", "LRT203", "it is not seen to run on an event loop"),
    (ROUTE + "    url.fetch()  # here\n", "LRT203", "no call here is known to block"),
    (TASK + "    signal.alarm(5)\n    requests.post(url)  # here\n", "LRT204", "can end the HTTP"),
    (TASK + "    requests.post(url, timeout=5)  # here\n", "LRT205", "has a limit of 5 s"),
    ("def run(url):\n    requests.post(url)  # here\n", "LRT205", "no job reaches it"),
    ("@shared_task(time_limit=9)\ndef run(url):\n    requests.post(url)  # here\n",
     "LRT205", "each job that reaches it has a time limit"),
    (ROUTE + "    url.fetch()  # here\n", "LRT206", "no call here is seen to make a coroutine"),
    (ROUTE + "    await asyncio.sleep(1)  # here\n", "LRT206", "or taken for its result"),
    (ROUTE + "    await url  # here\n", "LRT301", "no lock is seen to be held here"),
    (ROUTE + "    with LOCK:  # here\n        print()\n    await url\n",
     "LRT301", "no coroutine gives way under it"),
    ("TURN = asyncio.Lock()\n" + ROUTE + "    async with TURN:\n        await url  # here\n",
     "LRT301", "blocks only a task"),
    (TASK + "    with LOCK:  # here\n        print()\n", "LRT302", "under it"),
    (TASK + "    with LOCK:  # here\n        print()\n", "LRT303", "no thread, task or job"),
    (TASK + "    with LOCK:  # here\n        print()\n", "LRT305", "the end of its block releases"),
    (TASK + "    LOCK.acquire()  # here\n    try:\n        print()\n    finally:\n"
     "        LOCK.release()\n", "LRT305", "no error is seen to skip its release"),
    ("import redis\n" + TASK + "    with redis.Redis().lock('a', 9):  # here\n        f()\n",
     "LRT306", "the lock expires"),
    ("@shared_task(bind=True)\ndef run(self):\n    raise self.retry()  # here\n",
     "LRT106", "nothing is seen to be wrong"),
    (SENDS + "    run.delay(1)  # here\n", "LRT401", "no transaction is seen to be open"),
    (SENDS + "    url.delay(1)  # here\n", "LRT401", "`delay` is not seen to send a job"),
    (SENDS + ATOMIC + "run.apply_async([1], countdown=60)  # here\n", "LRT401", "with a delay"),
    (SENDS + ATOMIC + "run.delay(1)  # here\n", "LRT401", "is not seen to read the database"),
    (SENDS + ATOMIC + "transaction.on_commit(lambda: run.delay(1))  # here\n", "LRT401", "lambda"),
    (RUBY_JOB.format("Net::HTTP.get(url)\nrescue => e # here\nraise"), "LRT101", "raises again"),
    (RUBY_JOB.format("M.synchronize { puts url } # here"), "LRT304", "no process is forked"),
]  # fmt: skip


def explained(project, code):
    name, text = ("a.rb", code) if code.startswith("class J") else ("a.py", HEAD + code)
    project.write({name: text})
    row = text.count("\n", 0, text.index("# here")) + 1
    return why(project, f"{name}:{row}")


@pytest.mark.parametrize(("code", "rule", "words"), LACKING, ids=[each[2] for each in LACKING])
def test_a_rule_says_which_witness_it_lacks(project, code, rule, words):
    assert words in reason(explained(project, code), rule)


def test_every_rule_about_code_has_a_reason():
    assert {rule for _, rule, _ in LACKING} == {each for each in CODES if each >= "LRT101"}


@pytest.mark.parametrize(
    ("statement", "fact"),
    [
        ("url.fetch()", "`url.fetch` cannot be resolved"),
        ("json.loads(url)", "`json.loads` is not in the catalog as a blocking call"),
        ("time.sleep(3)", "`time.sleep` waits: this sleep has a limit of 3 s"),
        ("with url.guard: pass", "`url.guard` is not known to be a lock"),
        ("return\n    time.sleep(3)", "no path leads to this code"),
    ],
)
def test_a_call_is_said_to_be_what_it_resolves_to(project, statement, fact):
    assert f"On this line\n  {fact}\n" in explained(project, f"{TASK}    {statement}  # here\n")


@pytest.mark.parametrize(
    ("code", "fact"),
    [
        ("from acme.queue import job\n@job(retries=2)  # here\ndef run(): ...\n",
         "it has the decorator `acme.queue.job`"),
        ("@app.job\ndef run(): ...  # here\n", "its decorator `app.job` cannot be resolved"),
        ("from acme import Job\nclass Run(Job): ...  # here\n", "it has the base class `acme.Job`"),
        ("class J < Acme::Job # here\nend\n", "it has the base class `Acme::Job`"),
    ],
)  # fmt: skip
def test_a_definition_gives_the_paths_that_a_catalog_entry_needs(project, code, fact):
    assert f"On this line\n  {fact}\n" in explained(project, code)


def test_a_line_of_ruby_hears_of_no_rule_that_is_for_python_only(project):
    text = explained(project, RUBY_JOB.format("M.synchronize { Net::HTTP.get(url) } # here"))
    of_python = {each for each in CODES if "for Python only" in " ".join(rule(each).page.split())}
    assert {"LRT201", "LRT302"} <= set(re.findall(r"LRT\d+", text))
    assert of_python.isdisjoint(re.findall(r"LRT\d+", text))


def test_every_line_has_an_answer_and_the_users_text_stays_text(project):
    project.write({"a.py": f"{HEAD}\n# \x1b[2J\n{TASK}{handled('Exception', 'pass')}", "b.py": ""})
    for row in range(1, 13):
        assert "\x1b" not in why(project, f"a.py:{row}")
    assert "no rule is about this line" in why(project, "b.py:1")


def test_a_place_that_is_not_there_is_refused(project):
    project.write({"a.py": "pass\n", "a.txt": ""})
    assert project.refusal("--why", "a.py:2") == "a.py ends at line 1"
    assert project.refusal("--why", "b.py:1") == "b.py: no such file"
    assert project.refusal("--why", "a.txt:1") == "a.txt is neither Python nor Ruby"
    for place in ("a.py", "a.py:0"):
        assert "is not a file and a line" in project.refusal("--why", place)
    assert "prints text" in project.refusal("--why", "a.py:1", "--output-format=json")
    assert "takes no other path" in project.refusal("--why", "a.py:1", "a.py")

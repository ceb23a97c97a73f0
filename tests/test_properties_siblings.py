"""Callers share the summaries of a helper. Each still gets the findings that it would get alone."""

from itertools import permutations
from textwrap import dedent

import pytest

ROUTES = """
import contextlib, time, django, requests, fastapi
app = fastapi.FastAPI()
def slow(): requests.get("https://example.com")
def quick(): return 1
class Box:
    def __init__(self, inside): self.inside = inside
"""
ROUTE = "@app.get('/{name}')\nasync def {name}(): {call}\n"

WORKERS = """
class Slow
  def self.run = Net::HTTP.get(URI("https://example.com"))
end
class Quick
  def self.run = 1
end
"""
MASK = "def {name} = Thread.handle_interrupt(Object => :never) {{ {call} }}\n"

TABLE = 'STEPS = {"a b": slow, "c d": quick}\n'

# The start of a file, a helper, a caller's template, a call that is reported, and one that is not.
CASES = {
    "a key": (ROUTES, TABLE + "def run(x): STEPS[x]()", ROUTE, 'run("a b")', 'run("c d")'),
    "a key that is passed on": (
        ROUTES,
        TABLE + "def inner(x): STEPS[x]()\ndef run(x): inner(x['kind'])",
        ROUTE,
        'run({"kind": "a b"})',
        'run({"kind": "c d"})',
    ),
    "a table": (ROUTES, "def run(x): x[0]()", ROUTE, "run({0: slow})", "run({0: quick})"),
    "a list": (ROUTES, "def run(x): [f() for f in x]", ROUTE, "run([slow])", "run([quick])"),
    "an object in an object": (
        ROUTES,
        "def run(x): x.inside.inside()",
        ROUTE,
        "run(Box(Box(slow)))",
        "run(Box(Box(quick)))",
    ),
    "a number in a table": (
        ROUTES,
        "def run(x): time.sleep(x['pause'])",
        ROUTE,
        'run({"pause": 30})',
        'run({"pause": 0})',
    ),
    "a library's wrapper": (
        ROUTES,
        "def run(x):\n    with x as box: box.inside()",
        ROUTE,
        "run(contextlib.closing(Box(slow)))",
        "run(contextlib.closing(Box(quick)))",
    ),
    "a library's value beside an annotation": (
        ROUTES,
        "def run(x: requests.Session): x.get('https://example.com')",
        ROUTE,
        "run(unknown)",
        "run(django.apps.registry.find().first())",
    ),
    "a value that unfolds without end": (
        ROUTES,
        "def tree(f): return [f, tree(f), tree(f)]\ndef run(x): x[0]()",
        ROUTE,
        "run(tree(slow))",
        "run(tree(quick))",
    ),
    "a symbol": (
        WORKERS,
        "STEPS = { slow: Slow, quick: Quick }\ndef run(x) = STEPS[x].run",
        MASK,
        "run(:slow)",
        "run(:quick)",
    ),
    "a hash": (WORKERS, "def run(x) = x[:by].run", MASK, "run({ by: Slow })", "run({ by: Quick })"),
}


def reported_lines(project, name, text):
    project.write({name: text})
    lines = text.splitlines()
    return [lines[each["location"]["row"] - 1] for each in project.json("--strict", "--no-cache")]


@pytest.mark.parametrize("case", CASES)
def test_what_one_caller_passes_is_not_taken_for_what_another_does(project, case):
    start, helper, caller, harmful, harmless = CASES[case]
    name = "app.rb" if start is WORKERS else "app.py"
    callers = [caller.format(name="one", call=harmful), caller.format(name="two", call=harmless)]
    for order in permutations(callers):
        found = reported_lines(project, name, f"{start}{helper}\n{''.join(order)}")
        assert found == callers[0].splitlines()[-1:]


def test_a_retry_in_a_cycle_is_seen_wherever_a_job_enters_it(project):
    helpers = dedent("""
        import celery
        app = celery.Celery()
        def recover(error, depth):
            if depth: escalate(error, depth - 1)
            if error.is_passing: raise error
        def escalate(error, depth):
            if depth: recover(error, depth - 1)
    """)
    job = dedent("""
        @app.task(autoretry_for=(Exception,))
        def job_{0}(order):
            try:
                order.charge()
            except Exception as error:
                {0}(error, order.depth)
    """)
    for order in permutations([job.format("recover"), job.format("escalate")]):
        project.write({"app.py": helpers + "".join(order)})
        assert project.json("--no-cache") == []


def test_a_helper_that_is_given_its_own_result_hides_no_finding(project):
    clients = "def traced(x): return x\ninner = traced(requests.Session())\nouter = traced(inner)\n"
    routes = [ROUTE.format(name=f"use_{e}", call=f"{e}.get(url)") for e in ("inner", "outer")]
    for order in permutations(routes):
        found = reported_lines(project, "app.py", ROUTES + clients + "".join(order))
        assert found == [each.splitlines()[-1] for each in order]


@pytest.mark.parametrize("form", ["'step {}'", "[{}]", "Box({})"])
def test_a_helper_that_is_given_many_messages_still_knows_its_other_arguments(project, form):
    calls = [f"run({form.format(at)}, {'slow' if at % 2 else 'quick'})" for at in range(200)]
    routes = [ROUTE.format(name=f"route_{at}", call=each) for at, each in enumerate(calls)]
    text = f"{ROUTES}def run(message, step): step()\n{''.join(routes)}"
    assert reported_lines(project, "app.py", text) == [e.splitlines()[-1] for e in routes[1::2]]


def test_a_helpers_handler_is_reported_once_whatever_messages_it_is_given(project):
    project.write({"log.py": "def note(text):\n    try: send(text)\n    except Exception: pass\n"})
    job = "@celery.shared_task\ndef job():\n    log.note('one')\n    log.note('{}')\n    work()\n"
    for second in ("one", "two"):
        found = reported_lines(project, "app.py", f"import celery, log\n{job.format(second)}")
        assert found == ["    log.note('one')"]


def test_a_helper_that_is_told_of_the_error_may_raise_for_that_caller_alone(project):
    helpers = dedent("""
        import celery
        def judge(text):
            if "fatal" in text: raise RuntimeError(text)
        def report(text): judge(text)
    """)
    job = dedent("""
        @celery.shared_task(autoretry_for=(Exception,))
        def job_{0}(order):
            try:
                order.charge()
            except Exception as error:  # {0}
                report(f"failed: {{{0}}}")
    """)
    for order in permutations([job.format("error"), job.format("order")]):
        project.write({"app.py": (text := helpers + "".join(order))})
        rows = [each["location"]["row"] for each in project.json("--no-cache")]
        assert [text.splitlines()[each - 1].split()[-1] for each in rows] == ["order"]


def test_a_function_of_a_cycle_that_catches_all_has_none_of_its_failures(project):
    helpers = dedent("""
        import celery
        def recover(error):
            if error.is_passing: quietly(error)
            else: raise error
        def quietly(error):
            try: recover(error)
            except Exception: pass
    """)
    job = dedent("""
        @celery.shared_task(autoretry_for=(Exception,))
        def job_{0}(order):
            try:
                order.charge()
            except Exception as error:  # {0}
                {0}(error)
    """)
    for order in permutations([job.format("recover"), job.format("quietly")]):
        project.write({"app.py": (text := helpers + "".join(order))})
        rows = [each["location"]["row"] for each in project.json("--no-cache")]
        assert [text.splitlines()[each - 1].split()[-1] for each in rows] == ["quietly"]

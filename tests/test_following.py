"""Calls are followed through deep and wide programs, each with its own arguments."""

import pytest

HEADER = "import time, requests\nfrom fastapi import FastAPI\napp = FastAPI()\n"


def route(*statements):
    return "@app.get('/')\nasync def view(key):\n" + "".join(f"    {e}\n" for e in statements)


def lines_of(project, text, *options):
    project.write({"app.py": HEADER + text})
    rows = [each["location"]["row"] for each in project.json(*options)]
    return [(HEADER + text).splitlines()[row - 1].strip() for row in rows]


@pytest.mark.parametrize("result", ["{0}(key)", "{0}(key) if key else {0}(key + 1)"])
def test_a_client_from_a_hundred_factories_down(project, result):
    text = "def make0(key):\n    return requests.Session()\n"
    for depth in range(100):
        text += f"def make{depth + 1}(key):\n    return {result.format(f'make{depth}')}\n"
    call = "make100(key).get(key)"
    assert lines_of(project, text + route(call)) == [call]


def test_the_last_of_a_hundred_classes_in_a_table(project):
    text = "".join(f"class Step{n}:\n    def run(self): pass\n" for n in range(99))
    text += "class Step99:\n    def run(self): requests.get('u')\n"
    text += "STEPS = [" + ", ".join(f"Step{n}" for n in range(100)) + "]\n"
    call = "STEPS[key]().run()"
    assert lines_of(project, text + route(call), "--strict") == [call]


def test_the_last_of_a_hundred_heirs_of_one_template_method(project):
    text = "class Service:\n    def call(self): self.work()\n"
    text += "".join(f"class Quick{n}(Service):\n    def work(self): pass\n" for n in range(99))
    text += "class Slow(Service):\n    def work(self): requests.get('u')\n"
    calls = [*(f"Quick{n}().call()" for n in range(99)), "Slow().call()"]
    assert lines_of(project, text + route(*calls)) == ["Slow().call()"]


@pytest.mark.parametrize("order", [1, -1])
def test_calls_that_differ_only_in_what_is_passed_on(project, order):
    text = "def pause(seconds): time.sleep(seconds)\ndef relay(**options): pause(**options)\n"
    calls = ["relay(seconds=0)", "relay(seconds=5)"][::order]
    assert lines_of(project, text + route(*calls)) == ["relay(seconds=5)"]


@pytest.mark.parametrize("order", [1, -1])
def test_calls_that_differ_in_how_sure_their_none_is(project, order):
    text = (
        "class Settings:\n    client = None\n"
        "def ask(client: requests.Session = None):\n    if client:\n        client.get('u')\n"
    )
    calls = ["ask()", "ask(Settings().client)"][::order]
    assert lines_of(project, text + route(*calls)) == ["ask(Settings().client)"]


def test_a_client_that_is_kept_on_a_librarys_object(project):
    use = "key.state.http.get('u')"
    statements = ("key.state.http.get('early')", "key.state.http = requests.Session()", use)
    assert lines_of(project, route(*statements)) == [use]


def test_a_generated_table_is_read_only_up_to_its_bound(project):
    text = "".join(f"class Step{n}:\n    def run(self): pass\n" for n in range(128))
    text += "class Step128:\n    def run(self): requests.get('u')\n"
    text += "STEPS = [" + ", ".join(f"Step{n}" for n in range(129)) + "]\n"
    known = "STEPS[128]().run()"
    assert lines_of(project, text + route("STEPS[key]().run()", known), "--strict") == [known]

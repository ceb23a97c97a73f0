"""An argument rules a branch out only when that is sure. A wrong guess would add a `raise`."""

import pytest

PYTHON = """
import enum, celery
from django.db import models
class Auto(enum.Enum):
    LOG = enum.auto()
    RAISE = enum.auto()
    DEFAULT = RAISE
class Plain(enum.Enum):
    LOG = "log"
    RAISE = "raise"
class Other(enum.Enum):
    LOG = "log"
class Labelled(models.TextChoices):
    LOG = "log", "Log it"
    RAISE = "raise", "Raise it"
class Modes:
    READ = load("read")
    WRITE = load("write")
    FIXED = "log"
    PATCHED = "log"
def configure(mode): Modes.PATCHED = mode
def traced(function):
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
def with_session(function):
    def wrapper(*args, **kwargs): return function(*args, session=connect(), **kwargs)
    return wrapper
def with_mode(function):
    def wrapper(*args, **kwargs):
        kwargs.setdefault("mode", load())
        return function(*args, **kwargs)
    return wrapper
def translated(function):
    def wrapper(error, mode): return function(error, load(mode))
    return wrapper
{decorator}
def settle(error, mode=False, session=None):
    {first}
    if {test}: raise error
@celery.shared_task(autoretry_for=(Exception,))
def job(order):
    try:
        order.charge()
    except Exception as error:
        settle(error, {given})
"""
RUBY = """
module Codes
  BAD = 500..599
  LAST = load(1)
  LOG = :log
end
class Job
  include Sidekiq::Job
  sidekiq_options retry: 5
  def perform(id)
    Order.find(id).charge!
  rescue => e
    settle(e, {given})
  end
  def settle(error, mode)
    raise error if {test}
  end
end
"""


def is_reported(project, test, given, *, name="app.py", decorator="", first="pass"):
    template = PYTHON if name.endswith(".py") else RUBY
    project.write({name: template.format(test=test, given=given, decorator=decorator, first=first)})
    return [each["code"] for each in project.json("--no-cache")] == ["LRT101"]


@pytest.mark.parametrize(
    ("test", "given", "never_raises"),
    [
        ("mode is Auto.RAISE", "Auto.LOG", True),
        ("mode is Auto.RAISE", "Auto.DEFAULT", False),
        ("mode != Plain.LOG", "Plain.LOG", True),
        ("mode != Plain.LOG", "Other.LOG", False),
        ("mode != 'log'", "Plain.LOG", False),
        ("mode == Labelled.RAISE", "Labelled.LOG", True),
        ("mode == Modes.READ", "Modes.WRITE", False),
        ("mode != 'log'", "Modes.FIXED", True),
        ("mode != 'log'", "Modes.PATCHED", False),
        ("mode != 'log'", "b'log'", False),
        ("mode is not True", "True", True),
        ("mode is not True", "1", False),
        ("mode", "1j", False),
        ("mode is not None", str(2**64), False),
        pytest.param(f"mode != '{'x' * 300}a'", f"'{'x' * 300}b'", False, id="long"),
        ("mode == 'raise'", "*['log'], 'raise'", True),
        ("mode == 'raise'", "*order.modes, 'log'", False),
        ("mode == 'raise'", "**{'mode': 'log'}", True),
        ("mode == 'raise'", "mode='log', **order.options", True),
        ("mode == 'raise'", "**{'mode': 'log', **order.options}", False),
    ],
)
def test_python_constants(project, test, given, never_raises):
    assert is_reported(project, test, given) == never_raises


@pytest.mark.parametrize(
    ("test", "given", "never_raises"),
    [
        ("mode != :log", ":log", True),
        ("mode != :log", "Codes::LOG", True),
        ("mode != :log", "'log'", False),
        ("mode != false", "0", False),
        ("Codes::BAD === mode", "Codes::LAST", False),
        ('mode != "a\\n"', "'a\\n'", False),
        ("mode.downcase! && mode == 'raise'", "'RAISE'", False),
        ("(mode << 'e') && mode == 'raise'", "'rais'", False),
        ("mode && mode.save!", "nil", True),
        ("mode", "0", False),
        ("mode", "''", False),
        ("mode", str(2**64), False),
        ("mode == 'raise'", "<<~MODE\nraise\nMODE\n", False),
    ],
)
def test_ruby_constants(project, test, given, never_raises):
    assert is_reported(project, test, given, name="app.rb") == never_raises


@pytest.mark.parametrize("test", ["mode", "mode == 'raise'"])
@pytest.mark.parametrize(
    ("decorator", "given", "never_raises"),
    [
        ("@traced", "", True),
        ("@with_session", "", True),
        ("@with_mode", "", False),
        ("@translated", "False", False),
    ],
)
def test_a_decorator_may_replace_an_argument(project, test, decorator, given, never_raises):
    assert is_reported(project, test, given, decorator=decorator) == never_raises


@pytest.mark.parametrize("test", ["mode", "mode == 'raise'"])
def test_an_inner_function_may_rebind_a_parameter(project, test):
    inner = "def tighten(): nonlocal mode; mode = 'raise'\n    tighten()"
    assert is_reported(project, test, "False")
    assert not is_reported(project, test, "False", first=inner)


@pytest.mark.parametrize(("other", "never_raises"), [(":log", True), (":raise", False)])
def test_another_file_may_assign_a_ruby_constant(project, other, never_raises):
    project.write({"setup.rb": f"module Codes\n  LOG ||= {other}\nend\n"})
    assert is_reported(project, "mode != :log", "Codes::LOG", name="app.rb") == never_raises


@pytest.mark.parametrize(
    ("test", "never_raises"),
    [("order.envelope.kind == 'test'", False), ("settings.APP_ENV == 'test'", True)],
)
def test_an_environment_is_named_by_a_whole_word(project, test, never_raises):
    assert is_reported(project, test, "") == never_raises


def test_an_environment_may_be_passed_on(project):
    test, first = "env == 'test': raise error", "relay(error, load())"
    project.write({"relays.py": f"def relay(error, env):\n    if {test}\n"})
    assert is_reported(project, "False", "", first=f"from relays import relay; {first}")


@pytest.mark.parametrize(
    ("config", "other", "never_raises"),
    [
        ("", "", True),
        ("from other import *", "LEVEL = 1", True),
        ("from other import *", "MODE = 'raise'", False),
        ("", "import config\nconfig.MODE = input()", False),
    ],
)
def test_another_module_may_replace_a_constant(project, config, other, never_raises):
    project.write({"config.py": f"MODE = 'log'\n{config}", "other.py": other})
    found = is_reported(project, "mode == 'raise'", "MODE", decorator="from config import MODE")
    assert found == never_raises


@pytest.mark.parametrize(
    ("body", "never_raises"), [("print(table)", True), ("table['mode'] = load()", False)]
)
def test_a_helper_may_fill_a_table_of_arguments(project, body, never_raises):
    project.write(
        {
            "relays.py": f"def fill(table): {body}\n"
            "def check(error, mode='log'):\n    if mode == 'raise': raise error\n"
            "def relay(error):\n    options = {}\n    fill(options)\n    check(error, **options)\n"
        }
    )
    first = "from relays import relay; relay(error)"
    assert is_reported(project, "False", "", first=first) == never_raises


@pytest.mark.parametrize(("mode", "never_raises"), [(":log", True), (":raise", False)])
@pytest.mark.parametrize(
    "methods",
    [
        "def relay(...) = check(...)",
        "def relay(*) = check(*)",
        "def relay(e, mode) = check(e, mode)\ndef check(e, mode) = super",
        "def relay(e, mode) = check(e, mode)\ndef check(*all) = super { 1 }",
        "def relay(e, mode) = last(e, mode)\ndef last(e, tag = 1, mode) = check(e, mode)",
        "def relay(e, mode) = last(e, 1, 2, mode)\ndef last(e, *tags, mode) = check(e, mode)",
    ],
)
def test_ruby_passes_arguments_on(project, methods, mode, never_raises):
    base = "class Base\ndef check(e, mode = :other)\nraise e if mode != :log\nend\nend\n"
    project.write({"relay.rb": f"{base}class Relay < Base\n{methods}\nend\n"})
    test = "Relay.new.relay(error, mode) && false"
    assert is_reported(project, test, mode, name="app.rb") == never_raises


@pytest.mark.parametrize("modes", [("once", "retrying"), ("retrying", "once")])
def test_a_handler_is_judged_for_each_mode(project, modes):
    calls = "".join(f"    attempt(self, order, '{each}')\n" for each in modes)
    text = f"""import celery
def attempt(task, order, mode):
    try:
        if order.charge() and mode == "retrying": raise task.retry()
    except Exception: pass
@celery.shared_task(bind=True)
def job(self, order):
{calls}    order.close()
"""
    project.write({"app.py": text})
    assert [each["code"] for each in project.json()] == ["LRT103"]


def test_no_automatic_fix_rests_on_a_branch_that_is_ruled_out(project):
    assert is_reported(project, "mode == 'raise'", "'log'", decorator="@library.translated")
    before = project.read("app.py")
    project.lint("--fix", "--no-cache")
    assert project.read("app.py") == before

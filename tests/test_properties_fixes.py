"""Generated programs are run before and after a fix, and only the stated change may differ."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from itertools import product
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import generated_programs
import pytest
from fixed_code import UNSAFE, comments

PROGRAMS = 120
RUBY_RUNNER = """
require "json"
module Probe
  class << self
    attr_accessor :steps, :down
    def down? = down
    def note(step) = (steps << step; nil)
    alias log note
    def charge = down ? raise(IOError) : note("charged")
    def atomic
      yield; note("committed")
    rescue IOError
      note("rolled back"); raise
    end
  end
end
module Sidekiq
  module Job
    def self.included(job)
      def job.sidekiq_options(**) = nil
      def job.perform_async(early, now: false) = now ? new.perform(early) : nil
    end
  end
end
$VERBOSE = nil
runs = JSON.parse(STDIN.read).transform_values do |text|
  eval(text, TOPLEVEL_BINDING)
  $entries.keys.product([false, true], [false, true]).map do |entry, early, down|
    $is_held = -> { false }
    eval(text, TOPLEVEL_BINDING)
    Probe.steps, Probe.down = [], down
    ending = begin
      $entries[entry].call(early).inspect.sub(/0x\\h+/, "")
    rescue => e
      "raised #{e.class}"
    end
    { entry:, down:, steps: Probe.steps, ending:, held: $is_held.call }
  end
end
puts JSON.generate(runs)
"""


class Probe:
    def __init__(self, is_down):
        self.steps, self._is_down = [], is_down
        self.note = self.log = self.steps.append

    def charge(self):
        if self._is_down:
            raise ConnectionError
        self.note("charged")

    async def wait(self):
        self.charge()

    def held(self, lock):
        return lock.locked()

    def later(self, _):
        self.note("handed on")

    @contextmanager
    def atomic(self):
        try:
            yield
        except OSError:
            self.note("rolled back")
            raise
        self.note("committed")


def shared_task(**_):
    def decorate(job):
        job.delay = lambda early, now=False: job(early) if now else None
        return job

    return decorate


def run_python(text):
    for index, early, is_down in product((0, 1), (False, True), (False, True)):
        probe, names = Probe(is_down), {}
        stand_ins = SimpleNamespace(Probe=probe, shared_task=shared_task)
        with patch.dict(sys.modules, celery=stand_ins, probe=stand_ins):
            exec(text, names)
        entry, function = list(names["ENTRIES"].items())[index]
        try:
            result = function(early)
            ending = repr(asyncio.run(result) if asyncio.iscoroutine(result) else result)
        except Exception as error:
            ending = f"raised {type(error).__name__}"
        is_held = names.get("is_held", bool)()
        yield dict(entry=entry, down=is_down, steps=probe.steps, ending=ending, held=is_held)  # noqa: C408


def run(files):
    if all(name.endswith(".py") for name in files):
        return {name: list(run_python(text)) for name, text in files.items()}
    command = ["ruby", "-e", RUBY_RUNNER]
    return json.loads(subprocess.check_output(command, input=json.dumps(files), text=True))


@pytest.fixture(params=["python_job", "python_holder", "ruby_job", "ruby_holder"])
def files(request, project):
    make, random = getattr(generated_programs, request.param), Random(request.param)
    suffix = "py" if request.param.startswith("python") else "rb"
    made = {
        f"program{n}.{suffix}": re.sub(r"(?<=[a-zK])N\b", str(n), make(random))
        for n in range(PROGRAMS)
    }
    project.write(made)
    return made


def fixed_runs(project, files, *arguments):
    """Each run of each program that was changed, before and after."""
    assert project.lint(*arguments, "--jobs=1").status in (0, 1)
    changed = {name: text for name in files if (text := project.read(name)) != files[name]}
    assert len(changed) >= PROGRAMS // 20
    before, after = run({name: files[name] for name in changed}), run(changed)
    for name, text in changed.items():
        assert comments(text) == comments(files[name]), text
        yield from ((text, *pair) for pair in zip(before[name], after[name], strict=True))


def test_an_automatic_fix_changes_only_what_it_says(project, files):
    differences = 0
    for text, before, after in fixed_runs(project, files, "--fix"):
        allowed = [before]
        if before["down"] and before["entry"] == "queue":
            allowed += [before | {"ending": f"raised {e}"} for e in ("ConnectionError", "IOError")]
        elif before["down"]:
            allowed.append(before | {"held": False})
        assert after in allowed, text
        differences += after != before
    assert differences


def test_a_suggested_edit_keeps_the_steps_of_a_success(project, files):
    for text, before, after in fixed_runs(project, files, *UNSAFE, "--strict"):
        assert before["down"] or after["steps"] == before["steps"], text

"""Copies of a program, as reported and as fixed, that lint-retry has judged and a proof can run."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from prerequisites import need_command
from processes import PATIENCE, Process, environment

PROGRAMS = Path(__file__).parent / "programs"
DRIVERS = Path(__file__).parent / "drivers"


def marks(program):
    """The row and code of each `# expect:` comment."""
    lines = enumerate(program.read_text().splitlines(), start=1)
    return [(row, code) for row, line in lines for code in re.findall(r"# expect: (\w+)", line)]


def interpreter(script):
    """The command that runs a script with its output unbuffered."""
    if script.suffix == ".py":
        return [sys.executable, "-u", script]
    need_command("ruby")
    return ["ruby", "-e", "$stdout.sync = true; load ARGV.shift", script]


class Specimen:
    """A project of its own, which holds `program.py` or `program.rb` and the support files."""

    def __init__(self, program, folder):
        self.folder = shutil.copytree(PROGRAMS / "support", folder)
        self.file = shutil.copy(program, folder / f"program{program.suffix}")
        (folder / ".lint-retry.toml").touch()

    def lint(self, *options):
        """Runs lint-retry on the whole project, and returns its output."""
        run = subprocess.run(
            [sys.executable, "-m", "lint_retry", *options],
            cwd=self.folder,
            env=environment(LINT_RETRY_CACHE_DIR=str(self.folder.parent / "cache")),
            stdout=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
        )
        assert run.returncode in (0, 1)
        return run.stdout

    def findings(self):
        return json.loads(self.lint("--output-format", "json"))

    def start(self, driver=None, **settings):
        """Runs the program, or a driver that imports it."""
        script = DRIVERS / driver if driver else self.file
        return Process(interpreter(script), self.folder, PYTHONPATH=str(self.folder), **settings)

    def output(self, **settings):
        """Runs a program that prints one line and ends."""
        with self.start(**settings) as run:
            line = run.next_line()
            assert run.exit_status() == 0
        return line

    def attempts(self):
        """How often the gateway was called. It accepts the third call."""
        return len((self.folder / "calls.log").read_text().splitlines())


def reported_and_fixed(name, folder):
    """Shows that lint-retry reports the marked line alone, and nothing once that is fixed."""
    program = PROGRAMS / name
    reported = Specimen(program, folder / "reported")
    [finding] = reported.findings()
    assert finding["filename"] == reported.file.name
    assert [(finding["location"]["row"], finding["code"])] == marks(program)

    twin = program.with_suffix(f".fixed{program.suffix}")
    fixed = Specimen(twin if twin.exists() else program, folder / "fixed")
    if not twin.exists():
        fixed.lint("--fix", "--unsafe-fixes")
    assert fixed.findings() == []
    return reported, fixed


def assert_hangs_until_fixed(name, folder, ending):
    """For a program that prints "waiting" just before it hangs, and `ending` if it gets past."""
    reported, fixed = reported_and_fixed(name, folder)
    with reported.start() as run:
        assert run.next_line() == "waiting"
        assert run.is_hung()
    with fixed.start() as run:
        assert [run.next_line(), run.next_line()] == ["waiting", ending]
        assert run.exit_status() == 0

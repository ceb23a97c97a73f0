"""The commands that the benchmark runs, and what one run of them costs. Linux only."""

import ctypes
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from resource import struct_rusage
from typing import NamedTuple

from pinned import STORE, ToolError, pip

Command = Sequence[str | Path]

_SCRIPTS = Path(sysconfig.get_path("scripts"))
_RUBOCOP_CONFIG = Path(__file__).resolve().with_name("benchmark_rubocop.yml")
_PR_SET_CHILD_SUBREAPER = 36

LINT_RETRY = (_SCRIPTS / "lint-retry",)
FLAKE8_WITH_PLUGIN = (_SCRIPTS / "flake8", "--isolated", "--require-plugins=lint-retry")
RUFF = (_SCRIPTS / "ruff", "check", "--no-cache", "--isolated")
RUBOCOP = ("rubocop", "--cache", "false", "--config", _RUBOCOP_CONFIG)


class Cost(NamedTuple):
    wall: float
    cpu: float
    """User and system seconds of all the processes."""
    megabytes: float
    """Peak resident memory of the largest process."""
    output: bytes


@cache
def plain_flake8() -> Command:
    """The same flake8 as ours, in an environment of its own, since a plugin cannot be unloaded."""
    pins = [f"{name}=={version(name)}" for name in ("flake8", "mccabe", "pycodestyle", "pyflakes")]
    environment = STORE / f"flake8-{sys.implementation.cache_tag}"
    venv.create(environment, with_pip=True, symlinks=True)
    pip("install", *pins, python=environment / "bin/python")
    return (environment / "bin/flake8", "--isolated")


def cold(command: Command, folder: Path) -> Cost:
    with tempfile.TemporaryDirectory() as empty:
        return measure(command, folder, Path(empty))


def measure(command: Command, folder: Path, cache_home: Path) -> Cost:
    # Adopt orphans: the workers of a fork server are otherwise missing from the count.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    environment = os.environ | {"XDG_CACHE_HOME": str(cache_home)}
    name = Path(command[0]).name
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        try:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=errors
            )
        except FileNotFoundError as error:
            raise ToolError(f"{name} is not installed") from error
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        usages = [usage, *_orphans()]
        output.seek(0)
        errors.seek(0)
        printed, complaint = output.read(), errors.read().decode(errors="replace")
    # A flake8 that gives up exits 1, as it does for findings.
    if process.returncode not in (0, 1) or "Traceback (most recent call last)" in complaint:
        raise ToolError(f"{name} failed on {folder}:\n{complaint}")
    print(f"{name} on {folder.name}: {wall:.2f} s", file=sys.stderr)
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(wall, cpu, max(usage.ru_maxrss for usage in usages) * 1024 / 1e6, printed)


def _orphans() -> Iterator[struct_rusage]:
    with suppress(ChildProcessError):
        while True:
            yield os.wait4(-1, 0)[2]

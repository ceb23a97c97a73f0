"""What a proof needs installed. Without it the proof is skipped, but in CI it fails."""

import importlib.util
import os
import shutil
import subprocess
from functools import cache

import pytest
from processes import PATIENCE, environment


def need_command(name):
    _need(shutil.which(name), f"the command {name}")


def need_module(name):
    _need(importlib.util.find_spec(name), f"the Python module {name}")


def need_gem(name):
    need_command("ruby")
    _need(_has_gem(name), f"the gem {name}")


@cache
def _has_gem(name):
    command = ["ruby", "-e", "exit Gem::Specification.find_all_by_name(ARGV[0]).any?", name]
    return subprocess.run(command, env=environment(), timeout=PATIENCE).returncode == 0


def _need(is_present, what):
    if not is_present:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{what} is not installed")

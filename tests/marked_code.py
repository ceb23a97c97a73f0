"""Code whose comments say what lint-retry must find in it, and the projects made of such code."""

import os
import re
import shutil
import subprocess
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
TWIN = ".fixed"
_VERSIONS = ("bad", "good")


class Fixture(NamedTuple):
    folder: Path
    version: str = ""

    @property
    def name(self):
        return (self.folder.relative_to(FIXTURES) / self.version).as_posix()

    def files(self, suffix=""):
        """Each file by name. With the suffix `TWIN`, each fixed twin by its original's name."""
        others = [f"{each}." for each in _VERSIONS if self.version and each != self.version]
        return {
            file.relative_to(self.folder).as_posix().removesuffix(suffix): file.read_bytes()
            for file in sorted(self.folder.rglob("*"))
            if file.is_file()
            and (file.suffix == TWIN) == (suffix == TWIN)
            and not file.name.startswith(tuple(others))
        }


def marked_fixtures():
    return [
        Fixture(folder, version)
        for folder in sorted(FIXTURES.glob("*/*"))
        if folder.is_dir() and folder.parent.name != "demo"
        for version in (_VERSIONS if any(folder.glob("bad.*")) else [""])
    ]


def is_source(name):
    return name.endswith((".py", ".rb", ".rake", ".ru"))


def marks(files, *kinds):
    """Each mark such as `# expect: LRT101, LRT105`, as `path:row code`."""
    mark = re.compile(rf"# (?:{'|'.join(kinds)}): (LRT\d+(?:, LRT\d+)*)".encode())
    return sorted(
        f"{name}:{row} {code}"
        for name, data in files.items()
        for row, line in enumerate(data.splitlines(), 1)
        for codes in mark.findall(line)
        for code in codes.decode().split(", ")
    )


def assert_parses(name, data):
    """Asks the language itself, not the parsers that lint-retry uses."""
    if name.endswith(".py"):
        with warnings.catch_warnings(action="ignore"):
            compile(data, name, "exec", dont_inherit=True)
        return
    if not shutil.which("ruby"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Ruby is not installed")
    command = ["ruby", "--disable-gems", "-c"]
    done = subprocess.run(command, input=data, capture_output=True, check=False, timeout=60)
    assert done.returncode == 0, f"{name}: {done.stderr.decode(errors='replace')}"

"""The applications in pinned.txt, unpacked on first use into the user's cache folder."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

STORE = user_cache_path("lint-retry-tools")
VERSIONS = dict(
    pin.split("==") for pin in Path(__file__).with_name("pinned.txt").read_text().split()
)
# The wheels are only read, so they need not suit this interpreter.
_ANY_WHEEL = ("--only-binary=:all:", "--python-version=3.13", "--ignore-requires-python")


class ToolError(Exception):
    """A run cannot give a result that can be trusted."""


def application(name: str) -> Path:
    """A project folder that holds the Python files of the pinned wheel."""
    folder = STORE / f"{name}-{VERSIONS[name]}"
    if not folder.exists():
        print(f"downloading {folder.name}", file=sys.stderr)
        STORE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=STORE) as scratch:
            pip("download", "--no-deps", "-d", scratch, *_ANY_WHEEL, f"{name}=={VERSIONS[name]}")
            unpacked = Path(scratch, "unpacked")
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(unpacked, [n for n in wheel.namelist() if n.endswith(".py")])
            mark_as_root(unpacked)
            unpacked.rename(folder)
    return folder


def mark_as_root(folder: Path) -> None:
    (folder / ".lint-retry.toml").touch()


def pip(*arguments: str, python: Path | str = sys.executable) -> None:
    command = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise ToolError(f"pip {' '.join(arguments)} failed")

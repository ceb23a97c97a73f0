"""The tables of corpus/, and the sources that they pin, unpacked on first use and never run."""

import csv
import io
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

Row = dict[str, str]

CORPUS = Path(__file__).resolve().with_name("corpus")
STORE = Path(os.environ.get("LINT_RETRY_CORPUS") or user_cache_path("lint-retry-corpus"))
# The wheels are only read, so they need not suit this interpreter.
_ANY_WHEEL = ("--only-binary=:all:", "--python-version=3.13", "--ignore-requires-python")
_CODE_OR_SETTINGS = re.compile(
    r"\.(py|rb|rake|ru|gemspec|lock|toml|ya?ml|sh|conf|ini|service)$"
    r"|(^|/)(Gemfile|start|(Procfile|Dockerfile)[^/]*|requirements[^.]*\.txt)$"
)


class ToolError(Exception):
    """A run cannot give a result that can be trusted."""


def table(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


VERSIONS = dict(
    row["source"].split("==") for row in table(CORPUS / "projects.tsv") if "==" in row["source"]
)


def application(name: str) -> Path:
    """A project folder that holds the Python files of the pinned wheel."""
    return unpacked(f"{name}=={VERSIONS[name]}")


def unpacked(source: str, clones: Path = Path(), store: Path = STORE) -> Path:
    """A project folder for a wheel, `name==version`, or for a commit, `owner/name@revision`."""
    folder = store / source.replace("==", "-").replace("/", "+")
    if not folder.exists():
        print(f"unpacking {source}", file=sys.stderr)
        store.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=store, prefix=".") as scratch:
            partial = Path(scratch, "project")
            partial.mkdir()
            if "==" in source:
                _unpack_wheel(source, partial)
            else:
                _unpack_commit(source, clones, partial)
            mark_as_root(partial)
            partial.rename(folder)
    return folder


def mark_as_root(folder: Path) -> None:
    (folder / ".lint-retry.toml").touch()


def pip(*arguments: str, python: Path | str = sys.executable) -> None:
    command = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise ToolError(f"pip {' '.join(arguments)} failed")


def _unpack_wheel(pin: str, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip("download", "--no-deps", "-d", scratch, *_ANY_WHEEL, pin)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            wheel.extractall(target, [name for name in wheel.namelist() if name.endswith(".py")])


def _unpack_commit(source: str, clones: Path, target: Path) -> None:
    """Blob by blob, because `git archive` stops at a large file that a partial clone lacks."""
    repository, _, revision = source.partition("@")
    clone = clones / repository.replace("/", "+") / "repo"
    paths = {}
    for entry in _git(clone, "ls-tree", "-rz", "--end-of-options", revision).split(b"\0")[:-1]:
        mode, _, blob, path = os.fsdecode(entry).split(maxsplit=3)
        if (
            mode.startswith("100")
            and _CODE_OR_SETTINGS.search(path)
            and ".." not in path.split("/")
        ):
            paths[target / path] = blob
    wanted = "".join(f"{blob}\n" for blob in paths.values()).encode()
    blobs = io.BytesIO(_git(clone, "cat-file", "--batch", stdin=wanted))
    for file in paths:
        size = blobs.readline().split()[-1]
        if size != b"missing":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(blobs.read(int(size) + 1)[:-1])


def _git(clone: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", f"--git-dir={clone}", *arguments]
    run = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if run.returncode:
        raise ToolError(f"git cannot read {clone}: {run.stderr.decode(errors='replace').strip()}")
    return run.stdout

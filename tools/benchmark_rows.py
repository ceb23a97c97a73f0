"""What each row of the benchmark measures, and its target."""

import json
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmark_commands import (
    FLAKE8_WITH_PLUGIN,
    LINT_RETRY,
    RUBOCOP,
    RUFF,
    cold,
    measure,
    plain_flake8,
)
from benchmark_projects import Project
from editor import Editor
from pinned import VERSIONS, ToolError, application, mark_as_root, unpacked

REPEATS = 5
MAX_MEGABYTES = 500
_AS_JSON = (*LINT_RETRY, "--output-format=json")

# Several rows share these runs, which take minutes.
cold_once = cache(cold)


class Row(NamedTuple):
    work: str
    ours: float
    rival: str
    theirs: float
    unit: str
    target: float

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        return self.ratio <= self.target


def cold_python(title: str, names: Sequence[str], target: float) -> Row:
    ours = theirs = 0.0
    for folder in map(application, names):
        ours += cold_once(LINT_RETRY, folder).cpu
        theirs += cold_once(plain_flake8(), folder).cpu
    return Row(f"Cold, {title}", ours, "flake8", theirs, "s CPU", target)


def cold_rails(folder: Path) -> Row:
    ours, theirs = cold_once(LINT_RETRY, folder), cold(RUBOCOP, folder)
    return Row(f"Cold, {folder.name} (Rails)", ours.cpu, "RuboCop", theirs.cpu, "s CPU", 0.1)


def plugin(name: str) -> Row:
    folder = application(name)
    ours, theirs = cold(FLAKE8_WITH_PLUGIN, folder), cold_once(plain_flake8(), folder)
    work = f"flake8 with the plugin, cold, {name}"
    return Row(work, ours.cpu, "flake8", theirs.cpu, "s CPU", 1.2)


def unchanged(name: str) -> Row:
    folder = application(name)
    with tempfile.TemporaryDirectory() as cache_home:
        measure(LINT_RETRY, folder, Path(cache_home))
        ours, theirs = _medians(
            lambda: measure(LINT_RETRY, folder, Path(cache_home)).wall,
            lambda: cold(RUFF, folder).wall,
        )
    return Row(f"Nothing changed, {name}", ours, "ruff", theirs, "s wall", 1)


def unrelated_edit(name: str, path: str) -> Row:
    """The whole project again, after a function is added to a file of helpers."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache_home = Path(scratch, name), Path(scratch, "cache")
        shutil.copytree(application(name), folder)
        theirs = measure(LINT_RETRY, folder, cache_home).cpu

        def edit_and_check() -> float:
            with (folder / path).open("a") as file:
                file.write(f"\n\ndef added_at_{file.tell()}(x):\n    return str(x)\n")
            return measure(LINT_RETRY, folder, cache_home).cpu

        ours = median(edit_and_check() for _ in range(REPEATS))
    return Row(f"After a function is added to `{path}`", ours, "a cold run", theirs, "s CPU", 0.15)


def generated_code(pin: str) -> list[Row]:
    folder, name = unpacked(pin), pin.replace("==", " ")
    ours, theirs = cold(LINT_RETRY, folder), cold(plain_flake8(), folder)
    return [
        Row(f"Cold, {name}, mostly generated", ours.cpu, "flake8", theirs.cpu, "s CPU", 1),
        Row(f"Peak memory, {name}", ours.megabytes, "limit", MAX_MEGABYTES, "MB", 1),
    ]


def edited(name: str) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache_home = Path(scratch, name), Path(scratch, "cache")
        shutil.copytree(application(name), folder)
        measure(LINT_RETRY, folder, cache_home)
        path = _middle_job_file(folder, cache_home)

        def edit_and_check() -> float:
            with (folder / path).open("a") as file:
                file.write(f"\n\ndef added_at_{file.tell()}():\n    return 1\n")
            return measure((*LINT_RETRY, path), folder, cache_home).wall

        ours, theirs = _medians(edit_and_check, lambda: cold((*plain_flake8(), path), folder).wall)
    return Row(f"One edited job file, warm, `{path}`", ours, "flake8", theirs, "s wall", 2)


def editor(name: str) -> Row:
    """From a change to its diagnostics, as a client of the language server sees it."""
    folder = application(name)
    with tempfile.TemporaryDirectory() as cache_home:
        path = _middle_job_file(folder, Path(cache_home))
        uri, text = (folder / path).as_uri(), (folder / path).read_text()
        client = Editor((*LINT_RETRY, "--lsp", "--cache-dir", cache_home), cwd=folder)
        client.open(uri, text)

        def edit(number: int) -> float:
            started = time.perf_counter()
            client.type(uri, f"{text}\n\ndef added_{number}():\n    return 1\n")
            client.answer(uri)
            return time.perf_counter() - started

        ours = median(map(edit, range(REPEATS)))
        client.quit()
    work = f"An edit in an editor, `{path}`"
    return Row(work, ours, "a cold run", cold_once(LINT_RETRY, folder).wall, "s wall", 0.1)


def scaling(what: str, generate: Callable[[int], Project], size: int) -> Row:
    large, small = _medians(
        lambda: _check_generated(generate(10 * size)), lambda: _check_generated(generate(size))
    )
    return Row(f"{10 * size:,} {what}", large, f"{size:,} {what}", small, "s CPU", 12)


def memory(more_folders: Sequence[Path]) -> Row:
    folders = [*map(application, VERSIONS), *more_folders]
    peak, name = max((cold_once(LINT_RETRY, folder).megabytes, folder.name) for folder in folders)
    work = f"Peak memory of a process, worst of {len(folders)} applications ({name})"
    return Row(work, peak, "limit", MAX_MEGABYTES, "MB", 1)


def _middle_job_file(folder: Path, cache_home: Path) -> str:
    """The middle one, by size, of the files that declare a job."""
    jobs = json.loads(measure((*_AS_JSON, "--list-jobs"), folder, cache_home).output)
    paths = sorted({job["filename"] for job in jobs})
    paths.sort(key=lambda path: (folder / path).stat().st_size)
    return paths[len(paths) // 2]


def _medians(ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
    """The two take turns, so that a busy moment costs both."""
    pairs = [(ours(), theirs()) for _ in range(REPEATS)]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def _check_generated(project: Project) -> float:
    with tempfile.TemporaryDirectory(prefix="generated-") as scratch:
        folder = Path(scratch)
        mark_as_root(folder)
        for path, text in project.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        cost = cold(_AS_JSON, folder)
    found = Counter(finding["code"] for finding in json.loads(cost.output))
    if found != project.expected:
        raise ToolError(f"a generated project gave {dict(found)}, not {dict(project.expected)}")
    return cost.cpu

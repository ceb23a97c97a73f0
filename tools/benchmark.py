"""Measure lint-retry beside flake8, ruff and RuboCop, and print a Markdown table. Linux only.

A real application is checked cold once. Every other figure is the median of five runs.
Exit status: 0 every measured target is met, 1 one is missed, 2 a row could not be measured.
"""

import argparse
import compileall
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import benchmark_rows as rows
from benchmark_commands import RUBOCOP
from benchmark_projects import deep_calls, many_branches, many_files, many_helpers, many_jobs
from benchmark_rows import Row
from pinned import VERSIONS, ToolError

import lint_retry

# Each takes the Rails applications that were given.
MEASURES: dict[str, Callable[[Sequence[Path]], list[Row]]] = {
    "corpus": lambda _: [rows.cold_python("all pinned applications", list(VERSIONS), 0.25)],
    "pretix": lambda _: [rows.cold_python("pretix", ["pretix"], 0.2)],
    "open-webui": lambda _: [rows.cold_python("open-webui", ["open-webui"], 0.4)],
    "rails": lambda folders: [rows.cold_rails(folder) for folder in folders],
    "unchanged": lambda _: [rows.unchanged("pretix")],
    "unrelated": lambda _: [rows.unrelated_edit("pretix", "pretix/helpers/urls.py")],
    "edited": lambda _: [rows.edited("pretix")],
    "editor": lambda _: [rows.editor("pretix")],
    "plugin": lambda _: [rows.plugin("pretix")],
    "files": lambda _: [rows.scaling("files", many_files, 200)],
    "jobs": lambda _: [rows.scaling("jobs in a file", many_jobs, 200)],
    "helpers": lambda _: [rows.scaling("jobs with helpers in a file", many_helpers, 100)],
    "branches": lambda _: [rows.scaling("branches under a lock", many_branches, 200)],
    "generated": lambda _: rows.generated_code("telethon==1.45.0"),
    "depth": lambda _: [rows.scaling("calls deep", deep_calls, 20)],
    "memory": lambda folders: [rows.memory(folders)],
}


def table_line(row: Row) -> str:
    digits = 0 if row.unit == "MB" else 2
    return (
        f"| {row.work} | {row.ours:.{digits}f} {row.unit} "
        f"| {row.rival}: {row.theirs:.{digits}f} {row.unit} | {row.ratio:.2f} "
        f"| at most {row.target:g} | {'met' if row.is_met else '**missed**'} |"
    )


def setting(with_rubocop: bool) -> str:
    tools = [f"{name} {version(name)}" for name in ("lint-retry", "flake8", "ruff")]
    if with_rubocop:
        printed = subprocess.check_output([RUBOCOP[0], "--version"], text=True)
        tools.append(f"RuboCop {printed.strip()}")
    machine = f"{platform.system()} {platform.machine()}, {len(os.sched_getaffinity(0))} cores"
    return f"{machine}, Python {platform.python_version()}; {', '.join(tools)}."


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(MEASURES)}")
    parser.add_argument(
        "--rails",
        action="append",
        default=[],
        type=lambda folder: Path(folder).resolve(),
        metavar="FOLDER",
        help="a Rails application, for the rows rails and memory; may be repeated",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in MEASURES]:
        parser.error(f"no row is called {unknown[0]}; choose from {', '.join(MEASURES)}")
    if "rails" in arguments.rows and not arguments.rails:
        parser.error("the row rails needs --rails FOLDER")
    if missing := [folder for folder in arguments.rails if not folder.is_dir()]:
        parser.error(f"{missing[0]} is not a folder")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    # The rivals were compiled when they were installed; an editable install was not.
    compileall.compile_dir(lint_retry.__path__[0], quiet=1)
    measured: list[Row] = []
    failures = []
    for name in arguments.rows or MEASURES:
        try:
            measured += MEASURES[name](arguments.rails)
        except ToolError as error:
            failures.append(f"error: {name} was not measured: {error}")
    print("| Work | lint-retry | Beside | Ratio | Target | Verdict |\n|---|--:|--:|--:|---|---|")
    for row in measured:
        print(table_line(row))
    print(f"\n{setting(any(row.rival == 'RuboCop' for row in measured))}")
    if not arguments.rows and not arguments.rails:
        print("No Rails application was measured: name one with --rails.")
    for failure in failures:
        print(failure, file=sys.stderr)
    return 2 if failures else int(not all(row.is_met for row in measured))


if __name__ == "__main__":
    sys.exit(main())

"""Show which findings the working tree adds to, or removes from, those of a git revision.

Both versions check the pinned applications, and any folders given, with no cache.
Exit status: 0 no difference, 1 some difference, 2 could not run.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pinned import VERSIONS, ToolError, application

CHECKOUT = Path(__file__).resolve().parent.parent
MAIN = "import sys; from lint_retry.cli import main; sys.exit(main())"


class Site(NamedTuple):
    code: str
    path: Path
    row: int
    column: int


Messages = dict[Site, str]


def export(revision: str, target: Path) -> None:
    command = ["git", "archive", "--format=zip", "--end-of-options", revision, "lint_retry"]
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True, check=False)
    if archive.returncode:
        raise ToolError(f"git cannot export {revision}: {archive.stderr.decode().strip()}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(target)


def findings(version: Path, folder: Path, options: Sequence[str]) -> Messages:
    """`version` holds the package to run. A safe path keeps `folder`'s own modules out of it."""
    run = subprocess.run(
        [sys.executable, "-c", MAIN, "--no-cache", "--exit-zero", "--output-format=json", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(version), "PYTHONSAFEPATH": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode:
        raise ToolError(f"lint-retry from {version} failed on {folder}:\n{run.stderr}")
    return {
        Site(found["code"], folder / found["filename"], **found["location"]): found["message"]
        for found in json.loads(run.stdout)
    }


def report(before: Messages, after: Messages) -> str:
    changes = {
        "added": after.keys() - before.keys(),
        "removed": before.keys() - after.keys(),
        "reworded": {site for site in before.keys() & after.keys() if before[site] != after[site]},
    }
    messages = before | after
    lines = []
    for code in sorted({site.code for sites in changes.values() for site in sites}):
        of_rule = {
            change: sorted(site for site in sites if site.code == code)
            for change, sites in changes.items()
        }
        counts = ", ".join(f"{len(sites)} {change}" for change, sites in of_rule.items() if sites)
        lines.append(f"{code}: {counts}")
        lines += (
            f"  {change:8} {site.path}:{site.row}:{site.column}: {messages[site]}"
            for change, sites in of_rule.items()
            for site in sites
        )
    return "\n".join([*lines, f"{len(before)} findings before, {len(after)} after"])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("revision", nargs="?", default="HEAD", help="default: HEAD")
    parser.add_argument("folders", nargs="*", type=Path, help="more projects to check")
    parser.add_argument(
        "--pinned",
        nargs="*",
        choices=list(VERSIONS),
        default=list(VERSIONS),
        metavar="NAME",
        help="only these pinned applications; with no name, none",
    )
    parser.add_argument("--strict", action="store_true", help="compare the strict findings")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    options = ["--strict"] if arguments.strict else []
    before: Messages = {}
    after: Messages = {}
    try:
        with tempfile.TemporaryDirectory() as old:
            export(arguments.revision, Path(old))
            for folder in [*map(application, arguments.pinned), *arguments.folders]:
                print(f"checking {folder}", file=sys.stderr)
                before |= findings(Path(old), folder, options)
                after |= findings(CHECKOUT, folder, options)
    except ToolError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(report(before, after))
    return int(before != after)


if __name__ == "__main__":
    sys.exit(main())

"""The command line."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn, get_args

from lint_retry.cli.console import Console
from lint_retry.config import FailOn, UsageError
from lint_retry.engine.files import language_of_file
from lint_retry.engine.settings import Request
from lint_retry.output.formats import FORMATS
from lint_retry.version import VERSION

STDIN = "-"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see --help)")

    def _print_message(self, message: str, file: object = None) -> None:
        # For --help and --version, which may meet a closed pipe too.
        Console("full", None, is_quiet=False).report(message)


def parse_arguments(arguments: Sequence[str]) -> Namespace:
    arguments = [*arguments, "--"]
    split = arguments.index("--")
    options = _parser().parse_intermixed_args([_as_path(each) for each in arguments[:split]])
    options.paths += arguments[split + 1 : -1]
    if options.lsp and (options.paths or options.stdin_filename):
        raise UsageError("--lsp checks the files that the editor opens, and takes no path")
    if options.why and (options.paths or options.stdin_filename):
        raise UsageError("--why names its own file, and takes no other path")
    if options.why and options.output_format not in (None, "full", "concise"):
        raise UsageError(f"--why prints text, and not {options.output_format}")
    options.paths = options.paths or [STDIN if options.stdin_filename else "."]
    if STDIN in options.paths and len(options.paths) > 1:
        raise UsageError("`-` reads standard input, and cannot be given with other paths")
    if options.stdin_filename and options.paths != [STDIN]:
        raise UsageError("--stdin-filename names standard input, and cannot be given with paths")
    if options.since is not None and options.paths == [STDIN]:
        raise UsageError("--since compares the working tree, and cannot read standard input")
    if (options.write_baseline or options.prune_baseline) and options.paths == [STDIN]:
        raise UsageError("a baseline is of the files on disk, and not of standard input")
    if options.unsafe_fixes and not (options.fix or options.diff):
        raise UsageError("--unsafe-fixes needs --fix or --diff")
    if options.list_jobs and options.output_format not in (None, "full", "concise", "json"):
        raise UsageError(f"--list-jobs prints a table or JSON, and not {options.output_format}")
    if options.output_format not in (None, "full", "concise", "github", "json"):
        for flag in ("statistics", "list-rules"):
            if getattr(options, flag.replace("-", "_")):
                raise UsageError(
                    f"--{flag} prints a table or JSON, and not {options.output_format}"
                )
    if options.output_format is None:
        in_actions = os.environ.get("GITHUB_ACTIONS", "") not in ("", "false")
        options.output_format = "github" if in_actions else "full"
    return options


def request_of(options: Namespace) -> Request:
    changes_baseline = options.write_baseline or options.prune_baseline
    return Request(
        select=None if options.select is None else tuple(options.select),
        extend_select=tuple(options.extend_select or ()),
        ignore=tuple(options.ignore or ()),
        strict=options.strict,
        fail_on=options.fail_on,
        exclude=tuple(options.exclude or ()),
        force_exclude=options.force_exclude,
        config=options.config,
        isolated=options.isolated,
        uses_baseline=changes_baseline or not (options.no_baseline or options.list_jobs),
        lists_jobs=options.list_jobs,
        uses_cache=not options.no_cache,
        cache_dir=options.cache_dir,
    )


def _as_path(argument: str) -> str:
    """pre-commit puts no `--` before its file names, so `-x.py` arrives looking like a flag."""
    is_file = argument.startswith("-") and os.path.isfile(argument) and language_of_file(argument)
    return os.path.join(".", argument) if is_file else argument


def _commas(text: str) -> list[str]:
    items = [each.strip() for each in text.split(",") if each.strip()]
    if not items:
        raise ArgumentTypeError("it is empty")
    return items


def _line(text: str) -> tuple[str, int]:
    """A column may follow, as it does where a finding is printed."""
    place = re.fullmatch(r"(.+?):0*([1-9][0-9]{0,8})(?::[0-9]+)?:?", text, re.DOTALL)
    if place is None:
        raise ArgumentTypeError(f"`{text}` is not a file and a line, such as `app/tasks.py:12`")
    return place[1], int(place[2])


def _count(text: str) -> int | None:
    if text != "auto" and not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"`{text}` is neither a number above 0 nor `auto`")
    return None if text == "auto" else int(text)


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="lint-retry",
        usage="%(prog)s [OPTION ...] [PATH ...]",
        description="Find the ways in which Python and Ruby background workers fail in silence.",
        epilog="Exit status: 0 clean, 1 findings, 2 misuse or internal failure.",
        allow_abbrev=False,
    )
    flag: dict[str, Any] = {"action": "store_true"}
    listed: dict[str, Any] = {"action": "extend", "type": _commas}
    codes: dict[str, Any] = {**listed, "metavar": "CODES"}
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders (default: .); - reads stdin"
    )
    parser.add_argument("-V", "--version", action="version", version=f"lint-retry {VERSION}")

    actions = parser.add_argument_group("actions")
    add = actions.add_mutually_exclusive_group().add_argument
    add("--fix", **flag, help="apply the automatic fixes, which change what the code does")
    add("--diff", **flag, help="print those fixes as a patch, and write nothing")
    add("--write-baseline", **flag, help="record today's findings, so that later runs hide them")
    add("--prune-baseline", **flag, help="drop the baseline's stale entries, and accept nothing")
    add("--since", metavar="REF", help="report only what is new since the merge base with REF")
    add("--list-jobs", **flag, help="list every job, with its attempts, time limit and schedule")
    add("--list-rules", **flag, help="list the rules")
    add("--explain", metavar="CODE", help="print a rule's page")
    add("--why", type=_line, metavar="FILE:LINE", help="say why a line is reported, or is not")
    add("--lsp", **flag, help="serve an editor, over standard input and output")
    add = actions.add_argument
    add("--unsafe-fixes", **flag, help="with --fix or --diff, take complete suggested edits too")

    add = parser.add_argument_group("rules").add_argument
    add("--select", **codes, help="report only these codes, prefixes or names, separated by commas")
    add("--extend-select", **codes, help="report these as well")
    add("--ignore", **codes, help="do not report these")
    add("--strict", action=BooleanOptionalAction, help="report the findings that are in doubt too")
    add("--no-baseline", **flag, help="show the findings that the baseline hides")

    add = parser.add_argument_group("files").add_argument
    add("--exclude", **listed, metavar="PATTERNS", help="do not report on these files either")
    add("--force-exclude", **flag, help="apply exclusions to paths that are named, too")
    add("--follow-causes", **flag, help="report the findings that they cause in other files too")
    add("--stdin-filename", metavar="PATH", help="the file that standard input stands for")
    add = parser.add_argument_group("configuration").add_mutually_exclusive_group().add_argument
    add("--config", metavar="FILE", help="use this configuration file")
    add("--isolated", **flag, help="use no configuration file")

    add = parser.add_argument_group("output").add_argument
    add("--output-format", choices=FORMATS, metavar="FORMAT", help=f"one of {', '.join(FORMATS)}")
    add("-o", "--output-file", metavar="FILE", help="write the output to this file")
    add("--statistics", **flag, help="count the findings of each rule instead of showing them")
    add("-q", "--quiet", **flag, help="print findings and errors, and nothing else")
    add("--fail-on", choices=get_args(FailOn), help="the least severity that fails the run")
    add("-e", "--exit-zero", **flag, help="exit with 0 even if there are findings")

    add = parser.add_argument_group("speed").add_argument
    add("-j", "--jobs", type=_count, metavar="N", help="worker processes (default: auto)")
    add("-n", "--no-cache", **flag, help="neither read nor write the cache")
    add("--cache-dir", metavar="FOLDER", help="keep the cache here")
    return parser

"""Does what the command line asks, and gives the exit status."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

from lint_retry.cli.arguments import parse_arguments, request_of
from lint_retry.cli.checking import CLEAN, TROUBLE, Check
from lint_retry.cli.console import Console, say
from lint_retry.config import UsageError
from lint_retry.engine.selection import code_of, nearest_code
from lint_retry.engine.session import Session
from lint_retry.engine.tasks import Failed
from lint_retry.rules.registry import CODES


def run(arguments: Sequence[str]) -> int:
    try:
        return _dispatch(parse_arguments(arguments))
    except (UsageError, OSError) as error:
        message = f"error: {error}"
    except Exception as error:
        message = f"internal error: {Failed.of(error).cause}"
    with suppress(UsageError):
        say(f"lint-retry: {message}", sys.stderr)
    return TROUBLE


def _dispatch(options: Namespace) -> int:
    console = Console(options.output_format, options.output_file, options.quiet)
    if options.explain is not None:
        from lint_retry.output.explain import render_page

        console.report(render_page(_explained(options.explain), colour=console.has_colour))
    elif options.list_rules:
        from lint_retry.output.tables import render_rules

        console.report(render_rules(options.output_format == "json"))
    elif options.lsp:
        return _serve(options)
    else:
        try:
            with Session(options.jobs, console.show_progress) as session:
                if not options.why:
                    return Check(options, console, session).run()
                console.report(_why(options, session, console.has_colour))
        finally:
            console.clear_progress()
    return CLEAN


def _why(options: Namespace, session: Session, colour: bool) -> str:
    from lint_retry.engine.why import why
    from lint_retry.output.why import render_why

    path, row = options.why
    return render_why(why(path, row, request_of(options), session), colour=colour)


def _serve(options: Namespace) -> int:
    if find_spec("pygls") is None:
        raise UsageError("--lsp needs the extra `lsp`: install `lint-retry[lsp] @ git+<git-url>`")
    from lint_retry.lsp.server import serve

    return serve(request_of(options))


def _explained(word: str) -> str:
    if (code := code_of(word).upper()) in CODES:
        return code
    raise UsageError(f"unknown rule `{word}` in `--explain`; {nearest_code(word)}")

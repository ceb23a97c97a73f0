"""The `lint-retry` command."""

import os
import sys
from collections.abc import Sequence

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        # Imported here, so that Ctrl-C is quiet from the first moment.
        from lint_retry.cli.command import run

        return run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        # Workers have been stopped by now; a thread may still be deep in a parser.
        os._exit(_INTERRUPTED)

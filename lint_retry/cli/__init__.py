"""The `lint-retry` command."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        # The process is ours. A short run need not collect, and a long one does between files.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    try:
        # Imported here, so that Ctrl-C is quiet from the first moment.
        from lint_retry.cli.command import run

        return run(arguments)
    except KeyboardInterrupt:
        # Workers have been stopped by now; a thread may still be deep in a parser.
        os._exit(_INTERRUPTED)

"""`python -m lint_retry`."""

import os
import sys

from lint_retry.cli import main

# `-m` puts the working folder first, where a checked `queue.py` would be imported for Python's.
if sys.path[0] == os.getcwd():
    del sys.path[0]

sys.exit(main())

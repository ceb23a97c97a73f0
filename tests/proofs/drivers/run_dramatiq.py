"""Has a Dramatiq worker run the program's job, and prints how it ended."""

import subprocess
import sys

from dramatiq.results import ResultFailure
from program import charge

message = charge.send(7)
subprocess.Popen(
    [sys.executable, "-m", "dramatiq", "program", "--processes", "1", "--threads", "1"],
    stdout=sys.stderr,
)
try:
    message.get_result(block=True, timeout=600_000)
except ResultFailure:
    print("failed")
else:
    print("succeeded")

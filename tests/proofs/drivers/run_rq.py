"""Has an RQ worker run the program's job, and prints how it ended."""

import os
import subprocess
import sys

from program import charge

job = charge.delay(7)
subprocess.run(
    [sys.executable, "-m", "rq.cli", "worker", "--burst", "--url", os.environ["REDIS_URL"]],
    stdout=sys.stderr,
    check=True,
)
print("succeeded" if job.is_finished else job.get_status().value)

"""Has a Celery worker run the program's job, and prints how it ended."""

import subprocess
import sys

from program import app, charge

subprocess.Popen(
    [sys.executable, "-m", "celery", "-A", "program", "worker", "-c", "1", "--without-mingle"],
    stdout=sys.stderr,
)
result = charge.delay(7)

# Retries are queued behind the job, and each one can queue more. The worker runs
# one job at a time and in order, so each round trip sees out one generation of them.
for _ in range(charge.max_retries + 2):
    app.send_task("celery.accumulate").get()

print({"SUCCESS": "succeeded", "FAILURE": "failed", "RETRY": "waiting for a retry"}[result.state])

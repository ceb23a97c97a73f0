"""Kills the process in which a Celery worker runs a job, and prints how the next run ends."""

import os
import signal
import subprocess
import sys
import time

from program import client, recount

subprocess.Popen(
    [sys.executable, "-m", "celery", "-A", "program", "worker", "-c", "1", "--without-mingle"],
    stdout=sys.stderr,
)
first = recount.delay(600)
while (pid := client.lpop("started")) is None:
    time.sleep(0.05)
os.kill(int(pid), signal.SIGKILL)
first.get(propagate=False)

time.sleep(3)  # Longer than the expiry of the fixed program's lock.
second = recount.delay(0)
print(second.get(), second.state)

"""Has a Huey worker run the program's job, and prints how it ended."""

import subprocess
import sys

from huey.exceptions import TaskException
from program import charge

result = charge(7)
subprocess.Popen(
    [sys.executable, "-m", "huey.bin.huey_consumer", "program.huey"], stdout=sys.stderr
)
try:
    result.get(blocking=True)
except TaskException:
    print("failed")
else:
    print("succeeded")

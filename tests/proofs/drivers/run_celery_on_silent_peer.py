"""Has a Celery worker call a server that never answers, and then run one more job."""

import socket
import subprocess
import sys

from program import app, notify

subprocess.Popen(
    [sys.executable, "-m", "celery", "-A", "program", "worker", "-c", "1", "--without-mingle"],
    stdout=sys.stderr,
)
with socket.create_server(("127.0.0.1", 0)) as server:
    result = notify.delay(f"http://127.0.0.1:{server.getsockname()[1]}/")
    connection, _ = server.accept()
    print("called")
    app.send_task("celery.accumulate").get()
    print("failed" if result.failed() else "succeeded")

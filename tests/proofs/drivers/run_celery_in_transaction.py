"""Places an order while a Celery worker keeps up, and prints whether its job found the row."""

import subprocess
import sys

from django.db import connection
from program import Order, app, place


def drain():
    """The worker runs one job at a time and in order, so this sees out all that were sent."""
    app.send_task("celery.accumulate").get()


with connection.schema_editor() as editor:
    editor.create_model(Order)
worker = ["worker", "--pool", "solo", "--without-mingle"]
subprocess.Popen([sys.executable, "-m", "celery", "-A", "program", *worker], stdout=sys.stderr)
place(drain)
drain()
print(*(each.decode() for each in app.backend.client.lrange("outcomes", 0, -1)))

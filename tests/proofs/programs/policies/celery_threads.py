import time

from celery import Celery
from celery.contrib.testing.worker import start_worker

app = Celery(broker="memory://", backend="cache+memory://")
app.conf.worker_pool = "threads"


@app.task(soft_time_limit=0.1, time_limit=0.2)
def dawdle():
    time.sleep(0.5)
    return "ran to its end"


result = dawdle.delay()
with start_worker(app, pool=app.conf.worker_pool, perform_ping_check=False):
    print(result.get(interval=0.05))

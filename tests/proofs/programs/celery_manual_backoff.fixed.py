from celery import Celery
from celery.signals import task_retry

import gateway

app = Celery(broker="memory://")


@app.task(autoretry_for=(ConnectionError,), retry_backoff=2, retry_jitter=False)
def charge(order_id):
    return gateway.charge(order_id)


delays = []
task_retry.connect(lambda reason, **_: delays.append(reason.when), weak=False)
charge.apply([7])
print(*delays)

from celery import Celery
from celery.signals import task_retry

import gateway

app = Celery(broker="memory://")


@app.task(bind=True, retry_backoff=2, retry_jitter=False)  # expect: LRT105
def charge(self, order_id):
    try:
        return gateway.charge(order_id)
    except ConnectionError as error:
        raise self.retry(exc=error)


delays = []
task_retry.connect(lambda reason, **_: delays.append(reason.when), weak=False)
charge.apply([7])
print(*delays)

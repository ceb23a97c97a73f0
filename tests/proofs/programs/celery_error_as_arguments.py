import os

from celery import Celery

import gateway

app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task(bind=True, default_retry_delay=0)
def charge(self, order_id):
    try:
        return gateway.charge(order_id)
    except ConnectionError as error:
        raise self.retry(error)  # expect: LRT106

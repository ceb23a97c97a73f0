import os

from celery import Celery

import gateway

app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task(max_retries=5, default_retry_delay=0)  # expect: LRT105
def charge(order_id):
    return gateway.charge(order_id)

import os

from celery import Celery

import gateway

app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT102
        pass

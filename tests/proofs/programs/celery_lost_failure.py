import logging
import os

from celery import Celery

import gateway

log = logging.getLogger(__name__)
app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT102
        log.warning("could not charge order %s", order_id)

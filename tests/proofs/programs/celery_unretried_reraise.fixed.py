import os

from celery import Celery

import gateway

app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


class ChargeFailed(Exception):
    pass


@app.task(autoretry_for=(ConnectionError, ChargeFailed), default_retry_delay=0)
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except ConnectionError as error:
        raise ChargeFailed(order_id) from error

import logging
import os

from celery import Celery

import gateway

log = logging.getLogger(__name__)
app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task(bind=True)
def charge(self, order_id):
    try:
        try:
            return gateway.charge(order_id)
        except ConnectionError as error:
            raise self.retry(exc=error, countdown=0)
    except Exception as error:  # expect: LRT103
        log.exception("could not charge order %s", order_id)
        raise self.retry(exc=error, countdown=0)

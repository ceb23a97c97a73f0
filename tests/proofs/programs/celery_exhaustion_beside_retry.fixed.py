from celery import Celery
from celery.exceptions import MaxRetriesExceededError

import gateway

app = Celery(broker="memory://")


@app.task(bind=True, max_retries=1)
def charge(self, order_id):
    try:
        return gateway.charge(order_id)
    except ConnectionError:
        try:
            raise self.retry()
        except MaxRetriesExceededError:
            return "gave up"


print(charge.apply([7]).result)

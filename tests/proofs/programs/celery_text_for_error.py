from celery import Celery

import gateway

app = Celery(broker="memory://")


@app.task(bind=True, max_retries=1)
def charge(self, order_id):
    try:
        return gateway.charge(order_id)
    except ConnectionError:
        raise self.retry(exc="not charged")  # expect: LRT106


print(type(charge.apply([7]).result).__name__)

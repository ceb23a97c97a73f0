from celery import Celery

import gateway

app = Celery(broker="memory://")


@app.task(bind=True, max_retries=1, autoretry_for=(ConnectionError,))
def charge(self, order_id):
    try:
        return gateway.charge(order_id)
    except ConnectionError:
        if self.request.retries < self.max_retries:
            raise
        return "gave up"


print(charge.apply([7]).result)

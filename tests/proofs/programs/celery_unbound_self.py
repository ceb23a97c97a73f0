from celery import Celery

import gateway

app = Celery(broker="memory://")


@app.task
def charge(self, order_id):  # expect: LRT106
    return gateway.charge(order_id)


try:
    charge.delay(7)
    print("sent")
except (TypeError, ValueError) as error:
    print(type(error).__name__)

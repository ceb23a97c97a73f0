from celery import Celery

import gateway

app = Celery(broker="memory://")


@app.task(soft_time_limit=60, time_limit=90)
def charge(order_id):
    return gateway.charge(order_id)


try:
    charge.delay(7)
    print("sent")
except (TypeError, ValueError) as error:
    print(type(error).__name__)

import os

import django
from celery import Celery
from django.conf import settings
from django.db import models, transaction

DATABASE = {"NAME": "postgres", "USER": "postgres", "HOST": os.environ["PGHOST"]}
settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **DATABASE}})
django.setup()
app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


class Order(models.Model):
    class Meta:
        app_label = "shop"


@app.task
def send_receipt(order_id):
    found = Order.objects.filter(pk=order_id).exists()
    app.backend.client.rpush("outcomes", "found" if found else "missed")


def place(rest_of_the_work):
    with transaction.atomic():
        order = Order.objects.create()
        send_receipt.delay(order.pk)  # expect: LRT401
        rest_of_the_work()

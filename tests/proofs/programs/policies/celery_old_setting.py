from celery import Celery

import gateway


class Settings:
    CELERY_ANNOTATIONS = {"*": {"max_retries": 0}}


app = Celery()
app.config_from_object(Settings, namespace="CELERY")


@app.task(autoretry_for=(ConnectionError,), max_retries=1)
def charge():
    gateway.charge(7)


charge.apply()

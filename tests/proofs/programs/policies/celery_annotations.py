from celery import Celery

import gateway

app = Celery()
app.conf.task_annotations = {"*": {"max_retries": 1}}


@app.task(autoretry_for=(ConnectionError,), max_retries=9)
def charge():
    gateway.charge(7)


charge.apply()

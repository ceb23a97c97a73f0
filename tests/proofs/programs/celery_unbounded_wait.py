import os

import requests
from celery import Celery

app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])


@app.task
def notify(url):
    requests.post(url)  # expect: LRT205

import os
import time

import redis
from celery import Celery

app = Celery(broker=os.environ["REDIS_URL"], backend=os.environ["REDIS_URL"])
client = redis.Redis.from_url(os.environ["REDIS_URL"])


@app.task
def recount(seconds):
    lock = client.lock("recount")  # expect: LRT306
    if not lock.acquire(blocking=False):
        return "skipped"
    try:
        client.rpush("started", os.getpid())
        time.sleep(seconds)
        return "recounted"
    finally:
        lock.release()

import redis
from celery import Celery

app = Celery(broker="memory://")
runs = []


@app.task(autoretry_for=(redis.ConnectionError,), max_retries=2)
def count_visit():
    runs.append(1)
    redis.Redis(unix_socket_path="absent.sock").incr("visits")


count_visit.apply()
print(len(runs))

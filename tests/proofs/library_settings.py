"""The least that Django needs before the task libraries built on it can be imported."""

RQ_QUEUES = {"default": {"URL": "redis://127.0.0.1:1"}}
HUEY = {"huey_class": "huey.MemoryHuey", "name": "catalog"}
DJANGO_HUEY = {"default": "catalog", "queues": {"catalog": HUEY}}
TIME_ZONE = None  # or Django changes the time zone of the whole test run
INSTALLED_APPS = ["django_q"]
SECRET_KEY = "unused"
Q_CLUSTER = {"timeout": 30}

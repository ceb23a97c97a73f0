from celery import Celery, Task, shared_task

import gateway


class Patient(Task):
    autoretry_for = (ConnectionError,)


app = Celery(task_cls=Patient)


@shared_task(max_retries=1)
def charge():
    gateway.charge(7)


charge.apply()

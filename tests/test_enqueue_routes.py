"""LRT401 follows a record however long or branching its route."""

HEAD = """\
from celery import shared_task
from django.db import transaction
from shop.models import Order

@shared_task
def job(pk):
    Order.objects.get(pk=pk)

def make0():
    return Order.objects.create()

def send0(order):
    job.delay(order.pk)
"""
LEVEL = """
def make{n}():
    return make{m}() or make{m}() or make{n}()

def send{n}(order):
    send{m}(order)
    send{n}(order)
"""


def test_a_deep_and_recursive_route(project):
    levels = "".join(LEVEL.format(n=n + 1, m=n) for n in range(40))
    start = "\n@transaction.atomic\ndef place():\n    send40(make40())\n"
    project.write({"app.py": HEAD + levels + start})
    assert project.found() == ["app.py:13 LRT401"]

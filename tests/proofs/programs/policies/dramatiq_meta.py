import dramatiq
from dramatiq.brokers.stub import StubBroker
from dramatiq.middleware import Retries

import gateway

broker = StubBroker(middleware=[Retries(max_retries=1, min_backoff=1)])
dramatiq.set_broker(broker)


class Once(dramatiq.GenericActor):
    class Meta:
        abstract = True
        max_retries = 0


class Charge(Once):
    class Meta:
        queue_name = "billing"

    def perform(self):
        gateway.charge(7)


Charge.send()
worker = dramatiq.Worker(broker, worker_timeout=10)
worker.start()
broker.join("billing", fail_fast=False)
worker.stop()

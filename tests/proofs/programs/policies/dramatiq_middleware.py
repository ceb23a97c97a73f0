import dramatiq
from dramatiq.brokers.stub import StubBroker
from dramatiq.middleware import Retries

import gateway

broker = StubBroker(middleware=[Retries(max_retries=0)])


@dramatiq.actor(broker=broker)
def charge():
    gateway.charge(7)


charge.send()
worker = dramatiq.Worker(broker, worker_timeout=10)
worker.start()
broker.join("default", fail_fast=False)
worker.stop()

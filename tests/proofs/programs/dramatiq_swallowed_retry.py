import logging
import os

import dramatiq
from dramatiq.brokers.redis import RedisBroker
from dramatiq.results import Results
from dramatiq.results.backends import RedisBackend

import gateway

log = logging.getLogger(__name__)
broker = RedisBroker(url=os.environ["REDIS_URL"])
broker.add_middleware(Results(backend=RedisBackend(url=os.environ["REDIS_URL"])))
dramatiq.set_broker(broker)


@dramatiq.actor(min_backoff=10, store_results=True)
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT101
        log.exception("could not charge order %s", order_id)

import logging
import os

from redis import Redis
from rq import Retry
from rq.decorators import job

import gateway

log = logging.getLogger(__name__)
connection = Redis.from_url(os.environ["REDIS_URL"])


@job("default", connection=connection, retry=Retry(max=5))
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except Exception as error:  # expect: LRT101
        log.exception("could not charge order %s", order_id)
        return str(error)

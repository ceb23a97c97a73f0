import logging
import os

from huey import RedisHuey

import gateway

log = logging.getLogger(__name__)
huey = RedisHuey(url=os.environ["REDIS_URL"], store_none=True, store_intermediate_errors=False)


@huey.task(retries=5)
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT101
        log.exception("could not charge order %s", order_id)

import logging
import os

from arq.connections import RedisSettings

import gateway

log = logging.getLogger(__name__)


async def charge(ctx, order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT102
        log.warning("could not charge order %s", order_id)


class WorkerSettings:
    functions = [charge]
    redis_settings = RedisSettings.from_dsn(os.environ["REDIS_URL"])

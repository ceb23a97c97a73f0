import logging
import os

from arq import Retry
from arq.connections import RedisSettings

import gateway

log = logging.getLogger(__name__)


async def charge(ctx, order_id):
    try:
        try:
            return gateway.charge(order_id)
        except ConnectionError as error:
            raise Retry(defer=0) from error
    except RuntimeError:  # expect: LRT103
        log.exception("order %s cannot be charged", order_id)


class WorkerSettings:
    functions = [charge]
    redis_settings = RedisSettings.from_dsn(os.environ["REDIS_URL"])

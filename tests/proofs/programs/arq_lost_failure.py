import os

from arq.connections import RedisSettings

import gateway



async def charge(ctx, order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT102
        pass


class WorkerSettings:
    functions = [charge]
    redis_settings = RedisSettings.from_dsn(os.environ["REDIS_URL"])

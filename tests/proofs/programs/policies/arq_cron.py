import asyncio
import os

from arq import Retry, Worker, cron
from arq.connections import RedisSettings

import gateway


async def charge(ctx):
    try:
        gateway.charge(7)
    except ConnectionError as error:
        raise Retry(defer=0) from error


async def main():
    worker = Worker(
        cron_jobs=[cron(charge, month=2, day=29, run_at_startup=True)],
        redis_settings=RedisSettings.from_dsn(os.environ["REDIS_URL"]),
        poll_delay=0.01,
    )
    running = asyncio.create_task(worker.main())
    while not (worker.jobs_failed or worker.jobs_complete):
        await asyncio.sleep(0.01)
        # A cron job stays marked as running for a minute after its run. Only that wait is skipped.
        for key in await worker.pool.keys("arq:in-progress:*") if worker.jobs_retried else ():
            await worker.pool.delete(key)
    running.cancel()


asyncio.run(main())

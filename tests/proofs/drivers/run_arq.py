"""Has an arq worker run the program's job, and prints how it ended."""

import asyncio
import subprocess
import sys

from arq import create_pool
from program import WorkerSettings


async def main():
    redis = await create_pool(WorkerSettings.redis_settings)
    job = await redis.enqueue_job("charge", 7)
    subprocess.run(
        [sys.executable, "-m", "arq", "program.WorkerSettings", "--burst"],
        stdout=sys.stderr,
        check=True,
    )
    result = await job.result_info()
    print("succeeded" if result.success else "failed")


asyncio.run(main())

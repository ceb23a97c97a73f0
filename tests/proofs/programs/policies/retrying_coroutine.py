import asyncio
from contextlib import suppress

from retrying import retry

import gateway


@retry(stop_max_attempt_number=2)
async def charge():
    gateway.charge(7)


with suppress(ConnectionError):
    asyncio.run(charge())

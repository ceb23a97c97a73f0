import asyncio
from contextlib import suppress

from retry import retry

import gateway


@retry(tries=2)
async def charge():
    gateway.charge(7)


with suppress(ConnectionError):
    asyncio.run(charge())

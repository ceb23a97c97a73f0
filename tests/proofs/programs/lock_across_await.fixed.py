import asyncio

TOKENS_LOCK = asyncio.Lock()
tokens = {}


async def refresh(tenant):
    async with TOKENS_LOCK:
        tokens[tenant] = await asyncio.sleep(0, "token")


async def main():
    print("waiting")
    await asyncio.gather(refresh("north"), refresh("south"))
    print("refreshed", *tokens)


asyncio.run(main())

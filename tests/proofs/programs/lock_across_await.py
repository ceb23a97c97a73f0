import asyncio
import threading

TOKENS_LOCK = threading.Lock()
tokens = {}


async def refresh(tenant):
    with TOKENS_LOCK:
        tokens[tenant] = await asyncio.sleep(0, "token")  # expect: LRT301


async def main():
    print("waiting")
    await asyncio.gather(refresh("north"), refresh("south"))
    print("refreshed", *tokens)


asyncio.run(main())

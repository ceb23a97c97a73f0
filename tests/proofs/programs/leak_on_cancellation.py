import asyncio

QUOTA_LOCK = asyncio.Lock()


async def top_up(purchase):
    await QUOTA_LOCK.acquire()  # expect: LRT305
    await purchase
    QUOTA_LOCK.release()


async def main():
    never_paid = asyncio.Future()
    task = asyncio.create_task(top_up(never_paid))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    print("waiting")
    async with QUOTA_LOCK:
        print("acquired")


asyncio.run(main())

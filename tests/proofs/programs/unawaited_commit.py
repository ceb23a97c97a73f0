import asyncio

saved = []


async def commit(order):
    saved.append(order)


async def main():
    commit("one lamp")  # expect: LRT206
    await asyncio.sleep(0.1)
    print("saved:", len(saved))


asyncio.run(main())

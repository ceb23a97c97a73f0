import asyncio
import os

import redis.asyncio


async def relay(reader, writer):
    channel = redis.asyncio.from_url(os.environ["REDIS_URL"]).pubsub()
    await channel.subscribe("news")
    async for item in channel.listen():
        print("waiting")
        writer.write(item["type"].encode())


async def main():
    news = await asyncio.start_server(relay, "127.0.0.1", 0)
    reader, _writer = await asyncio.open_connection(*news.sockets[0].getsockname())
    print((await reader.read(100)).decode())


asyncio.run(main())

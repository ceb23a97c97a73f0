import asyncio
import os

import redis


async def relay(reader, writer):
    channel = redis.from_url(os.environ["REDIS_URL"]).pubsub()
    channel.subscribe("news")
    for item in await asyncio.to_thread(channel.listen):  # expect: LRT203
        print("waiting")
        writer.write(item["type"].encode())


async def main():
    news = await asyncio.start_server(relay, "127.0.0.1", 0)
    reader, _writer = await asyncio.open_connection(*news.sockets[0].getsockname())
    print((await reader.read(100)).decode())


asyncio.run(main())

import asyncio
import os

import grpc

import ledger_pb2_grpc


def report_health(reader, writer):
    writer.write(b"healthy")
    writer.close()


async def post_entry(reader, writer):
    ledger = ledger_pb2_grpc.LedgerStub(grpc.insecure_channel(os.environ["LEDGER"]))
    ledger.Post(b"entry")  # expect: LRT203


async def main():
    health = await asyncio.start_server(report_health, "127.0.0.1", 0)
    entries = await asyncio.start_server(post_entry, "127.0.0.1", 0)
    print(health.sockets[0].getsockname()[1])
    await asyncio.open_connection(*entries.sockets[0].getsockname())
    await health.serve_forever()


asyncio.run(main())

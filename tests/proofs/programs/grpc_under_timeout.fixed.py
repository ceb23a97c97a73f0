import asyncio
import os

import grpc

import ledger_pb2_grpc


async def main():
    ledger = ledger_pb2_grpc.LedgerStub(grpc.aio.insecure_channel(os.environ["LEDGER"]))
    try:
        async with asyncio.timeout(0.5):
            await ledger.Post(b"entry")
    except TimeoutError:
        print("timed out")


asyncio.run(main())

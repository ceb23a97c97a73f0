import asyncio
import os

import grpc

import ledger_pb2_grpc


async def main():
    ledger = ledger_pb2_grpc.LedgerStub(grpc.insecure_channel(os.environ["LEDGER"]))
    try:
        async with asyncio.timeout(0.5):
            ledger.Post(b"entry")  # expect: LRT204
    except TimeoutError:
        print("timed out")


asyncio.run(main())

import logging
import os
import signal

import grpc

import ledger_pb2_grpc


def post(entry):
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    try:
        ledger = ledger_pb2_grpc.LedgerStub(grpc.insecure_channel(os.environ["LEDGER"]))
        ledger.Post(entry, timeout=2)
    except grpc.RpcError:
        logging.exception("the ledger did not answer")
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})


while True:
    post(b"entry")

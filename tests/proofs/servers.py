"""The servers that the programs talk to, each on a free loopback port."""

import socket
from contextlib import contextmanager

from prerequisites import need_command, need_module
from processes import Process
from specimens import DRIVERS, interpreter

LOOPBACK = "127.0.0.1"


@contextmanager
def redis_server(folder):
    """Yields the URL of a new, empty Redis."""
    need_command("redis-server")
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", LOOPBACK, "--port", str(port), "--save", ""]
    with Process(command, folder) as server:
        # Its own word, not a connection, which could reach whoever took the port meanwhile.
        while "Ready to accept connections" not in server.next_line():
            pass
        yield f"redis://{LOOPBACK}:{port}/0"


@contextmanager
def calling_silent_ledger(specimen):
    """Yields the running program, once a gRPC server that never answers has received its call."""
    with silent_ledger(specimen.folder) as (ledger, address), specimen.start(LEDGER=address) as run:
        assert ledger.next_line() == "called"
        yield run


@contextmanager
def silent_ledger(folder):
    need_module("grpc")
    with Process(interpreter(DRIVERS / "silent_ledger.py"), folder) as ledger:
        yield ledger, ledger.next_line()

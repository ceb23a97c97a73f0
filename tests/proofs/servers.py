"""The servers that the programs talk to, each on a free loopback port or a Unix socket."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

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
def postgres_server():
    """Yields the folder that holds the Unix socket of a new, empty PostgreSQL."""
    need_command("pg_config")
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    need_command(programs / "initdb")
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        user = []
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "postgres")
            user = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]
        setup = [programs / "initdb", "--no-sync", "--auth=trust", "--username=postgres", "data"]
        with Process([*user, *setup], folder) as initdb:
            assert initdb.exit_status() == 0
        command = [*user, programs / "postgres", "-F", "-D", "data", "-h", "", "-k", folder]
        with Process(["sh", "-c", 'exec "$@" 2>&1', "sh", *command], folder) as server:
            while "ready to accept connections" not in server.next_line():
                pass
            yield folder
            server.terminate()  # Only then does it free its shared memory.
            server.exit_status()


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

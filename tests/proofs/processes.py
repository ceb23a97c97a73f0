"""Child processes that are watched through their output, with every wait bounded."""

import os
import queue
import signal
import subprocess
import threading
from contextlib import suppress

PATIENCE = 90
"""Seconds to wait for what must happen. Only a failing proof waits this long."""

HUNG_AFTER = 3
"""Seconds of silence that count as a hang: more than any timeout in the programs."""

INHERITED = ("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "GEM_HOME", "GEM_PATH")


def environment(**settings):
    """Inherits little: a broker URL or a proxy in the caller's shell would redirect a worker."""
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | settings


class Process:
    """A command in a process group of its own. Its stderr goes to the test's."""

    def __init__(self, command, folder, **settings):
        self._popen = subprocess.Popen(
            command,
            cwd=folder,
            env=environment(**settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Once the leader is reaped, its id may belong to someone else.
        if self._popen.returncode is None:
            self._kill_group()
            self._popen.wait(PATIENCE)

    def next_line(self):
        try:
            line = self._lines.get(timeout=PATIENCE)
        except queue.Empty:
            raise AssertionError(f"{self._popen.args} was silent for {PATIENCE} s") from None
        assert line is not None, f"{self._popen.args} ended early"
        return line

    def is_hung(self):
        """Whether it neither prints nor ends. Ask only once it has shown that it got far enough."""
        try:
            self._lines.get(timeout=HUNG_AFTER)
        except queue.Empty:
            return True
        return False

    def terminate(self):
        os.kill(self._popen.pid, signal.SIGTERM)

    def exit_status(self):
        status = self._popen.wait(PATIENCE)
        self._kill_group()
        return status

    def _kill_group(self):
        # An empty group is gone; on macOS, one of zombies refuses signals.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)

    def _read(self):
        with self._popen.stdout as output:
            for line in output:
                self._lines.put(line.rstrip("\n"))
        self._lines.put(None)

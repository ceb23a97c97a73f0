"""Worker processes.

The standard pools hang or lose other files when a parser crashes a worker, and those that do not
fork put the working folder, which holds the checked code, on the import path.
"""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import cast

from lint_retry.engine.packing import GREETING, pack, receive, send, unpack
from lint_retry.engine.tasks import Failed, Outcome, Task, View


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                f"-Xutf8={sys.flags.utf8_mode}",
                "-m",
                "lint_retry.engine.worker",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self._view: View | None = None
        self._has_greeted = False

    def is_ready(self) -> bool:
        # A site hook may print before the worker does.
        self._has_greeted = self._has_greeted or any(
            line.endswith(GREETING) for line in self._output
        )
        return self._has_greeted

    def perform(self, view: View, task: Task) -> Outcome:
        """Raises OSError or EOFError if the process has died."""
        send(self._input, pack((None if view is self._view else view, task)))
        self._view = view
        return unpack(receive(self._output), cast(type[Outcome], Outcome))

    def stop(self) -> int:
        self.process.kill()
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


class Pool:
    """Workers live until `close`, each driven by a thread. One that dies is replaced."""

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def perform(
        self, work: Sequence[tuple[View, Task]], size: int
    ) -> Iterator[tuple[int, Outcome]]:
        """Outcomes by index, as they come. Some are missing if no worker can be started."""
        pending = deque(enumerate(work))
        done: SimpleQueue[tuple[int, Outcome] | None] = SimpleQueue()

        def drive(slot: int) -> None:
            try:
                with suppress(IndexError, OSError, ValueError):  # No task, or no process.
                    while pending and (worker := self._worker(slot)) and worker.is_ready():
                        index, (view, task) = pending.popleft()
                        done.put((index, self._perform(slot, view, task)))
            finally:
                done.put(None)

        for slot in range(size):
            threading.Thread(target=drive, args=(slot,), daemon=True).start()
        for _ in range(size):
            yield from iter(done.get, None)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._workers.values():
                worker.stop()

    def _worker(self, slot: int) -> _Worker | None:
        with self._lock:
            if slot not in self._workers and not self._is_closed:
                self._workers[slot] = _Worker()
            return self._workers.get(slot)

    def _perform(self, slot: int, view: View, task: Task) -> Outcome:
        try:
            return self._workers[slot].perform(view, task)
        except (OSError, EOFError):
            with self._lock:
                status = self._workers.pop(slot).stop()
            return Failed(f"its worker process ended with status {status}")

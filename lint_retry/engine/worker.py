"""A worker process: `python -m lint_retry.engine.worker`.

It reads views and tasks from its input, and answers each task with its outcome.
"""

import os
import sys
import threading
from queue import SimpleQueue

from lint_retry.engine.checker import Checker
from lint_retry.engine.packing import GREETING, pack, receive, send, unpack
from lint_retry.engine.stack import call_on_deep_stack
from lint_retry.engine.tasks import Task, View


def _read_messages(messages: SimpleQueue[bytes]) -> None:
    try:
        while True:
            messages.put(receive(sys.stdin.buffer))
    finally:
        # However the parent ended, its pipe closed, and the task in hand is of no more use.
        os._exit(0)


def _serve() -> None:
    messages: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_messages, args=(messages,), daemon=True).start()
    sys.stdout.buffer.write(GREETING)
    sys.stdout.buffer.flush()
    checker, view = Checker(), None
    while True:
        new_view, task = unpack(messages.get(), tuple[View | None, Task])
        view = new_view or view
        assert view is not None
        send(sys.stdout.buffer, pack(checker.perform(view, task)))


if __name__ == "__main__":
    call_on_deep_stack(_serve)

"""Room for the recursion of the parsers and the analyses."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_STACK_BYTES = 128 * 1024 * 1024
_RECURSION_LIMIT = 50_000
# The settings that change below are the whole process's, which may be flake8's or a caller's.
_settings_lock = threading.Lock()


def call_on_deep_stack(function: Callable[[], T]) -> T:
    """Runs it on a thread of its own, which also leaves this one free to see Ctrl-C."""
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        with _settings_lock:
            limit, collects = sys.getrecursionlimit(), gc.isenabled()
            sys.setrecursionlimit(_RECURSION_LIMIT)
            gc.disable()
            try:
                results.append(function())
            except BaseException as error:
                errors.append(error)
            finally:
                sys.setrecursionlimit(limit)
                if collects:
                    gc.enable()

    thread = threading.Thread(target=run, daemon=True)
    with _settings_lock:
        size = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(size)
    thread.join()
    if errors:
        raise errors[0]
    return results[0]

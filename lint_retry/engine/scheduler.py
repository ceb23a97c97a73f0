"""Decides where tasks run: in this process, or in as many workers as pay."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from lint_retry.engine.files import absolute
from lint_retry.engine.stack import call_on_deep_stack
from lint_retry.engine.tasks import Outcome, Task, View

if TYPE_CHECKING:
    from lint_retry.engine.checker import Checker
    from lint_retry.engine.pool import Pool

Progress = Callable[[str, int, int], None]
"""Told the action, and how many of how many tasks are done."""

# A worker repeats the imports, and must load the trees that another has parsed.
_BYTES_PER_WORKER = 6_000_000


class Scheduler:
    """With `jobs` of None, the amount of work decides."""

    def __init__(self, jobs: int | None, progress: Progress | None) -> None:
        self._jobs = jobs
        self._progress = progress
        self._checker: Checker | None = None
        self._pool: Pool | None = None

    def perform(self, work: Sequence[tuple[View, Task]]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}

        def note(index: int, outcome: Outcome) -> None:
            outcomes[index] = outcome
            if self._progress:
                self._progress(work[index][1].action, len(outcomes), len(work))

        if (size := self._pool_size(work)) > 1:
            from lint_retry.engine.pool import Pool

            self._pool = self._pool or Pool()
            for index, outcome in self._pool.perform(work, size):
                note(index, outcome)
        if left := [index for index in range(len(work)) if index not in outcomes]:
            from lint_retry.engine.checker import Checker

            checker = self._checker = self._checker or Checker()

            def perform_here() -> None:
                for index in left:
                    note(index, checker.perform(*work[index]))

            try:
                call_on_deep_stack(perform_here)
            finally:
                left.clear()  # After Ctrl-C, that thread must not go on to the next file.
        return [outcomes[index] for index in range(len(work))]

    def close(self) -> None:
        self._checker = None
        if self._pool:
            self._pool.close()

    def _pool_size(self, work: Sequence[tuple[View, Task]]) -> int:
        if self._jobs is not None:
            return min(self._jobs, len(work))
        size = 0
        for view, task in work:
            with suppress(OSError):
                size += os.path.getsize(absolute(task.path, view.scope.root))
        return min(size // _BYTES_PER_WORKER, len(work), _cores())


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

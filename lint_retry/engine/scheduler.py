"""Decides where tasks run: in this process, or in as many workers as pay."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from lint_retry.engine.files import absolute
from lint_retry.engine.tasks import Outcome, Task, View

if TYPE_CHECKING:
    from lint_retry.engine.checker import Checker
    from lint_retry.engine.pool import Pool

Progress = Callable[[str, int, int], None]
"""Told the action, and how many of how many tasks are done."""

# About what a worker gets through in twice the time that it takes to start.
_BYTES_PER_WORKER = {"survey": 4_000_000, "check": 1_500_000}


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
        for index, (view, task) in enumerate(work):
            if index not in outcomes:
                note(index, self._checker_of(view).perform(task))
        return [outcomes[index] for index in range(len(work))]

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _checker_of(self, view: View) -> Checker:
        if self._checker is None or self._checker.view is not view:
            from lint_retry.engine.checker import Checker

            self._checker = Checker(view)
        return self._checker

    def _pool_size(self, work: Sequence[tuple[View, Task]]) -> int:
        if self._jobs is not None:
            return min(self._jobs, len(work))
        share = 0.0
        for view, task in work:
            with suppress(OSError):
                size = os.path.getsize(absolute(task.path, view.scope.root))
                share += size / _BYTES_PER_WORKER[task.action]
        return min(int(share), len(work), _cores())


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

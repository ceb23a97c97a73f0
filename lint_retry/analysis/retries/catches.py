"""Every place where an error of a job's can end, in any of its forms."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.summaries.exits import FALL, Exits, exits
from lint_retry.analysis.values.errors import ErrorClass, classes_caught, ordinary_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Handler, Node

Form = Literal["handler", "suppress", "finally", "exit", "rescue_from", "discard_on"]


class Guarded(Struct, frozen=True):
    """The code whose errors are caught."""

    nodes: list[Node]
    frame: Frame
    applied_at: Ref | None = None
    """The decorator or context manager by which it takes on a handler from elsewhere."""


class Catch(Struct, eq=False, dict=True):
    """Forms other than `handler` are given a Handler that says what they amount to."""

    form: Form
    handler: Handler
    frame: Frame
    """The frame of the handler's code."""
    place: Place
    """The statement that has the handler."""
    guarded: Guarded
    job: Job | None
    earlier: list[Ref] = []
    """The handlers that are tried first."""
    declared_in: Frame | None = None
    """For a callback, the class body that names its classes."""

    @cached_property
    def classes(self) -> list[ErrorClass]:
        return classes_caught(self.handler, self.ref.frame)

    @cached_property
    def _taken_earlier(self) -> list[ErrorClass]:
        return [
            each
            for ref in self.earlier
            if isinstance(ref.node, Handler)
            for each in classes_caught(ref.node, ref.frame)
        ]

    def receives(self, error: ErrorClass) -> bool:
        if not any(each.catches(error) for each in self.classes):
            return False
        return not any(each.catches(error) for each in self._taken_earlier)

    @cached_property
    def is_broad(self) -> bool:
        return self.receives(ordinary_error(self.frame))

    @cached_property
    def exits(self) -> Exits:
        return self.exits_for(None)

    def can_exit(self, *kinds: str) -> bool:
        return any(each.kind in kinds for each in self.exits)

    def exits_for(self, error: ErrorClass | None) -> Exits:
        ways = exits(self.handler.body, self.frame, self.job, error)
        if self._is_last_chance:
            return frozenset(each if each.kind == "request" else FALL for each in ways)
        return ways

    @property
    def raises_in_vain(self) -> bool:
        """It always fails the job, which is then not retried."""
        ways = exits(self.handler.body, self.frame, self.job) if self._is_last_chance else ()
        return bool(ways) and all(each.keeps_failure for each in ways)

    @property
    def _is_last_chance(self) -> bool:
        """Only one callback runs. What it raises goes to an adapter that does not retry."""
        policy = self.job.policy if self.job and self.declared_in else None
        return policy is not None and policy.is_retried and not policy.is_retried_behind

    @property
    def ref(self) -> Ref:
        return (self.declared_in or self.frame).ref(self.handler)

    @property
    def is_in_other_task(self) -> bool:
        """Whether it is below a coroutine that the job starts first, and awaits later."""
        return any(each.edge and each.edge.kind == "task" for each in self.place.outwards())

    @property
    def is_in_body(self) -> bool:
        """Whether it is in the job's own code or a helper, and not wrapped around the whole job."""
        return self.declared_in is None and not self.place.is_in_wrapper

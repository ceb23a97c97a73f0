"""A job and its retry policy."""

from enum import Enum, auto
from functools import cached_property
from typing import Literal

from msgspec import Struct

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.limits import Limit, limit_of
from lint_retry.analysis.jobs.schedules import schedule_of
from lint_retry.analysis.jobs.unread_settings import unread_settings
from lint_retry.analysis.jobs.uses import JobUse, uses_of
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Ref, path_of, truth
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import Call, Node, called_name, walk

_LAZY_DECORATORS = (
    "staticmethod",
    "classmethod",
    "contextlib.contextmanager",
    "contextlib.asynccontextmanager",
)


class Mode(Enum):
    """In order of strength: where a job is enqueued in several ways, the strongest counts."""

    OFF = auto()
    EXPLICIT = auto()
    """Retried only when the job asks, or not known to be retried."""
    OPAQUE = auto()
    """Retried on a result, by a predicate, or until acknowledged."""
    LISTED = auto()
    ALL = auto()


class Handling(Struct, frozen=True, eq=False):
    """What one of Active Job's `retry_on`, `discard_on` or `rescue_from` does with its errors."""

    kind: Literal["retry", "discard", "rescue", "pass"]
    """A `retry_on` of one attempt passes an error to the adapter, or with a block discards it."""
    classes: list[ErrorClass]
    site: Ref
    attempts: float | None = 1
    raises_at_last: bool = False

    def takes(self, error: ErrorClass) -> bool:
        return any(each.catches(error) for each in self.classes)


class Policy(Struct):
    mode: Mode
    evidence: Ref | None = None
    """The option that decides it."""
    listed: list[ErrorClass] = []
    excluded: list[ErrorClass] = []
    excluded_names: list[str] = []
    """Classes that are not retried, by their exact names: a subclass is."""
    handlers: list[Handling] = []
    """The last to be declared comes first. The first that takes an error is the only one run."""
    is_retried_behind: bool = False
    """The adapter retries an error that such a handler raises, or that none takes."""
    sees_through_wrapping: bool = False
    """It may retry an error that a handler has converted, by its cause or by a predicate."""
    retries_only_results: bool = False
    attempts: float | None = 1
    """Runs in all, when a retried error escapes. Infinite for no end, and None if not known."""
    attempts_at: Ref | None = None
    """The option that sets them. None for the framework's default."""
    allowed: float | None = None
    """Runs in all, for a job that asks for them itself."""
    asked_at: Ref | None = None
    """Where two or more attempts, or classes to retry, are written for this job: on it, on its base
    class or its DAG, or where it is sent. A default of the application or framework is not that."""
    doubts: tuple[str, ...] = ()
    """Why it is not certain whether errors are retried."""

    @property
    def is_asked(self) -> bool:
        return self.asked_at is not None

    @property
    def is_retried(self) -> bool:
        return self.mode in (Mode.ALL, Mode.LISTED)

    def __str__(self) -> str:
        listed = ", ".join(dict.fromkeys(each.label for each in self.listed))
        names = (*(each.label for each in self.excluded), *self.excluded_names)
        excluded = ", ".join(dict.fromkeys(names))
        text = {
            Mode.OFF: "switched off",
            Mode.EXPLICIT: "no automatic retry",
            Mode.OPAQUE: "decided at run time",
            Mode.LISTED: f"retries {listed}",
            Mode.ALL: "retries every error",
        }[self.mode]
        return f"{text} but {excluded}" if excluded and self.is_retried else text


class Job(Struct, eq=False, dict=True):
    name: str
    declaration: Declaration
    policy: Policy
    frame: Frame
    """The function that the worker calls, which may be inherited from another file."""
    body: list[Node]
    home: Ref
    """The definition in the checked file that makes this job: a function, class or loop."""
    wrappers: list[Ref] = []
    """The decorators between the framework and the function."""

    @property
    def framework(self) -> Framework:
        return self.declaration.framework

    @property
    def queue(self) -> Declaration:
        """What the worker sees, which for an Active Job is its adapter."""
        return self.declaration.queue or self.declaration

    @property
    def retry_statement(self) -> str | None:
        """What asks for a retry where `raise` does not, if the job may have another run at all."""
        is_useful = self.policy.mode is Mode.EXPLICIT and self.policy.allowed != 1
        return self.framework.retry_statement if is_useful else None

    @property
    def runner(self) -> str:
        """The framework, as the subject of a sentence."""
        is_guess = not self.declaration.is_certain and not self.declaration.options
        return "its queue" if is_guess or self.framework.class_names else self.framework.name

    @cached_property
    def runs_once_per_item(self) -> bool:
        function = self.frame.function
        return function is not None and function.name in self.framework.item_methods

    @property
    def skipped_as(self) -> Literal["generator", "coroutine"] | None:
        """Its body runs only after the call that its decorator would repeat has returned."""
        framework, frame = self.framework, self.frame
        if self.declaration.app is None:
            return None
        if framework.skips_generators and frame.is_generator:
            paths = (path_of(each.value) for each in self.wrappers)
            return (
                None if any(matches(e, framework.generator_drivers) for e in paths) else "generator"
            )
        is_skipped = framework.skips_coroutines and frame.is_async and not self.wrappers
        return "coroutine" if is_skipped else None

    @property
    def may_be_drained(self) -> bool:
        """A decorator between it and its framework may run its generator to the end."""
        return any(path_of(each.value) not in _LAZY_DECORATORS for each in self.wrappers)

    @property
    def is_skipped_generator(self) -> bool:
        return self.skipped_as == "generator"

    @cached_property
    def limit(self) -> Limit | None:
        """None if no time limit was found, not even one of unknown length."""
        return limit_of(self.queue)

    @property
    def is_surely_unlimited(self) -> bool:
        framework, queue = self.queue.framework, self.queue
        # Without its adapter or its base class, a job's queue is not known.
        is_known = queue.is_certain and not (
            queue.is_unsent or framework.class_names or framework.has_adapter
        )
        return self.limit is None and is_known and not self.unread_limit

    @property
    def unread_limit(self) -> Ref | None:
        """Where the application may set a time limit that cannot be read."""
        entry = self.queue.framework.time_limit
        return self.unread((*entry.options, *entry.hard_options)) if entry else None

    def unread(self, options: tuple[str, ...]) -> Ref | None:
        """Where the application may set one of these options, in a way that cannot be read."""
        return unread_settings(self.queue.framework, options, self.home.frame)

    @cached_property
    def interrupts(self) -> tuple[str, ...]:
        """The signal classes that can reach it, whatever its options."""
        framework = self.framework
        names = {called_name(each) for each in walk(self.body) if isinstance(each, Call)}
        is_listening = not self.frame.is_async and framework.heartbeat in names
        return framework.interrupts + (framework.thread_interrupts if is_listening else ())

    @cached_property
    def uses(self) -> list[JobUse]:
        return list(uses_of(self.home, self.declaration.option("name")))

    @cached_property
    def schedule(self) -> Ref | None:
        """The entry of a schedule that runs it again, whatever became of this run."""
        return schedule_of(self.declaration, self.home, lambda: self.uses)

    @property
    def timetable(self) -> Ref | None:
        """The entry of a schedule whose every run has work of its own."""
        return schedule_of(self.declaration, self.home, lambda: self.uses, repeats_work=False)

    @cached_property
    def is_only_called_directly(self) -> bool:
        """The project calls it in place, and nowhere sends, schedules or names it."""
        in_place = self.framework.runs_in_place
        return (
            bool(in_place and any(use.is_sure for use in self.uses))
            and all(use.is_called and ".".join(use.methods) in in_place for use in self.uses)
            and self.schedule is None
        )

    def runs_again_after(self, result: Ref | None) -> bool:
        """Whether a result, or none, is "not yet" and no success, as it is from a sensor."""
        function, pollers = self.frame.function, self.framework.pollers
        if not (matches(self.declaration.path, pollers) or (function and function.name in pollers)):
            return False
        value = result.value if result else None
        if isinstance(value, External) and (verdict := next(iter(value.arguments), None)):
            value = value.arguments.keywords.get("is_done", verdict).value
        return truth(value) is not True

    def retries(self, error: ErrorClass) -> bool:
        policy = self.policy
        if error.label in policy.excluded_names or any(e.catches(error) for e in policy.excluded):
            return False
        if any(matches(name, self.framework.fatal) for name in error.lineage):
            return False
        return policy.mode is Mode.ALL or any(each.catches(error) for each in policy.listed)

    def retries_converted(self, error: ErrorClass, cause: ErrorClass) -> bool:
        """Whether an error is retried that a handler raises in place of another."""
        policy = self.policy
        if not policy.handlers:
            return policy.sees_through_wrapping or self.retries(error)
        # Active Job turns to the cause only if no handler takes the error itself.
        takers = (each for one in (error, cause) for each in policy.handlers if each.takes(one))
        kind = next((each.kind for each in takers), "pass")
        return policy.is_retried_behind if kind == "pass" else kind != "discard"

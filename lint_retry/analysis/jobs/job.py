"""A job and its retry policy."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from lint_retry.analysis.errors import ErrorClass
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, Type, named_parts
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import Node


class Mode(Enum):
    """In order of strength: where a job is enqueued in several ways, the strongest counts."""

    OFF = auto()
    EXPLICIT = auto()
    """Retried only when the job asks, or not known to be retried."""
    OPAQUE = auto()
    """Retried on a result, by a predicate, or until acknowledged."""
    LISTED = auto()
    ALL = auto()


@dataclass
class Policy:
    mode: Mode
    evidence: Ref | None = None
    """The option that decides it."""
    listed: list[ErrorClass] = field(default_factory=list)
    excluded: list[ErrorClass] = field(default_factory=list)
    sees_through_wrapping: bool = False
    """It may retry an error that a handler has converted, by its cause or by a predicate."""

    @property
    def is_retried(self) -> bool:
        return self.mode in (Mode.ALL, Mode.LISTED)

    def __str__(self) -> str:
        listed, excluded = (
            ", ".join(e.label for e in each) for each in (self.listed, self.excluded)
        )
        text = {
            Mode.OFF: "switched off",
            Mode.EXPLICIT: "no automatic retry",
            Mode.OPAQUE: "decided at run time",
            Mode.LISTED: f"retries {listed}",
            Mode.ALL: "retries every error",
        }[self.mode]
        return f"{text} but {excluded}" if excluded and self.is_retried else text


@dataclass
class Declaration:
    """Where code is handed to a framework, and with which options."""

    framework: Framework
    site: Ref
    options: dict[str, Ref]
    is_certain: bool = True
    """False when the framework is a guess, or more options may be given where we cannot see."""
    owner: Type | None = None
    """The job's class, or the class that its options name as a base."""
    app: Ref | None = None
    """The decorator, for the application object that it leads back to."""
    only_configures: bool = False
    """It gives options to a job, as sending one by its bare name does, but makes no job."""

    def option(self, name: str) -> Ref | None:
        outer, _, inner = name.partition(".")
        ref = self.options.get(outer)
        return named_parts(ref.value).get(inner) if ref and inner else ref

    def first_option(self, names: tuple[str, ...]) -> Ref | None:
        return next(filter(None, map(self.option, names)), None)


@dataclass(eq=False)
class Job:
    name: str
    declaration: Declaration
    policy: Policy
    frame: Frame
    """The function that the worker calls, which may be inherited from another file."""
    body: list[Node]
    home: Ref
    """The definition in the checked file that makes this job: a function, class or loop."""
    wrappers: list[Ref] = field(default_factory=list)
    """The decorators between the framework and the function."""

    @property
    def framework(self) -> Framework:
        return self.declaration.framework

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
    def is_skipped_generator(self) -> bool:
        """A generator's body runs after the call that its decorator would repeat has returned."""
        is_decorated = self.declaration.app is not None
        return is_decorated and self.framework.skips_generators and self.frame.is_generator

    def retries(self, error: ErrorClass) -> bool:
        policy = self.policy
        if any(each.catches(error) for each in policy.excluded):
            return False
        if any(matches(name, self.framework.fatal) for name in error.lineage):
            return False
        return policy.mode is Mode.ALL or any(each.catches(error) for each in policy.listed)

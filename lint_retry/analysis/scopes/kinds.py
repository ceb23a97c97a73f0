"""The things that can enclose a point. A tuple of them, outermost first, is the state of a path."""

from typing import Literal, TypeVar

from msgspec import Struct

from lint_retry.analysis.scopes.locks import Lock
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.schema import Delivery, OldError

TERMINATION = frozenset({"SIGTERM", "SIGINT"})
TIMEOUTS = "timeouts"
"""In Ruby a timeout is an interrupt, and a mask can defer it like a signal."""


class Scope(Struct, frozen=True, eq=False):
    site: Ref
    """Where the function under analysis enters it."""


class Mask(Scope, frozen=True, eq=False):
    """Of the masks with one mechanism, the innermost that mentions an interrupt decides."""

    mechanism: Literal["blocked", "handled", "deferred"]
    defers: frozenset[str]
    lifts: frozenset[str] = frozenset()
    description: str = "deferred"
    ended_by: frozenset[str] = frozenset()
    """The methods that its signal handler calls."""
    spares_yielding: bool = False
    """Waits that Ruby's own scheduler knows still see the interrupt."""


class Shield(Scope, frozen=True, eq=False):
    pass


class Timeout(Scope, frozen=True, eq=False):
    name: str
    delivery: Delivery
    seconds: float | None
    raises: ErrorClass | None = None
    is_enforced: bool = False
    is_switch: bool = False
    under_scheduler: OldError | None = None
    may_be_ignored: bool = False
    """By the pool in which the worker runs its jobs."""
    is_of_job: bool = False
    doubts: tuple[str, ...] = ()


class Reactor(Scope, frozen=True, eq=False):
    """An event loop, the gevent hub, or an Async reactor."""

    name: str
    has_scheduler: bool
    """Calls that the catalog marks as yielding let other tasks run."""
    stops_with: ErrorClass | None = None


class Hold(Scope, frozen=True, eq=False):
    lock: Lock
    is_explicit: bool = False
    """Taken by a call, so that only another call releases it."""


class Transaction(Scope, frozen=True, eq=False):
    database: str
    """The name of its entry in the catalog's `databases`, if it has one."""


class CommitHook(Scope, frozen=True, eq=False):
    """A block that runs once every open transaction has committed."""


class Release(Scope, frozen=True, eq=False):
    """Ends a hold of `lock`, or with no lock an alarm. It stays when a caller must apply it."""

    lock: Lock | None


Scopes = tuple[Scope, ...]
S = TypeVar("S", bound=Scope)


def of_kind(kind: type[S], scopes: Scopes) -> list[S]:
    return [each for each in scopes if type(each) is kind]


def push(scopes: Scopes, *added: Scope) -> Scopes:
    for scope in added:
        ended = [each for each in scopes if _ends(scope, each)] if type(scope) is Release else []
        if ended or scope not in scopes:  # A loop comes round to a scope that it has opened.
            scopes = tuple(e for e in scopes if e not in ended) if ended else (*scopes, scope)
    return scopes


def _ends(release: Release, scope: Scope) -> bool:
    if release.lock is None:
        return isinstance(scope, Timeout) and scope.is_switch
    return type(scope) is Hold and scope.lock.identity == release.lock.identity


def deferring(interrupts: frozenset[str], scopes: Scopes) -> list[Mask]:
    """The masks that keep one of these interrupts from a point, innermost first."""
    decided: set[tuple[str, str]] = set()
    found = []
    for mask in reversed(of_kind(Mask, scopes)):
        if any((mask.mechanism, each) not in decided for each in mask.defers & interrupts):
            found.append(mask)
        decided |= {(mask.mechanism, each) for each in mask.defers | mask.lifts}
    return found

"""From a function back to those that run it, and on to an entry point."""

from collections import deque
from collections.abc import Collection, Iterator

from msgspec import Struct

from lint_retry.analysis.graph.entries import Entrance, declared_entry
from lint_retry.analysis.graph.references import (
    Address,
    Reference,
    ReferenceKind,
    references,
    use_of,
)
from lint_retry.analysis.jobs.discovery import find_jobs
from lint_retry.analysis.mentions import around, files_mentioning
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.analysis.values.world import World
from lint_retry.catalog.schema import EntryPoint
from lint_retry.model.tree import Class, Function

SAME_THREAD: tuple[ReferenceKind, ...] = ("call", "await", "task", "callback")


class Caller(Struct, frozen=True):
    frame: Frame
    site: Ref
    kind: ReferenceKind
    is_guess: bool
    """Only the method's name matches, or the function is only handed on."""


class Route(Struct, frozen=True):
    entry: Entrance
    start: Frame
    """The function that is the entry point."""
    calls: tuple[Caller, ...]
    """From there down."""

    @property
    def is_guess(self) -> bool:
        return self._outlives_start_up or any(each.is_guess for each in self.calls)

    @property
    def shares_loop(self) -> bool:
        point = self.entry.point
        is_on_loop = self.start.is_async or point.runs_plain
        is_shared = (point.kind == "shared" and is_on_loop) or self._outlives_start_up
        return is_shared and all(each.kind in SAME_THREAD for each in self.calls)

    @property
    def _outlives_start_up(self) -> bool:
        """A task that a start-up hook begins may go on beside the server."""
        return self.entry.point.kind == "start-up" and any(e.kind == "task" for e in self.calls)


def callers(frame: Frame) -> Iterator[Caller]:
    """The places outside tests that run a function, those in its own file first."""
    world = frame.world
    for each, is_guess in _references(frame):
        if each.entry is None:
            yield Caller(each.user.frame(world), each.site.ref(world), each.kind, is_guess)


def entries_at(frame: Frame) -> Iterator[Entrance]:
    """The ways in which a library runs this very function."""
    if entry := declared_entry(frame):
        yield entry
    world, path = frame.world, frame.source.path
    if job := world.shared("jobs as entries", path, _jobs).get(Address.of(frame.node, frame)):
        yield Entrance(job[0], job[1].ref(world))
    for each, _ in _references(frame):
        if each.entry and (each.targets or each.entry.kind == "shared"):
            yield Entrance(each.entry, each.site.ref(world))


def routes(frame: Frame, kinds: Collection[ReferenceKind] | None = None) -> Iterator[Route]:
    """A route from each entry point above a function: nearest first, and guesses last."""
    sure = deque[tuple[Frame, tuple[Caller, ...]]]([(frame, ())])
    guessed, seen = deque[tuple[Frame, tuple[Caller, ...]]](), set[object]()
    while sure or guessed:
        queue = sure or guessed
        frame, below = queue.popleft()
        if frame.node in seen:
            continue
        seen.add(frame.node)
        yield from (Route(each, frame, below) for each in entries_at(frame))
        for each in callers(frame):
            if kinds is None or each.kind in kinds:
                (guessed if each.is_guess else queue).append((each.frame, (each, *below)))


def entry_of(frame: Frame) -> Route | None:
    """The nearest entry point that runs a function on a shared loop, or else the nearest of any."""

    def find() -> Route | None:
        found = []
        for each in routes(frame, SAME_THREAD):
            if each.shares_loop and each.entry.point.kind == "shared":
                return each
            found.append(each)
        return max(found, key=lambda each: each.shares_loop, default=None)

    return frame.world.remember(("entry", frame.node), find)


def _jobs(world: World) -> dict[Address, tuple[EntryPoint, Address]]:
    module = world.module(world.path)
    return {
        Address.of(job.frame.node, job.frame): (
            EntryPoint(
                name=f"a job of {job.runner}",
                kind="shared" if job.framework.shares_loop else "alone",
            ),
            Address.of(job.declaration.site.node, job.declaration.site.frame),
        )
        for job in (find_jobs(module) if module else ())
        if not job.framework.is_in_process
    }


def _references(frame: Frame) -> Iterator[tuple[Reference, bool]]:
    function, scope = frame.function, frame.parent
    if function is None or scope is None:
        return
    if function.kind == "lambda":
        mention = around(function.start, frame.module)
        found = Reference(*use_of(mention[[each.node for each in mention].index(function) :]))
        yield found, found.kind == "callback"
        return
    # The language calls a special method, wherever its class is used.
    is_named_so = frame.is_constructor or function.name.endswith("__")
    is_special = isinstance(scope.node, Class) and is_named_so
    named = scope if is_special else frame
    assert isinstance(named.node, Function | Class) and named.parent
    name, own = named.node.name.rpartition("::")[2], Address.of(named.node, named)
    paths = () if named.parent.function else files_mentioning(frame, name)
    for path in dict.fromkeys((own.path, *paths)):
        for each in references(name, path, frame.world):
            if own in each.targets:
                is_implied = is_special and not frame.is_constructor
                yield each, each.kind == "callback" or is_implied
            elif each.is_open and _may_mean(each, frame):
                yield each, True


def _may_mean(reference: Reference, method: Frame) -> bool:
    """Whether a call on an unknown receiver fits a method, in its own part of the project."""
    function = method.function
    assert function and method.parent
    if not isinstance(method.parent.node, Class):
        return False
    is_only_read = reference.kind == "callback" and not reference.entry
    if is_only_read and not method.has_decorator("property", "cached_property"):
        return False  # `span.start` is more likely a field.
    folders = {_top_folder(reference.site.path), _top_folder(method.source.path)} - {""}
    names = {each.name for each in function.parameters}
    takes_any = any(each.kind == "**" for each in function.parameters)
    is_fit = reference.kind != (
        "call" if function.is_async and not method.is_generator else "await"
    )
    return len(folders) < 2 and is_fit and (takes_any or reference.keywords <= names)


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""

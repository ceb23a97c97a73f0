"""The scopes that a library call opens, and those in which a function starts."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from lint_retry.analysis.doubts import LIMIT_IS_SHARED
from lint_retry.analysis.graph.entries import call_entry, declared_entry, is_loop_callback
from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.versions import is_at_least
from lint_retry.analysis.scopes.kinds import (
    TERMINATION,
    CommitHook,
    Mask,
    Reactor,
    Release,
    Scope,
    Scopes,
    Shield,
    Timeout,
    Transaction,
    of_kind,
)
from lint_retry.analysis.scopes.masks import read_masks
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.bounds import seconds
from lint_retry.analysis.values.errors import ErrorClass, error_class, library_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Ref, path_of, truth
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Call, Raise, called_name, spelling, walk


def opened_by(entry: schema.Scope, site: Ref, passed: Arguments) -> list[Scope]:
    frame = site.frame
    if entry.kind == "mask":
        return list(read_masks(entry.reader, site, passed))
    if entry.kind == "reactor":
        return _async_task(entry, site)
    if entry.kind == "transaction":
        return [Transaction(site, entry.name)]
    if entry.kind == "commit-hook":
        return [CommitHook(site)]
    if entry.kind == "patch":
        return []
    scopes: list[Scope] = [Release(site, None)] if entry.is_switch else []
    flag = passed.keywords.get(entry.shield_keyword or "")
    if (flag and truth(flag.value)) or (entry.kind == "shield" and not entry.shield_keyword):
        scopes.append(Shield(site))
    argument = passed.get(entry.limit) if entry.limit else None
    if entry.limit and argument:
        limit = seconds(entry.limit, argument)
    else:
        limit = None if entry.kind == "timeout" and (passed.is_open or any(passed)) else inf
    if limit != inf:
        own = passed.get(entry.raises_argument) if entry.raises_argument else None
        default = library_error(entry.raises, frame) if entry.raises else None
        raises = (own and error_class(own.value, frame)) or default or _raised_by_alarm(frame)
        name = entry.name or "the timeout"
        timeout = Timeout(site, name, entry.delivery, limit, raises, is_switch=entry.is_switch)
        scopes.append(timeout if own else replace(timeout, under_scheduler=entry.under_scheduler))
    return scopes


def as_delivered(scopes: Scopes) -> Iterator[Scope]:
    """With each timeout raising what it does under the reactors around it."""
    for index, scope in enumerate(scopes):
        old = scope.under_scheduler if isinstance(scope, Timeout) else None
        if isinstance(scope, Timeout) and old and of_kind(Reactor, scopes[:index]):
            frame = scope.site.frame
            if not (is_new := is_at_least(old.library, old.before, frame)):
                doubts = (f"the version of `{old.library}` is not known",) * (is_new is None)
                yield replace(scope, raises=library_error(old.raises, frame), doubts=doubts)
                continue
        yield scope


def _raised_by_alarm(frame: Frame) -> ErrorClass | None:
    """What the SIGALRM handler that a function installs raises."""
    for node in walk(frame.node.body):
        match node:
            case Call(arguments=[which, handler]) if spelling(which).endswith("SIGALRM"):
                inner = calls.activation(frame.value(handler), Arguments(), frame)
                if inner and isinstance(last := inner.node.body[-1], Raise):
                    return error_class(inner.value(last.error), inner)
    return None


def _async_task(entry: schema.Scope, site: Ref, runner: str = "Async") -> list[Scope]:
    """Async runs every task with signals deferred, and takes them only between tasks."""
    stop = library_error(entry.raises, site.frame) if entry.raises else None
    return [
        Reactor(site, entry.name or "the reactor", has_scheduler=True, stops_with=stop),
        Mask(
            site, "deferred", TERMINATION, description=f"deferred by {runner}", spares_yielding=True
        ),
    ]


def starting_scopes(frame: Frame, jobs: list[Job]) -> Scopes:
    """What encloses the whole of a function, with nothing in its own body to show it."""
    function, scopes = frame.function, list[Scope]()
    if function is None or frame.parent is None:
        return ()
    site = frame.parent.ref(function)
    if function.is_async:
        name = "trio.Cancelled" if async_library(frame) == "trio" else "asyncio.CancelledError"
        scopes.append(Reactor(site, "the event loop", False, library_error(name, frame)))
    elif is_loop_callback(frame):
        scopes.append(Reactor(site, "the event loop", has_scheduler=False))
    elif patch := gevent_patch(frame):
        scopes.append(Reactor(patch, "the gevent hub", has_scheduler=True))
    elif not jobs and _is_served_by_falcon(frame) and declared_entry(frame):
        scopes += _falcon_task(site)
    return (*scopes, *filter(None, map(time_limit, jobs)))


def async_library(frame: Frame) -> str:
    """What a coroutine runs on: the library that it uses, or else one that its file imports."""
    assert frame.parent and frame.function
    libraries = ("asyncio", "anyio", "trio")
    used = [each for each in libraries if frame.mentions([each])]
    imported = (each for each in libraries if each in frame.module.bindings.names)
    return next(iter(used), None) or next(imported, "asyncio")


def time_limit(job: Job) -> Timeout | None:
    limit = job.limit
    if not (limit and limit.raises) or (limit.site is None and limit.is_enforced):
        return None
    return Timeout(
        limit.site or job.declaration.site,
        f"{job.framework.name}'s time limit",
        limit.delivery,
        limit.seconds,
        limit.raises if limit.site else None,  # A default is among the job's `interrupts`.
        limit.is_enforced and not limit.doubts,
        may_be_ignored=bool(limit.doubts),
        is_of_job=True,
        doubts=(*limit.doubts, *[LIMIT_IS_SHARED] * (not limit.is_own)),
    )


def gevent_patch(frame: Frame) -> Ref | None:
    """The call by which a file monkey-patches the process."""

    def find() -> Ref | None:
        names = vocabulary(frame.catalog).patches
        is_patching = frame.world.has_term(frame.source.path, *names)
        for ref in frame.module.nodes_near(names) if is_patching else ():
            is_named = isinstance(ref.node, Call) and called_name(ref.node) in names
            if is_named and frame.catalog.scopes.get(path_of(ref.value).removesuffix("()")):
                return ref
        return None

    return frame.module.remember("patch", find)


def request_task(call: Call, frame: Frame) -> list[Scope]:
    """What encloses a block that is declared to handle requests, as a Sinatra route is."""
    is_route = not frame.function and _is_served_by_falcon(frame) and call_entry(call, frame)
    return _falcon_task(frame.ref(call)) if is_route else []


def _falcon_task(site: Ref) -> list[Scope]:
    entry = next(each for each in site.frame.catalog.all_scopes if each.kind == "reactor")
    return _async_task(entry, site, "Falcon's Async task")


def _is_served_by_falcon(frame: Frame) -> bool:
    world = frame.world
    if not frame.is_ruby:
        return False
    if (setting := world.project.options.falcon) is not None:
        return setting
    users = world.files_where("imports", "falcon", "falcon-rails")
    return any(not path.endswith(".py") and not is_test_file(path) for path in users)

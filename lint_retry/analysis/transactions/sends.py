"""The calls that put a job on its queue."""

from collections.abc import Iterator
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.graph.contexts import shared_frame
from lint_retry.analysis.jobs.active_job import as_constant
from lint_retry.analysis.jobs.bases import with_base
from lint_retry.analysis.jobs.classes import class_framework
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.decorators import declarations_of
from lint_retry.analysis.jobs.options import class_options
from lint_retry.analysis.jobs.registrations import registrations_in
from lint_retry.analysis.jobs.settings import setting
from lint_retry.analysis.transactions.databases import in_use
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.bounds import seconds
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Ref,
    Type,
    Value,
    members,
)
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Sender
from lint_retry.model.tree import Call, called_name, receiver_of

_SHORT_DELAY = 5
"""Seconds. A job that waits less may still be ahead of the commit."""


class Send(Struct, frozen=True, eq=False):
    sender: Sender
    job: Declaration
    name: str
    entry: Callable | None
    """The function that the worker calls."""
    chain: list[tuple[str, Arguments]]
    """Each method from the job to the send, as in `Job.set(...).perform_later(...)`."""
    paths: list[str]
    """The library's calls that declare the job, make its queue or send it."""

    @property
    def frame(self) -> Frame | None:
        """The job's function, with nothing known of its arguments."""
        return shared_frame(
            calls.activation(self.entry, Arguments(is_open=True), self.job.site.frame)
        )

    @property
    def method(self) -> str:
        return self.chain[-1][0]

    @property
    def arguments(self) -> list[Ref]:
        return [each for _, passed in self.chain for each in passed]

    @property
    def delay(self) -> float:
        """In seconds. One of unknown length is taken to be long enough."""
        found = [0.0]
        for bound in self.sender.delays:
            for passed in (passed for name, passed in self.chain if name == bound.on):
                given = passed.get(bound)
                length = seconds(bound, given) if given else None if passed.is_open else inf
                found += [_SHORT_DELAY if length is None else length] * (length != inf)
        return max(found)

    @property
    def is_delayed(self) -> bool:
        return self.delay >= _SHORT_DELAY


def senders(frame: Frame) -> dict[str, list[Sender]]:
    """Those of this project, by their methods."""

    def find() -> dict[str, list[Sender]]:
        found: dict[str, list[Sender]] = {}
        for sender in in_use(frame.catalog.senders, frame):
            for name in sender.methods:
                if not name or frame.world.is_mentioned(name):
                    found.setdefault(name, []).append(sender)
        return found

    return frame.world.remember(("senders", frame.catalog), find)


def send_of(call: Call, frame: Frame) -> Send | None:
    known, name = senders(frame), calls.original_name(call, frame)
    if name not in known and "" not in known:
        return None
    found = (
        send
        for method in (name, "")
        for sender in known.get(method, ())
        for send in _sends(call, frame, sender, method)
        if send.job.framework.name in sender.frameworks
    )
    return next(found, None)


def _sends(call: Call, frame: Frame, sender: Sender, method: str) -> Iterator[Send]:
    function, last = calls.callee(call, frame), (method, calls.arguments(call, frame))
    if not method:
        yield from _decorated(function, sender, [last])
    elif frame.is_ruby:
        # A job's own `perform_later` is followed like any other method.
        yield from () if isinstance(function, Callable) else _of_class(call, frame, sender)
    elif isinstance(function, External) and (jobs := _signatures(function, sender)):
        for job in jobs:
            steps = [(each.callee.rpartition(".")[2], each.arguments) for each in job.steps]
            yield from _decorated(job.root, sender, [*steps, last])
    else:
        yield from _registered(call, frame, sender, last)


def _signatures(method: External, sender: Sender) -> list[External]:
    """The job whose method this is, or the first of those that a group holds."""
    if method.root:
        return [method]
    groups = (each.arguments for each in method.steps if matches(each.callee, sender.groups))
    held = (each.value for passed in groups for ref in passed.positional for each in members(ref))
    return [each for each in held if isinstance(each, External) and each.root][:1]


def _decorated(
    function: Value | None, sender: Sender, chain: list[tuple[str, Arguments]]
) -> Iterator[Send]:
    if not isinstance(function, Callable):
        return
    node, scope = function.node, function.scope
    for job in declarations_of(node, scope):
        if option := job.framework.base_option:
            # Of the application's settings only this one matters, and each takes a search.
            base = setting(scope, *job.framework.settings.get(option, ()))
            job = with_base(replace(job, defaults={option: base} if base else {}))
        yield Send(sender, job, node.name, function, chain, [job.path])


def _of_class(call: Call, frame: Frame, sender: Sender) -> Iterator[Send]:
    chain = [call]
    while isinstance(inner := receiver_of(chain[0]), Call):
        if isinstance(frame.value(inner), Type):
            break
        chain.insert(0, inner)
    owner = frame.value(inner) if inner else attributes.self_of(frame)
    if not isinstance(owner, Type) or not (framework := class_framework(owner, frame)):
        return
    names = framework.methods or [called_name(each) for each in chain]
    methods = (attributes.attribute(attributes.any_instance(owner), e, frame) for e in names)
    entry = next((each for each in methods if isinstance(each, Callable)), None)
    options = class_options(owner, framework.option_calls)
    if names := framework.settings.get("delivery_job", ()):
        given = options.get("delivery_job") or setting(frame, *names)
        if given and isinstance(carrier := as_constant(given).value, Type):
            options = class_options(carrier)
    job = Declaration(framework, frame.ref(call), options, owner=owner)
    steps = [(called_name(each), calls.arguments(each, frame)) for each in chain]
    yield Send(sender, job, owner.name, entry, steps, [])


def _registered(
    call: Call, frame: Frame, sender: Sender, last: tuple[str, Arguments]
) -> Iterator[Send]:
    """`queue.enqueue(function, ...)`"""
    queue = calls.callee(call, frame)
    if not isinstance(queue, External):
        return
    paths = [queue.path, *(each.callee for each in queue.steps)]
    for framework in (each for each in frame.catalog.frameworks if each.name in sender.frameworks):
        for target, job in registrations_in(frame.module, framework):
            if job.site.node is call and isinstance(entry := frame.value(target.node), Callable):
                yield Send(sender, job, entry.node.name, entry, [last], paths)

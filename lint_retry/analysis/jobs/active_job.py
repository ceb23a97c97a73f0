"""Active Job's policy: its own handlers, and behind them the queue adapter's."""

from collections.abc import Iterator
from math import inf

from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.jobs.adapters import adapters_of
from lint_retry.analysis.jobs.job import Declaration, Handling, Mode, Policy
from lint_retry.analysis.jobs.policies import declared_policy
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, class_calls, project_bodies
from lint_retry.analysis.values.errors import error_classes, ordinary_error
from lint_retry.analysis.values.kinds import Callable, Known, Ref, Type, number
from lint_retry.model.tree import Branch, Call, Constant, Name, Raise, called_name, walk

_DEFAULT_ATTEMPTS = 5


def declarations(owner: Type, *names: str) -> Iterator[Ref]:
    """Calls such as `retry_on` in a class and its bases, in the order in which Ruby runs them."""
    for body in reversed(list(project_bodies(owner))):
        found = [each for each in class_calls(body) if called_name(each) in names]
        skipped = [
            each
            for node in walk(body.node.body if found else ())
            if isinstance(node, Branch) and in_production(node.test) is False
            for each in node.then
        ]
        yield from (body.ref(c) for c in found if not any(each.contains(c) for each in skipped))


def classes_of(declaration: Ref) -> list[Ref]:
    """A class may be named by a string, which is looked up when an error comes."""
    assert isinstance(declaration.node, Call)
    return [
        ref.frame.ref(Name(node.start + 1, node.end - 1, node.value))
        if isinstance(node := ref.node, Constant)
        and isinstance(node.value, str)
        and node.value[:1].isupper()
        else ref
        for ref in calls.arguments(declaration.node, declaration.frame).positional
    ]


def active_job_policy(declaration: Declaration) -> Policy:
    queues = adapters_of(declaration)
    policies = [_of_queue(each) for each in queues] or [Policy(Mode.EXPLICIT)]
    behind = max(policies, key=lambda each: each.mode.value)
    if len(queues) == 1:
        declaration.queue = queues[0]
    elif not queues or len({each.is_retried for each in policies}) > 1:
        behind.doubts += ("the queue adapter is not known",)
    return _with_handlers(declaration, behind)


def _of_queue(queue: Declaration) -> Policy:
    policy = declared_policy(queue)
    policy.evidence = policy.evidence or (queue.site if policy.is_retried else None)
    return policy


def conventional_policy(declaration: Declaration) -> Policy:
    """A job whose base class says nothing. Plain Resque, which calls the class, does not retry."""
    owner, frame = declaration.owner, declaration.site.frame
    entry = attribute(owner, "perform", frame)
    is_static = isinstance(entry, Callable) and entry.node.is_static
    has_resque = is_static and frame.world.mentioning(*declaration.framework.reader_words)
    is_resque = is_static and (has_resque or "@queue" in declaration.options)
    policy = Policy(Mode.EXPLICIT) if is_resque else declared_policy(declaration)
    return _with_handlers(declaration, policy)


def _with_handlers(declaration: Declaration, behind: Policy) -> Policy:
    assert declaration.owner
    written = declarations(declaration.owner, "retry_on", "discard_on", "rescue_from")
    handlers = [_handling(each) for each in written][::-1]
    ordinary = ordinary_error(declaration.site.frame)
    retries = [each for each in handlers if each.kind == "retry"]
    listed = [error for each in reversed(retries) for error in each.classes]
    live = [each for each in retries if not _is_hidden(each, handlers)]
    # A discard that hides a `retry_on` is a finding, and not part of the policy.
    excluded = [
        error
        for each in handlers
        if each.kind == "discard" and not _is_hidden(each, handlers)
        for error in each.classes
        if not any(map(error.catches, listed))
    ]
    catch_all = next(
        (each for each in handlers if each.kind != "rescue" and each.takes(ordinary)), None
    )
    if not retries:
        is_off = catch_all and catch_all.kind == "discard"
        policy = (
            Policy(Mode.OFF, catch_all.site, attempts_at=catch_all.site)
            if catch_all and is_off
            else behind
        )
    else:
        is_discarded_first = (
            catch_all
            and catch_all.kind == "discard"
            and handlers.index(catch_all) > handlers.index(retries[-1])
        )
        is_all = any(each.takes(ordinary) for each in retries) or (
            behind.mode is Mode.ALL and not is_discarded_first
        )
        policy = Policy(Mode.ALL if is_all else Mode.LISTED, retries[0].site, listed)
        policy.asked_at = retries[0].site
        _count(policy, behind, catch_all, live)
    policy.excluded, policy.handlers = excluded, handlers
    policy.is_retried_behind = behind.is_retried
    policy.sees_through_wrapping = True
    return policy


def _count(
    policy: Policy, behind: Policy, catch_all: Handling | None, live: list[Handling]
) -> None:
    """The attempts for an ordinary error or, if that is not retried, the most for any."""
    if behind.is_retried and (catch_all is None or catch_all.kind == "pass"):
        policy.attempts, policy.attempts_at = behind.attempts, behind.attempts_at
        return
    most = max(live, key=lambda each: each.attempts or inf, default=None)
    deciding = catch_all if catch_all in live else most
    if deciding is None:
        policy.attempts_at = catch_all.site if catch_all else None
        return
    policy.attempts, policy.attempts_at = deciding.attempts, deciding.site
    # The last attempt raises to the adapter, which starts on its own.
    if deciding.raises_at_last and behind.is_retried and deciding.attempts not in (None, inf):
        assert deciding.attempts
        policy.attempts = behind.attempts and deciding.attempts + behind.attempts - 1


def _is_hidden(handling: Handling, handlers: list[Handling]) -> bool:
    later = [each for each in handlers[: handlers.index(handling)] if each.kind != "rescue"]
    return all(any(each.takes(error) for each in later) for error in handling.classes)


def _handling(site: Ref) -> Handling:
    call, classes = site.node, error_classes(classes_of(site))
    assert isinstance(call, Call)
    if called_name(call) != "retry_on":
        return Handling(
            "rescue" if called_name(call) == "rescue_from" else "discard", classes, site
        )
    keywords = calls.arguments(call, site.frame).keywords
    value = keywords["attempts"].value if "attempts" in keywords else Known(_DEFAULT_ATTEMPTS)
    attempts = inf if value == Known("unlimited") else number(value)
    last = call.block.body[-1:] if call.block else []
    raises = any(isinstance(each, Raise) for each in last) or not (call.block or "&" in keywords)
    if attempts is not None and attempts <= 1:
        return Handling("pass" if raises else "discard", classes, site)
    return Handling("retry", classes, site, attempts, raises)

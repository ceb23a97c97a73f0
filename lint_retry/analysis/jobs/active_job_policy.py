"""Active Job's policy: its own handlers, and behind them the queue adapter's."""

from math import inf

from lint_retry.analysis.doubts import UNKNOWN_ADAPTER
from lint_retry.analysis.jobs.active_job import handlers_of
from lint_retry.analysis.jobs.adapters import adapters_of
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Handling, Mode, Policy
from lint_retry.analysis.jobs.policies import declared_policy
from lint_retry.analysis.values.attributes import attribute
from lint_retry.analysis.values.errors import ordinary_error
from lint_retry.analysis.values.kinds import Callable


def active_job_policy(declaration: Declaration) -> Policy:
    queues = adapters_of(declaration)
    policies = [_of_queue(each) for each in queues] or [Policy(Mode.EXPLICIT)]
    behind = max(policies, key=lambda each: each.mode.value)
    if len(queues) == 1:
        declaration.queue = queues[0]
    elif not queues or len({each.is_retried for each in policies}) > 1:
        behind.doubts += (UNKNOWN_ADAPTER,)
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
    handlers, ordinary = handlers_of(declaration), ordinary_error(declaration.site.frame)
    retries = [each for each in handlers if each.kind == "retry"]
    catch_all = next((e for e in handlers if e.kind != "rescue" and e.takes(ordinary)), None)
    discard_all = catch_all if catch_all and catch_all.kind == "discard" else None
    listed = [error for each in reversed(retries) for error in each.classes]
    policy = behind
    if retries:
        # A discard that hides a `retry_on` is a finding, and not part of the policy.
        reaches_adapter = discard_all not in handlers[handlers.index(retries[-1]) :]
        is_all = any(e.takes(ordinary) for e in retries) or (
            reaches_adapter and behind.mode is Mode.ALL
        )
        site = retries[0].site
        policy = Policy(Mode.ALL if is_all else Mode.LISTED, site, listed, asked_at=site)
        _count(policy, behind, catch_all, [e for e in retries if not _is_hidden(e, handlers)])
    elif discard_all:
        policy = Policy(Mode.OFF, discard_all.site, attempts_at=discard_all.site)
    discards = (
        each for each in handlers[::-1] if each.kind == "discard" and not _is_hidden(each, handlers)
    )
    policy.excluded = [
        e for each in discards for e in each.classes if not any(map(e.catches, listed))
    ]
    policy.handlers, policy.is_retried_behind = handlers, behind.is_retried
    policy.sees_through_wrapping = True
    return policy


def _count(
    policy: Policy, behind: Policy, catch_all: Handling | None, live: list[Handling]
) -> None:
    """The attempts for an ordinary error or, if that is not retried, the most for any."""
    is_passed = catch_all is None or catch_all.kind == "pass"
    if behind.doubts and (is_passed or (catch_all and catch_all.raises_at_last)):
        policy.attempts = None
        return
    if behind.is_retried and is_passed:
        policy.attempts, policy.attempts_at = behind.attempts, behind.attempts_at
        return
    most = max(live, key=lambda each: each.attempts or inf, default=None)
    deciding = catch_all if catch_all in live else most
    if deciding is None:
        policy.attempts_at = catch_all.site if catch_all else None
        return
    policy.attempts, policy.attempts_at = deciding.attempts, deciding.site
    # The last attempt raises to the adapter, which starts on its own.
    if deciding.raises_at_last and behind.is_retried and deciding.attempts:
        policy.attempts = behind.attempts and deciding.attempts + behind.attempts - 1


def _is_hidden(handling: Handling, handlers: list[Handling]) -> bool:
    later = [each for each in handlers[: handlers.index(handling)] if each.kind != "rescue"]
    return all(any(each.takes(error) for each in later) for error in handling.classes)

"""Active Job's policy: its own `retry_on`, and behind that the queue adapter's."""

import re
from collections.abc import Iterator

from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.jobs.job import Declaration, Mode, Policy
from lint_retry.analysis.jobs.options import marked_nodes
from lint_retry.analysis.jobs.policies import declared_policy, listing
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, class_calls, project_bodies
from lint_retry.analysis.values.errors import error_classes, ordinary_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Ref, Type, number, truth
from lint_retry.model.tree import Assign, Branch, Call, called_name, spelling, walk

_RETRYING_ADAPTER = re.compile(r"sidekiq|delayed_?job|shoryuken|faktory|\bque(?:adapter)?\b", re.I)
_OTHER_ENVIRONMENT = re.compile(r"environments/(?!production)")


def declarations(owner: Type, *names: str) -> Iterator[Ref]:
    """Calls such as `retry_on` in a class and its bases, in the order in which Ruby runs them."""
    for body in reversed(list(project_bodies(owner))):
        skipped = [
            each
            for node in walk(body.node.body)
            if isinstance(node, Branch) and in_production(node.test) is False
            for each in node.then
        ]
        for call in class_calls(body):
            if called_name(call) in names and not any(each.contains(call) for each in skipped):
                yield body.ref(call)


def classes_of(declaration: Ref) -> list[Ref]:
    assert isinstance(declaration.node, Call)
    return calls.arguments(declaration.node, declaration.frame).positional


def active_job_policy(declaration: Declaration) -> Policy:
    return _with_retry_on(declaration, _adapter_policy(declaration))


def conventional_policy(declaration: Declaration) -> Policy:
    """A job whose base class says nothing. Plain Resque, which calls the class, does not retry."""
    owner, frame = declaration.owner, declaration.site.frame
    entry = attribute(owner, "perform", frame)
    is_static = isinstance(entry, Callable) and entry.node.is_static
    has_resque = frame.world.mentioning(*declaration.framework.reader_words)
    is_resque = is_static and (has_resque or "@queue" in declaration.options)
    policy = Policy(Mode.EXPLICIT) if is_resque else declared_policy(declaration)
    return _with_retry_on(declaration, policy)


def _with_retry_on(declaration: Declaration, fallback: Policy) -> Policy:
    assert declaration.owner
    retries = [each for each in declarations(declaration.owner, "retry_on") if not _is_once(each)]
    policy = fallback
    if retries:
        policy = listing([each for ref in retries for each in classes_of(ref)], retries[-1])
        policy.mode = Mode.ALL if fallback.mode is Mode.ALL else policy.mode
        policy.asked_at = policy.attempts_at = retries[-1]
        policy.attempts = None
    discards = declarations(declaration.owner, "discard_on")
    discarded = error_classes(each for ref in discards for each in classes_of(ref))
    # A discard that hides a `retry_on` is a finding, and not part of the policy.
    policy.excluded = [each for each in discarded if not any(map(each.catches, policy.listed))]
    policy.sees_through_wrapping = True
    if any(each.catches(ordinary_error(declaration.site.frame)) for each in policy.excluded):
        return Policy(Mode.OFF)
    return policy


def _is_once(retry_on: Ref) -> bool:
    assert isinstance(retry_on.node, Call)
    attempts = calls.arguments(retry_on.node, retry_on.frame).keywords.get("attempts")
    return attempts is not None and number(attempts.value) == 1


def _adapter_policy(declaration: Declaration) -> Policy:
    frame = declaration.site.frame
    adapter = declaration.option("queue_adapter") or _setting("queue_adapter", frame)
    name = adapter.text.partition("=")[2] if adapter else ""
    if _RETRYING_ADAPTER.search(name):
        policy = declared_policy(declaration)
        return policy if policy.mode is Mode.OFF else Policy(Mode.ALL, adapter, attempts=None)
    switch = _setting("retry_on_unhandled_error", frame) if "good" in name.lower() else None
    return Policy(Mode.ALL, switch) if switch and truth(switch.value) else Policy(Mode.EXPLICIT)


def _setting(name: str, frame: Frame) -> Ref | None:
    """The assignment that counts in production."""

    def find() -> Ref | None:
        found = [
            ref
            for ref in marked_nodes(frame, (name,))
            if isinstance(ref.node, Assign)
            and not _OTHER_ENVIRONMENT.search(ref.frame.source.path)
            and re.search(
                rf"(?i)(?:active_?job|good_?job).*\.{name}$", spelling(ref.node.targets[0])
            )
        ]
        return max(found, key=lambda ref: "production" in ref.frame.source.path, default=None)

    return frame.world.remember(("setting", name), find)

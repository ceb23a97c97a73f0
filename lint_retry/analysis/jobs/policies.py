"""Reading a retry policy from options, as the catalog describes them."""

from math import inf

from lint_retry.analysis.jobs.job import Declaration, Mode, Policy
from lint_retry.analysis.values.errors import error_classes, ordinary_error
from lint_retry.analysis.values.kinds import Callable, Items, Known, Ref, Table, number, truth


def is_given(option: Ref | None) -> bool:
    """Whether an option is there with a value that is true, or may be."""
    if option is None:
        return False
    value = option.value
    is_empty = isinstance(value, Items) and not value.refs and not value.is_open
    return truth(value) is not False and not is_empty


def declared_policy(declaration: Declaration) -> Policy:
    return counted(_retried(declaration), declaration)


def counted(policy: Policy, declaration: Declaration) -> Policy:
    """Adds the number of attempts, and who asked for them."""
    framework = declaration.framework
    policy.allowed, limit = _allowed(declaration)
    policy.attempts = 1 if policy.mode in (Mode.OFF, Mode.EXPLICIT) else policy.allowed
    policy.attempts_at = None if policy.mode is Mode.EXPLICIT else limit
    asking = [limit] if policy.allowed != 1 else []
    if policy.is_retried:
        asking += filter(is_given, declaration.given((*framework.only, *framework.switches)))
    if policy.mode is not Mode.OFF:
        policy.asked_at = next(filter(declaration.is_own, asking), None)
    if policy.mode is Mode.EXPLICIT and not declaration.is_certain:
        policy.doubts += ("the job may have options that cannot be read",)
    return policy


def _allowed(declaration: Declaration) -> tuple[float | None, Ref | None]:
    framework = declaration.framework
    for limit in declaration.given(framework.limits):
        value = limit.value
        if not isinstance(value, Known):
            return None, limit
        word = str(value.value).lower()
        if word in framework.endless_values:
            return inf, limit
        if word in ("true", "none"):
            continue
        count = number(value)
        # A limit of 1 means no retry where the first run is counted too.
        return None if count is None else max(count + (1 not in framework.off_values), 1), limit
    return framework.default_attempts, None


def _retried(declaration: Declaration) -> Policy:
    framework = declaration.framework
    if is_given(predicate := declaration.first_option(framework.predicates)):
        return Policy(Mode.OPAQUE, predicate)
    limit = declaration.first_option(framework.limits)
    if limit and number(limit.value) in framework.off_values:
        return Policy(Mode.OFF, limit)
    switch = declaration.first_option(framework.switches)
    if not framework.retried and not is_given(switch):
        return Policy(Mode.EXPLICIT)
    never = declaration.first_option(framework.never)
    excluded = error_classes([never]) if never else []
    only = declaration.first_option(framework.only)
    if only is None or only.value == Known(None):
        return Policy(Mode.ALL, switch or limit, excluded=excluded)
    if isinstance(only.value, Callable):
        return Policy(Mode.OPAQUE, only)
    # resque-retry also takes a table of classes and their delays.
    keys = [key for key, _ in only.value.pairs] if isinstance(only.value, Table) else [only]
    policy = listing([each for each in keys if isinstance(each, Ref)], only)
    policy.excluded = excluded
    return policy


def listing(classes: list[Ref], evidence: Ref) -> Policy:
    listed = error_classes(classes)
    is_everything = any(each.catches(ordinary_error(evidence.frame)) for each in listed)
    return Policy(Mode.ALL if is_everything else Mode.LISTED, evidence, listed)

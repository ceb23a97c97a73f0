"""Reading a retry policy from options, as the catalog describes them."""

from math import inf

from lint_retry.analysis.jobs.commands import flag_values, worker_flags
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.documents import unknown_at
from lint_retry.analysis.jobs.job import Mode, Policy
from lint_retry.analysis.jobs.settings import setting
from lint_retry.analysis.jobs.versions import is_at_least
from lint_retry.analysis.values.errors import error_classes, ordinary_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    Items,
    Known,
    Ref,
    Table,
    members,
    number,
    truth,
)
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework, Patterns


def is_given(option: Ref | None) -> bool:
    """Whether an option is there with a value that is true, or may be."""
    if option is None:
        return False
    value = option.value
    is_empty = isinstance(value, Items) and not value.refs and not value.is_open
    return truth(value) is not False and not is_empty


def application_defaults(framework: Framework, frame: Frame) -> dict[str, Ref]:
    """The options that the application's settings, or its workers' flags, give to every job."""
    found = {}
    commands = worker_flags(framework.command, frame) if framework.command else []
    ignored, uncertain = _unread_settings(framework, frame)
    for option, written in framework.settings.items():
        names = [each for each in written if not matches(each, ignored)]
        flags = flag_values(names, commands)
        ref = next(filter(None, flags), None)
        if ref and any(each is None or each.value != ref.value for each in flags):
            ref = unknown_at(ref)
        sure = (each for each in names if each[0] != "-" and not matches(each, uncertain))
        if ref := ref or setting(frame, *sure):
            found[option] = ref
        elif ref := setting(frame, *(each for each in names if matches(each, uncertain))):
            found[option] = unknown_at(ref)
    return found


def _unread_settings(framework: Framework, frame: Frame) -> tuple[Patterns, Patterns]:
    """The names that the application does not read, and those that it may not."""
    if (entry := framework.namespace) is None:
        return (), ()
    if not setting(frame, *entry.set_by):
        return entry.prefixed if setting(frame, *entry.loaded_by) else (), ()
    is_read = is_at_least(entry.library, entry.plain_since, frame)
    return entry.plain if is_read is False else (), entry.plain if is_read is None else ()


def declared_policy(declaration: Declaration) -> Policy:
    return counted(_retried(declaration), declaration)


def _retried(declaration: Declaration) -> Policy:
    framework = declaration.framework
    predicate = declaration.first_option(framework.predicates)
    if predicate and is_given(predicate) and not isinstance(predicate.value, Items):
        is_for_errors = framework.retried or framework.switches
        return Policy(Mode.OPAQUE, predicate, retries_only_results=not is_for_errors)
    _, limit = _allowed(declaration)
    switch = next(filter(is_given, map(declaration.option, framework.switches)), None)
    if limit and number(limit.value) in framework.off_values and not _window(declaration):
        is_chosen = framework.retried or switch or declaration.is_own(limit)
        return Policy(Mode.OFF, limit) if is_chosen else Policy(Mode.EXPLICIT)
    if not framework.retried and switch is None:
        return Policy(Mode.OPAQUE if framework.needs_acknowledgement else Mode.EXPLICIT)
    only = declaration.first_option(framework.only)
    if only is None or only.value == Known(None):
        policy = Policy(Mode.ALL, switch or _window(declaration) or limit)
    elif isinstance(only.value, Callable):
        return Policy(Mode.OPAQUE, only)
    else:
        # resque-retry also takes a table of classes and their delays.
        keys = [key for key, _ in only.value.pairs] if isinstance(only.value, Table) else [only]
        policy = listing([each for each in keys if isinstance(each, Ref)], only)
    never = declaration.first_option(framework.never)
    for each in members(never) if never else ():
        if not isinstance(each.value, Known):
            policy.excluded += error_classes([each])
        elif isinstance(each.value.value, str):
            policy.excluded_names.append(each.value.value)
    return policy


def _window(declaration: Declaration) -> Ref | None:
    """A length of time to retry for, which takes the place of the limit on attempts."""
    entry = declaration.framework.window
    option = declaration.option(entry.option) if entry else None
    if not (entry and option and is_given(option)):
        return None
    limit = declaration.first_option(declaration.framework.limits)
    if limit and isinstance(limit.value, Known) and limit.value.value is False:
        return None
    return None if is_at_least(entry.library, entry.since, option.frame) is False else option


def listing(classes: list[Ref], evidence: Ref) -> Policy:
    listed = error_classes(classes)
    is_everything = any(each.catches(ordinary_error(evidence.frame)) for each in listed)
    return Policy(Mode.ALL if is_everything else Mode.LISTED, evidence, listed)


def counted(policy: Policy, declaration: Declaration) -> Policy:
    """Adds the number of attempts, who asked for them, and what is not certain."""
    framework = declaration.framework
    policy.allowed, limit = _allowed(declaration)
    if framework.window and (window := _window(declaration)):
        library, since = framework.window.library, framework.window.since
        if policy.allowed == 1 and is_at_least(library, since, window.frame) is None:
            policy.doubts += (f"the version of {framework.name} is not known",)
        policy.allowed, limit = None, window
    is_once = policy.mode in (Mode.OFF, Mode.EXPLICIT) or policy.retries_only_results
    policy.attempts = 1 if is_once else policy.allowed
    policy.attempts_at = None if is_once and policy.mode is not Mode.OFF else limit
    # Where a window does not replace the limit, the retries end at whichever comes first.
    cutoff = declaration.option(framework.window.option) if framework.window else None
    if policy.attempts != 1 and is_given(cutoff):
        policy.attempts, policy.attempts_at = None, cutoff
    asking = [limit] if policy.allowed != 1 else []
    if policy.is_retried and not framework.needs_acknowledgement:
        asking += filter(is_given, declaration.given((*framework.only, *framework.switches)))
    if policy.mode is not Mode.OFF:
        policy.asked_at = next(filter(declaration.is_own, asking), None)
    is_unsaid = (framework.switches or framework.has_adapter) and not declaration.first_option(
        framework.switches
    )
    if policy.mode is Mode.EXPLICIT and is_unsaid and not declaration.is_certain:
        policy.doubts += ("the job may be given retries that cannot be seen",)
    return policy


def _allowed(declaration: Declaration) -> tuple[float | None, Ref | None]:
    framework = declaration.framework
    # A limit of 1 means no retry where the first run is counted too.
    first_run = 1 not in framework.off_values
    for limit in declaration.given(framework.limits):
        value = limit.value
        if isinstance(value, Items) and not value.is_open:  # One delay for each retry.
            return len(value.refs) + 1, limit
        if not isinstance(value, Known):
            return None, limit
        word, count = str(value.value).lower(), number(value)
        if word in framework.endless_values:
            return inf, limit
        if count in framework.off_values:
            return 1, limit
        if word not in ("true", "false", "none"):
            return None if count is None else max(count + first_run, 1), limit
    since = framework.counts_delays_since
    only = declaration.first_option(framework.only) if since else None
    may_be_table = only and (only.value is None or isinstance(only.value, Table))
    if only and may_be_table and is_at_least(framework.name, since, only.frame) is not False:
        return _attempts_by_delays(only), only
    is_known = declaration.is_certain and not declaration.is_unsent
    return framework.default_attempts if is_known else None, None


def _attempts_by_delays(table: Ref) -> int | None:
    """A table gives each class a delay or a list of them. The longest list counts for all."""
    if not isinstance(table.value, Table) or table.value.is_open:
        return None
    retries = 1
    for delays in (each.value for _, each in table.value.pairs):
        if isinstance(delays, Items) and not delays.is_open:
            retries = max(retries, len(delays.refs))
        elif not isinstance(delays, Known):
            return None
    return retries + 1

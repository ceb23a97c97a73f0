"""A job's time limit."""

from datetime import timedelta
from math import inf

from msgspec import Struct

from lint_retry.analysis.jobs.commands import flag_values, worker_flags
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.settings import setting, settings
from lint_retry.analysis.values.bounds import seconds
from lint_retry.analysis.values.errors import ErrorClass, library_error
from lint_retry.analysis.values.kinds import External, Ref, number, truth
from lint_retry.catalog.schema import Bound, Delivery, TimeLimit

_UNITS = ("days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks")


class Limit(Struct, frozen=True):
    seconds: float | None
    """None when the length is not known."""
    site: Ref | None
    """None for the framework's default."""
    raises: ErrorClass | None
    """None when the job is not told, but killed or given up on."""
    delivery: Delivery
    is_enforced: bool
    """A hard limit ends the job, whatever it is doing."""
    is_own: bool
    """It is written for this job, and not for the whole application or by default."""
    first_seconds: float | None = None
    """Until the first of this limit and the hard one."""
    doubts: tuple[str, ...] = ()
    """Why it may never fire."""


def limit_of(declaration: Declaration) -> Limit | None:
    """The limit that is raised in the job, or else the one that ends it."""
    entry, frame = declaration.framework.time_limit, (declaration.home or declaration.site).frame
    if entry is None:
        return None
    soft = _given(declaration, entry.options)
    own_hard = _given(declaration, entry.hard_options)
    hard = own_hard or setting(frame, *entry.hard_settings)
    hard = hard if hard and truth(hard.value) is not False else None
    site = soft or hard
    length = _length(site, entry) if site else entry.default
    if length == inf:
        return None
    is_raised = soft is not None or hard is None
    raises = library_error(entry.raises, frame) if entry.raises and is_raised else None
    return Limit(
        length,
        site,
        raises,
        entry.delivery,
        is_enforced=entry.is_enforced or hard is not None,
        is_own=declaration.is_own(site) and (soft or own_hard) is not None,
        first_seconds=length and min(length, (hard and _length(hard, entry)) or inf),
        doubts=_pool_doubts(declaration, entry, is_raised=is_raised),
    )


def _pool_doubts(declaration: Declaration, entry: TimeLimit, *, is_raised: bool) -> tuple[str, ...]:
    """Which worker serves which queue is not followed, so every worker must ignore the limit."""
    framework, frame = declaration.framework, (declaration.home or declaration.site).frame
    if not (names := framework.settings.get("pool")):
        return ()
    ignoring = {*entry.ignored_by, *(entry.not_raised_by if is_raised else ())}
    configured = settings(frame, *(each for each in names if each[0] != "-"))
    flags = flag_values(names, worker_flags(framework.command, frame)) or [None]
    chosen = [flag for flag in flags if flag or not configured]
    chosen += configured if None in flags else ()
    pools = {
        str(getattr(each.value, "value", "")) if each else entry.default_pool for each in chosen
    }
    if not pools <= ignoring:
        return ()
    return (f"{framework.name}'s `{min(pools)}` workers ignore this limit",)


def _given(declaration: Declaration, names: tuple[str, ...]) -> Ref | None:
    """None and zero leave the choice to the next level."""
    return next((each for each in declaration.given(names) if truth(each.value) is not False), None)


def _length(option: Ref, entry: TimeLimit) -> float | None:
    value = option.value
    if not (isinstance(value, External) and value.name in ("timedelta", "duration")):
        return seconds(Bound(unit=entry.unit, forever=(-1,)), option)
    passed = dict(zip(_UNITS, value.arguments.positional, strict=False)) | value.arguments.keywords
    total = 0.0
    for unit, ref in passed.items():
        if unit not in _UNITS or (amount := number(ref.value)) is None:
            return None
        total += amount * timedelta(**{unit: 1}).total_seconds()
    return total

"""Whether a schedule runs a job again and again."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lint_retry.analysis.jobs.uses import Use, body_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import class_calls
from lint_retry.analysis.values.kinds import Ref, named_parts
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Schedule
from lint_retry.model.tree import Call, Operation, called_name

if TYPE_CHECKING:
    from lint_retry.analysis.jobs.job import Job


def schedule_of(job: Job) -> Ref | None:
    body = body_of(job.home)
    if body is None or job.framework.is_in_process:
        return None
    for entry in (each for library in body.catalog.libraries for each in library.schedules):
        if matches(job.declaration.path, entry.declared_by):
            return job.declaration.site
        for call in class_calls(body) if body.is_ruby else ():
            if called_name(call) in entry.calls:
                return body.ref(call)
        found = (_entry_around(use, entry) for use in job.uses if use.is_sure)
        if schedule := next(filter(None, found), None):
            return schedule
    return None


def _entry_around(use: Use, entry: Schedule) -> Ref | None:
    """A scheduler's call around a job's name, or a time beside it."""
    for ref in use.around:
        if isinstance(ref.node, Call) and called_name(ref.node) in entry.calls:
            return ref
    for ref in use.around[1:3] if not use.chain else ():
        if isinstance(ref.node, Call):
            parts = calls.arguments(ref.node, ref.frame).keywords
        else:
            parts = named_parts(ref.value) if isinstance(ref.node, Operation) else {}
        if not parts.keys().isdisjoint(entry.keys):
            return use.around[0]
    return None

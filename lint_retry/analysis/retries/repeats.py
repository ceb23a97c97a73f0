"""Whether a schedule runs a job, for `--list-jobs`."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from lint_retry.analysis.graph.callers import callers
from lint_retry.analysis.jobs.discovery import scheduled_job_around
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.schedules import (
    all_entries,
    entry_naming,
    may_run_any_job,
    scheduler_call_around,
)
from lint_retry.analysis.jobs.uses import uses_of
from lint_retry.analysis.mentions import files_mentioning
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, path_of
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Call, Class, Constant, Keyword, Operation, called_name

_FEW_FILES = 20


def possible_schedule(job: Job) -> Ref | None:
    """What may have a job run again and again, though no schedule has an entry for it."""
    return next(chain(_kept_names(job), _unknown_takers(job), _schedules_of_senders(job)), None)


def _kept_names(job: Job) -> Iterator[Ref]:
    """A job that is kept in a table or a string, and not just routed, may go to a scheduler."""
    sites = {each.site.node for each in job.declaration.ways}
    for name, outer, *_ in (use.around for use in job.uses if use.around[1:]):
        node = outer.node
        is_key = (
            isinstance(node, Operation)
            and name.node in node.operands[::2]
            and node.operator == "dict"
        )
        is_sent = isinstance(node, Call) and called_name(node) in job.framework.enqueue_methods
        # A bare name is as likely to be a label in a log.
        is_full = isinstance(name.node, Constant) and not str(name.node.value).isidentifier()
        is_inside = name.frame.node is job.home.node
        is_item = isinstance(node, Operation) and node.operator in ("list", "dict")
        is_stored = is_item or (isinstance(node, Keyword) and not name.frame.function)
        is_kept = is_stored if name.frame.is_ruby else is_full
        if is_kept and not (is_key or is_sent or node in sites or is_inside):
            yield name


def _unknown_takers(job: Job) -> Iterator[Ref]:
    """A decorator above the framework's is given the finished job, and may schedule it."""
    decorators = [job.home.frame.ref(each) for each in getattr(job.home.node, "decorators", ())]
    nodes, own = [each.node for each in decorators], job.declaration.site.node
    for each in decorators[: nodes.index(own)] if own in nodes else ():
        if not each.frame.catalog.covers(path_of(each.value)):
            yield each


def _schedules_of_senders(job: Job) -> Iterator[Ref]:
    """The schedules that run code which names the job, or any if that code cannot be traced."""
    if not (entries := all_entries(job.framework, job.home.frame)):
        return
    yield from filter(may_run_any_job, entries)
    places = [use.around[0] for use in job.uses]
    places += (each.site for each in job.declaration.ways if each.path and not each.app)
    yield from filter(None, [entry_naming(job.home) if places else entries[0]])
    traces, seen = [_trace(places)], set()
    for entry, frames in traces:
        yield from filter(None, [entry])
        for frame in (each for each in frames if each.node not in seen):
            seen.add(frame.node)
            find = partial(_trace_above, frame, entries[0])
            traces.append(frame.world.remember(("traced", frame.node), find))


def _trace(places: list[Ref]) -> tuple[Ref | None, list[Frame]]:
    """A schedule that runs one of these places, and the frames that hold them."""
    found = (scheduler_call_around(e) or entry_naming(e) or scheduled_job_around(e) for e in places)
    return next(filter(None, found), None), list(dict.fromkeys(each.frame for each in places))


def _trace_above(frame: Frame, if_lost: Ref) -> tuple[Ref | None, list[Frame]]:
    places = _places_above(frame)
    return (if_lost, []) if places is None else _trace(places)


def _places_above(frame: Frame) -> list[Ref] | None:
    """The code that may run a function or a class's hooks. None if that could be anywhere."""
    found = list(callers(frame))
    sure = [each.site for each in found if not each.is_guess]
    function = frame.function
    body = frame.parent if function else frame
    if not (body and body.parent and isinstance(body.node, Class)):
        return [each.site for each in found]
    if sure and len(sure) == len(found):
        return sure
    # A base, a mixin or a callback calls the method, or someone who was handed an instance.
    if len(files_mentioning(body, last_name(body.node.name))) > _FEW_FILES:
        return None
    home = body.parent.ref(body.node)
    uses = [each.around[0] for each in uses_of(home) if each.is_sure]
    is_only_one = function and not frame.world.files_where("defines", function.name)[1:]
    guesses = (each.site for each in found if is_only_one or each.kind == "callback")
    return [*sure, *uses, *guesses, *([home] if entry_naming(home) else ())]

"""Whether a schedule runs a job, for `--list-jobs`."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from lint_retry.analysis.graph.callers import Caller, callers, entries_at
from lint_retry.analysis.jobs.classes import class_framework
from lint_retry.analysis.jobs.discovery import is_job, scheduled_job_around
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.schedules import (
    all_entries,
    entry_naming,
    may_run_any_job,
    scheduler_call_around,
)
from lint_retry.analysis.jobs.uses import uses_of
from lint_retry.analysis.mentions import around, files_mentioning, mentions
from lint_retry.analysis.values.attributes import ancestors, type_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, External, Ref, path_of
from lint_retry.analysis.values.models import is_model
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.model.tree import (
    Assign,
    Branch,
    Call,
    Class,
    Constant,
    Function,
    Keyword,
    Node,
    Operation,
    called_name,
    spelling,
)

_FEW_FILES = 20
_FEW_NAMESAKES = 3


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
    """The schedules and scripts that lead to the job, or any schedule if the trace is lost."""
    entries = all_entries(job.framework, job.home.frame)
    yield from filter(may_run_any_job, entries)
    places = [use.around[0] for use in job.uses]
    places += (each.site for each in job.declaration.ways if each.path and not each.app)
    yield from filter(None, [entry_naming(job.home)] if places else entries[:1])
    traces, seen = [_trace(places, entries)], set()
    for entry, frames in traces:
        yield from filter(None, [entry])
        for frame in (each for each in frames if each.node not in seen):
            seen.add(frame.node)
            find = partial(_trace_above, frame, entries)
            traces.append(frame.world.remember(("traced", frame.node, bool(entries)), find))


def _trace(places: list[Ref], entries: list[Ref]) -> tuple[Ref | None, list[Frame]]:
    """A schedule that runs one of these places, and the frames that hold them."""
    places = [*places, *(each for place in places for each in _readers(place))]
    found = (_schedule_at(each, entries) for each in places)
    return next(filter(None, found), None), list(dict.fromkeys(each.frame for each in places))


def _schedule_at(place: Ref, entries: list[Ref]) -> Ref | None:
    near = (each for each in entries if each.frame.source is place.frame.source)
    return (
        next((each for each in near if each.node.contains(place.node)), None)
        or scheduler_call_around(place)
        or entry_naming(place)
        or scheduled_job_around(place)
        or (place if _is_in_script(place) else None)
    )


def _is_in_script(place: Ref) -> bool:
    """Anything outside the project may run a Rake task, a command or a script on a schedule."""
    frame, source = place.frame, place.frame.source
    if matches(f"/{source.path}", frame.catalog.programs):
        return True
    if frame.parent:
        return False  # Its functions may serve other code too. The program's are traced to here.
    return source.text.startswith("#!") or any(map(_is_main_guard, frame.node.body))


def _is_main_guard(node: Node) -> bool:
    match node:
        case Branch(test=Operation(operator="==", operands=sides)):
            return any(spelling(each) in ("__name__", "__FILE__") for each in sides)
    return False


def _trace_above(frame: Frame, entries: list[Ref]) -> tuple[Ref | None, list[Frame]]:
    places = _places_above(frame)
    return (next(iter(entries), None), []) if places is None else _trace(places, entries)


def _places_above(frame: Frame) -> list[Ref] | None:
    """The code that may run a function or a class's hooks. None if that could be anywhere."""
    if frame.parent is None:
        return []
    found = [each for each in callers(frame) if each.frame.node is not frame.node]
    body = frame.parent if frame.function else frame
    if not isinstance(body.node, Class):
        places = [each.site for each in found] + _namings(frame)
        return places if places or _is_start(frame) else None
    if found and not any(each.is_guess for each in found):
        return [each.site for each in found]
    if frame.function and not found and _has_unknown_decorator(frame) and not _is_start(frame):
        return None
    return _places_above_class(frame, body, found)


def _places_above_class(frame: Frame, body: Frame, found: list[Caller]) -> list[Ref] | None:
    """A base, a mixin or a callback calls the method, or someone who was handed an instance."""
    assert isinstance(body.node, Class) and body.parent
    owner = type_of(body)
    libraries = [each.path for each in ancestors(owner) if isinstance(each, External)]
    # A record is reached through associations, which do not name its class.
    is_record = any(is_model(owner, each) for each in frame.catalog.databases)
    if is_record or len(files_mentioning(body, last_name(body.node.name))) > _FEW_FILES:
        return None
    home, function = body.parent.ref(body.node), frame.function
    is_rare = function and len(frame.world.files_where("defines", function.name)) <= _FEW_NAMESAKES
    places = [e.site for e in found if is_rare or not e.is_guess or e.kind == "callback"]
    places += (*_namings(body), *([home] if entry_naming(home) else ()))
    if places or class_framework(owner, body):
        return places or None
    # A library calls the heirs of its classes, as it does a controller's actions.
    return [] if (body.node.bases and libraries) or _is_start(frame) else None


def _namings(frame: Frame) -> list[Ref]:
    """Where other code names a function or a class, by a string too."""
    assert isinstance(frame.node, Function | Class) and frame.parent
    uses = uses_of(frame.parent.ref(frame.node)) if frame.node.name else ()
    places = (each.around[0] for each in uses if each.is_sure)
    return [
        each for each in places if all(e.node is not frame.node for e in each.frame.enclosing())
    ]


def _readers(place: Ref) -> Iterator[Ref]:
    """The functions that read a table or a setting in which a name is kept."""
    frame = place.frame
    outer = () if frame.function else around(place.node.start, frame.module)
    for node in (each.node for each in outer if isinstance(each.node, Assign)):
        name = spelling(node.targets[0])
        if name.isidentifier() and (name.isupper() or frame.parent is None):
            found = mentions(name, files_mentioning(frame, name), frame)
            yield from (each[0] for each in found if each[0].frame.function)


def _is_start(frame: Frame) -> bool:
    """Whether it is known what runs a function that nothing calls, as for a route but not a job."""
    if not (frame.function and frame.parent):
        return False
    return any(entries_at(frame)) and not is_job(Callable(frame.function, frame.parent))


def _has_unknown_decorator(frame: Frame) -> bool:
    """It may register the function as a hook, for any code to call."""
    assert frame.function and frame.parent
    paths = (path_of(frame.parent.value(each)) for each in frame.function.decorators)
    return not all(each.partition(".")[0] in frame.catalog.passive for each in paths)

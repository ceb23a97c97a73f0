"""Whether a schedule runs a job again and again."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from posixpath import basename, join

from lint_retry.analysis.index.modules import folders_above
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.documents import (
    files_in,
    is_for_other_environment,
    word_in,
    yaml_module,
)
from lint_retry.analysis.jobs.recurring import RECURRING_FILE
from lint_retry.analysis.jobs.uses import JobUse, body_of, is_named_in, names_of
from lint_retry.analysis.mentions import around, files_mentioning, mentions, mentions_in
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import class_calls, project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Known, Ref, named_parts, path_of, truth
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Framework, Parameter, Schedule
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Constant,
    Keyword,
    Operation,
    called_name,
    spelling,
    walk,
)

_JOB_KEYS = ("task", "func", "class", "klass")
_OWN_NAMES = ("name", "self", "self.name", "self.class.name")


def schedule_of(
    job: Declaration, home: Ref, uses: Callable[[], list[JobUse]], *, repeats_work: bool = True
) -> Ref | None:
    """Its uses take a search of the project, so they are asked for last."""
    body = body_of(home)
    if body is None or job.framework.is_in_process:
        return None
    found = (
        _scheduled_by(each, job, home, body, uses)
        for each in _entries_for((job.framework,), body)
        if each.repeats_work == repeats_work
    )
    return next(filter(None, found), None)


def _entries_for(frameworks: tuple[Framework, ...], frame: Frame) -> Iterator[Schedule]:
    """A library's schedules are for its own jobs, unless it has none and is only a scheduler."""
    for each in frame.catalog.libraries:
        if not each.frameworks or any(one in frameworks for one in each.frameworks):
            yield from each.schedules


def all_entries(framework: Framework, frame: Frame) -> list[Ref]:
    """The project's schedule files, and its entries in code, whatever they run."""

    def find() -> Iterator[Ref]:
        frameworks = frame.catalog.frameworks
        used = (each for each in frameworks if frame.world.files_where("imports", *each.modules))
        for entry in _entries_for((framework, *used), frame):
            yield from (e.ref(first) for e in _documents(entry, frame) for first in e.node.body[:1])
            named = (*last_names(entry.declared_by), *entry.lists)
            for word in (*entry.calls, *entry.keys, *entry.options, *sorted(named)):
                found = mentions(word, files_mentioning(frame, word), frame)
                holders = (ref for each in found for ref in each[1:2])
                yield from (each for each in holders if word in named or _is_entry(each, entry))

    return frame.world.remember(("all entries", framework.name), lambda: list(find()))


def may_run_any_job(entry: Ref) -> bool:
    """Whether an entry's job is computed, as in a loop over a table."""
    named = [ref for key, ref in _parts(entry).items() if key in _JOB_KEYS]
    if isinstance(entry.node, Call) and not entry.frame.is_ruby:
        named += calls.arguments(entry.node, entry.frame).positional[-1:]
    is_computed = any(e.value is None and spelling(e.expression) not in _OWN_NAMES for e in named)
    return is_computed or bool(_kept_method(entry))


def _kept_method(ref: Ref) -> str:
    """`add = app.add_periodic_task`, whose calls are not followed."""
    value = ref.node.value if isinstance(ref.node, Assign) else None
    return value.name if isinstance(value, Attribute) else ""


def _is_entry(ref: Ref, entry: Schedule) -> bool:
    parts = _parts(ref)
    is_timed = _has_time(parts, entry) or not parts.keys().isdisjoint(entry.options)
    return is_timed or _is_repeating_call(ref, entry) or _kept_method(ref) in entry.calls


def scheduler_call_around(ref: Ref) -> Ref | None:
    """The call that holds some code, of a library that runs any code and has no jobs of its own."""
    libraries = (each for each in ref.frame.catalog.libraries if not each.frameworks)
    entries = [entry for each in libraries for entry in each.schedules]
    outer = around(ref.node.start, ref.frame.module)
    return next((e for e in outer if any(_is_repeating_call(e, one) for one in entries)), None)


def entry_naming(ref: Ref) -> Ref | None:
    """Where a schedule's file has the name of the class, method or Rake task that holds code."""
    frame, owner = ref.frame, ""
    if frame.function and frame.parent:
        words = [frame.function.name]
        # A name that several classes have needs its class beside it.
        if frame.world.files_where("defines", *words)[1:]:
            owner = last_name(frame.parent.qualified_name)
    elif isinstance(ref.node, Class):
        words = [last_name(ref.node.name)]
    else:
        outer = (each.node for each in around(ref.node.start, frame.module))
        tasks = (each for each in outer if isinstance(each, Call) and called_name(each) == "task")
        firsts = (first for each in tasks for first in each.arguments[:1])
        words = [e.name if isinstance(e, Keyword) else str(getattr(e, "value", e)) for e in firsts]
    entries = (entry for each in frame.catalog.libraries for entry in each.schedules)
    for document in (each for entry in entries for each in _documents(entry, frame)):
        found = next(filter(None, (word_in(document, each) for each in words)), None)
        if found and (not owner or word_in(document, owner)):
            return found
    return None


def _documents(entry: Schedule, frame: Frame) -> list[Frame]:
    """A scheduler's scripts, and its YAML files that give a time."""

    def find() -> list[Frame]:
        above = folders_above(frame.source.path) if entry.files else ()
        patterns = [f"config/{each}" for each in entry.files]
        paths = (p for e in above for p in files_in(join(e, "config"), patterns, frame.world, 1))
        modules = filter(None, (yaml_module(each, frame) for each in paths))
        timed = (e for e in modules if any(word_in(e, key) for key in entry.keys))
        return [*timed, *_scripts(entry, frame)]

    return frame.world.remember(("schedules", entry.files, entry.scripts, frame.source.path), find)


def _scripts(entry: Schedule, frame: Frame) -> Iterator[Frame]:
    for path in frame.world.mentioning(*entry.calls) if entry.scripts else ():
        is_script = any(fnmatchcase(f"/{path}", f"*/config/{each}") for each in entry.scripts)
        if is_script and not is_for_other_environment(basename(path)):
            yield from filter(None, [frame.world.module(path)])


def _scheduled_by(
    entry: Schedule, job: Declaration, home: Ref, body: Frame, uses: Callable[[], list[JobUse]]
) -> Ref | None:
    is_command = entry.files and job.site.frame.source.path.endswith(RECURRING_FILE)
    if is_command or matches(job.path, entry.declared_by):
        return job.site
    for decorator in map(home.frame.ref, getattr(body.node, "decorators", ())):
        if matches(path_of(decorator.value).removesuffix("()"), entry.declared_by):
            return decorator
    for call in class_calls(body) if body.is_ruby else ():
        if called_name(call) in entry.calls:
            return body.ref(call)
    option = job.first_option(entry.options)
    if option and _repeats(option, entry):
        return option
    if not (entry.calls or entry.keys or entry.lists):
        return None
    for site in (each.site for each in job.ways if each.path and not each.app):
        if _is_repeating_call(site, entry) or _has_time(_parts(site), entry):
            return site
    found = (*uses(), *_uses_in_files(home, entry, body), *_uses_of_itself(job))
    return next(filter(None, (_entry_around(use, entry) for use in found if use.is_sure)), None)


def _uses_of_itself(job: Declaration) -> Iterator[JobUse]:
    """A Ruby base class may schedule each of its subclasses, by `class: name`."""
    owner = job.owner
    for body in project_bodies(owner) if owner and job.site.frame.is_ruby else ():
        for node in walk(body.node.body, into_definitions=True):
            match node:
                case Keyword(name="class" | "klass") if spelling(node.value) in _OWN_NAMES:
                    yield JobUse(around(node.start, body.module))


def _uses_in_files(home: Ref, entry: Schedule, body: Frame) -> Iterator[JobUse]:
    """The index has neither YAML, nor the code that a schedule keeps in a string."""
    names = names_of(home, None)
    for module in _documents(entry, body):
        for mention in mentions_in(last_name(body.qualified_name), module):
            node = mention[0].node
            if isinstance(node, Constant) and is_named_in(str(node.value), names, body):
                yield JobUse(mention)


def _entry_around(use: JobUse, entry: Schedule) -> Ref | None:
    """A scheduler's call around a job's name, or a time beside it."""
    for ref in use.around:
        is_list = isinstance(ref.node, Assign) and spelling(ref.node.targets[0]) in entry.lists
        if is_list or _is_repeating_call(ref, entry):
            return ref
    # The job may be given by its `name`, but not sent.
    name, *outer = use.around[len(use.chain) :]
    is_sent = use.is_called and use.methods != ["name"]
    holders = [] if is_sent or not outer else outer[: 1 + isinstance(outer[0].node, Keyword)]
    for ref in holders:
        parts = _parts(ref)
        if isinstance(ref.node, Operation):
            # The job's name may be the key of its entry.
            own = parts.get(str(getattr(name.node, "value", "")))
            parts = named_parts(own.value) if own and ref.frame.is_ruby else parts
        if _has_time(parts, entry):
            return name
    return None


def _parts(ref: Ref) -> dict[str, Ref]:
    if isinstance(ref.node, Call):
        return calls.arguments(ref.node, ref.frame).keywords
    return named_parts(ref.value) if isinstance(ref.node, Operation) else {}


def _has_time(parts: dict[str, Ref], entry: Schedule) -> bool:
    times = (Arguments([], parts).get(Parameter(keyword=key)) for key in entry.keys)
    return any(_repeats(each, entry) for each in times if each)


def _is_repeating_call(ref: Ref, entry: Schedule) -> bool:
    if not (isinstance(ref.node, Call) and called_name(ref.node) in entry.calls):
        return False
    if entry.time is None:
        return True
    passed = calls.arguments(ref.node, ref.frame)
    return _repeats(time, entry) if (time := passed.get(entry.time)) else passed.is_open


def _repeats(time: Ref, entry: Schedule) -> bool:
    value = time.value
    word = value.value if isinstance(value, Known) else last_name(path_of(value))
    return truth(value) is not False and word not in entry.once

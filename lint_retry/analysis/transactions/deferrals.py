"""What keeps a job that is sent in a transaction from running before the commit."""

from collections.abc import Iterator

from lint_retry.analysis.doubts import UNKNOWN_ADAPTER
from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.active_job import declarations
from lint_retry.analysis.jobs.adapters import adapters_of
from lint_retry.analysis.jobs.classes import class_framework
from lint_retry.analysis.jobs.settings import settings
from lint_retry.analysis.jobs.versions import locked_version
from lint_retry.analysis.transactions.sends import Send
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Known, Ref
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Deferral
from lint_retry.model.tree import Call, Class, Constant


def doubts_of_deferral(send: Send, frame: Frame) -> list[str] | None:
    """Why it may wait for the commit. None if it does."""
    job, doubts = send.job, []
    if _base_defers(send):
        return None
    queues = adapters_of(job) if job.framework.has_adapter else []
    if job.framework.has_adapter and not queues:
        doubts.append(UNKNOWN_ADAPTER)
    if job.option(job.framework.base_option or "") and not (job.is_certain or job.owner):
        doubts.append("the job's base class cannot be read")
    names = {each.framework.name for each in (job, *queues)}
    for entry in frame.catalog.deferrals:
        is_about_it = names.intersection(entry.frameworks) and (
            not entry.calls or any(matches(each, entry.calls) for each in send.paths)
        )
        if is_about_it and send.method not in entry.unless_methods:
            unknown = _unknowns(entry, send, frame)
            if unknown == []:
                return None
            doubts += unknown or ()
    return doubts


def _unknowns(entry: Deferral, send: Send, frame: Frame) -> list[str] | None:
    """Those of an entry's conditions that cannot be told. None if one does not hold."""
    found = []
    if entry.library:
        version = locked_version(entry.library, frame)
        if version is None:
            found.append(f"the version of {entry.library} is not locked")
        elif not entry.since <= (*version, 0) < (entry.before or (version[0] + 1,)):
            return None
    given = next(_given(entry, send, frame), None)
    if given is None:
        return found if entry.by_default else None
    name, refs = given
    words = list(map(_word, refs))
    verdicts = {matches(each, entry.values) if each else None for each in words}
    if verdicts == {False} or not entry.values:
        return None
    return found if verdicts == {True} else [*found, f"the value of `{name}` is not known"]


def _given(entry: Deferral, send: Send, frame: Frame) -> Iterator[tuple[str, list[Ref]]]:
    if entry.option and (own := send.job.options.get(entry.option)):
        yield entry.option, [own]
    for name in entry.settings:
        refs = settings(frame, name)
        if name.startswith("self."):  # In a job's class, it is that job's own option.
            refs = [each for each in refs if not _is_in_a_job(each)]
        if refs:
            yield name.rpartition(".")[2], refs


def _is_in_a_job(ref: Ref) -> bool:
    body = ref.frame
    is_class = isinstance(body.node, Class)
    return is_class and class_framework(attributes.type_of(body), body) is not None


def _word(ref: Ref) -> str | None:
    value = ref.value
    if isinstance(call := ref.node, Call):
        value = ref.frame.value(call.arguments[0]) if call.arguments else Known(True)
    return str(value.value).lower() if isinstance(value, Known) else None


def _base_defers(send: Send) -> bool:
    """Whether a base class of the project hands the send to a commit hook."""
    for place in reach(_passed_through(send)):
        path = calls.callee_path(place.node, place.frame) if type(place.node) is Call else ""
        if (scope := place.frame.catalog.scopes.get(path)) and scope.kind == "commit-hook":
            return True
    return False


def _passed_through(send: Send) -> Iterator[Place]:
    owner, frame, names = send.job.owner, send.job.site.frame, list(send.sender.through)
    if owner is None:
        return
    for ref in declarations(owner, *names) if frame.is_ruby else ():
        assert isinstance(ref.node, Call)
        names += (str(each.value) for each in ref.node.arguments if isinstance(each, Constant))
        yield from places_in(ref.node.block.body, ref.frame) if ref.node.block else ()
    for name in names:
        method = attributes.attribute(attributes.any_instance(owner), name, frame)
        if inner := calls.activation(method, Arguments(is_open=True), frame):
            yield from places_in(inner.node.body, inner)

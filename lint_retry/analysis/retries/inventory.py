"""What `--list-jobs` says of a job."""

import re
import sys
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.active_job import handler_code
from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.jobs.limits import limit_of
from lint_retry.analysis.jobs.options import named_by
from lint_retry.analysis.jobs.policies import declared_policy, is_given
from lint_retry.analysis.jobs.resolution import as_sent
from lint_retry.analysis.mentions import refers_to
from lint_retry.analysis.retries.repeats import possible_schedule
from lint_retry.analysis.retries.tasks import is_task
from lint_retry.analysis.retries.triggers import UNREAD_OPTIONS, Triggers
from lint_retry.analysis.roles import Role
from lint_retry.analysis.scopes.effects import opens_scopes
from lint_retry.analysis.scopes.kinds import Timeout, of_kind
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.surroundings import timeouts_around
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.summaries.work import deeds
from lint_retry.analysis.values.attributes import class_calls, project_bodies, self_of
from lint_retry.analysis.values.errors import ordinary_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, Type, path_of
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import (
    Call,
    Class,
    Keyword,
    called_name,
    receiver_of,
    spelling,
)

_MIXERS = ("include", "prepend", "extend")


class Fact(NamedTuple):
    value: float | bool | None
    """None if it is not known."""
    site: Ref | None = None


def facts_of(job: Job) -> dict[str, Fact]:
    triggers = Triggers(job)
    facts = {"attempts": _attempts(job), "manual_retry": _manual_retry(job, triggers)}
    if job.framework.is_in_process:
        return facts
    return facts | {
        "time_limit": _time_limit(job),
        "redelivered": _redelivered(job),
        "scheduled": _scheduled(job, triggers),
    }


def _attempts(job: Job) -> Fact:
    if job.skipped_as:
        return Fact(1, job.home)
    policy, framework = job.policy, job.queue.framework
    if not policy.attempts_at and (site := job.unread((*framework.limits, *framework.switches))):
        return Fact(None, site)
    return rescued_attempts(job) or Fact(
        None if policy.doubts else policy.attempts, policy.attempts_at
    )


def rescued_attempts(job: Job) -> Fact | None:
    """The attempts where a `rescue_from` takes an ordinary error from the policy."""
    handlers, ordinary = job.policy.handlers, ordinary_error(job.frame)
    taker = next((each for each in handlers if each.takes(ordinary)), None)
    if taker is None or taker.kind != "rescue":
        return None
    if (code := handler_code(taker, job)) is None:
        return Fact(None, taker.site)
    ways = {each.kind for each in exits(code[0].body, code[1], job, ordinary) if each.keeps_failure}
    position = handlers.index(taker)
    if ways - {"request"}:
        # What it raises goes to the adapter, past any other handler.
        hidden = handlers[position:]
        if not any(e.kind == "retry" or (e.kind != "rescue" and e.takes(ordinary)) for e in hidden):
            return None
        is_all_left = "request" not in ways and all(e.kind != "retry" for e in handlers[:position])
        return _adapters_attempts(job) if is_all_left else Fact(None, taker.site)
    is_once = not ways and all(each.kind == "discard" for each in handlers[:position])
    return Fact(1 if is_once else None, taker.site)


def _adapters_attempts(job: Job) -> Fact:
    if job.queue is job.declaration:
        return Fact(None)
    policy, framework = declared_policy(job.queue), job.queue.framework
    if not policy.attempts_at and (site := job.unread((*framework.limits, *framework.switches))):
        return Fact(None, site)
    return Fact(None if policy.doubts else policy.attempts, policy.attempts_at)


def _time_limit(job: Job) -> Fact:
    limits = [Fact(each.seconds, each.site) for each in timeouts_around(job)]
    limits += filter(None, [_limit_of_queue(job)])
    # A timeout on a part of the work does not outweigh a limit on all of it.
    if (own := _timeout_in_body(job)) and (own.value is not None or not limits):
        limits.append(own)
    unlimited = Fact(inf) if job.is_surely_unlimited else Fact(None, job.unread_limit)
    return min(limits, key=lambda each: each.value or 0, default=unlimited)


def _limit_of_queue(job: Job) -> Fact | None:
    """Its length is known only if it is the same however the job is sent."""
    found = []
    for way in as_sent(job):
        if limit := limit_of(way):
            is_default = way.is_certain and not (way.is_unsent or job.unread_limit)
            is_known = not limit.doubts and (limit.site or is_default)
            site = limit.site or job.unread_limit
            found.append(Fact(limit.first_seconds if is_known else None, site))
        else:
            found.append(Fact(inf))
    first = min(found, key=lambda each: each.value or 0)
    if first.value == inf:
        return None
    return first if all(each.value == first.value for each in found) else Fact(None, first.site)


def _timeout_in_body(job: Job) -> Fact | None:
    """Its length is the job's limit only if it is entered once, and holds all of the work."""
    points = [each for each in regions(job.frame).points if not each.step.context.handler]
    first = next((e for point in points for e in of_kind(Timeout, point.scopes)), None)
    if first is None:
        return _timeout_in_helper(job)
    outside = [e for e in points if first not in e.scopes or first in e.unsure]
    opening = [each for each in outside if each.node.contains(first.site.node)]
    places = (Place(e.step, job.frame, job.body) for e in outside if e not in opening)
    is_partial = any(each.step.context.loop for each in opening) or any(
        each.role is Role.WORKS for each in deeds(places)
    )
    return Fact(None if is_partial else first.seconds, first.site)


def _timeout_in_helper(job: Job) -> Fact | None:
    """In the job's class, or a helper in its file. It may hold all of the work."""
    owner = job.declaration.owner
    bodies = project_bodies(owner) if owner else ()
    methods = (each for body in bodies for each in body.descendants() if each.function)
    frames = dict.fromkeys((*_frames_in_file(job), *methods))
    points = (point for each in frames if opens_scopes(each) for point in regions(each).points)
    return next((Fact(None, e.site) for p in points for e in of_kind(Timeout, p.scopes)), None)


def _frames_in_file(job: Job) -> list[Frame]:
    """The job's function, and the helpers that it runs in its file."""
    starts, source = places_in(job.body, job.frame), job.frame.source
    places = reach(starts, lambda _, edge: edge.runs_here and edge.callee.source is source)
    return list(dict.fromkeys(each.frame for each in places))


def _scheduled(job: Job, triggers: Triggers) -> Fact:
    if schedule := job.schedule or job.timetable:
        return Fact(True, schedule)
    # What holds the job says nothing, so a default or a deployment decides.
    if (keywords := job.framework.context_keywords) and not job.declaration.first_option(keywords):
        return Fact(None)
    site = possible_schedule(job)
    # A job that sends itself, and not for an error, may keep a schedule of its own.
    if not site and (sendings := list(_sends_of_itself(job, triggers))):
        retries = {each.node for each in triggers.after_errors()}
        site = next((each for each in sendings if each.node not in retries), None)
    made = job.declaration
    # A schedule would name what `task(function)` returns, which is not followed.
    if made.app and made.site.node not in getattr(job.home.node, "decorators", ()):
        site = site or made.site
    return Fact(None if site else False, site)


def _redelivered(job: Job) -> Fact:
    """Whether it runs again when its whole worker is killed in the middle of it."""
    queue = job.queue
    framework, adapter = queue.framework, None if queue is job.declaration else queue.site
    if option := queue.first_option(framework.redelivered_by):
        is_known = isinstance(option.value, Known) or isinstance(option.node, Call)
        return Fact(is_given(option) if is_known else None, option)
    if site := job.unread(framework.redelivered_by):
        return Fact(None, site)
    if framework.redelivered != "if-retried":
        is_known = queue.is_certain or not framework.redelivered_by
        return Fact(framework.redelivered if is_known else None, adapter)
    policy = job.policy
    if policy.doubts or queue.is_unsent:
        return Fact(None)
    may_run_again = policy.mode not in (Mode.OFF, Mode.EXPLICIT) or (policy.allowed or 1) > 1
    return Fact(may_run_again, policy.attempts_at)


def _manual_retry(job: Job, triggers: Triggers) -> Fact:
    """Whether the job, or what runs for it, asks for another run or sends one on an error."""
    if site := next(triggers.requests(), None):
        return Fact(True, site)
    sent = [
        (each.ref, _is_itself(each.node, each.frame, job))
        for each in triggers.after_errors()
        if isinstance(each.node, Call) and called_name(each.node) in job.framework.enqueue_methods
    ]
    if site := next((ref for ref, is_itself in sent if is_itself), None):
        return Fact(True, site)
    if site := next(_sends_of_itself(job, triggers), None):
        return Fact(None, site)
    is_unread = set(triggers.doubts()) - {UNREAD_OPTIONS} or _has_unread_code(job)
    return Fact(None if is_unread or any(each is None for _, each in sent) else False)


def _sends_of_itself(job: Job, triggers: Triggers) -> Iterator[Ref]:
    """Outside a handler, that may be another try or the next piece of work."""
    sites = (each.site for each in job.declaration.ways if each.path and not each.app)
    yield from filter(triggers.runs, sites)
    for ref in triggers.sendings():
        assert isinstance(ref.node, Call)
        is_itself, function = _is_itself(ref.node, ref.frame, job), ref.frame.function
        if triggers.is_in_callback(ref):
            # A callback is handed the job, as an argument that is not known.
            yield from [ref] if is_itself is not False else ()
        elif is_itself and not (function and function.is_static and _is_own(ref.frame, job)):
            yield ref


def _is_own(method: Frame, job: Job) -> bool:
    """A class method of the job's is how others send it."""
    owner = job.declaration.owner
    bodies = project_bodies(owner) if owner and method.node is not job.frame.node else ()
    return any(body in method.enclosing() for body in bodies)


def _is_itself(sending: Call, frame: Frame, job: Job) -> bool | None:
    """Whether a call sends this job. None if it is not known which it sends."""
    node, names = receiver_of(sending), spelling(sending).split(".")[:-1]
    if names[:2] in (["self"], ["self", "class"]) or (frame.is_ruby and not names):
        return frame.node is job.frame.node or is_task(self_of(frame), job)
    is_known = False
    while node and spelling(node) != "self":
        value = frame.value(node)
        is_job = refers_to(frame.ref(node), job.home.node) or is_task(value, job)
        if is_job or isinstance(value, Type):
            return is_job
        is_known |= value is not None
        node = node.callee if isinstance(node, Call) else getattr(node, "owner", None)
    return False if is_known else last_name(job.name) in names or None


def _has_unread_code(job: Job) -> bool:
    """A base class or a mixin that is neither the project's nor a known library's."""
    owner = job.declaration.owner
    base = job.declaration.option(job.framework.base_option or "")
    parents = [base] if base and not isinstance(named_by(base), Type) else []
    for body in project_bodies(owner) if owner else ():
        assert isinstance(body.node, Class) and body.parent
        mixing = (e for e in class_calls(body) if body.is_ruby and called_name(e) in _MIXERS)
        parents += (body.parent.ref(e) for e in body.node.bases if not isinstance(e, Keyword))
        parents += (body.ref(each) for call in mixing for each in call.arguments)
    return not all(map(_is_known_parent, parents))


def _is_known_parent(parent: Ref) -> bool:
    value, catalog = parent.value, parent.frame.catalog
    path = path_of(value)
    if isinstance(value, Type) or catalog.knows(path):
        return True
    if parent.frame.is_ruby:
        return re.split(r"\W", parent.text.lstrip(":"))[0] in catalog.passive
    return catalog.covers(path) or path.partition(".")[0] in ("object", *sys.stdlib_module_names)

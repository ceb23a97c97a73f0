"""How much of a job's purpose a piece of code carries, judged by the names of its calls.

Most calls lead into libraries or onto objects that cannot be resolved, so names are all there is.
An unknown name counts as work, which errs on the side of silence.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.ruby_constants import constant_path
from lint_retry.model.tree import (
    Await,
    Call,
    Handler,
    Jump,
    Name,
    Node,
    With,
    Yield,
    blocks_of,
    called_name,
    is_definition,
    receiver_of,
    runs_coroutine,
    spelling,
)


class Effort(IntEnum):
    NONE = 0
    """Computing in memory, and logging."""
    CHORE = 1
    """Locking, clean-up, metrics and progress reports."""
    LOOKUP = 2
    WORK = 3


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LOGGERS = _words("log logger logging console stderr stdout traceback warnings loguru structlog")
_TRACKERS = _words(
    "sentry bugsnag rollbar honeybadger airbrake appsignal newrelic raven datadog notifier tracker"
    " statsd metrics metric stats prometheus counter gauge histogram span tracer telemetry alert"
    " alerts alerting pagerduty"
)
_LOGGING = _words(
    "print pprint puts p pp warn warning debug info error exception critical fatal log trace notice"
)
_IN_MEMORY = _words(
    "len str repr int float bool list dict set tuple frozenset sorted reversed range enumerate zip"
    " map min max sum any all abs round isinstance issubclass hasattr getattr type id iter"
    " next vars super format join split strip lstrip rstrip lower upper replace startswith endswith"
    " encode decode items keys values copy deepcopy loads dumps now today"
    " time monotonic perf_counter utcnow timedelta datetime date isoformat strftime strptime uuid4"
    " to_s to_i to_f to_a to_h to_sym to_json inspect each each_with_index each_with_object select"
    " reject flat_map flatten compact uniq sort_by group_by size length first last dig merge"
    " scan match gsub sub downcase upcase dup class message backtrace full_message"
    " present? blank? nil? empty? any? include? is_a? respond_to? current ago from_now"
    " parse presence tap then times _ gettext require lambda proc"
)
_MUTATORS = _words("append extend setdefault sort << new freeze")
_CLEANUP = _words(
    "unlock release close aclose cleanup rollback disconnect dispose unlink rmtree deactivate"
    " teardown"
)
_CHORES = _CLEANUP | _words(
    "lock acquire synchronize reset clear cancel sleep increment incr decrement observe timing"
    " heartbeat broadcast progress invalidate touch activate"
)
_LOOKUPS = _words(
    "get find fetch load read lookup query filter exclude where exists count is has can should"
    " resolve list search open connect build make format render serialize deserialize validate"
    " check parse to from values order select prefetch annotate pluck includes joins"
)
_LOOP_UPKEEP = ("_event_loop", "_running_loop")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def is_reporting(call: Call) -> bool:
    """Whether a call logs, counts, or tells an error tracker."""
    name, owner = words_of(called_name(call)), set(words_of(spelling(receiver_of(call))))
    if owner & _TRACKERS or _TRACKERS.intersection(name[:1]):
        return True
    is_log_method = bool(_LOGGING.intersection(name[:1]))
    is_error_report = bool({"report", "notify", "track", "capture"} & set(name)) and bool(
        {"error", "errors", "exception", "exc", "message"} & {*name, *owner}
    )
    is_logger = bool(owner & _LOGGERS) and not {"create", "save"} & set(name)
    return is_log_method or is_error_report or is_logger


def is_cleanup(call: Call) -> bool:
    return not _CLEANUP.isdisjoint(words_of(called_name(call)))


def call_effort(call: Call, frame: Frame, *, is_result_used: bool) -> Effort:
    name = called_name(call)
    words = words_of(name)
    if is_reporting(call):
        is_tracker = _TRACKERS.intersection(words_of(spelling(call)))
        return Effort.CHORE if is_tracker else Effort.NONE
    if name[:1].isupper() or call.block or runs_coroutine(call) or name.endswith(_LOOP_UPKEEP):
        is_stub_method = name[:1].isupper() and "stub" in spelling(receiver_of(call)).lower()
        return Effort.WORK if is_stub_method else Effort.NONE
    # `text.encode()` computes a value; `video.encode()`, as a statement, does something.
    is_computing = is_result_used or isinstance(call.callee, Name) or name.startswith("to_")
    if name in _MUTATORS or (name in _IN_MEMORY and is_computing):
        return Effort.NONE
    if _CHORES.intersection(words[:1] + words[-1:]):
        return Effort.CHORE
    if not is_result_used or (name.endswith("!") and not _LOOKUPS.intersection(words[:1])):
        return Effort.WORK
    if frame.is_ruby and not call.arguments and not _LOOKUPS.intersection(words[:1]):
        # `order.customer` reads an attribute.
        receiver = receiver_of(call)
        is_on_object = receiver is not None and constant_path(receiver) is None
        return Effort.NONE if is_on_object else Effort.LOOKUP
    is_lookup = name.endswith("?") or _LOOKUPS.intersection(words[:1])
    return Effort.LOOKUP if is_lookup else Effort.WORK


def effort(nodes: Iterable[Node], frame: Frame, *, are_statements: bool = True) -> Effort:
    """The greatest effort on the normal path through some code."""
    return max((_effort(node, frame, are_statements) for node in nodes), default=Effort.NONE)


def _effort(node: Node, frame: Frame, is_dropped: bool) -> Effort:
    if is_definition(node) or isinstance(node, Handler | Name):
        return Effort.NONE
    if isinstance(node, Yield):
        return Effort.WORK
    if isinstance(node, Await):
        return (
            _effort(node.value, frame, is_dropped) if isinstance(node.value, Call) else Effort.WORK
        )

    def compute() -> Effort:
        own = Effort.NONE
        if isinstance(node, Call):
            if is_reporting(node):
                return call_effort(node, frame, is_result_used=False)
            own = call_effort(node, frame, is_result_used=not is_dropped)
        children = node.body if isinstance(node, With) else node.children()
        statements = statements_of(node)
        return max([own, *(_effort(each, frame, each in statements) for each in children)])

    return frame.world.project.remember(("effort", node, is_dropped), compute)


def steps_of_work(statements: Iterable[Node], frame: Frame) -> int:
    """How many simple statements on the normal path do work."""
    return sum(
        sum(steps_of_work(block, frame) for block in blocks_of(each)) or 1
        for each in statements
        if effort([each], frame) is Effort.WORK
    )


def statements_of(node: Node) -> set[Node]:
    """The children whose values are dropped or handed to the caller, and not used here."""
    if isinstance(node, Jump):
        return set(node.children())
    if isinstance(node, Call) and runs_coroutine(node):
        return set(node.arguments)
    return {each for block in blocks_of(node) for each in block}

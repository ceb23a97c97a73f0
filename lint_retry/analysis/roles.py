"""A guess at what a call is for, where it leads to no code that can be read.

It reads the words of a name, and asks only whether the call logs, cleans up or saves. A guess can
add a doubt or withhold one. It is never a witness.
"""

import re
from enum import Enum, auto
from functools import lru_cache

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.error_uses import mentions_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Items, Known, Table, Type
from lint_retry.model.tree import (
    Attribute,
    Call,
    Constant,
    Keyword,
    Name,
    Node,
    Operation,
    called_name,
    receiver_of,
    spelling,
    walk,
)


class Role(Enum):
    COMPUTES = auto()
    LOGS = auto()
    TRACKS = auto()
    """It tells an error tracker, a metric or a chat."""
    CLEANS = auto()
    SAVES = auto()
    WORKS = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The languages' own functions, methods and modules that work in memory.
_BUILTINS = _words(
    "len str repr int float bool list dict set tuple frozenset sorted reversed range enumerate zip"
    " map min max sum any all abs round isinstance issubclass hasattr getattr setattr type id iter"
    " next vars super format join split strip lstrip rstrip lower upper replace startswith endswith"
    " encode decode items keys values copy isoformat strftime total_seconds"
    " to_s to_i to_f to_a to_h to_sym to_json inspect flatten compact uniq first last dig merge"
    " slice scan match gsub sub downcase upcase include? key? is_a? respond_to? require sleep"
)
_MUTATORS = _words("append extend setdefault sort << new freeze")
_PURE_MODULES = _words(
    "json re datetime time math uuid itertools functools collections string base64 hashlib decimal"
    " copy typing dataclasses random textwrap operator contextlib asyncio gettext"
    " JSON Time Date DateTime SecureRandom Base64 Digest Math URI I18n"
)
_PURE_CALLS = ("os.path.", "ENV.fetch")

_LOGGERS = _words("log logger logging console stderr stdout traceback warnings loguru structlog")
_LOGGING = _words("print pprint puts pp warn warning debug info error exception critical fatal log")
_TRACKERS = _words(
    "sentry bugsnag rollbar honeybadger airbrake appsignal newrelic raven datadog notifier tracker"
    " statsd metrics metric prometheus counter gauge histogram span tracer telemetry pagerduty"
)
_TELLING = _words("report notify track capture notice")
_CLEANING = _words(
    "lock acquire unlock release close aclose cleanup rollback disconnect dispose unlink rmtree"
    " teardown reset clear cancel"
)
_SAVING = _words("save asave update aupdate mark set touch commit flush record transition finish")
_STORING = _SAVING | _words("create acreate insert upsert hset store write put add execute persist")
_FAILURE = _words("fail failed failure failures error errored errors exception exc broken dead")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def guessed_role(call: Call, frame: Frame, *, is_result_used: bool) -> Role:
    function, name, receiver = calls.callee(call, frame), called_name(call), receiver_of(call)
    path = function.path if isinstance(function, External) else ""
    if entry := frame.catalog.blocking(path):
        if entry.waits_on == "clock" or entry.is_brief:
            return Role.COMPUTES
        return Role.SAVES if _SAVING.intersection(words_of(name)[:1]) else Role.WORKS
    words = words_of(name)
    # A variable's own name counts only where nothing better is known of it.
    owner = set(
        words_of(path.rpartition(".")[0] if _is_library(path, call) else spelling(receiver))
    )
    if _TRACKERS & {*owner, *words[:1]}:
        return Role.TRACKS
    if _TELLING & {*words} and _FAILURE & {*words, *owner}:
        is_on_a_record = not path and not _FAILURE & owner and _is_variable(receiver, frame)
        return Role.SAVES if is_on_a_record and spelling(receiver) != "self" else Role.TRACKS
    if _LOGGING.intersection(words[:1]) or (_LOGGERS & owner and not _STORING & {*words}):
        return Role.LOGS
    if name == "<<" and "." in spelling(receiver).removeprefix("self."):
        return Role.SAVES  # To an association.
    if isinstance(function, Type) or _computes(call, path, frame, is_result_used):
        return Role.COMPUTES
    if _CLEANING.intersection(words[:1] + words[-1:]) or path == "os.remove":
        return Role.CLEANS
    return Role.SAVES if _SAVING.intersection(words[:1]) else Role.WORKS


def _is_library(path: str, call: Call) -> bool:
    return bool(path) and path.partition(".")[0] != "def" and "self" not in spelling(call)


def _computes(call: Call, path: str, frame: Frame, is_result_used: bool) -> bool:
    name, receiver = called_name(call), receiver_of(call)
    is_pure = re.split(r"\W", path)[0] in _PURE_MODULES and "[]" not in path
    if call.block or name in _MUTATORS or is_pure:
        return True
    if isinstance(frame.value(receiver), Items | Table | Known) or path.startswith(_PURE_CALLS):
        return True
    if not is_result_used:
        return name in _BUILTINS and receiver is None
    # A constructor, or a getter such as `order.customer`.
    is_on_object = receiver is not None and not spelling(receiver).rpartition(".")[2][:1].isupper()
    is_getter = (is_on_object or (frame.is_ruby and receiver is None)) and not call.arguments
    return (
        name in _BUILTINS
        or name[:1].isupper()
        or name.endswith("?")
        or (is_getter and not name.endswith("!"))
    )


def is_only_a_message(call: Call, frame: Frame) -> bool:
    """`Chat.post("no payout")`: some prose or the error, for a service and not for a record."""
    is_variable = _is_variable(call, frame)
    parts = [frame.ref(each).expression for each in call.arguments]
    is_about_failure = _STORING.intersection(words_of(called_name(call))) or not parts
    return not (is_variable or is_about_failure) and all(
        _is_prose(each) or mentions_error(each, frame) for each in parts
    )


def _is_variable(node: Node | None, frame: Frame) -> bool:
    """Whether an expression starts from the function's own data."""
    head = spelling(node).partition(".")[0]
    return head == "self" or frame.has_variable(head)


def _is_prose(node: Node) -> bool:
    is_text = isinstance(node, Constant) and " " in str(node.value)
    return is_text or (isinstance(node, Operation) and node.operator == "format")


def speaks_of_failure(node: Node, frame: Frame) -> bool:
    """Whether a store, or a call that saves, is about the failure."""
    for each in walk([node]):
        match each:
            case Attribute(name=text) | Keyword(name=text) | Constant(value=str(text)):
                pass
            case Call(callee=Name(id=text)):
                pass
            case _:
                continue
        if _FAILURE.intersection(words_of(text)):
            return True
    return mentions_error(node, frame)

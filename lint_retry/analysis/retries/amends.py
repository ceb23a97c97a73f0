"""What a handler does instead of raising: saving the failure, or doing the work another way."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.effort import (
    Effort,
    call_effort,
    effort,
    is_reporting,
    statements_of,
    words_of,
)
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.error_uses import mentions_error
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Caught, Instance, named_parts
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Call,
    Constant,
    Function,
    Jump,
    Keyword,
    Name,
    Node,
    Operation,
    called_name,
    is_definition,
    receiver_of,
    spelling,
    walk,
)

_FAILURE = {"fail", "failed", "failure", "failures", "error", "errored", "errors", "broken", "dead"}
_STORING = {
    "save", "asave", "update", "aupdate", "create", "acreate", "insert", "upsert", "record", "mark",
    "set", "hset", "store", "write", "put", "add", "execute", "transition", "persist", "finish",
}  # fmt: skip
_DEEPEST_HELPER = 3


def _active(nodes: Sequence[Node]) -> Iterator[Node]:
    """The nodes of some code, leaving out what is only logged."""
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        if not is_definition(node) and not (isinstance(node, Call) and is_reporting(node)):
            stack += reversed(node.children())


def _speaks_of_failure(node: Node, frame: Frame) -> bool:
    for each in walk([node]):
        match each:
            case (
                Name(id=text)
                | Attribute(name=text)
                | Keyword(name=text)
                | Constant(value=str(text))
            ):
                if _FAILURE.intersection(words_of(text)):
                    return True
    return mentions_error(node, frame)


def records_failure(block: Sequence[Node], frame: Frame, depth: int = 0) -> bool:
    for node in _active(block):
        if isinstance(node, Assign) and _is_on_a_record(node.targets[0], frame):
            if _speaks_of_failure(node, frame):
                return True
        elif isinstance(node, Call) and _call_records(node, frame, depth):
            return True
    return False


def returns_failure(catch: Catch) -> bool:
    """Whether the job's result, which its queue stores, is the error or has a field for it."""
    if catch.job is None or catch.frame is not catch.job.frame or catch.frame.is_ruby:
        return False
    for node in walk(catch.handler.body):
        value = catch.frame.value(node.value) if isinstance(node, Jump) else None
        fields = (
            value.made_with.keywords
            if isinstance(value, Instance) and value.made_with
            else named_parts(value)
        )
        if isinstance(value, Caught) or any(
            _FAILURE.intersection(words_of(each)) for each in fields
        ):
            return True
    return False


def _is_on_a_record(target: Node, frame: Frame) -> bool:
    if isinstance(target, Operation) and target.operator == "index":
        # An entry of a local dictionary goes nowhere but into the job's result.
        return spelling(target) not in frame.bindings.names
    return isinstance(target, Attribute) and not target.name.startswith("@")


def _call_records(call: Call, frame: Frame, depth: int) -> bool:
    if calls.is_described(call, frame, frame.catalog.records):
        return True
    if calls.is_described(call, frame, frame.catalog.false_records):
        return False
    words = set(words_of(called_name(call)))
    if is_reporting(call) or called_name(call)[:1].isupper():
        return False
    is_about_failure = any(_speaks_of_failure(each, frame) for each in call.arguments)
    is_about_failure |= bool(_FAILURE & {*words, *words_of(spelling(receiver_of(call)))})
    if (words & _STORING and is_about_failure) or words & {"fail", "failed"}:
        return True
    is_association = called_name(call) == "<<" and "." in spelling(receiver_of(call))
    if is_association and is_about_failure:
        return True
    if _runs_command(call) and _speaks_of_failure(call.callee, frame):
        return True
    if depth < _DEEPEST_HELPER and call_effort(call, frame, is_result_used=False) is Effort.WORK:
        inner = calls.function_frame(call, frame)
        if inner and (depth == 0 or is_about_failure):
            return records_failure(inner.node.body, inner, depth + 1)
    return False


def _runs_command(call: Call) -> bool:
    """`MarkFailed(id, error).run()`"""
    receiver = receiver_of(call)
    is_built = isinstance(receiver, Call) and bool(receiver.arguments)
    return is_built and called_name(call) in ("run", "call", "perform", "send", "deliver_later")


def has_fallback(catch: Catch) -> bool:
    frame, body = catch.frame, catch.handler.body
    results = [node.value for node in walk(body) if isinstance(node, Assign | Jump) and node.value]
    if catch.guarded.effort is Effort.NONE and _variables(results) & _variables(
        catch.guarded.nodes
    ):
        return True  # A computation that falls back on its input.
    results += body[-1:] if frame.is_ruby and _is_value_used(catch) else ()
    produced = {node for node in _active(results) if isinstance(node, Call)}
    statements = {*body, *(each for node in walk(body) for each in statements_of(node))}
    statements |= {each.value for each in statements if isinstance(each, Await)}
    assigned = _assigned(body)
    replaces_result = not assigned or bool(assigned & _assigned(catch.guarded.nodes))
    guarded = [node for node in _active(catch.guarded.nodes) if isinstance(node, Call)]
    for call in (node for node in _active(body) if isinstance(node, Call)):
        if call not in produced and call not in statements:
            continue
        inner = calls.function_frame(call, frame)
        if inner and effort(inner.node.body, inner) < Effort.LOOKUP:
            continue
        found = call_effort(call, frame, is_result_used=call in produced)
        if found < Effort.LOOKUP or any(mentions_error(each, frame) for each in call.arguments):
            continue
        if replaces_result if call in produced else any(_is_alike(call, each) for each in guarded):
            return True
    return False


def _is_value_used(catch: Catch) -> bool:
    """Whether the value of a Ruby `begin` or method goes to anything but the worker."""
    return any(
        place.is_result_used and not isinstance(place.node, Function)
        for place, _ in catch.place.steps()
    )


def _assigned(block: Sequence[Node]) -> set[str]:
    targets = (each for node in walk(block) if isinstance(node, Assign) for each in node.targets)
    return {spelling(each) for target in targets for each in (target, *target.children())} - {""}


def _is_alike(call: Call, other: Call) -> bool:
    """Whether a call does the same thing as another, or does something with the same things."""
    words = words_of(called_name(call))
    is_same_verb = words[:1] == words_of(called_name(other))[:1]
    is_same_data = bool(_variables(call.arguments) & _variables(other.arguments))
    # Resetting a flag is no other way to do the work.
    is_storing = bool(_STORING.intersection(words))
    return (is_same_verb and is_same_data) if is_storing else (is_same_verb or is_same_data)


def _variables(nodes: Sequence[Node]) -> set[str]:
    return {node.id for node in walk(nodes) if isinstance(node, Name)}

"""The results that code awaits through a variable, a helper, or a library's call."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.expressions import is_splat
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Items, Ref
from lint_retry.analysis.values.spawns import spawn_called
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    called_name,
    receiver_of,
    spelling,
    walk,
)

_COLLECTIONS = ("list", "tuple", "set")
_Takers = dict[Node, list[Node | None]]
"""For an expression, those that its value goes into. None stands for an `await`."""
_Asked = dict[tuple[object, str], bool]
"""Whether a function awaits a parameter."""


def runs_coroutine(node: Node, frame: Frame) -> bool:
    """Whether it is a call by which synchronous code runs its first argument to the end."""
    return (
        type(node) is Call
        and may_run_coroutine(node, frame)
        and matches(calls.callee_path(node, frame), frame.catalog.runners)
    )


def may_run_coroutine(call: Call, frame: Frame) -> bool:
    """By its name, which depends on the tree alone."""
    return calls.original_name(call, frame) in vocabulary(frame.catalog).runners


def awaits_arguments(call: Call, frame: Frame) -> bool:
    """Whether awaiting a call awaits what it is given."""
    return matches(calls.callee_path(call, frame), frame.catalog.awaiters)


def waits_for_all(call: Call, frame: Frame) -> bool:
    """Whether a call waits for a collection of tasks or threads."""
    return calls.is_described(call, frame, frame.catalog.collectors)


def is_awaited_later(call: Call, frame: Frame) -> bool:
    """Whether a result is awaited: at once, through a variable, or gathered with others."""
    return frame.is_async and _comes_to_await([call], frame, {})


def _comes_to_await(starts: Iterable[Node], frame: Frame, asked: _Asked) -> bool:
    takers = _takers(frame)
    pending = [each for each in starts if each in takers]
    seen = set(pending)
    for node in pending:
        for taker in takers[node]:
            if taker is None:
                return True
            if taker not in seen and (type(taker) is not Call or _takes(taker, node, frame, asked)):
                seen.add(taker)
                pending.append(taker)
    return False


def _takers(frame: Frame) -> _Takers:
    """Backwards from each `await`, as if every call passed on what it is given."""

    def find() -> _Takers:
        found: _Takers = defaultdict(list, {each: [None] for each in _awaited_in(frame)})
        pending = list(found)
        for node in pending:
            for source in _sources(node, frame):
                pending += () if source in found else (source,)
                found[source].append(node)
        return found

    return frame.once(("takers", frame.node), find)


def _awaited_in(frame: Frame) -> Sequence[Node]:
    """A plain function leaves that to its caller."""
    body = frame.node.body
    if not frame.is_async:
        return (
            body if frame.function and frame.function.kind == "lambda" else frame.bindings.returned
        )
    values = [each.value for each in walk(body) if type(each) is Await]
    return values + [each.head for each in walk(body) if type(each) is Loop and each.is_async]


def _sources(node: Node, frame: Frame) -> Sequence[Node]:
    """Where the value of an expression, or one of its items, may come from."""
    known = frame.bindings
    match node:
        case Name():
            bound = (each.node for each in known.reaching(node.id, node.start)[0] if each.node)
            origins = (each.head if type(each) is Loop else each for each in bound)
            return [*origins, *known.added.get(node.id, ())]
        case Attribute():
            return [*known.attributes.get(spelling(node), ()), *known.added.get(spelling(node), ())]
        case Assign(value=value) | Keyword(value=value) if value:
            return [value]
        case Operation():
            return node.operands[:1] if node.operator == "index" else node.operands
        case Branch():
            return [*node.then, *node.orelse]
        case Loop():
            return node.body[-1:]
        case Call():
            table = receiver_of(node) if called_name(node) == "values" else None
            return [table] if table else node.arguments
    return ()


def _takes(call: Call, given: Node, frame: Frame, asked: _Asked) -> bool:
    """Whether awaiting a call, or its items, awaits one of its arguments."""
    if helper := calls.function_frame(call, frame):
        names = (name for name, passed in helper.passed.items() if _holds(passed, given))
        return is_splat(given, "*") or any(_awaits(helper, each, asked) for each in names)
    path = calls.callee_path(call, frame)
    if (spawn := spawn_called(path, frame)) and spawn.kind == "task":
        return True
    # What is spread into an awaited call is there to be gathered, whoever does that.
    is_regrouped = path in _COLLECTIONS or is_splat(given, "*") or given is receiver_of(call)
    return is_regrouped or awaits_arguments(call, frame) or waits_for_all(call, frame)


def _holds(passed: object, given: Node) -> bool:
    refs = passed.refs if isinstance(passed, Items) else [passed]
    return any(isinstance(each, Ref) and each.node is given for each in refs)


def _awaits(helper: Frame, parameter: str, asked: _Asked) -> bool:
    key = (helper.node, parameter)
    if key not in asked:
        asked[key] = False
        uses = [each for each in _takers(helper) if type(each) is Name and each.id == parameter]
        asked[key] = _comes_to_await(uses, helper, asked)
    return asked[key]

"""Code that blocks a loop at no cost to anybody, because it runs once or runs alone."""

from collections import defaultdict

from lint_retry.analysis.roles import words_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Constant,
    Function,
    Jump,
    Name,
    Node,
    Operation,
    called_name,
    ends_abruptly,
    runs_coroutine,
    spelling,
    walk,
)

_START_UP = {"lifespan", "startup", "init", "initialize", "initialise", "bootstrap"}
_SHARES_LOOP = {
    "create_task", "ensure_future", "TaskGroup", "start_soon", "add_signal_handler", "call_soon",
    "call_soon_threadsafe", "call_later", "run_forever", "serve", "serve_forever", "start_server",
    "Worker",
}  # fmt: skip
_ASKS_FOR_LOOP = {"get_running_loop", "is_running", "current_thread"}


def checks_for_loop(site: Ref) -> bool:
    """Whether a plain function asks if it is on a loop, as it does to block only when it is not."""
    function = site.frame.function
    if function is None or function.is_async:
        return False
    return site.frame.mentions(_ASKS_FOR_LOOP)


def is_cached(site: Ref) -> bool:
    """Whether a call is made once, to fill a cache or a lazy attribute."""
    frame = site.frame
    if frame.has_decorator("cache", "lru_cache", "cached_property"):
        return True
    kept = {*frame.bindings.globals, *frame.bindings.attributes}
    for node in (each for each in walk(frame.node.body) if isinstance(each, Branch)):
        if node in frame.node.body and node.end <= site.node.start and _returns_kept(node, kept):
            return True
        name, is_unset = _tested(node.test)
        guards = node.then if is_unset else _after_early_return(node, frame.node.body)
        if (
            name in kept
            and any(each.contains(site.node) for each in guards)
            and _assigns(name, guards)
        ):
            return True
    return False


def _returns_kept(branch: Branch, kept: set[str]) -> bool:
    """`if self.client is not None: return self.client`, whoever sets it."""
    match branch.then:
        case [Jump(kind="return", value=Name() | Attribute() as value)]:
            name = spelling(value)
            is_kept = name in kept or name.startswith(("self.", "cls."))
            return is_kept and any(
                _tested(each) == (name, False) for each in _conjuncts(branch.test)
            )
    return False


def _conjuncts(test: Node) -> list[Node]:
    if isinstance(test, Operation) and test.operator == "and":
        return [each for operand in test.operands for each in _conjuncts(operand)]
    return [test]


def _tested(test: Node) -> tuple[str, bool]:
    """The variable that a condition asks about, and whether it asks for it to be unset."""
    match test:
        case Operation(operator="is" | "is not", operands=[subject, Constant(value=None)]):
            return spelling(subject), test.operator == "is"
        case Operation(operator="not", operands=[Name() | Attribute() as subject]):
            return spelling(subject), True
    return spelling(test) if isinstance(test, Name | Attribute) else "", False


def _after_early_return(node: Branch, body: list[Node]) -> list[Node]:
    return body[body.index(node) + 1 :] if node in body and ends_abruptly(node.then) else []


def _assigns(name: str, block: list[Node]) -> bool:
    return any(isinstance(e, Assign) and spelling(e.targets[0]) == name for e in walk(block))


def has_loop_to_itself(frame: Frame) -> bool:
    """A start-up hook, a script's only coroutine, or one that only those await."""
    return frame.is_async and frame.node in frame.world.remember(
        ("quiet", frame.module), lambda: _quiet_coroutines(frame.module)
    )


def _quiet_coroutines(module: Frame) -> set[object]:
    coroutines = {f: f.function.name for f in module.descendants() if f.function and f.is_async}
    is_shared = module.world.has_term(module.source.path, *_SHARES_LOOP)
    run = set() if is_shared else _run_alone(module, {*coroutines.values()})
    roots = {last_name(spelling(each)) for each in run}
    # For each name, the coroutines that await it. None stands for any other use.
    users: dict[str, set[Frame | None]] = defaultdict(set)
    for frame in module.descendants():
        nodes = list(walk(frame.node.body))
        awaited = {getattr(each.value, "callee", None) for each in nodes if isinstance(each, Await)}
        for node in (e for e in nodes if isinstance(e, Name | Attribute) and e not in run):
            users[last_name(spelling(node))].add(frame if node in awaited else None)
    quiet = {each for each in coroutines if _is_hook(each)}
    while found := {
        each
        for each, name in coroutines.items()
        if each not in quiet and (name in roots or users[name]) and users[name] <= quiet
    }:
        quiet |= found
    return {each.node for each in quiet}


def _run_alone(module: Frame, coroutines: set[str]) -> set[Node]:
    """The mentions of a coroutine that hand it to `asyncio.run`, or to a helper around that."""
    return {
        mention
        for frame in module.descendants()
        for call in walk(frame.node.body)
        if isinstance(call, Call) and call.arguments and call not in module.node.body
        if last_name(spelling(mention := _function_in(call.arguments[0]))) in coroutines
        if _runs(call) or _is_runner(calls.function_frame(call, frame))
    }


def _function_in(argument: Node) -> Node:
    """`work`, from any of `work`, `work()` and `lambda: work()`."""
    inner = argument.body[0] if isinstance(argument, Function) else argument
    return inner.callee if isinstance(inner, Call) else inner


def _runs(node: Node) -> bool:
    return runs_coroutine(node) or (isinstance(node, Call) and called_name(node) == "async_to_sync")


def _is_runner(helper: Frame | None) -> bool:
    return helper is not None and any(map(_runs, walk(helper.node.body)))


def _is_hook(frame: Frame) -> bool:
    assert frame.function
    labels = [frame.function.name, *(frame.ref(each).text for each in frame.function.decorators)]
    return any(_START_UP.intersection(words_of(label)[:3]) for label in labels)

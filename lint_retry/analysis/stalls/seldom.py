"""Calls that seldom block a loop: they are made once, or only when no loop is running."""

from lint_retry.analysis.summaries.search import Search
from lint_retry.analysis.summaries.waits import Wait, waits_at
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, Table, path_of
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Parameter
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Constant,
    Function,
    Jump,
    Name,
    Node,
    Operation,
    conjuncts,
    ends_abruptly,
    spelling,
    walk,
)

_CACHE = Parameter(keyword="cache", position=1)


def why_seldom(site: Ref) -> str | None:
    if _is_cached(site):
        return "it fills a cache"
    return "the helper asks whether it is on a loop" if _checks_for_loop(site) else None


def regular_waits(world: World) -> Search[Wait]:
    """A summary keeps equal waits once, so one that is seldom made can hide another."""
    return world.remember(
        "regular waits",
        lambda: Search(waits_at, awaits=False, leaves=lambda _, point: not why_seldom(point.ref)),
    )


def _checks_for_loop(site: Ref) -> bool:
    """Whether a plain function asks if it is on a loop, as it does to block only when it is not."""
    frame, checks = site.frame, site.frame.catalog.loop_checks
    if frame.function is None or frame.is_async or not frame.mentions(last_names(checks)):
        return False
    return any(isinstance(e, Call) and calls.is_described(e, frame, checks) for e in frame.nodes())


def _is_cached(site: Ref) -> bool:
    """Whether a call is made once, to fill a cache or a lazy attribute."""
    frame = site.frame
    if frame.function and any(_keeps_result(each, frame) for each in frame.function.decorators):
        return True
    kept = {*frame.bindings.globals, *frame.bindings.attributes}
    for node in (each for each in walk(frame.node.body) if isinstance(each, Branch)):
        if node in frame.node.body and node.end <= site.node.start and _returns_kept(node, kept):
            return True
        for name, is_unset in map(_tested, conjuncts(node.test)):
            guards = node.then if is_unset else _after_early_return(node, frame.node.body)
            is_guarded = name in kept and any(each.contains(site.node) for each in guards)
            if is_guarded and _assigns(name, guards) and (is_unset or not conjuncts(node.test)[1:]):
                return True
    return False


def _keeps_result(decorator: Node, frame: Frame) -> bool:
    """`@cache`, or `@cached(cache)` and `@cachedmethod(lambda self: self.cache)` with no expiry."""
    scope = frame.parent
    assert scope
    function = decorator.callee if isinstance(decorator, Call) else decorator
    if not matches(path_of(scope.value(function)), frame.catalog.memoizers):
        return False
    given = calls.arguments(decorator, scope).get(_CACHE) if isinstance(decorator, Call) else None
    if given is None:
        return True
    cache = given.value
    match given.node:
        case Function(body=[Attribute(owner=Name(), name=name)]):
            cache = attribute(self_of(frame), name, frame)
    return isinstance(cache, Table | Known) or matches(path_of(cache), frame.catalog.lasting_caches)


def _returns_kept(branch: Branch, kept: set[str]) -> bool:
    """`if self.client is not None: return self.client`, whoever sets it."""
    match branch.then:
        case [Jump(kind="return", value=Name() | Attribute() as value)]:
            name = spelling(value)
            is_kept = name in kept or name.startswith(("self.", "cls."))
            return is_kept and any(
                _tested(each) == (name, False) for each in conjuncts(branch.test)
            )
    return False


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

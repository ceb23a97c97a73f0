"""Handing an enqueue to the hook that runs after the commit."""

from itertools import chain

from lint_retry.analysis.jobs.versions import is_at_least, locked_version
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.transactions.races import Race
from lint_retry.analysis.values.frames import Frame
from lint_retry.languages import layout
from lint_retry.model.finding import Edit, Fix
from lint_retry.model.tree import Attribute, Call, Loop, Name, Try, blocks_of, spelling, walk
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.names import written

_CHECK = "nothing in the transaction waits for the job, and that the tests commit"


def send_on_commit(race: Race) -> Fix | None:
    point = race.route[-1]
    call, frame = point.node, point.frame
    assert isinstance(call, Call)
    if not _stands_alone(race) or any(map(_is_guarded, race.route)):
        return None
    if frame.is_ruby:
        hook = _ruby_hook(frame) if not _may_change(race) else None
        edits = _around(call, frame, f"{hook} {{ ", " }") if hook else []
    else:
        edits = _on_commit(call, frame) if race.opening.database.name == "Django" else []
    return fix(frame, "send the job after the commit", edits, check=_CHECK)


def _stands_alone(race: Race) -> bool:
    """Whether it is a statement, whose result goes nowhere."""
    point = race.route[-1]
    body = point.frame.node.body
    blocks = [body, *(block for node in walk(body) for block in blocks_of(node))]
    uses = (each.step.use for each in reversed(race.route))
    is_dropped = next((each for each in uses if each != "returned"), "dropped") == "dropped"
    is_statement = any(point.node in each for each in blocks)
    return is_dropped and is_statement and not point.is_awaited


def _is_guarded(point: Point) -> bool:
    tries = (
        each for each in walk(point.frame.node.body) if isinstance(each, Try) and each.handlers
    )
    return any(node.contains(point.node) for each in tries for node in each.body)


def _may_change(race: Race) -> bool:
    """Whether a block would see another value of a variable that the enqueue reads now."""
    point = race.route[-1]
    bindings, loop = point.frame.bindings, point.step.context.loop
    read = {spelling(each) for each in walk([point.node]) if isinstance(each, Name | Attribute)}
    starts = [[each.start for each in bindings.names.get(name, ())] for name in read]
    stores = [each.start for name in read for each in bindings.attributes.get(name, ())]
    if isinstance(loop, Loop) or any(each > point.node.end for each in chain(stores, *starts)):
        return True
    # Each turn of a block has its own variables, but shares those from outside and the object's.
    if loop and any(each and each[0] < loop.start < each[-1] for each in starts):
        return True
    is_repeated = any(each.step.context.loop for each in race.route)
    return is_repeated and any(each.startswith("self.@") for each in read)


def _ruby_hook(frame: Frame) -> str | None:
    if is_at_least("activerecord", (7, 2), frame):
        return "ActiveRecord.after_all_transactions_commit"
    has_gem = locked_version("after_commit_everywhere", frame)
    return "AfterCommitEverywhere.after_commit" if has_gem else None


def _around(call: Call, frame: Frame, before: str, after: str) -> list[Edit]:
    source = frame.source
    return [layout.insert(source, call.start, before), layout.insert(source, call.end, after)]


def _on_commit(call: Call, frame: Frame) -> list[Edit]:
    """`partial` takes the arguments' values now, where a lambda would take them at the commit."""
    source = frame.source
    bracket = call.callee.end
    is_bare_generator = any(each.start == bracket for each in call.arguments)
    if source.text[bracket] != "(" or is_bare_generator:
        return []
    transaction, imports = written("django.db.transaction", frame)
    bind, more = written("functools.partial", frame)
    comma = "," if source.text[bracket + 1].isspace() else ", " * bool(call.arguments)
    return [
        *more,
        *imports,
        *_around(call, frame, f"{transaction}.on_commit({bind}(", ")"),
        layout.replace(source, bracket, bracket + 1, comma),
    ]

"""The fix that makes a release happen on every path."""

import sys
from collections.abc import Sequence
from itertools import pairwise

from lint_retry.analysis.mentions import Mention, parent_of
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of
from lint_retry.languages import layout
from lint_retry.languages.ruby import edits as ruby
from lint_retry.model.finding import Fix
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Function,
    Handler,
    Import,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    With,
    Yield,
    called_name,
    receiver_of,
    spelling,
    walk,
)
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.callers import mentions_of
from lint_retry.rules.fixes.shapes import (
    block_of,
    holders_of,
    is_inert,
    with_its_await,
)


def always_release(hold: Hold, releases: Sequence[Node]) -> Fix | None:
    frame, call, source = hold.site.frame, hold.site.node, hold.site.frame.source
    if not isinstance(call, Call):
        return None
    acquire = with_its_await(call, frame)
    block, others = block_of(acquire, frame), _releases(hold, releases)
    later = block[block.index(acquire) + 1 :] if block else ()
    release = next((each for each in later if each in others), None)
    if release is None or not (inside := later[: later.index(release)]):
        return None
    early = [each for each in others if acquire.end <= each.start < release.start]
    elsewhere = [each for each in others if each is not release and each not in early]
    if not all(layout.has_own_lines(source, each) for each in (acquire, release, *early)):
        return None
    if any(spelling(each) == spelling(call) for each in walk(inside, into_definitions=True)):
        return None
    if not all(_can_go(each, acquire, frame) for each in early) or _may_follow(
        elsewhere, inside, frame
    ):
        return None
    if frame.is_ruby:
        message, edits = "unlock in `ensure`", ruby.guard(source, acquire, release, early)
    else:
        from lint_retry.languages.python import edits as python

        lock = hold.lock.ref.text if _is_what_with_does(hold, acquire, release) else None
        message = "hold the lock with `with`" if lock else "release in `finally`"
        edits = python.guard(source, acquire, release, early, lock)
    return fix(frame, message, edits, check=_check(hold, inside, early, block[-1] is release))


def _releases(hold: Hold, known: Sequence[Node]) -> list[Node]:
    """Also those in a callback, and the method itself where it is handed on."""
    frame, names = hold.site.frame, set(map(spelling, known))
    nodes = list(walk(frame.node.body, into_definitions=True))
    made = [each for each in nodes if isinstance(each, Call) and spelling(each) in names]
    callees = {each.callee for each in made}
    named = [
        e for e in nodes if isinstance(e, Attribute) and spelling(e) in names and e not in callees
    ]
    return [*(with_its_await(each, frame) for each in made), *named]


def _can_go(release: Node, acquire: Node, frame: Frame) -> bool:
    """An early release can go only if the function leaves at once, and runs no code as it does."""
    block = block_of(release, frame)
    following = block[block.index(release) + 1 :][:1] if block else ()
    path = [release, *(each for each in holders_of(release, frame) if each.start > acquire.start)]
    if not following or not all(_is_left_at_once(*each) for each in pairwise(path)):
        return False
    if isinstance(leaving := following[0], Raise):
        error = leaving.error
        is_library = (
            isinstance(error, Call) and calls.callee_path(error, frame) in frame.catalog.bases
        )
        parts = error.arguments if isinstance(error, Call) and is_library else [error]
        return all(_runs_nothing(each, frame) for each in (*parts, *leaving.rest))
    is_return = isinstance(leaving, Jump) and leaving.kind == "return"
    return is_return and all(_runs_nothing(each, frame) for each in leaving.children())


def _runs_nothing(node: Node | None, frame: Frame) -> bool:
    """Not even a `__repr__` or a `to_s`, which may take the lock."""
    parts = walk(filter(None, [node]))
    is_shown = any(type(e) is Call or getattr(e, "operator", "") == "format" for e in parts)
    return is_inert(node, frame) and not is_shown


def _is_left_at_once(inner: Node, outer: Node) -> bool:
    if isinstance(outer, Try):
        return isinstance(inner, Handler) and not outer.final
    return isinstance(outer, Branch | Loop | Handler | Operation)


def _may_follow(releases: Sequence[Node], inside: Sequence[Node], frame: Frame) -> bool:
    """Whether one of these may run after an error or a jump has left `inside`."""
    if not releases:
        return False
    jumps = any(isinstance(each, Jump) and each.kind != "return" for each in walk(inside))
    is_guarded = any(isinstance(e, Try | With | Call) for e in holders_of(inside[0], frame))
    is_deferred = any(isinstance(e, Function) for each in releases for e in holders_of(each, frame))
    return jumps or is_guarded or is_deferred or not all(block_of(each, frame) for each in releases)


def _is_what_with_does(hold: Hold, acquire: Node, release: Node) -> bool:
    """Other libraries' locks may have no `with`, or one that raises where `acquire` does not."""
    call, lock = hold.site.node, hold.lock
    assert isinstance(call, Call)
    is_standard = path_of(lock.ref.value).partition(".")[0] in sys.stdlib_module_names
    is_plain = not (call.arguments or (isinstance(release, Call) and release.arguments))
    is_awaited_if_async = isinstance(acquire, Await) == (lock.kind.blocks == "task")
    return is_standard and is_plain and is_awaited_if_async and lock.ref.node is receiver_of(call)


def _check(hold: Hold, inside: Sequence[Node], early: Sequence[Node], is_last: bool) -> str | None:
    frame, call, lock = hold.site.frame, hold.site.node, hold.lock
    assert isinstance(call, Call)
    name = spelling(lock.ref.node)
    is_direct = lock.is_catalogued and lock.taken_by == hold.site
    if not is_direct or lock.kind.is_external or lock.kind.is_counting or call.arguments:
        return "the lock is always held by then, and may be released after an error"
    nodes = list(walk(inside, into_definitions=True))
    exits = sum(isinstance(each, Jump | Yield) for each in nodes)
    uses = sum(isinstance(each, Name | Attribute) and spelling(each) == name for each in nodes)
    left_at_once = sum(
        isinstance(b[b.index(e) + 1], Jump) for e in early if (b := block_of(e, frame))
    )
    if exits > left_at_once or uses > len(early):
        return "no path means to keep the lock"
    if frame.is_ruby and is_last:
        return "nothing uses the value of the unlocking call"
    word = name.rpartition(".")[2]
    is_plain = isinstance(lock.ref.node, Name | Attribute) and lock.made_at is not None
    if not (is_plain and all(_is_balanced(each, hold) for each in mentions_of(word, frame))):
        return "no other code releases the lock after an error"
    return None


def _is_balanced(mention: Mention, hold: Hold) -> bool:
    """Whether this use of a lock's name can release only what its own function has acquired."""
    ref, user = mention[0], parent_of(mention)
    if isinstance(user, With | Assign):
        return ref.node is not getattr(user, "value", None)
    call = mention[2].node if mention[2:] else None
    if not (isinstance(user, Attribute) and isinstance(call, Call) and call.callee is user):
        return not isinstance(ref.node, Name | Attribute | Import)
    kind = hold.lock.kind
    return user.name not in kind.release or any(
        isinstance(each, Call)
        and called_name(each) in kind.acquire
        and each.start < call.start
        and spelling(receiver_of(each)) == spelling(ref.node)
        for each in walk(ref.frame.node.body)
    )

"""The fix that makes a release happen on every path."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.effort import Effort, effort
from lint_retry.analysis.scopes.kinds import Hold
from lint_retry.languages import layout
from lint_retry.languages.python import edits as python
from lint_retry.languages.ruby import edits as ruby
from lint_retry.model.finding import Edit, Fix
from lint_retry.model.tree import Await, Call, Jump, Node, Raise, blocks_of, receiver_of, walk
from lint_retry.rules.fixes.building import fix


def always_release(hold: Hold, releases: list[Node]) -> Fix | None:
    frame, call = hold.site.frame, hold.site.node
    source = frame.source
    blocks = [frame.node.body, *(b for node in walk(frame.node.body) for b in blocks_of(node))]
    block, first = next(_statements(call, blocks), ((), 0))
    last = next((i for r in releases for _, i in _statements(r, [block]) if i > first + 1), None)
    if last is None or not isinstance(call, Call):
        return None
    acquire, inside, release = block[first], block[first + 1 : last], block[last]
    early = [each for each in releases if any(node.contains(each) for node in inside)]
    removals = [_remove_early(each, blocks, hold) for each in early]
    if None in removals or not all(
        layout.has_own_lines(source, each) for each in (acquire, release)
    ):
        return None
    if frame.is_ruby:
        edits, message = ruby.guard(source, acquire, inside, release), "unlock in `ensure`"
    else:
        is_plain = not call.arguments and hold.lock.ref.node is receiver_of(call)
        edits = python.guard(
            source, acquire, inside, release, hold.lock.ref.text if is_plain else None
        )
        message = "hold the lock with `with`" if is_plain else "release in `finally`"
    removed = [each for each in removals if each]
    kept = [e for e in edits if not any(r.span.start < e.span.start < r.span.end for r in removed)]
    return fix(message, [*kept, *removed], is_complete=True)


def _statements(
    call: Node, blocks: Sequence[Sequence[Node]]
) -> Iterator[tuple[Sequence[Node], int]]:
    """The block and index at which a call is a statement by itself."""
    for block in blocks:
        for index, node in enumerate(block):
            if node is call or (isinstance(node, Await) and node.value is call):
                yield block, index


def _remove_early(release: Node, blocks: Sequence[Sequence[Node]], hold: Hold) -> Edit | None:
    """An earlier release can go only if the function leaves straight after it."""
    source = hold.site.frame.source
    for block, index in _statements(release, blocks):
        following = block[index + 1 : index + 2]
        leaves = any(
            isinstance(e, Raise) or (isinstance(e, Jump) and e.kind == "return") for e in following
        )
        is_quick = effort(following, hold.site.frame) is Effort.NONE
        if leaves and is_quick and layout.has_own_lines(source, block[index]):
            return layout.remove_statement(source, block[index])
    return None

"""The jobs that can run before the transaction that sends them has committed."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from math import inf

from msgspec import Struct

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.solver import preceding, steps_of
from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.graph.wrapping import block_calls
from lint_retry.analysis.scopes.kinds import CommitHook, Transaction, of_kind
from lint_retry.analysis.scopes.paths import MANAGERS, regions
from lint_retry.analysis.scopes.points import Point, Regions
from lint_retry.analysis.summaries.search import Reached, Search
from lint_retry.analysis.transactions.databases import may_read, reads_in, sure_work_of
from lint_retry.analysis.transactions.deferrals import doubts_of_deferral
from lint_retry.analysis.transactions.guards import is_chosen_against, is_only_outside
from lint_retry.analysis.transactions.hooks import Hooked, saved_in_transaction
from lint_retry.analysis.transactions.needs import Needs
from lint_retry.analysis.transactions.openings import Opening, is_commit, openings_in
from lint_retry.analysis.transactions.records import Records, owners_of
from lint_retry.analysis.transactions.sends import Send, send_of, senders
from lint_retry.analysis.transactions.states import watched_fields
from lint_retry.analysis.transactions.writes import Writes, Written
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Generator, Known, Ref, Type
from lint_retry.analysis.values.models import is_model
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import Assign, Call, Jump, Name, Raise, With, called_name, walk


class Race(Struct, frozen=True, eq=False):
    opening: Opening
    route: list[Point]
    """From the transaction down to the enqueue."""
    send: Send
    written: Written | None
    read: Ref | None
    """The job's query or, for an update, its use of a field."""
    saved_at: Ref | None
    """What opens the transaction of a signal's receiver."""
    doubts: list[str]


def races_in(module: Frame, paths: Mapping[Frame, Regions]) -> Iterator[Race]:
    if not senders(module):
        return
    search = Search(_enqueues)
    for opening in openings_in(module, paths):
        for reached in (each for point in opening.points for each in search.at(point)):
            is_put_off = of_kind(CommitHook, reached.scopes) or any(map(_is_kept, reached.points()))
            if not is_put_off and (race := _judged(opening, reached)):
                yield race


def _enqueues(point: Point) -> list[Call]:
    node = point.step.node
    return [node] if isinstance(node, Call) and send_of(node, point.frame) else []


def _is_kept(point: Point) -> bool:
    """Whether it is in a block that a method of the project may put aside, to run later."""
    frame = point.frame
    for call in (each.node for each in regions(frame).points) if frame.is_ruby else ():
        if isinstance(call, Call) and call.block and call.block.contains(point.node):
            is_own = frame.world.files_where("runs-block", called_name(call))
            inner = calls.called_frame(call, frame) if is_own else None
            if inner and inner.function:
                names = [each.name for each in inner.function.parameters if each.kind == "&"]
                runs = block_calls(inner.function)
                uses = (e for e in walk(inner.node.body) if isinstance(e, Name) and e.id in names)
                if not runs or any(all(not run.contains(e) for run in runs) for e in uses):
                    return True
    return False


def _judged(opening: Opening, reached: Reached[Call]) -> Race | None:
    database, hooked, route = opening.database, opening.hooked, list(reached.points())
    records, frames = Records(database), [route[0].frame]
    for above, point in pairwise(route):
        frames.append(records.enter(frames[-1].ref(above.step.node), point.frame))
    send = send_of(reached.what, frames[-1])
    if send is None or send.is_delayed:
        return None
    if (doubts := doubts_of_deferral(send, frames[0])) is None:
        return None

    # A callee that has a transaction of its own is reported itself, for what that one writes.
    depth = next((at for at, each in enumerate(route) if at and _has_its_own(each)), len(route))
    given = {each for ref in send.arguments for each in records.of(ref)}
    writes = Writes(records, database, stores_write=opening.is_implicit)
    saved = {each for record in (hooked.records if hooked else ()) for each in records.of(record)}
    if hooked and hooked.hook.change:
        writes.add(saved, _written_by(hooked, route, database))
    for places in _run_before(opening, route, frames)[:depth]:
        writes.look_at(places, given)
    keyed = records.with_keys(given)
    changes = writes.among(given | keyed)
    is_by_sender = hooked is not None and bool(hooked.hook.saved_by)
    job = send.frame
    needs = Needs(send, job, database) if job else None
    # Any other attribute, such as an owner's key, leads a job to a row whose table it reads.
    near = writes.among(owners_of(given)) if not changes else []
    if sought := [each for each in near if needs and each.model and needs.reads_table(each.model)]:
        changes = sought
    elif not changes:
        is_unrelated = is_by_sender and saved.isdisjoint(each[:-1] for each in given)
        if opening.is_implicit or is_unrelated or depth < len(route):
            return None
        doubts.append("the job is given no record that the transaction is seen to write")
    elif not (send.sender.loads_records or writes.among(keyed)):
        doubts.append("the record travels with the job, which need not load it")

    is_loaded = send.sender.loads_records and writes.among(given)
    query = next(reads_in(job, database), None) if job and not is_loaded else None
    if not (is_loaded or query):
        is_literal = all(isinstance(each.value, Known) for each in send.arguments)
        if is_literal or not send.sender.loads_records:
            return None
        doubts.append("the job is not seen to read the database")

    written, read = next(iter(changes), None), query.ref if query else None
    if written and not written.is_new:
        # What a hook is handed may have been changed before.
        changes = changes if hooked else list(map(writes.narrowed, changes))
        # Mail takes an address from any record, which says nothing of what has changed.
        reads = (
            (each, needs.read_of(each))
            for each in changes
            if needs and (each.fields or not send.sender.is_mail)
        )
        if needed := next((pair for pair in reads if pair[1]), None):
            written, read = needed
        else:
            doubts.append("the job is not seen to read a field that has changed")
        if needs and needs.waits_for_commit(query):
            doubts.append("the job locks the row, and so waits for the commit")
    if job and read and all(e.frame.node is not read.frame.node for e in sure_work_of(job)):
        doubts.append("only one of several callees of the job is seen to read it")
    is_sought = query is not None and read == query.ref  # As by `get(pk=key, is_paid=True)`.
    may_be_missed = written and (written.is_new or written.fields is None or is_sought)
    if may_be_missed and needs and needs.retries_if_missing(query):
        doubts.append("the job retries when it does not find the row")
    if send.delay:
        doubts.append("its short delay may be meant to outlast the transaction")
    if _always_rolls_back(opening):
        doubts.append("the transaction always rolls back")

    saved_at, changed = None, list[Type]()
    if hooked and is_by_sender:
        if not (saved_at := saved_in_transaction(hooked, database)):
            doubts.append("its sender is not seen to be saved in a transaction")
        changed = [hooked.model, *writes.models()] if hooked.model else []
    elif written and written.model and not (written.is_new or written.fields or is_loaded):
        is_plain_save = written.site != opening.site and is_model(written.model, database)
        changed = [written.model] * is_plain_save
    if job and changed and not (sought or any(may_read(each, job, database) for each in changed)):
        doubts.append("the job is not seen to read a model that has changed")
    if is_chosen_against(route, frames, database):
        doubts.append("an argument that the caller passes may choose another branch")
    if is_only_outside(route, database):
        doubts.append("the code first asks whether a transaction is open")
    doubts += reached.doubts()
    return Race(opening, route, send, written, read, saved_at, doubts)


def _written_by(hooked: Hooked, route: list[Point], database: Database) -> Written:
    """A callback that asks whether a field has changed is there for that change."""
    below = (node for each in route[1:] for node in each.frame.node.body)
    watched = watched_fields([hooked.site.node, hooked.code, *below], database)
    fields = frozenset(hooked.hook.fields or watched)
    return Written(hooked.site, hooked.has_new_record(route[0]), fields or None, hooked.model)


def _always_rolls_back(opening: Opening) -> bool:
    site, frame = opening.site.node, opening.site.frame
    blocks = [e.body for e in walk(frame.node.body) if isinstance(e, With) and e.manager is site]
    if isinstance(site, Call) and site.block and not opening.hooked:
        blocks.append(site.block.body)
    raising = (body for body in blocks if body and isinstance(body[-1], Raise))
    return any(not any(isinstance(each, Jump) for each in walk(body)) for body in raising)


def _has_its_own(point: Point) -> bool:
    return bool(of_kind(Transaction, point.scopes + MANAGERS.opened_for_whole(point.frame)))


def _run_before(opening: Opening, route: list[Point], frames: list[Frame]) -> list[list[Place]]:
    """For each function on the route, what has run in it since the transaction began."""
    database, world = opening.database, frames[0].world
    key = ("commits", database.name)
    commits = world.remember(key, lambda: Search(partial(_commits, database)))
    found: list[list[Place]] = []
    for point, frame in zip(route, frames, strict=True):
        body = frame.node.body
        own = opening.points if point is route[0] else regions(point.frame).points
        earlier = preceding(point.step, steps_of(body, point.frame), point.frame)
        # What is assigned before the transaction begins is saved in it all the same.
        first = inf if opening.is_implicit else own[0].step.rank
        steps = [each for each in earlier if each.rank <= first or isinstance(each.node, Assign)]
        ends = {each.step for each in own if database.commits and commits.at(each)}
        ends.update(e for e in steps if database.commits and _ends_block(e, point.frame, commits))
        last = next((at for at, each in enumerate(steps) if each in ends), None)
        found = found if last is None else [[] for _ in found]
        found.append([Place(each, frame, body) for each in reversed(steps[:last])])
    return found


def _ends_block(step: Step, frame: Frame, commits: Search[bool]) -> bool:
    """Whether it leaves a `with` whose manager commits."""
    if step.kind != "leave" or not isinstance(step.node, With):
        return False
    manager = frame.ref(step.node.manager)
    value = manager.value
    leaving = calls.special_method(value, frame, "__exit__", "__aexit__")
    code = value.frame if isinstance(value, Generator) else leaving
    return bool(
        of_kind(Transaction, MANAGERS.opened_by(manager)) or (code and commits.within(code))
    )


def _commits(database: Database, point: Point) -> list[bool]:
    return [True] if is_commit(database, point) else []

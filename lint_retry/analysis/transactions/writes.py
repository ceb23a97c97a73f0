"""What a transaction has written by the time that it sends a job."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.graph.edges import Edge
from lint_retry.analysis.graph.places import Place, reach
from lint_retry.analysis.transactions.databases import builds, models_in, write_entry, write_of
from lint_retry.analysis.transactions.records import Identity, Records
from lint_retry.analysis.transactions.states import state_fields
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Arguments, Instance, Known, Ref, Super, Type, members
from lint_retry.catalog.schema import Database, Parameter, Write
from lint_retry.model.tree import Assign, Attribute, Call, receiver_of


class Written(Struct, frozen=True):
    site: Ref
    is_new: bool = False
    fields: frozenset[str] | None = None
    """The names by which its change can be read. None if it may change any field."""
    model: Type | None = None


class Writes:
    def __init__(self, records: Records, database: Database, *, stores_write: bool) -> None:
        """`stores_write` says whether assigning to an attribute writes its record."""
        self._found: dict[Written, set[Identity]] = defaultdict(set)
        self._assigned: dict[Identity, set[str]] = defaultdict(set)
        self._records = records
        self._database = database
        self._stores_write = stores_write

    def add(self, identities: set[Identity], written: Written) -> None:
        if any(builds(each, self._database) for each in _makers(identities)):
            written = replace(written, is_new=True)
        self._found[written] |= identities

    def among(self, wanted: set[Identity]) -> list[Written]:
        """The writes of these. That of a new row says most, and comes first."""
        found = (written for written, identities in self._found.items() if identities & wanted)
        return sorted(found, key=lambda each: (not each.is_new, each.fields is None))

    def models(self) -> list[Type]:
        """Those that a write names."""
        sites = (each.site for each in self._found)
        return [owner for e in sites for _, owner in models_in(e.node, e.frame, self._database)]

    def narrowed(self, written: Written) -> Written:
        """A plain save changes what was assigned, unless a form has filled the record too."""
        identities = self._found[written]
        assigned = frozenset(name for each in identities for name in self._assigned.get(each, ()))
        call, frame = written.site.node, written.site.frame
        if written.fields or not assigned or not isinstance(call, Call) or call.arguments:
            return written
        others = (e for e in _makers(identities) if e != frame.ref(call))
        is_filled = any(
            isinstance(e.node, Call) and write_entry(e.node, e.frame, self._database)
            for e in others
        )
        return written if is_filled else replace(written, fields=assigned)

    def look_at(self, places: list[Place], wanted: set[Identity]) -> None:
        """Notes the writes at these places, and below the calls that have to do with `wanted`."""
        roots = {each[0] for each in wanted}

        def follows(place: Place, edge: Edge) -> tuple[object] | None:
            if not edge.runs_here:
                return None
            top = list(place.outwards())[-1]
            is_related = top.ref in roots or any(e[0] in roots for e in self._handed(place))
            return (top.node,) if is_related else None

        stores = []
        for place in reach(places, follows):
            if place.step.kind in ("run", "enter") and isinstance(place.node, Call):
                self._note_call(place.node, self._records.frame_at(place))
            elif isinstance(place.node, Assign) and place.step.kind == "run":
                stores.append((place.node, place))
        for store, place in stores:
            self._note_store(store, place)

    def _handed(self, place: Place) -> Iterator[Identity]:
        call, frame = place.node, self._records.frame_at(place)
        assert isinstance(call, Call)
        yield from self._records.of_receiver(call, frame)
        yield from (each for node in call.arguments for each in self._records.of(frame.ref(node)))

    def _note_call(self, call: Call, frame: Frame) -> None:
        site, records = frame.ref(call), self._records
        if (write := write_of(call, frame, self._database)) is None:
            if fields := state_fields(call, frame, self._database):
                self.add(records.of_receiver(call, frame), Written(site, fields=fields))
            return
        identities: set[Identity] = {(site,)}
        passed = calls.arguments(call, frame)
        if write.record == "receiver":
            identities |= records.of_receiver(call, frame)
        elif isinstance(write.record, Parameter) and (given := passed.get(write.record)):
            identities |= records.of(given)
        owner = frame.value(receiver_of(call)) if write.record == "receiver" else None
        record = owner.instance if isinstance(owner, Super) else owner
        named = (each for _, each in models_in(call, frame, self._database))
        model = record.type if isinstance(record, Instance) else next(named, None)
        is_new = write.change == "creates"
        self.add(identities, Written(site, is_new, _fields(write, passed), model))

    def _note_store(self, store: Assign, place: Place) -> None:
        """`self.order = order` and `result.order = order` give a record another name."""
        records = self._records
        frame = records.frame_at(place)
        for target in (each for each in store.targets if isinstance(each, Attribute)):
            name, owners = target.name.removeprefix("@"), records.of(frame.ref(target.owner))
            for known in self.among(records.of(frame.ref(store.value or target))):
                results = {(records.frame_at(e).ref(e.node), name) for e in place.outwards()}
                self._found[known] |= records.of(frame.ref(target)) | results
            for owner in owners if name == target.name else ():
                self._assigned[owner].add(name)
            if self._stores_write:
                self.add(owners, Written(frame.ref(store), fields=frozenset([name])))


def _makers(identities: set[Identity]) -> Iterator[Ref]:
    return (first for first, *rest in identities if isinstance(first, Ref) and not rest)


def _fields(write: Write, passed: Arguments) -> frozenset[str] | None:
    if write.fields == "keywords":
        is_whole = not (passed.is_open or passed.positional)
        return frozenset(passed.keywords) if is_whole else None
    given = write.fields and passed.get(write.fields)
    values = [each.value for each in members(given)] if given else []
    names = [str(each.value) for each in values if isinstance(each, Known) and each.value]
    return frozenset(names) if names and len(names) == len(values) else None

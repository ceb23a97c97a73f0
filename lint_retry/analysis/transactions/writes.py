"""What a transaction has written by the time that it sends a job."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lint_retry.analysis.graph.edges import Edge
from lint_retry.analysis.graph.places import Place, reach
from lint_retry.analysis.transactions.databases import builds, models_in, write_of
from lint_retry.analysis.transactions.records import Identity, Records
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, Type
from lint_retry.catalog.schema import Database, Parameter
from lint_retry.model.tree import Assign, Attribute, Call


@dataclass(frozen=True, slots=True)
class Written:
    site: Ref
    is_new: bool


class Writes:
    def __init__(self, records: Records, database: Database, *, stores_write: bool) -> None:
        """`stores_write` says whether assigning to an attribute writes its record."""
        self._found: dict[Identity, Written] = {}
        self._records = records
        self._database = database
        self._stores_write = stores_write
        self._frames: dict[Place, Frame] = {}

    def add(self, identities: Iterable[Identity], site: Ref, *, is_new: bool) -> None:
        identities = list(identities)
        made = (each[0] for each in identities if len(each) == 1)
        is_new = is_new or any(isinstance(e, Ref) and builds(e, self._database) for e in made)
        for each in identities:
            if each not in self._found or is_new > self._found[each].is_new:
                self._found[each] = Written(site, is_new)

    def among(self, wanted: set[Identity]) -> Written | None:
        """The write of one of these. That of a new row says most."""
        found = [written for identity, written in self._found.items() if identity in wanted]
        return max(found, key=lambda each: each.is_new, default=None)

    def models(self) -> list[Type]:
        """Those that a write names."""
        sites = dict.fromkeys(each.site for each in self._found.values())
        return [owner for e in sites for _, owner in models_in(e.node, e.frame, self._database)]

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
                self._note_call(place.node, self._frame(place))
            elif isinstance(place.node, Assign) and place.step.kind == "run":
                stores.append((place.node, place))
        for store, place in stores:
            self._note_store(store, place)

    def _frame(self, place: Place) -> Frame:
        if (caller := place.caller) is None:
            return place.frame
        if caller not in self._frames or self._frames[caller].node is not place.frame.node:
            call = self._frame(caller).ref(caller.node)
            self._frames[caller] = self._records.enter(call, place.frame)
        return self._frames[caller]

    def _handed(self, place: Place) -> Iterator[Identity]:
        call, frame = place.node, self._frame(place)
        assert isinstance(call, Call)
        yield from self._records.of_receiver(call, frame)
        yield from (each for node in call.arguments for each in self._records.of(frame.ref(node)))

    def _note_call(self, call: Call, frame: Frame) -> None:
        if (write := write_of(call, frame, self._database)) is None:
            return
        site, records = frame.ref(call), self._records
        identities: set[Identity] = {(site,)}
        if write.record == "receiver":
            identities |= records.of_receiver(call, frame)
        elif isinstance(write.record, Parameter):
            given = calls.arguments(call, frame).get(write.record)
            identities |= records.of(given) if given else set()
        self.add(identities, site, is_new=write.change == "creates")

    def _note_store(self, store: Assign, place: Place) -> None:
        """`self.order = order` and `result.order = order` give a record another name."""
        frame, records = self._frame(place), self._records
        for target in (each for each in store.targets if isinstance(each, Attribute)):
            values = records.of(frame.ref(store.value or target))
            if known := self.among(values):
                name = target.name.removeprefix("@")
                results = [(self._frame(e).ref(e.node), name) for e in place.outwards()]
                self.add(
                    [*records.of(frame.ref(target)), *results], known.site, is_new=known.is_new
                )
            if self._stores_write:
                self.add(records.of(frame.ref(target.owner)), frame.ref(store), is_new=False)

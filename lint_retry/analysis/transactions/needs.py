"""What a job needs of the row that it loads, and whether it is ready not to find it."""

from collections.abc import Iterator
from itertools import chain

from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.jobs.active_job import handlers_of
from lint_retry.analysis.jobs.job import Job, Mode, Policy
from lint_retry.analysis.jobs.policies import declared_policy
from lint_retry.analysis.roles import Role, guessed_role
from lint_retry.analysis.summaries.exits import exits
from lint_retry.analysis.transactions.databases import (
    is_read,
    models_in,
    sure_work_of,
    work_of,
    write_of,
)
from lint_retry.analysis.transactions.records import Identity, Records
from lint_retry.analysis.transactions.sends import Send
from lint_retry.analysis.transactions.writes import Written
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.errors import ErrorClass, classes_caught
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, Type
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Handler,
    Keyword,
    Node,
    called_name,
    receiver_of,
    walk,
)


class Needs:
    def __init__(self, send: Send, job: Frame, database: Database) -> None:
        self._send, self._job, self._database = send, job, database

    def read_of(self, written: Written) -> Ref | None:
        """Where the job reads a field that has changed or, if any may have, works with one."""
        uses = self._uses_of_row(written.model)
        if written.fields is None:
            return next((each for each in uses if not _is_only_told(each)), None)
        wanted = set(map(_field, written.fields))
        named = (ref for name, ref in self._names() if name in wanted)
        is_possible = any(each.stores_all for each in self._database.writes)
        stored = filter(self._stores_all, uses) if is_possible else ()
        return next(chain(named, stored), None)

    def reads_table(self, model: Type) -> bool:
        """By a query of the model, or by the name that other models have for it by default."""
        database, name = self._database, last_name(model.name).lower()
        reads = (e for e in sure_work_of(self._job) if is_read(e.node, e.frame, database))
        queried = (owner for e in reads for _, owner in models_in(e.node, e.frame, database))
        links = {name, f"{name}s", f"{name}es", f"{name[:-1]}ies", f"{name}set"}
        return any(each in ancestors(model) for each in queried) or any(
            each.replace("_", "") in links for each, _ in self._names()
        )

    def _stores_all(self, use: Ref) -> bool:
        """Saving a row whole puts the old value of every field back."""
        frame = use.frame
        made = (e for e in walk(frame.node.body) if isinstance(e, Call) and e.callee is use.node)
        writes = (write_of(each, frame, self._database) for each in made if not each.arguments)
        return any(each and each.stores_all for each in writes)

    def _names(self) -> list[tuple[str, Ref]]:
        """The attributes that it reads, and the names that its queries are given."""
        key = ("names read", self._job, self._database.name)
        return self._job.world.remember(key, lambda: list(self._find_names()))

    def _find_names(self) -> Iterator[tuple[str, Ref]]:
        for place in self._functions():
            frame = place.frame
            for node in _loads(place):
                if isinstance(node, Attribute):
                    yield _field(node.name), frame.ref(node)
                elif isinstance(node, Call) and is_read(node, frame, self._database):
                    yield from ((_field(each), frame.ref(node)) for each in _words(node))

    def _uses_of_row(self, model: Type | None) -> Iterator[Ref]:
        database, records = self._database, Records(self._database)
        others = database.keys + database.same + database.queries + database.finds
        for place in self._functions():
            frame, queries = records.frame_at(place), set[Node]()
            for node in _loads(place):
                if isinstance(node, Call) and is_read(node, frame, database):
                    queries.add(node.callee)  # The `count` of `filter(...).count()` is no field.
                elif type(node) is Attribute and not (node in queries or node.name in others):
                    rows = filter(self._is_loaded, records.of(frame.ref(node.owner)))
                    if not all(self._is_another(each[0], model, records) for each in rows):
                        yield frame.ref(node)

    def _is_loaded(self, identity: Identity) -> bool:
        origin, *names = identity
        if isinstance(origin, Ref):
            return is_read(origin.node, origin.frame, self._database)
        is_given = any(each in self._job.parameter_names for each in names[:1])
        return self._send.sender.loads_records and origin is self._job.node and is_given

    def _is_another(self, origin: object, model: Type | None, records: Records) -> bool:
        """Whether a query goes on from a row that the job has loaded, to another model's."""
        if not (isinstance(origin, Ref) and isinstance(query := origin.node, Call)):
            return False
        queried = [each for _, each in models_in(query, origin.frame, self._database)]
        if not queried or (model and any(each in ancestors(model) for each in queried)):
            return False
        given = (each.value for each in walk([query]) if isinstance(each, Keyword))
        rows = (row for each in given for row in records.of(origin.frame.ref(each)))
        return any(isinstance(each[0], Ref) and self._is_loaded(each) for each in rows)

    def waits_for_commit(self, query: Place | None) -> bool:
        """Whether it starts by locking a row, which an update keeps locked until its commit."""
        step = query.node if query else None
        while isinstance(step, Call):
            if called_name(step) in self._database.row_locks:
                return not step.arguments  # An option can make it fail or skip instead.
            step = receiver_of(step)
        return False

    def _functions(self) -> Iterator[Place]:
        """The first place of each that the job reaches."""
        seen = set()
        for place in work_of(self._job):
            if place.frame not in seen:
                seen.add(place.frame)
                yield place

    def retries_if_missing(self, read: Place | None) -> bool:
        """Whether it names the error for a missing row, and has another run for that."""
        declared, frame = self._send.job, self._job
        if declared.framework.has_adapter:
            handlers = (each for each in handlers_of(declared) if self._has_missing(each.classes))
            if (first := next(handlers, None)) and first.kind == "retry":
                return True
        elif self._has_missing(declared_policy(declared).listed):
            return True
        job = Job("", declared, Policy(Mode.EXPLICIT), frame, frame.node.body, declared.site)
        for place in read.outwards() if read else ():
            landing = place.step.on_error
            while landing:
                node = landing.node
                if type(node) is Handler and self._has_missing(classes_caught(node, place.frame)):
                    return any(e.kind == "request" for e in exits(node.body, place.frame, job))
                landing = landing.on_error
        return False

    def _has_missing(self, classes: list[ErrorClass]) -> bool:
        return any(matches(each.name, self._database.missing) for each in classes)


def _loads(place: Place) -> Iterator[Node]:
    """The nodes of a function, without those that are only assigned to."""
    stored: set[Node] = set()
    for node in walk(place.body):
        if isinstance(node, Assign) and not node.operator:
            stored.update(node.targets)
        elif node not in stored:
            yield node


def _is_only_told(use: Ref) -> bool:
    """Whether it is for a logger, or for the report of a failure. To `print` may be the work."""
    node, frame = use.node, use.frame
    around = [each for each in walk(frame.node.body) if each.contains(node)]
    methods = (each for each in around if isinstance(each, Call) and receiver_of(each))
    takers = (each for each in methods if any(given.contains(node) for given in each.arguments))
    return any(isinstance(each, Handler) for each in around) or any(
        guessed_role(each, frame, is_result_used=False) is Role.LOGS for each in takers
    )


def _words(query: Call) -> Iterator[str]:
    """`filter(route__depot=...)` and `pluck(:address)`."""
    for node in walk(query.arguments):
        if isinstance(node, Keyword):
            yield from node.name.split("__")
        elif isinstance(node, Constant) and isinstance(node.value, str):
            yield node.value


def _field(name: str) -> str:
    """`paid?` reads `paid`, and `depot` reads `depot_id`."""
    return name.removesuffix("?").removesuffix("_id")

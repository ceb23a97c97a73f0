"""What a call does to a database, as the catalog describes it."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Instance, Ref, Type, truth
from lint_retry.analysis.values.models import is_model
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Database, Sender, Write
from lint_retry.model.tree import Attribute, Call, Node, spelling

E = TypeVar("E", Database, Sender)


def in_use(entries: Sequence[E], frame: Frame) -> list[E]:
    return [e for e in entries if not e.only_with or frame.world.imports(*e.only_with)]


def paths_of(call: Call, frame: Frame, database: Database) -> list[str]:
    """The ways in which an entry may name a call. One to the project's own code has none."""
    if isinstance(calls.callee(call, frame), Callable | Type):
        return []
    found = [calls.callee_path(call, frame), f"?.{spelling(call)}"]
    for name, _ in models_in(call, frame, database):
        found.append(database.models[0] + spelling(call).removeprefix(spelling(name)))
    return found


def models_in(node: Node, frame: Frame, database: Database) -> Iterator[tuple[Node, Type]]:
    """The model with which a chain of calls starts, and where it is named."""
    while isinstance(node, Call | Attribute):
        node = node.callee if isinstance(node, Call) else node.owner
        is_name = not isinstance(node, Call) and spelling(node).rpartition(".")[2][:1].isupper()
        if is_name and isinstance(owner := frame.value(node), Type) and is_model(owner, database):
            yield node, owner


def write_entry(call: Call, frame: Frame, database: Database) -> Write | None:
    def find() -> Write | None:
        paths = paths_of(call, frame, database)
        entries = (e for e in database.writes for path in paths if matches(path, e.calls))
        return frame.world.project.remember(
            ("write", frame.catalog, database.name, *paths), lambda: next(entries, None)
        )

    return frame.remember(("write", database.name, call), find)


def write_of(call: Call, frame: Frame, database: Database) -> Write | None:
    """Its entry, unless it is told not to write."""
    write = write_entry(call, frame, database)
    flag = write and calls.arguments(call, frame).keywords.get(write.unless_false or "")
    return None if flag and truth(flag.value) is False else write


def is_read(node: Node, frame: Frame, database: Database) -> bool:
    paths = paths_of(node, frame, database) if isinstance(node, Call) else ()
    return any(matches(each, database.reads) for each in paths)


def builds(ref: Ref, database: Database) -> bool:
    """Whether an expression makes a record that is not saved yet."""
    if not isinstance(call := ref.node, Call):
        return False
    if isinstance(made := ref.value, Instance) and made.made_with is not None:
        return True
    return any(matches(each, database.builds) for each in paths_of(call, ref.frame, database))


def sure_work_of(frame: Frame) -> Iterator[Place]:
    """The places that a function reaches by calls which have one callee."""
    start = places_in(frame.node.body, frame)
    return reach(start, lambda _, edge: edge.runs_here and not edge.is_one_of_several)


def work_of(frame: Frame) -> Iterator[Place]:
    """Those, nearest first, and then what an override or another of several callees may run."""
    seen = set()
    for place in sure_work_of(frame):
        seen.add(place.frame)
        yield place
    yield from (e for e in reach(places_in(frame.node.body, frame)) if e.frame not in seen)


def reads_in(frame: Frame, database: Database) -> Iterator[Place]:
    """The queries that a function makes, itself or below."""
    return (each for each in work_of(frame) if is_read(each.node, each.frame, database))


def may_read(model: Type, frame: Frame, database: Database) -> bool:
    """Whether a function queries this model, or starts with a query of one that is not known."""
    for index, read in enumerate(reads_in(frame, database)):
        queried = [owner for _, owner in models_in(read.node, read.frame, database)]
        if any(model in ancestors(e) or e in ancestors(model) for e in queried) or not (
            queried or index
        ):
            return True
    return False

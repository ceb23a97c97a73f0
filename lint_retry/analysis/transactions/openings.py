"""The transactions that are open in a file: by a block, in a hook, or until a `commit()`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from msgspec import Struct

from lint_retry.analysis.flow.solver import preceding, steps_of
from lint_retry.analysis.scopes.kinds import Transaction, of_kind
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.scopes.points import Point, Regions
from lint_retry.analysis.transactions.databases import in_use
from lint_retry.analysis.transactions.hooks import Hooked, hooks_in
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import Call, called_name


class Opening(Struct, frozen=True, eq=False):
    site: Ref
    """The block, the declaration of the hook, or the commit."""
    database: Database
    points: list[Point]
    """Those that run in it, all of one function."""
    hooked: Hooked | None = None
    is_implicit: bool = False
    """It begins with the first write, so without one there is none."""


def openings_in(module: Frame, paths: Mapping[Frame, Regions]) -> Iterator[Opening]:
    databases = in_use(module.catalog.databases, module)
    inside: dict[Transaction, list[Point]] = defaultdict(list)
    for point in (point for found in paths.values() for point in found.points if point.scopes):
        for outermost in of_kind(Transaction, point.scopes)[:1]:
            inside[outermost].append(point)
    for database in databases:
        for scope, points in inside.items():
            if scope.database in (database.name, ""):
                yield Opening(scope.site, database, points)
        for hooked in hooks_in(module, database):
            yield Opening(hooked.site, database, hooked.points, hooked)
        if module.world.has_term(module.source.path, *database.commits):
            frames = (each for each in module.descendants() if each.mentions(database.commits))
            yield from (each for frame in frames for each in _until_commits(frame, database))


def is_commit(database: Database, point: Point) -> bool:
    return isinstance(point.node, Call) and called_name(point.node) in database.commits


def _until_commits(frame: Frame, database: Database) -> Iterator[Opening]:
    points, steps = regions(frame).points, steps_of(frame.node.body, frame)
    for commit in filter(partial(is_commit, database), points):
        earlier = set(preceding(commit.step, steps, frame))
        found = [each for each in points if each.step in earlier]
        yield Opening(commit.ref, database, found, is_implicit=True)

"""Ruby constants. Applications autoload them, so they are found by name and not by `require`."""

from typing import TYPE_CHECKING

from msgspec import Struct

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values import attributes, names
from lint_retry.analysis.values.kinds import External, Known, Type, Value
from lint_retry.catalog.patterns import matches
from lint_retry.model.outline import term
from lint_retry.model.tree import Attribute, Class, Constant, Name, Node, Operation

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame
    from lint_retry.analysis.values.world import World

_MOST_FILES = 8


def constant_path(node: Node) -> str | None:
    if type(node) is Name:
        return node.id if node.id.lstrip(":")[:1].isupper() else None
    if type(node) is Attribute and node.name[:1].isupper():
        owner = constant_path(node.owner)
        return owner and f"{owner}::{node.name}"
    return None


def constant(path: str, frame: "Frame") -> Value | None:
    classes = [each for each in frame.enclosing() if type(each.node) is Class]
    if path.startswith("::"):
        path, classes = path[2:], []
    for body in classes:
        if value := _defined(f"{body.qualified_name}::{path}", frame):
            return value
    if value := _defined(path, frame):
        return value
    owner_path, _, name = path.rpartition("::")
    is_library = frame.catalog.is_library(path.partition("::")[0])
    if (
        classes
        and not is_library
        and (value := _inherited(attributes.type_of(classes[0]), path, frame))
    ):
        return value
    if owner_path and frame.world.files_where("constant", name):
        owner = constant(owner_path, frame)
        if isinstance(owner, Type) and (value := _inherited(owner, name, frame)):
            return value
    return External(frame.catalog.canonical(path))


def named_at_run_time(text: Node | None, frame: "Frame") -> list[Value | None]:
    """The classes that `"Importers::#{kind}".constantize` may give."""
    match text:
        case Constant(value=str(path)):
            return [constant(path, frame)]
        case Operation(operator="format", operands=[Constant(value=str(prefix)), *_]) if (
            "::" in prefix
        ):
            namespace = prefix.rpartition("::")[0].rpartition("::")[2]
            paths = (
                e for e in frame.world.files_where("constant", namespace) if not is_test_file(e)
            )
            modules = filter(None, map(frame.world.module, paths))
            names = {each for module in modules for each in _constants_of(module)}
            inside = (
                e for e in sorted(names) if e.startswith(prefix) and "::" not in e[len(prefix) :]
            )
            return [each for name in inside if isinstance(each := _defined(name, frame), Type)]
    return []


def _inherited(owner: Type, path: str, frame: "Frame") -> Value | None:
    if not frame.world.files_where("constant", path.rpartition("::")[2]):
        return None
    types = (each for each in attributes.ancestors(owner) if isinstance(each, Type))
    return next(
        (value for each in types if (value := _defined(f"{each.name}::{path}", frame))), None
    )


def opened_type(body: "Frame") -> Type | None:
    value = _defined(body.qualified_name, body)
    return value if isinstance(value, Type) and body in value.bodies else None


def _defined(name: str, frame: "Frame") -> Value | None:
    world = frame.world
    homes = world.remember(("homes", name), lambda: _homes(name, frame))
    if homes is None:
        return External(frame.catalog.canonical(name))
    if not homes.paths:
        return None
    here = frame.source.path if frame.source.path in homes.seen_from_within else world.path
    found = world.remember(("constant", name, here), lambda: _definition(name, homes, here, world))
    if isinstance(found, Type):
        return found
    if not found:
        return None
    if matches(name, frame.catalog.generated):
        return External(name)
    values = (names.variable(name.rpartition("::")[2], each) for each in found)
    first = next(values)
    # Which of several assignments counts depends on the order in which the files are loaded.
    return None if isinstance(first, Known) and any(each != first for each in values) else first


class _Homes(Struct, frozen=True):
    """The files that may define a constant."""

    paths: list[str]
    tests: set[str]
    seen_from_within: set[str]
    """Those that may count only for their own code, and for the checked file."""


def _homes(name: str, frame: "Frame") -> _Homes | None:
    """None for a library's constant: to reopen its class does not make it the project's."""
    catalog = frame.catalog

    def find(world: "World") -> _Homes | None:
        if catalog.knows(name) or catalog.is_described_by_project(name):
            return None
        *outer, last = name.split("::")
        paths = [each for each in world.files_where("constant", last) if not each.endswith(".py")]
        paths = [p for p in paths if all(world.has_term(p, term("constant", e)) for e in outer)]
        tests = set(filter(is_test_file, paths))
        return _Homes(paths, tests, set(paths) if len(paths) > _MOST_FILES else tests)

    return frame.world.shared(("homes", name), "", find)


def _definition(name: str, homes: _Homes, here: str, world: "World") -> "Type | list[Frame]":
    """The class, or the frames in which the constant is assigned."""
    near = (world.path, here)
    paths = [each for each in homes.paths if each in near or each not in homes.tests]
    if len(paths) > _MOST_FILES:
        # A namespace is opened by every file in it. Its methods are in the file of its name.
        own = f"{name.rpartition('::')[2].lower()}.rb"
        paths = [p for p in paths if p in near or p.rpartition("/")[2].replace("_", "") == own]
    # Where several files define one method, the checked file's is the one to judge.
    paths.sort(key=lambda path: path != world.path)
    modules = filter(None, map(world.module, paths))
    places = [place for module in modules for place in _constants_of(module).get(name, ())]
    bodies = [each for each in places if each.qualified_name == name]
    if bodies and not matches(name, bodies[0].catalog.generated):
        return world.remember(("ruby type", *bodies), lambda: Type(name, bodies))
    return places


def _constants_of(module: "Frame") -> dict[str, list["Frame"]]:
    """For each constant, its class bodies, or the frame in which it is assigned."""

    def find() -> dict[str, list["Frame"]]:
        found: dict[str, list[Frame]] = {}
        pending = [module]
        for frame in pending:
            prefix = f"{frame.qualified_name}::" if frame.parent else ""
            for name, bindings in frame.bindings.names.items():
                for node in (each.node for each in bindings if name.lstrip(":")[:1].isupper()):
                    if isinstance(node, Class):
                        pending.append(body := frame.child(node))
                        found.setdefault(body.qualified_name, []).append(body)
                    else:
                        found.setdefault(prefix + name, []).append(frame)
        return found

    return module.remember("constants", find)

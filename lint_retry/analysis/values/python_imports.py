"""From a Python import to a module of the project or a library."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING

from lint_retry.analysis.loader import Options
from lint_retry.analysis.values import attributes, names
from lint_retry.analysis.values.kinds import External, Package, Value
from lint_retry.catalog.patterns import matches
from lint_retry.model.tree import Assign, Import

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


class ModuleIndex:
    """Which modules the project has, and the folders from which imports can start."""

    def __init__(self, paths: Iterable[str], options: Options) -> None:
        self._options = options
        self.files = {
            dirname(path) if basename(path) == "__init__.py" else path.removesuffix(".py"): path
            for path in paths
            if path.endswith(".py")
        }
        self._folders = {each for path in self.files.values() for each in _folders_above(path)}
        self._roots_of: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(self._folders):
            if self._is_package(folder) and not self._is_package(dirname(folder)):
                self._roots_of[basename(folder)].append(dirname(folder))

    def _is_package(self, folder: str) -> bool:
        return self.files.get(folder, "").endswith("__init__.py")

    def exists(self, stem: str) -> bool:
        return stem in self.files or stem in self._folders

    def find(self, module: str, importer: str) -> str | None:
        """The stem of an absolute import. The importer's own surroundings come first."""
        package = self._options.root_package
        if package and f"{module}.".startswith(f"{package}."):
            return module[len(package) + 1 :].replace(".", "/")
        above = list(_folders_above(importer))
        roots = [
            *self._options.source_roots,
            *(each for each in above if not self._is_package(each)),
            *(join(each, "src") for each in above),
            *self._roots_of.get(module.partition(".")[0], ()),
            *above,
        ]
        stems = [join(root, module.replace(".", "/")) for root in roots]
        stems = [stem for stem in stems if self.exists(stem) and self.files.get(stem) != importer]
        return next((stem for stem in stems if stem in self.files), stems[0] if stems else None)

    def dotted_names(self, path: str) -> Iterator[str]:
        """Every name by which a file might be imported."""
        stem = path.removesuffix(".py").removesuffix("__init__").strip("/")
        parts = [
            each for each in (*self._options.root_package.split("."), *stem.split("/")) if each
        ]
        return (".".join(parts[index:]) for index in range(len(parts)))


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = dirname(path)
        yield path


def imported(node: Import, frame: "Frame") -> Value | None:
    module = _module(node, frame)
    return attributes.attribute(module, node.member, frame) if node.member else module


def _module(node: Import, frame: "Frame") -> Value | None:
    index, path, head = (
        frame.world.project.modules,
        frame.source.path,
        node.module.partition(".")[0],
    )
    stem: str | None = None
    if node.level:
        folders = list(_folders_above(path))
        if node.level <= len(folders):
            stem = join(folders[node.level - 1], node.module.replace(".", "/")).rstrip("/")
    # A project's own `celery.py` must not hide the library.
    elif head not in sys.stdlib_module_names and not frame.catalog.is_library(head):
        stem = index.find(node.module, path)
    if stem is not None and index.exists(stem) and not _is_generated(stem, frame):
        return Package(stem)
    return External(frame.catalog.canonical(("project." if node.level else "") + node.module))


def _is_generated(stem: str, frame: "Frame") -> bool:
    return matches(stem.replace("/", "."), frame.catalog.generated)


def module_attribute(package: Package, name: str, frame: "Frame") -> Value | None:
    index, submodule = frame.world.project.modules, join(package.stem, name)
    if _is_generated(submodule, frame):
        return External(submodule.replace("/", "."))
    source = package.stem in index.files and frame.world.source(index.files[package.stem])
    value = None
    if source and (name in source.text or "import *" in source.text):
        module = frame.world.module(source.path)
        if module and name in module.bindings.names:
            value = names.variable(name, module)
        elif module and not index.exists(submodule):
            value = starred(name, module)
    return value or (Package(submodule) if index.exists(submodule) else None)


def starred(name: str, module: "Frame") -> Value | None:
    """A name that `from x import *` may have brought in."""
    key = ("*", name)
    if key not in module.memo:
        module.memo[key] = None
        for binding in reversed(module.bindings.names.get("*", ())):
            assert isinstance(binding.node, Assign)
            origin = module.value(binding.node.value)
            value = attributes.attribute(origin, name, module)
            if value and (isinstance(origin, Package) or _is_catalogued(value, module)):
                module.memo[key] = value
                break
    return module.memo[key]


def _is_catalogued(value: Value, frame: "Frame") -> bool:
    return isinstance(value, External) and frame.catalog.knows(value.path)


def described_by_project(name: str, module: "Frame") -> External | None:
    """A definition to which the configuration gives a meaning counts as a library's."""
    if module.catalog.has_own_entries:
        for dotted in module.world.project.modules.dotted_names(module.source.path):
            if module.catalog.is_described_by_project(f"{dotted}.{name}"):
                return External(f"{dotted}.{name}")
    return None

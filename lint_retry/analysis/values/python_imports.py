"""From a Python import to a module of the project or a library."""

import sys
from posixpath import join
from typing import TYPE_CHECKING

from lint_retry.analysis.index.modules import folders_above
from lint_retry.analysis.values import attributes, names
from lint_retry.analysis.values.kinds import External, Package, Value
from lint_retry.catalog.patterns import matches
from lint_retry.model.outline import term
from lint_retry.model.tree import Assign, Import

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


def imported(node: Import, frame: "Frame") -> Value | None:
    frame.world.look_for_file(node.module.rpartition(".")[2])
    key = ("import", node.module, node.level, frame.source.path)
    module = frame.world.project.remember(key, lambda: _module(node, frame))
    return attributes.attribute(module, node.member, frame) if node.member else module


def _module(node: Import, frame: "Frame") -> Package | External:
    index, path = frame.world.project.modules, frame.source.path
    head = node.module.partition(".")[0]
    stem: str | None = None
    if node.level:
        folders = list(folders_above(path))
        if node.level <= len(folders):
            stem = join(folders[node.level - 1], node.module.replace(".", "/")).rstrip("/")
    elif head in sys.stdlib_module_names:
        pass
    elif not frame.catalog.is_library(head):
        stem = index.find(node.module, path)
    # A project's `celery.py` must not hide the library, but its `websocket/rooms.py` is its own.
    elif node.module != head and (found := index.find(node.module, path)) in index.files:
        stem = None if frame.catalog.knows(node.module) else found
    if stem is not None and index.exists(stem) and not _is_generated(stem, frame):
        return Package(stem)
    return External(frame.catalog.canonical(("project." if node.level else "") + node.module))


def _is_generated(stem: str, frame: "Frame") -> bool:
    return matches(stem.replace("/", "."), frame.catalog.generated)


def module_attribute(package: Package, name: str, frame: "Frame") -> Value | None:
    index, submodule = frame.world.project.modules, join(package.stem, name)
    if _is_generated(submodule, frame):
        return External(submodule.replace("/", "."))
    world, path, value = frame.world, index.files.get(package.stem), None
    world.look_for_file(name)
    if path and world.has_term(path, name, term("defines", name), "*"):
        module = world.module(path)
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
    for dotted in module.world.project.modules.dotted_names(module.source.path):
        if module.catalog.is_described_by_project(f"{dotted}.{name}"):
            return External(f"{dotted}.{name}")
    return None

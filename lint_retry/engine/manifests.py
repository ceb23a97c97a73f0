"""The other projects of a repository whose code a project uses, by what their manifests say."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import glob
from itertools import takewhile
from typing import Any

from lint_retry.config import SHARED_FILE
from lint_retry.engine.files import absolute, ancestors, is_within, read_bytes
from lint_retry.engine.roots import holds, is_foreign, repository_of
from lint_retry.languages.reading import parse
from lint_retry.model.source import Language, Source, UnreadableError
from lint_retry.model.tree import Call, Constant, Keyword, Node, called_name, walk

_NAME = re.compile(r"[\w.-]*")
# A requirement that names a folder, as pip, PDM and Hatch spell it.
_FOLDER = re.compile(
    r"(?:^(?:-e|--editable)[ =]*|^(?=\.)|\$\{PROJECT_ROOT\}/|\{root:uri\}/)([^\s\[;#]+)"
)


class Manifests:
    """Reads each once. They are other tools' files, so one that is damaged just says nothing."""

    def __init__(self) -> None:
        self._documents: dict[str, dict[str, Any]] = {}
        self._dependencies: dict[str, list[str]] = {}

    def linked_to(self, root: str) -> list[str]:
        """What it depends on, directly or not; and for an engine, its application."""
        members = self._members_around(root)
        pending = [*self._depends_on(root), *_hosts_of(root)]
        # Where the manifests do not say which members it uses, it may use any.
        if self._members_of(root) or set(members).isdisjoint(pending):
            pending += members
        found = {root}
        for folder in pending:
            if folder not in found and _is_own(folder, root):
                found.add(folder)
                pending += self._depends_on(folder)
        return sorted(found - {root})

    def _depends_on(self, folder: str) -> list[str]:
        if folder not in self._dependencies:
            document = self._pyproject(folder)
            requirements = [*_requirements(document), *_lines(folder, "requirements.txt")]
            names = set(map(_name_of, requirements))
            paths = [
                *_paths(_at(document, "tool", "uv", "sources")),
                *_paths(_at(document, "tool", "poetry", "dependencies")),
                *_paths(_at(document, "tool", "poetry", "dev-dependencies")),
                *_paths(_at(document, "tool", "poetry", "group")),
                *(match[1] for match in map(_FOLDER.search, requirements) if match),
                *_gem_paths(folder),
            ]
            self._dependencies[folder] = [
                *(absolute(path, folder) for path in paths),
                *(each for each in self._members_around(folder) if self._name(each) in names),
                *_engines_in(folder),
            ]
        return self._dependencies[folder]

    def _members_around(self, folder: str) -> list[str]:
        """Those of the uv workspace that a project belongs to, with the workspace's root."""
        for top in _within_repository(folder):
            if (members := self._members_of(top)) and folder in (top, *members):
                return [top, *members]
        return []

    def _members_of(self, top: str) -> list[str]:
        def matching(key: str) -> set[str]:
            patterns = _texts(_at(self._pyproject(top), "tool", "uv", "workspace", key))
            return {absolute(path, top) for each in patterns for path in glob(each, root_dir=top)}

        return [e for e in matching("members") - matching("exclude") if holds(e, SHARED_FILE)]

    def _name(self, folder: str) -> str | None:
        name = _at(self._pyproject(folder), "project", "name")
        return _name_of(name) if isinstance(name, str) else None

    def _pyproject(self, folder: str) -> dict[str, Any]:
        if folder not in self._documents:
            self._documents[folder] = {}
            if text := "\n".join(_lines(folder, SHARED_FILE)):
                import tomllib

                with suppress(ValueError, RecursionError):
                    self._documents[folder] = tomllib.loads(text)
        return self._documents[folder]


def _is_own(folder: str, root: str) -> bool:
    """Whether a folder is a project of the same repository, and no vendored one."""
    if not (os.path.isdir(folder) and is_within(folder, repository_of(root) or folder)):
        return False
    if any(map(is_foreign, takewhile(lambda each: not is_within(root, each), ancestors(folder)))):
        return False
    return holds(folder, SHARED_FILE, "setup.py", "Gemfile") or _has(folder, "*.gemspec")


def _within_repository(folder: str) -> Iterator[str]:
    for each in ancestors(folder):
        yield each
        if holds(each, ".git") or is_foreign(each):
            return


def _lines(folder: str, name: str) -> list[str]:
    try:
        return read_bytes(os.path.join(folder, name)).decode("utf-8-sig", "replace").splitlines()
    except UnreadableError:
        return []


def _has(folder: str, pattern: str) -> bool:
    return bool(glob(pattern, root_dir=folder))


def _at(table: object, *keys: str) -> object:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _parts(value: object) -> Iterable[object]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _texts(value: object) -> list[str]:
    return [value] if isinstance(value, str) else [t for e in _parts(value) for t in _texts(e)]


def _paths(value: object) -> list[str]:
    path = _at(value, "path")
    return [path] if isinstance(path, str) else [p for e in _parts(value) for p in _paths(e)]


def _requirements(document: object) -> list[str]:
    project = [_at(document, "project", key) for key in ("dependencies", "optional-dependencies")]
    return _texts([*project, _at(document, "dependency-groups")])


def _name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", _NAME.findall(requirement.strip())[0]).lower()


def _is_engine(folder: str) -> bool:
    return _has(folder, "lib/*/engine.rb") or _has(folder, "lib/*/*/engine.rb")


def _engines_in(folder: str) -> list[str]:
    """A Gemfile often lists its engines with a loop, so they are found by their layout."""
    if not holds(folder, "Gemfile"):
        return []
    gems = [*glob("*/*.gemspec", root_dir=folder), *glob("*/*/*.gemspec", root_dir=folder)]
    return list(filter(_is_engine, (absolute(os.path.dirname(each), folder) for each in gems)))


def _hosts_of(root: str) -> list[str]:
    if not _is_engine(root):
        return []
    return [each for each in _within_repository(root) if each != root and holds(each, "Gemfile")]


def _gem_paths(folder: str) -> Iterator[str]:
    """From `gem "a", path: "a"`, `gemspec path: "a"` and `path "gems" do gem "a" end`."""
    text = "\n".join(_lines(folder, "Gemfile"))
    try:
        body = parse(Source("Gemfile", Language.RUBY, text)).body if "path" in text else []
    except UnreadableError:
        return
    for node in walk(body):
        if isinstance(node, Keyword) and node.name == "path":
            yield from _strings([node.value])
        elif isinstance(node, Call) and called_name(node) == "path" and node.block:
            gems = [each for each in walk(node.block.body) if isinstance(each, Call)]
            names = ["", *(name for each in gems for name in _strings(each.arguments[:1]))]
            for parent in _strings(node.arguments[:1]):
                yield from (os.path.join(parent, name) for name in names)


def _strings(nodes: list[Node]) -> list[str]:
    return [each.value for each in nodes if type(each) is Constant and type(each.value) is str]

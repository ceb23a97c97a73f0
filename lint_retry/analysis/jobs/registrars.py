"""Finding the other files that register a file's functions as jobs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from lint_retry.analysis.jobs.applications import applications_in
from lint_retry.analysis.jobs.job import Declaration
from lint_retry.analysis.jobs.registrations import Registered, registrations_in
from lint_retry.analysis.project import Project
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, Value
from lint_retry.analysis.values.python_imports import imported
from lint_retry.analysis.values.world import World
from lint_retry.analysis.vocabulary import APPLICATION_MARK, registration_marks, words_in
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Framework
from lint_retry.model.source import Language, Source
from lint_retry.model.tree import Constant, Import, spelling

_DEFINED = re.compile(r"(?:def|class)[ \t]+(?:[\w:]+::|self\.)?(\w+)")
_ANY_NAME = ""
_FEW = 20


@dataclass
class _Registrar:
    """What one file registers, by the last name of each function. Shared by all checked files."""

    world: World
    by_name: dict[str, list[Registered]]


def possibly_registered(source: Source, world: World) -> list[Registered]:
    """Registrations of names that this file defines. They may still mean another file's."""
    project, found = world.project, []
    index = project.remember(("registrars", source.language), lambda: _index(source, project))
    defined = sorted(set(_DEFINED.findall(source.text))) if index else []
    paths = {path for name in (*defined, _ANY_NAME) for path in index.get(name, ())}
    if len(paths) > _FEW and source.language is Language.PYTHON:
        # Every DAG has an `extract`. Another file's is reached through its module or a package.
        near = (index.get(word, ()) for word in (_ANY_NAME, *words_in(source.path)))
        paths &= {source.path}.union(*near)
    for path in sorted(paths):
        registrar = project.remember(("registrar", path), partial(_read, path, project))
        world.reads |= registrar.world.reads
        found += [each for name in defined for each in registrar.by_name.get(name, ())]
    return found


def registered(module: Frame) -> Iterator[tuple[Value | None, Declaration]]:
    world = module.world
    for foreign_target, foreign in possibly_registered(module.source, world):
        options = {name: world.adopt(ref) for name, ref in foreign.options.items()}
        site = world.adopt(foreign.site)
        declaration = replace(foreign, site=site, options=options, app=foreign.app and site)
        target = world.adopt(foreign_target)
        name = str(target.value.value) if isinstance(target.value, Known) else None
        if name is None:
            yield target.value, declaration
        elif module.is_ruby:
            yield attribute(self_of(target.frame), name, target.frame), declaration
        elif "." in name:
            package, _, member = name.rpartition(".")
            yield imported(Import(0, 0, package, member), target.frame), declaration
        elif functions := module.bindings.names.get(name):
            yield module.value(functions[-1].node), replace(declaration, only_configures=True)


def _frameworks(source: Source, project: Project) -> list[Framework]:
    frameworks = project.catalog(source.language).frameworks
    return [each for each in frameworks if not each.modules or project.marked(*each.modules)]


def _index(source: Source, project: Project) -> dict[str, set[str]]:
    """For each word, the files that may register it. A worker's settings may list any name."""
    index = defaultdict(set)
    for framework in _frameworks(source, project):
        settings = set(project.marked(*framework.listed_in)) & set(
            project.marked(*framework.modules)
        )
        for path in project.marked(*registration_marks(framework)):
            for word in (_ANY_NAME,) if path in settings else project.loader.surveys[path].mentions:
                index[word].add(path)
    for path in project.marked(APPLICATION_MARK):
        for word in project.loader.surveys[path].mentions:
            index[word].add(path)
    return index


def _read(path: str, project: Project) -> _Registrar:
    registrar = _Registrar(World(project, path), defaultdict(list))
    if module := registrar.world.module(path):
        marks = project.loader.surveys[path].marks
        found = list(applications_in(module)) if APPLICATION_MARK in marks else []
        for framework in _frameworks(module.source, project):
            if registration_marks(framework).intersection(marks):
                found += registrations_in(module, framework)
        for target, declaration in found:
            registrar.by_name[_name(target)].append((target, declaration))
    return registrar


def _name(target: Ref) -> str:
    """The name under which the code is defined, as far as this file shows it."""
    node = target.expression
    if isinstance(node, Constant):
        return last_name(str(node.value))
    return calls.imported_name(last_name(spelling(node).removesuffix(".new")), target.frame)

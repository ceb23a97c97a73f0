"""Jobs that are made where they are enqueued or listed, which may be another file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from lint_retry.analysis.jobs.job import Declaration
from lint_retry.analysis.jobs.options import nodes_in
from lint_retry.analysis.project import Project
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import attribute, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Known,
    Ref,
    Value,
    members,
)
from lint_retry.analysis.values.python_imports import imported
from lint_retry.analysis.values.world import World
from lint_retry.analysis.vocabulary import registration_marks, words_in
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.source import Language, Source
from lint_retry.model.tree import Assign, Call, Constant, Import, Keyword, Operation, spelling

_DEFINED = re.compile(r"(?:def|class)[ \t]+(?:[\w:]+::|self\.)?(\w+)")


@dataclass
class _Registrar:
    """What one file registers, by the last name of each function."""

    world: World
    by_name: dict[str, list[tuple[Ref, Declaration]]]


def registrars_for(source: Source, world: World) -> list[tuple[Ref, Declaration]]:
    """Registrations of names that this file defines. They may still mean another file's."""
    project, found = world.project, []
    candidates = project.remember(("registrars", source.language), lambda: _index(source, project))
    defined = set(_DEFINED.findall(source.text)) if candidates else set()
    place = {"", *words_in(source.path), *project.options.root_package.split(".")}
    for path in sorted({p for name in (*defined, "") for p in candidates.get(name, ())}):
        # A function in another file is reached through its module or one of its packages.
        is_near = path == source.path or any(path in candidates.get(word, ()) for word in place)
        if is_near or source.language is Language.RUBY:
            registrar = project.remember(("registrar", path), partial(_read, path, project))
            world.reads |= registrar.world.reads
            found += [each for name in sorted(defined) for each in registrar.by_name.get(name, ())]
    return found


def registered(module: Frame) -> Iterator[tuple[Value | None, Declaration]]:
    world = module.world
    for target, foreign in registrars_for(module.source, world):
        options = {name: world.adopt(ref) for name, ref in foreign.options.items()}
        declaration = Declaration(foreign.framework, world.adopt(foreign.site), options)
        yield _resolve(world.adopt(target)), declaration


def _frameworks(source: Source, project: Project) -> list[Framework]:
    frameworks = project.catalog(source.language).frameworks
    return [each for each in frameworks if not each.modules or project.marked(*each.modules)]


def _index(source: Source, project: Project) -> dict[str, set[str]]:
    """For each word, the files that may register it. Settings may list any: they are under ""."""
    index = defaultdict(set)
    for framework in _frameworks(source, project):
        for path in project.marked(*registration_marks(framework)):
            survey = project.loader.surveys[path]
            is_settings = set(survey.marks) & set(framework.listed_in) and set(survey.marks) & set(
                framework.modules
            )
            for word in ("",) if is_settings else survey.mentions:
                index[word].add(path)
    return index


def _read(path: str, project: Project) -> _Registrar:
    registrar = _Registrar(World(project, path), defaultdict(list))
    if module := registrar.world.module(path):
        marks = set(project.loader.surveys[path].marks)
        for framework in _frameworks(module.source, project):
            if marks & registration_marks(framework):
                for ref in nodes_in(module):
                    for target, declaration in (*_called(ref, framework), *_listed(ref, framework)):
                        registrar.by_name[_name(target)].append((target, declaration))
    return registrar


def _called(ref: Ref, framework: Framework) -> Iterator[tuple[Ref, Declaration]]:
    call = ref.node
    if not isinstance(call, Call) or not call.arguments:
        return
    name = last_name(spelling(call))
    for entry in framework.registrations:
        is_by_keyword = any(
            isinstance(each, Keyword) and each.name == entry.marker for each in call.arguments
        )
        if not is_by_keyword and not matches(name, tuple(map(last_name, entry.calls))):
            continue
        path = calls.callee_path(call, ref.frame)
        # A project's own `enqueue`, or one on an object that cannot be found, passes its job on.
        is_known = path and ref.frame.catalog.is_library(re.split(r"\W", path)[0])
        if matches(path, entry.calls) or (not is_known and matches(f"?.{name}", entry.calls)):
            passed = calls.arguments(call, ref.frame)
            if target := passed.get(entry.function):
                yield target, Declaration(framework, ref, passed.keywords)


def _listed(ref: Ref, framework: Framework) -> Iterator[tuple[Ref, Declaration]]:
    match node := ref.node:
        case Assign() if (
            spelling(node.targets[0]) in framework.listed_in and not ref.frame.function
        ):
            lists = [ref]
        case Keyword() if node.name in framework.listed_in and _imports(ref, framework):
            lists = [ref]
        case Operation(operator="dict"):
            pairs = zip(node.operands[::2], node.operands[1::2], strict=True)
            lists = [
                ref.frame.ref(value)
                for key, value in pairs
                if isinstance(key, Constant)
                and key.value in framework.listed_in
                and _imports(ref, framework)
            ]
        case _:
            return
    for item in (each for listed in lists for each in members(listed)):
        # An entry such as `func(job, timeout=5)` is a registration of its own.
        if not isinstance(item.expression, Call):
            yield item, Declaration(framework, item, _settings_beside(ref, framework))


def _imports(ref: Ref, framework: Framework) -> bool:
    marks = ref.frame.world.project.loader.surveys[ref.frame.source.path].marks
    return bool(set(marks) & set(framework.modules))


def _settings_beside(ref: Ref, framework: Framework) -> dict[str, Ref]:
    names = framework.time_limit.options if framework.time_limit else ()
    bound = ref.frame.bindings.names
    return {n: ref.frame.ref(node) for n in names if n in bound and (node := bound[n][-1].node)}


def _name(target: Ref) -> str:
    node = target.expression
    if isinstance(node, Constant):
        return last_name(str(node.value))
    name = last_name(spelling(node).removesuffix(".new"))
    for scope in target.frame.enclosing():
        for binding in scope.bindings.names.get(name, ()):
            if isinstance(binding.node, Assign) and isinstance(binding.node.value, Import):
                return binding.node.value.member or name
    return name


def _resolve(target: Ref) -> Value | None:
    value, frame = target.value, target.frame
    if not isinstance(value, Known):
        return value
    if frame.is_ruby:
        return attribute(self_of(frame), str(value.value), frame)
    module, _, member = str(value.value).rpartition(".")
    return imported(Import(0, 0, module, member), frame) if module else None

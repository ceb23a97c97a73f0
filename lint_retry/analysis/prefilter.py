"""Decides from its text whether a file can hold a job or a finding, so that most are never parsed.

A project wraps libraries in names of its own. The surveys link each name to those it wraps, and a
name that leads to one of the catalog's counts as that one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from lint_retry.analysis.project import Project
from lint_retry.analysis.survey import imported_modules
from lint_retry.analysis.vocabulary import FALCON_MARK, Vocabulary, vocabulary, words_in
from lint_retry.catalog.patterns import matches
from lint_retry.model.source import Language, Source

_DECORATOR = re.compile(r"\n[ \t]*@[ \t]*([\w.]+)")
_WITH = re.compile(r"with[ \t]+(?:\([^:]*|.*)")
_CLASS = re.compile(r"class[ \t]+[\w:]+")
_DEFINED = re.compile(r"def[ \t]+(?:self\.)?(\w+)")
_ASYNC_DEF = re.compile(r"async[ \t]+def\b")
_REQUEST_HANDLER = re.compile(r"class[ \t].*Controller|def call\W+_?env\b")
_DEEPEST_WRAPPER = 4


@dataclass(frozen=True)
class Topics:
    jobs: bool
    regions: bool
    """It may have a mask, shield, timeout, loop or lock."""
    opens_by_call: bool
    """A plain call in it may leave a mask on, or a lock held."""


class _ProjectWords:
    def __init__(self, project: Project, language: Language) -> None:
        self.known = known = vocabulary(project.catalog(language))
        self._wrappers: dict[str, list[str]] = defaultdict(list)
        for path, survey in project.loader.surveys.items():
            for name, wrapped in (
                survey.links if path.endswith(".py") == (language == "python") else ()
            ):
                for each in wrapped:
                    self._wrappers[each].append(name)
        bases = [each for each in self._wrappers if matches(each, known.bases)]
        self.job_classes = self._leading_to(bases, depth=len(self._wrappers)) - set(bases)
        self.decorators = self._leading_to(known.decorators)
        self.masks = self._leading_to(known.masks) - known.masks
        self.locks = self._leading_to(known.locks | known.acquires)
        scopes = known.scope_names
        self.block_helpers = self._leading_to(scopes | known.acquires, depth=1) - scopes

    def _leading_to(self, seeds: Iterable[str], depth: int = _DEEPEST_WRAPPER) -> set[str]:
        found = frontier = set(seeds)
        while frontier and depth:
            frontier = {name for each in frontier for name in self._wrappers.get(each, ())} - found
            found, depth = found | frontier, depth - 1
        return found


def topics(source: Source, project: Project) -> Topics:
    return project.remember(("topics", source.path), lambda: _topics(source, project))


def _topics(source: Source, project: Project) -> Topics:
    language = source.language
    names = project.remember(("words", language), lambda: _ProjectWords(project, language))
    words, text = words_in(source.text), f"\n{source.text}"
    defined = set(_DEFINED.findall(text)) if words & names.known.methods else set()
    is_job_class = bool(defined & names.known.conventional_methods)
    if language is Language.RUBY:
        parents = _parents(source, project)
        is_job_class |= _inherits_job(parents, names)
        has_scope = _opens_scope(words, words | {"Kernel"}, names.known)
        has_lock = bool(words & names.block_helpers)
        serves_requests = is_served_by_falcon(project) and bool(_REQUEST_HANDLER.search(text))
        return Topics(is_job_class, has_scope or has_lock or serves_requests, has_lock)

    if defined & names.known.methods:
        is_job_class |= _inherits_job(_parents(source, project), names)
    applied = words_in(" ".join(_DECORATOR.findall(text)))
    is_applied = bool(applied & names.decorators or words & names.known.attempts)
    is_called = any(f".{name}(" in text for name in words & names.known.decorators)
    has_scope = _opens_scope(words, imported_modules(text), names.known)
    opens_by_call = has_scope or bool(words & names.masks) or _acquires(text, words, names.known)
    holds_lock = words & names.known.boundaries and names.locks & words_in(
        " ".join(_WITH.findall(text))
    )
    has_regions = opens_by_call or holds_lock or ("async" in words and _ASYNC_DEF.search(text))
    return Topics(is_job_class or is_applied or is_called, bool(has_regions), opens_by_call)


def is_served_by_falcon(project: Project) -> bool:
    setting = project.options.falcon
    return bool(project.marked(FALCON_MARK)) if setting is None else setting


def _parents(source: Source, project: Project) -> set[str]:
    classes = words_in(" ".join(_CLASS.findall(source.text)))
    links = project.loader.surveys[source.path].links
    return {each for name, wrapped in links if name in classes for each in wrapped}


def _inherits_job(parents: set[str], names: _ProjectWords) -> bool:
    return bool(parents & names.job_classes) or any(matches(p, names.known.bases) for p in parents)


def _opens_scope(words: set[str], libraries: set[str], known: Vocabulary) -> bool:
    return bool(words & known.own_scopes) or any(
        name in words and library in libraries for library, name in known.scopes
    )


def _acquires(text: str, words: set[str], known: Vocabulary) -> bool:
    return any(f".{name}(" in text for name in words & known.acquires)

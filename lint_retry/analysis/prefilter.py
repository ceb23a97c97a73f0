"""Decides from its text whether a file can hold a job or a finding, so that most are never parsed.

A project wraps libraries in names of its own. The surveys link each name to those that it wraps,
and a name that leads to one of the catalog's counts as that one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from lint_retry.analysis.project import Project
from lint_retry.analysis.survey import APPLIES, JOB_LIST, MASK, calls_among
from lint_retry.analysis.vocabulary import FALCON_MARK, vocabulary, words_in
from lint_retry.catalog.patterns import matches
from lint_retry.model.source import Language, Source

_DECORATOR = re.compile(r"\n[ \t]*@[ \t]*([\w.]+)")
_WITH = re.compile(r"\n[ \t]*with[ \t]*(\((?:[^:#]|#.*)*|(?:.*\\\n)*.*)")
_CLASS = re.compile(r"class[ \t]+[\w:]+")
_DEFINED = re.compile(r"(?:def|class)[ \t]+(?:self\.)?(\w+)")
_ASYNC_DEF = re.compile(r"async[ \t]+def\b")
_REQUEST_HANDLER = re.compile(r"class[ \t].*Controller|def call\W+_?env\b")
_DEEPEST_WRAPPER = 4


@dataclass(frozen=True)
class Topics:
    jobs: bool
    regions: bool
    """It may have a mask, shield, timeout, loop or lock."""
    openers: set[str]
    """The project's functions that it calls and that may open a mask or take a lock."""
    managers: set[str]
    """The calls in its `with` statements that may do so."""


class _ProjectWords:
    def __init__(self, project: Project, language: Language) -> None:
        self.known = known = vocabulary(project.catalog(language))
        self._wrappers: dict[str, list[str]] = defaultdict(list)
        for path, survey in project.loader.surveys.items():
            if path.endswith(".py") == (language is Language.PYTHON):
                for name, wrapped in survey.links:
                    for each in wrapped:
                        self._wrappers[each].append(name)
        bases = [each for each in self._wrappers if matches(each, known.bases)]
        self.job_classes = self._leading_to(bases, depth=len(self._wrappers))
        self.decorators = self._leading_to([*known.decorators, JOB_LIST], marks=("", APPLIES))
        self.masks = self._leading_to([MASK])
        self.locks = self._leading_to(known.locks)
        named = (each for each in self._wrappers if each.lower().endswith(("lock", "mutex")))
        self.guessed_locks = self._leading_to(named, depth=1)

    def _leading_to(
        self, seeds: Iterable[str], depth: int = _DEEPEST_WRAPPER, marks: tuple[str, ...] = ("",)
    ) -> set[str]:
        found = frontier = set(seeds)
        while frontier and depth:
            linked = (self._wrappers.get(mark + each, ()) for each in frontier for mark in marks)
            frontier = {name for names in linked for name in names} - found
            found |= frontier
            depth -= 1
        return found


def topics(source: Source, project: Project) -> Topics:
    def find() -> Topics:
        language = source.language
        names = project.remember(("words", language), lambda: _ProjectWords(project, language))
        read = _ruby_topics if language is Language.RUBY else _python_topics
        return read(source, project, names)

    return project.remember(("topics", source.path), find)


def is_served_by_falcon(project: Project) -> bool:
    setting = project.options.falcon
    return bool(project.marked(FALCON_MARK)) if setting is None else setting


def _python_topics(source: Source, project: Project, names: _ProjectWords) -> Topics:
    known, words, text = names.known, words_in(source.text), f"\n{source.text}"
    defined = set(_DEFINED.findall(text))
    has_jobs = (
        defined & known.conventional_methods
        or (defined & known.methods and _inherits_job(source, project, names))
        or names.decorators & _decorator_words(text)
        or words & known.attempts
    )
    entered = words_in(" ".join(_WITH.findall(text)))
    managers = words & (names.locks | names.masks)
    guessed = words & names.guessed_locks
    openers = {name for name in words & names.masks if _is_called(name, text)}
    acquires = any(f".{name}(" in text for name in words & known.acquires)
    if acquires or calls_among(known.masks, text, words):
        openers |= defined
    has_regions = (
        openers
        or entered & managers
        or calls_among(known.scopes, text, words)
        or ("async" in words and _ASYNC_DEF.search(text))
        or acquires
    )
    return Topics(bool(has_jobs), bool(has_regions), openers, managers | defined | guessed)


def _decorator_words(text: str) -> set[str]:
    """The words in a file's decorators, and in the calls that make those kept in a variable."""
    written = set(_DECORATOR.findall(text))
    variables = (name for name in written if name.isidentifier())
    made = (each for name in variables for each in re.findall(rf"{name}\s*=[\s(]*([\w.]+)", text))
    return words_in(" ".join((*written, *made)))


def _is_called(name: str, text: str) -> bool:
    """Some method called `run` or `start` is in every file, so a plain word must stand alone."""
    is_specific = "_" in name.strip("_") or name[0].isupper()
    return f"{name}(" in text if is_specific else bool(re.search(rf"(?<![\w.]){name}\(", text))


def _ruby_topics(source: Source, project: Project, names: _ProjectWords) -> Topics:
    known, words, text = names.known, words_in(source.text), source.text
    has_jobs = known.conventional_methods & set(_DEFINED.findall(text))
    openers = words & names.masks
    has_regions = (
        openers
        or any(f".{name}" in text or words & known.locks for name in words & known.acquires)
        or any({library, name} <= words | {"", "Kernel"} for library, name in known.scopes)
        or (is_served_by_falcon(project) and _REQUEST_HANDLER.search(text))
    )
    is_job_file = bool(has_jobs) or _inherits_job(source, project, names)
    return Topics(is_job_file, bool(has_regions), openers, set())


def _inherits_job(source: Source, project: Project, names: _ProjectWords) -> bool:
    classes = words_in(" ".join(_CLASS.findall(source.text)))
    links = project.loader.surveys[source.path].links
    return any(
        names.job_classes.intersection(parents) for name, parents in links if name in classes
    )

"""The wrong values in a project's own entries that the schema's types cannot rule out."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from lint_retry.catalog.bundled import bundled_libraries
from lint_retry.catalog.index import catalog_for, naming_patterns
from lint_retry.catalog.patterns import expand
from lint_retry.catalog.schema import Bound, Deferral, Entry, Framework, Library, Parameter, Sender
from lint_retry.model.source import Language

_ORDINARY_ERROR = {Language.PYTHON: "Exception", Language.RUBY: "StandardError"}


class Fault(NamedTuple):
    key: str
    problem: str
    is_fatal: bool = True
    """False for a value that 0.1.0 passed over, since a file that worked then must still load."""


def faults_in(own: Library, language: Language) -> Iterator[Fault]:
    parts = list(_parts(own, language))
    for pattern in naming_patterns(own):
        if any(not path.partition("(")[0] for path in expand(pattern)):
            key = next((key for key, part in parts if part == pattern), language)
            yield Fault(key, f'"{pattern}" stands for a path with no name')
    if own.exceptions and (cycle := _cycle_of_bases(own, language)):
        yield Fault(f"{language}.exceptions", f"a class is its own base: {' < '.join(cycle)}")
    for key, part in parts:
        if isinstance(part, Parameter) and part.position == 0:
            yield Fault(f"{key}.position", "positions count from 1", is_fatal=False)
        if isinstance(part, Bound) and not _takes_an_amount(part.written):
            yield Fault(f"{key}.written", "write `{}` for the amount, and double any other brace")
        if isinstance(part, Framework) and part.reader and part.reader not in _readers():
            yield Fault(f"{key}.reader", f"there is no reader `{part.reader}`", is_fatal=False)
        if isinstance(part, Sender | Deferral):
            known = {each.name for each in catalog_for(language, own).frameworks}
            for name in (each for each in part.frameworks if each not in known):
                yield Fault(f"{key}.frameworks", f"no framework has the name `{name}`")


def _parts(value: object, key: str) -> Iterator[tuple[str, object]]:
    """A value and all that it holds, each under its key."""
    yield key, value
    if isinstance(value, Entry):
        for name in value.__struct_fields__:
            yield from _parts(getattr(value, name), f"{key}.{name.replace('_', '-')}")
    elif isinstance(value, tuple):
        for index, each in enumerate(value):
            yield from _parts(each, f"{key}[{index}]")
    elif isinstance(value, dict):
        for name, each in value.items():
            yield key, name
            yield from _parts(each, f'{key}."{name}"')


def _cycle_of_bases(own: Library, language: Language) -> list[str]:
    bases = catalog_for(language, own).bases
    # A class that is not listed is taken to be an ordinary error.
    unlisted = {base: (_ORDINARY_ERROR[language],) for each in bases.values() for base in each}
    try:
        TopologicalSorter(unlisted | bases).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _takes_an_amount(written: str) -> bool:
    try:
        written.format("1")
    except (LookupError, ValueError, AttributeError, TypeError):
        return False
    return True


def _readers() -> set[str | None]:
    libraries = (library for language in Language for library in bundled_libraries(language))
    return {each.reader for library in libraries for each in library.frameworks}

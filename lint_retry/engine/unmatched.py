"""The entries of a project's own catalog that do nothing, as when a name of theirs is nowhere."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property

from lint_retry.catalog.bundled import bundled_libraries
from lint_retry.catalog.patterns import expand
from lint_retry.catalog.schema import Library
from lint_retry.config import Config
from lint_retry.engine.files import absolute, is_within
from lint_retry.engine.session import Session
from lint_retry.engine.tasks import Content
from lint_retry.engine.workspace import Workspace
from lint_retry.model.outline import Outline
from lint_retry.model.source import Language, UnreadableError

_NAME = re.compile(r"[\w*]+")
# A path can hold these though no code writes them.
_IMPLIED = re.compile(r"Kernel|builtins|new|initialize|call|__\w+__|.*\*.*")


def unmatched_entries(
    session: Session, workspaces: Sequence[Workspace], folders: Sequence[str]
) -> Iterator[str]:
    """For each configuration all of whose projects lie in the folders that were checked."""
    configs: list[Config] = []
    for settings in (each.settings for each in workspaces):
        if settings.config not in configs and any(is_within(settings.folder, e) for e in folders):
            configs.append(settings.config)
    for config in (each for each in configs if (each.python, each.ruby) != (Library(), Library())):
        yield from (f"`{each.key}` is ignored: {each.problem}" for each in config.faults())
        outlines = {
            absolute(path, each.root): outline
            for each in workspaces
            if each.settings.config == config
            for path, outline in session.outlines(each).items()
        }
        for language, own in ((Language.PYTHON, config.python), (Language.RUBY, config.ruby)):
            code = _Code(outlines, language, own)
            for key, patterns in _entries(own):
                if name := code.lacking(patterns):
                    yield (
                        f"the entry for `{patterns[0]}` in `{language}.{key}` matches nothing: "
                        f"no code has the name `{name}`"
                    )


def _entries(own: Library) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each entry that holds only where one of its patterns matches, under its key."""
    for framework in own.frameworks:
        if not (framework.listed_in or framework.adapters):
            registrars = (call for each in framework.registrations for call in each.calls)
            classes = (*framework.classes, *framework.class_names)
            yield "frameworks", (*framework.decorators, *classes, *framework.attempts, *registrars)
    for point in own.entry_points:
        if point.classes or not point.parameters:
            yield "entry-points", (*point.decorators, *point.calls, *point.classes)
    yield from (("locks", each.objects) for each in own.locks)
    for key in ("blocking", "scopes", "spawns"):
        yield from ((key, each.calls) for each in getattr(own, key))
    for key in ("suppressors", "transparent", "retries", "records", "switches"):
        yield from ((key, (each,)) for each in getattr(own, key))


class _Code:
    def __init__(self, outlines: Mapping[str, Outline], language: Language, own: Library) -> None:
        self._outlines = outlines
        self._language = language
        self._own = own
        self._has = cache(self._look_for)

    def lacking(self, patterns: Iterable[str]) -> str | None:
        """A name that the first pattern needs, if each of them needs one that is nowhere."""
        absent = []
        for path in (path for pattern in patterns for path in expand(pattern)):
            absent.append(next((e for e in _NAME.findall(path) if not self._has(e)), None))
            if absent[-1] is None:
                return None
        return next(iter(absent), None)

    def _look_for(self, name: str) -> bool:
        if _IMPLIED.fullmatch(name):
            return True
        word = re.compile(rf"{name}(?!\w)(?<!\w{name})")
        # A module is named by its file. An outline lacks result types, and all that did not parse.
        return (
            any(map(word.search, (*self._outlines, *self._outlines.values())))
            or any(map(word.search, self._aliased))
            or any(map(word.search, self._texts()))
        )

    @cached_property
    def _aliased(self) -> list[str]:
        """The paths that code can reach by another spelling."""
        libraries = (self._own, *bundled_libraries(self._language))
        return [path for library in libraries for path in library.aliases]

    def _texts(self) -> Iterator[str]:
        for file in self._outlines:
            with suppress(UnreadableError):
                yield Content.read(file).source(file).text

"""One project: its settings, its files and its index."""

import os
import re
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from lint_retry.analysis.index.loader import Options
from lint_retry.config import Config
from lint_retry.engine.cache import cache_folder
from lint_retry.engine.files import absolute, is_within, relative
from lint_retry.engine.index import Index
from lint_retry.engine.roots import is_marked, is_package, package_name
from lint_retry.engine.selection import codes_of
from lint_retry.engine.settings import Request, Settings
from lint_retry.engine.tasks import UNREADABLE, Scope
from lint_retry.engine.walking import Listing, walk, walk_loose_folder
from lint_retry.model.source import Language

# As in `{{cookiecutter.name}}/`. A template need not be code until it is filled in.
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\{%.*%\}")


class Workspace:
    """`linked` are the roots of other projects, which supply facts to this one.

    `is_on_disk` is false for a project of one text, which sees no file.
    """

    def __init__(
        self,
        root: str,
        settings: Settings,
        request: Request,
        linked: Sequence[str] = (),
        *,
        is_on_disk: bool = True,
    ) -> None:
        self.root = root
        self.settings = settings
        self.is_marked = is_on_disk and is_marked(root)
        self.codes = request.choose(settings.codes)
        self._is_on_disk = is_on_disk
        self._source_roots = settings.source_roots if is_on_disk else []
        # A nested project that the outer one lists is a part of it, and so sees it too.
        is_listed = any(is_within(e, root) or is_within(root, e) for e in self._source_roots)
        self._linked = [*linked, *[settings.folder] * (is_listed and settings.folder != root)]
        config = settings.config
        self.is_strict = config.strict if request.strict is None else request.strict
        self.fail_on = request.fail_on or config.fail_on
        options = Options(
            strict=self.is_strict,
            shutdown_grace=config.shutdown_grace,
            source_roots=tuple(
                "" if each == root else relative(each, root) for each in self._source_roots
            ),
            linked_roots=tuple(relative(each, root) for each in self._linked),
            root_package=package_name(root) if is_on_disk else "",
            falcon=config.falcon,
            lists_jobs=request.lists_jobs,
        )
        libraries = {Language.PYTHON: config.python, Language.RUBY: config.ruby}
        cache = cache_folder(request.cache_dir) if request.uses_cache else None
        self.scope = Scope(root, options, libraries, cache, is_on_disk)

    @cached_property
    def index(self) -> Index:
        return Index(self.scope)

    @cached_property
    def listing(self) -> Listing:
        return walk(self.root)

    @cached_property
    def members(self) -> dict[str, None]:
        """The paths of the files that supply facts, as a sorted set."""
        if not self._is_on_disk:
            return {}
        if self.is_marked or is_package(self.root):
            files = list(self.listing.files)
        else:
            files = walk_loose_folder(self.root)
        # A source root is the project's by the user's word, even if ignored or marked itself.
        for folder in self._source_roots:
            listing = walk(folder)
            files += listing.files
            for nested in listing.nested if folder != self.root else ():
                files += walk(nested).files if os.path.dirname(nested) == folder else ()
        for folder in self._linked:
            files += walk(folder).files
        return dict.fromkeys(sorted(relative(file, self.root) for file in files))

    def draws_on(self, path: str) -> bool:
        """Whether a file or folder of another project supplies facts to this one."""
        folders = (*self._linked, *self._source_roots)
        return any(is_within(path, each) or is_within(each, path) for each in folders)

    def with_members(self, paths: Iterable[str]) -> "Workspace":
        """The project with other files, and with an index of its own."""
        other = copy(self)
        other.index = Index(self.scope)
        other.members = dict.fromkeys(sorted(paths))
        return other


class Target(NamedTuple):
    """A file to report on."""

    workspace: Workspace
    path: str

    @classmethod
    def of(cls, workspace: Workspace, file: str) -> "Target":
        return cls(workspace, relative(file, workspace.root))

    @classmethod
    def alone(cls, stem: str, language: Language, request: Request) -> "Target":
        """A text that has no name: a project of its own, which sees no file and is not cached."""
        folder, request = os.getcwd(), replace(request, uses_cache=False)
        workspace = Workspace(folder, Settings(Config(), folder), request, is_on_disk=False)
        return cls(workspace, f"{stem}.py" if language is Language.PYTHON else f"{stem}.rb")

    @property
    def file(self) -> str:
        return absolute(self.path, self.workspace.root)

    @property
    def shown(self) -> str:
        return relative(self.file, os.getcwd())

    @property
    def codes(self) -> frozenset[str]:
        codes = self.workspace.codes - self.workspace.settings.ignored_in(self.file)
        return codes - {UNREADABLE} if _PLACEHOLDER.search(self.file) else codes

    @property
    def may_be_unreadable(self) -> bool:
        """It is a template, or its settings ignore LRT001. To select other rules is not that."""
        settings = self.workspace.settings
        ignored = codes_of(settings.config.ignore, "ignore") - settings.codes
        is_ignored = UNREADABLE in ignored | settings.ignored_in(self.file)
        return is_ignored or bool(_PLACEHOLDER.search(self.file))

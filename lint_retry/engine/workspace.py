"""One project: its settings, its files and its index."""

import os
from functools import cached_property
from typing import NamedTuple

from lint_retry.analysis.index.loader import Options
from lint_retry.engine.cache import cache_folder
from lint_retry.engine.files import absolute, is_within, relative
from lint_retry.engine.index import Index
from lint_retry.engine.roots import is_marked, is_package, package_name
from lint_retry.engine.settings import Request, Settings
from lint_retry.engine.tasks import Scope
from lint_retry.engine.walking import Listing, walk, walk_loose_folder
from lint_retry.model.source import Language


class Workspace:
    """`is_on_disk` is false for a project of one text, which sees no file."""

    def __init__(
        self, root: str, settings: Settings, request: Request, *, is_on_disk: bool = True
    ) -> None:
        self.root = root
        self.settings = settings
        self.is_marked = is_on_disk and is_marked(root)
        self.codes = request.choose(settings.codes)
        self._is_on_disk = is_on_disk
        self._source_roots = [each for each in settings.source_roots if is_within(each, root)]
        config = settings.config
        self.is_strict = config.strict if request.strict is None else request.strict
        self.fail_on = request.fail_on or config.fail_on
        options = Options(
            strict=self.is_strict,
            shutdown_grace=config.shutdown_grace,
            source_roots=tuple(
                "" if each == root else relative(each, root) for each in self._source_roots
            ),
            root_package=package_name(root) if is_on_disk else "",
            falcon=config.falcon,
        )
        libraries = {Language.PYTHON: config.python, Language.RUBY: config.ruby}
        cache = cache_folder(request.cache_dir) if request.uses_cache else None
        self.scope = Scope(root, options, libraries, cache)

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
            files += walk(folder).files if folder not in self.listing.folders else ()
        return dict.fromkeys(sorted(relative(file, self.root) for file in files))


class Target(NamedTuple):
    """A file to report on."""

    workspace: Workspace
    path: str

    @property
    def file(self) -> str:
        return absolute(self.path, self.workspace.root)

    @property
    def shown(self) -> str:
        return relative(self.file, os.getcwd())

    @property
    def codes(self) -> frozenset[str]:
        return self.workspace.codes - self.workspace.settings.ignored_in(self.file)

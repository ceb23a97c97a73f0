"""From the paths that were named to the files to report on, each with its project."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile

from lint_retry.config import Config, UsageError
from lint_retry.engine.files import (
    absolute,
    ancestors,
    is_within,
    language_of_file,
    locate,
    relative,
)
from lint_retry.engine.globs import Globs
from lint_retry.engine.manifests import Manifests
from lint_retry.engine.roots import is_foreign, repository_of, root_of
from lint_retry.engine.settings import Request, Settings, SettingsFinder
from lint_retry.engine.walking import walk, walk_vendored
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.source import Language


class Discovery:
    def __init__(self, request: Request) -> None:
        self.warnings: list[str] = []
        self.folders: list[str] = []
        """The folders that were named."""
        self._request = request
        self._settings = SettingsFinder(request)
        self._manifests = Manifests()
        self._vendored: dict[str, str] = {}
        """Each folder that was passed over, with the folder whose walk met it."""
        self._workspace_at = cache(self._open)
        self._root_of = cache(root_of)
        self._excludes = cache(self._find_excludes)
        self._is_set_apart = cache(self._find_set_apart)

    def find(self, paths: Iterable[str]) -> list[Target]:
        files: set[str] = set()
        for path in paths:
            try:
                os.lstat(path)
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or str(error)
                raise UsageError(f"{path}: {cause.lower()}") from None
            located = locate(path)
            if os.path.isdir(located):
                self.folders.append(located)
                files.update(self._files_under(located))
            elif self.is_forced_out(located):
                continue
            elif language_of_file(located):
                files.add(located)
            elif not self._request.force_exclude:
                self.warnings.append(f"{path} was not checked: it is neither Python nor Ruby")
        return [self.target(file) for file in sorted(files)]

    def target(self, file: str) -> Target:
        return Target.of(self._workspace_of(os.path.dirname(file)), file)

    def vendored(self) -> dict[str, list[Target]]:
        """The files of each vendor folder that `find` passed over, as if they were not vendored."""
        found = {}
        for folder, top in sorted(self._vendored.items()):
            if folder not in self.folders:
                workspace = self._workspace_of(top)
                found[relative(folder, os.getcwd())] = [
                    Target.of(workspace, file)
                    for file in sorted(walk_vendored(folder))
                    if not self._is_excluded(file, top, top)
                ]
        return found

    def workspaces(self, targets: Iterable[Target]) -> list[Workspace]:
        """Those of the named folders come first, and count even if no file is left in them."""
        named = map(self._workspace_of, self.folders)
        return list(dict.fromkeys([*named, *(target.workspace for target in targets)]))

    def neighbours(self, targets: Sequence[Target], besides: Iterable[str] = ()) -> list[Target]:
        """The other files to report on whose findings can have a cause in these."""
        languages = {language_of_file(each.file) or Language.PYTHON for each in targets}
        own = {each.workspace for each in targets}
        workspaces = own.union(*map(self._dependents, own))
        files = {absolute(path, each.root) for each in workspaces for path in each.members}
        roots = {each.root for each in workspaces}
        return [
            target
            for file in sorted(files.difference(besides, (each.file for each in targets)))
            if self._root_of(os.path.dirname(file)) in roots
            and language_of_file(file) in languages
            and not self.is_excluded(target := self.target(file))
        ]

    def is_excluded(self, target: Target) -> bool:
        return self._is_excluded(target.file, os.path.dirname(target.file))

    def is_forced_out(self, file: str) -> bool:
        """Whether --force-exclude applies to a file."""
        if not self._request.force_exclude:
            return False
        folder = os.path.dirname(file)
        return self._is_set_apart(folder) or self._is_excluded(file, folder)

    def _find_set_apart(self, folder: str) -> bool:
        """Whether a folder is in other people's code, or in a nested project that is excluded."""
        cwd = os.getcwd()
        top = repository_of(folder) or (cwd if is_within(folder, cwd) else self._root_of(folder))
        if any(map(is_foreign, takewhile(lambda each: each != top, ancestors(folder)))):
            return True
        root = self._root_of(folder)
        is_nested = is_within(root, self._root_of(cwd)) and not is_within(cwd, root)
        return is_nested and self._is_excluded(os.path.join(root, ""), cwd)

    def _dependents(self, workspace: Workspace) -> Iterator[Workspace]:
        pending = [repository_of(workspace.root) or workspace.settings.folder]
        while pending and workspace.is_marked:
            other = self._glance_at(top := pending.pop())
            if other.draws_on(workspace.root):
                yield self._workspace_of(top)
            for nested in other.listing.nested:
                if not any(e.matches(os.path.join(nested, "")) for e in self._excludes(other, top)):
                    pending.append(nested)

    def _glance_at(self, folder: str) -> Workspace:
        """With default settings if its own are wrong, which is no error until it is checked."""
        try:
            return self._workspace_of(folder)
        except UsageError:
            root = self._root_of(folder)
            settings = Settings(Config(), root)
            return Workspace(root, settings, self._request, self._manifests.linked_to(root))

    def _files_under(self, named: str) -> Iterator[str]:
        for file in self._walk(named):
            if not (
                self._is_excluded(file, os.path.dirname(file), named) or self.is_forced_out(file)
            ):
                yield file

    def _walk(self, top: str) -> Iterator[str]:
        # A project's own walk serves for its folders too, so that each sees the same .gitignore.
        workspace = self._workspace_of(top)
        is_listed = workspace.is_marked and top in workspace.listing.folders
        listing = workspace.listing if is_listed else walk(top)
        yield from (file for file in listing.files if is_within(file, top))
        for folder, cause in sorted(listing.unreadable.items()):
            if is_within(folder, top):
                self.warnings.append(f"{relative(folder, os.getcwd())} was not checked: {cause}")
        self._vendored |= {each: top for each in listing.vendored if is_within(each, top)}
        for nested in sorted(listing.nested):
            # An excluded project is not opened, so that a fault in its settings is no error.
            inside = os.path.join(nested, "")
            if is_within(nested, top) and not self._is_excluded(inside, top, top):
                yield from self._walk(nested)

    def _is_excluded(self, path: str, folder: str, named: str | None = None) -> bool:
        """By the settings of a folder's project, or by --exclude."""
        excludes = self._excludes(self._workspace_of(folder), named)
        return any(globs.matches(path) for globs in excludes)

    def _find_excludes(self, workspace: Workspace, named: str | None) -> list[Globs]:
        cwd, place = os.getcwd(), named or workspace.root
        start = cwd if is_within(place, cwd) or is_within(cwd, place) else place
        found = [workspace.settings.exclude, Globs(self._request.exclude, start)]
        return [globs.sparing(named) for globs in found] if named else found

    def _workspace_of(self, folder: str) -> Workspace:
        return self._workspace_at(self._root_of(folder))

    def _open(self, root: str) -> Workspace:
        settings, linked = self._settings.for_root(root), self._manifests.linked_to(root)
        return Workspace(root, settings, self._request, linked)

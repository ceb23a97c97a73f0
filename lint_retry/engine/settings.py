"""The settings in force for a folder: the nearest configuration file, under the run's options."""

import os
from functools import cache

from msgspec import Struct

from lint_retry.config import OWN_FILE, SHARED_FILE, Config, FailOn, UsageError, parse_config
from lint_retry.engine.files import absolute, ancestors, is_within, read_bytes, relative
from lint_retry.engine.globs import Globs
from lint_retry.engine.roots import holds, is_marked
from lint_retry.engine.selection import choose, codes_of
from lint_retry.model.source import UnreadableError
from lint_retry.rules.registry import CODES


class Request(Struct, frozen=True, kw_only=True):
    """The options of one run."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool | None = None
    fail_on: FailOn | None = None
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    config: str | None = None
    isolated: bool = False
    uses_baseline: bool = True
    lists_jobs: bool = False
    uses_cache: bool = True
    cache_dir: str | None = None

    def choose(self, before: frozenset[str]) -> frozenset[str]:
        return choose(before, self.select, self.extend_select, self.ignore, prefix="--")


class Settings:
    """A configuration whose paths start from `folder`. Raises UsageError for a wrong value."""

    def __init__(self, config: Config, folder: str) -> None:
        self.config = config
        self.folder = folder
        self.codes = choose(frozenset(CODES), config.select, config.extend_select, config.ignore)
        self.exclude = self._globs(config.exclude, "exclude")
        self._per_file_ignores = [
            (self._globs((pattern,), "per-file-ignores"), codes_of(codes, "per-file-ignores"))
            for pattern, codes in config.per_file_ignores.items()
        ]
        self.source_roots = [absolute(each, folder) for each in config.source_roots]
        for written, each in zip(config.source_roots, self.source_roots, strict=True):
            if not (is_within(each, folder) and os.path.isdir(each)):
                raise UsageError(f"`{written}` in `source-roots` is not a folder of the project")

    def ignored_in(self, file: str) -> frozenset[str]:
        return frozenset().union(
            *(codes for at, codes in self._per_file_ignores if at.matches(file))
        )

    def _globs(self, patterns: tuple[str, ...], key: str) -> Globs:
        try:
            return Globs(patterns, self.folder)
        except UsageError as error:
            raise UsageError(f"wrong value for `{key}`: {error}") from None


class SettingsFinder:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._at = cache(self._load_folder)
        # A wrong option is an error even when there is no file to check.
        request.choose(frozenset())
        if request.config is not None and not os.path.exists(request.config):
            raise UsageError(f"{request.config}: no such configuration file")

    def for_root(self, root: str) -> Settings:
        if self._request.config is not None:
            return self._named(self._request.config, root)
        found = () if self._request.isolated else filter(None, map(self._at, ancestors(root)))
        return next(iter(found), None) or Settings(Config(), root)

    def _named(self, file: str, root: str) -> Settings:
        home = os.path.realpath(os.path.dirname(file))
        settings = _load(file, home if is_marked(home) and is_within(root, home) else root)
        if settings is None:
            raise UsageError(f"{file}: it has no `[tool.lint-retry]` table")
        return settings

    def _load_folder(self, folder: str) -> Settings | None:
        for name in (OWN_FILE, SHARED_FILE):
            if holds(folder, name) and (settings := _load(os.path.join(folder, name), folder)):
                return settings
        return None


def _load(file: str, folder: str) -> Settings | None:
    try:
        config = parse_config(read_bytes(file), is_shared=os.path.basename(file) == SHARED_FILE)
        return Settings(config, folder) if config else None
    except (UsageError, UnreadableError) as error:
        raise UsageError(f"{relative(os.path.abspath(file), os.getcwd())}: {error}") from None

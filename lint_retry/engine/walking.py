"""Listing the Python and Ruby files under a folder."""

import os
from collections.abc import Callable
from pathlib import Path

import rignore
from msgspec import Struct

from lint_retry.engine.files import is_within, language_of_file
from lint_retry.engine.roots import (
    FOREIGN_NAMES,
    VENDOR_NAMES,
    is_foreign,
    is_marked,
    is_package,
    repository_of,
)
from lint_retry.languages.reading import language_of

# Emacs' locks and macOS's resource forks take the name of the file that they go with.
_DEBRIS = (".#", "._")


class Listing(Struct):
    """Absolute paths."""

    files: list[str]
    folders: set[str]
    nested: list[str]
    """Folders that were not entered, because they are projects of their own."""
    unreadable: dict[str, str]
    """Folders that could not be listed, with the cause."""
    vendored: list[str]
    """Folders that were not entered, because they seem to hold copies of other people's code."""


def walk(top: str, *, is_shallow: bool = False) -> Listing:
    """Obeys .gitignore, passes over other people's code, and follows no link to a folder."""
    is_ignored = _ignored_by_git(top, is_shallow)
    listing = Listing([], set(), [], {}, [])
    pending = [top]
    while pending:
        folder = pending.pop()
        listing.folders.add(folder)
        try:
            with os.scandir(folder) as scan:
                entries = [entry for entry in scan if not is_ignored(entry.path)]
        except OSError as error:
            listing.unreadable[folder] = str(error.strerror)
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                if _is_code(entry):
                    listing.files.append(entry.path)
            elif not is_foreign(entry.path):
                stops = is_shallow or is_marked(entry.path)
                (listing.nested if stops else pending).append(entry.path)
            elif entry.name in VENDOR_NAMES:
                listing.vendored.append(entry.path)
    return listing


def walk_loose_folder(top: str) -> list[str]:
    """The files of a folder that is no project, and of the packages that they can import."""
    listing = walk(top, is_shallow=True)
    if is_foreign(top):
        return listing.files
    packages = (each for each in listing.nested if is_package(each) and not is_marked(each))
    return [*listing.files, *(file for package in packages for file in walk(package).files)]


def walk_vendored(top: str) -> list[str]:
    """With nested projects, but without the gems that Bundler installs in vendor/bundle."""
    listing = walk(top)
    files = [*listing.files, *(file for each in listing.nested for file in walk_vendored(each))]
    return [file for file in files if not is_within(file, os.path.join(top, "bundle"))]


def _is_code(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(_DEBRIS):
        return False
    if not (language_of(entry.name) or language_of_file(entry.path)):
        return False
    return not (entry.is_symlink() and os.path.isdir(entry.path))


def _ignored_by_git(top: str, is_shallow: bool) -> Callable[[str], bool]:
    in_repository = repository_of(top) is not None
    walker = rignore.walk(
        Path(top),
        ignore_hidden=False,
        read_ignore_files=False,
        # A personal list would make one checkout give different findings on two machines.
        read_global_git_ignore=False,
        read_parents_ignores=in_repository,
        require_git=in_repository,
        overrides=[f"!{name}/" for name in FOREIGN_NAMES],
        max_depth=1 if is_shallow else None,
    )
    kept = set()
    while True:
        try:
            kept.add(str(next(walker)))
        except StopIteration:
            break
        except (OSError, ValueError):
            continue  # A bad pattern, a closed folder, or a name that is not UTF-8.

    def is_ignored(path: str) -> bool:
        if path in kept:
            return False
        try:
            return os.fsencode(path).decode() not in kept
        except UnicodeDecodeError:
            return False  # rignore cannot spell this name, so it has no opinion.

    return is_ignored

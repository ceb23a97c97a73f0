"""Reading and replacing files, and naming them."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lint_retry.languages.reading import language_of
from lint_retry.model.source import Language, PastLimitError, UnreadableError

# Files past the limit of analysis are still searched for jobs, but memory must hold them.
MAX_READ = 64 * 1024 * 1024
LONGEST_SHEBANG = 256
_SHEBANG = re.compile(rb"#!.*?\b(python|ruby)[\d.]*\s")


def read_bytes(file: str) -> bytes:
    """Raises UnreadableError, and never waits on a pipe or a device.

    `folder/*` gives the names in a folder, but for code, so that the cache can depend on them too.
    """
    try:
        if os.path.basename(file) == "*":
            return folder_text(os.listdir(os.path.dirname(file)))
        status = os.stat(file)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file")
        if status.st_size > MAX_READ:
            raise PastLimitError.too_large(MAX_READ)
        with open(file, "rb", buffering=0) as stream:
            return stream.readall()
    except OSError as error:
        raise UnreadableError(f"it cannot be read: {error.strerror}") from None


def folder_text(names: Iterable[str]) -> bytes:
    """What `folder/*` holds, for a folder with these names in it."""
    listed = (each for each in names if each.isascii() and each[0] != "." and not language_of(each))
    return "\n".join(sorted(listed)).encode()


def replace(file: str, *parts: bytes, is_durable: bool = True) -> None:
    """Writes all or nothing. A symbolic link, the mode and, where allowed, the owner stay."""
    file = os.path.realpath(file) if os.path.islink(file) else file
    temporary = os.path.join(os.path.dirname(file), f".lint-retry-{os.urandom(8).hex()}")
    try:
        with open(temporary, "xb") as stream:
            with suppress(FileNotFoundError):
                _copy_access(os.stat(file), temporary)
            stream.writelines(parts)
            if is_durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(temporary, file)
    except BaseException:
        with suppress(OSError):
            os.remove(temporary)
        raise


def _copy_access(status: os.stat_result, file: str) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(file, status.st_uid, status.st_gid)
    os.chmod(file, stat.S_IMODE(status.st_mode))


def language_of_file(file: str, data: bytes | None = None) -> Language | None:
    """By its `#!` line, or else its name. One with another extension is never opened."""
    name = os.path.basename(file)
    language = language_of(name)
    if "." in name and not language:
        return None
    if data is None and os.path.isfile(file):
        with suppress(OSError), open(file, "rb", buffering=0) as stream:
            data = stream.read(LONGEST_SHEBANG)
    return language_of_script(data or b"") or language


def language_of_script(data: bytes) -> Language | None:
    shebang = _SHEBANG.match(data, 0, LONGEST_SHEBANG)
    return Language(shebang[1].decode()) if shebang else None


def locate(path: str) -> str:
    """The one absolute name of a path. A link to a file keeps its own name and folder."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def ancestors(folder: str) -> Iterator[str]:
    """A folder, and then each that holds it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def relative(path: str, folder: str) -> str:
    """With forward slashes."""
    prefix = os.path.join(folder, "")
    if path.startswith(prefix):
        path = path.removeprefix(prefix)
    else:
        with suppress(ValueError):  # No relative path leads to another Windows drive.
            path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, path))

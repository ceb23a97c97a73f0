"""The patch of --diff, in the files' own bytes, as `git apply` and `patch -p1` take it."""

import os
import re
from collections.abc import Collection
from difflib import diff_bytes, unified_diff

from lint_retry.engine.files import ancestors, is_within
from lint_retry.engine.packing import digest
from lint_retry.engine.roots import repository_of
from lint_retry.output.escaping import inline

# To git, only LF ends a line.
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_COMMAND = re.compile(rb"::|##\[")
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f\x7f"\\]|(?<=#)#')


def patch(path: str, before: bytes, after: bytes) -> bytes:
    names = _name("a/" + path), _name("b/" + path)
    lines = diff_bytes(unified_diff, _LINE.findall(before), _LINE.findall(after), *names)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def start_of(files: Collection[str]) -> str:
    """The folder from which a patch names these files. Neither tool takes a name with `..`."""
    cwd = os.getcwd()
    holders = (each for each in ancestors(cwd) if all(is_within(file, each) for file in files))
    start = next(holders, cwd)
    return start if start == cwd else repository_of(start) or start


def displayed(data: bytes) -> bytes:
    """For a terminal, which would obey the control codes in it."""
    text = data.decode(errors="backslashreplace").replace("\r\n", "\n")
    return re.sub(r"[^\t\n]+", lambda match: inline(match[0]), text).encode()


def for_github_log(data: bytes) -> bytes:
    """Has the runner take none of its lines for a command. `git apply` skips the two added."""
    if not _COMMAND.search(data):
        return data
    token = digest(data).encode()
    return b"::stop-commands::%b\n%b::%b::\n" % (token, data, token)


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    if _NEEDS_QUOTING.search(name):
        return b'"%b"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    # The tab says where a name with spaces ends.
    return name + b"\t" if b" " in name else name

"""What git knows of the changes since a merge base. Nothing here writes to the repository."""

import os
import subprocess
from io import BytesIO
from typing import NamedTuple

from lint_retry.config import UsageError
from lint_retry.engine.files import absolute
from lint_retry.engine.roots import repository_of

_REGULAR_FILE = ":100"


class Change(NamedTuple):
    old: str | None
    """The file's name at the merge base, if it was there."""
    new: str | None
    blob: str = ""
    """git's name for what it held then."""


class History:
    """Raises UsageError, saying what to do, when there is no merge base to compare with."""

    def __init__(self, ref: str, folder: str) -> None:
        if (top := repository_of(folder)) is None:
            raise UsageError(f"--since needs a git repository, and {folder} is in none")
        self.top = top
        self._base = self._merge_base(ref)

    def changes(self) -> list[Change]:
        """Of the working tree, staged or not, with the files that git does not track yet."""
        listed = self._names("ls-files", "--others", "--exclude-standard", "-z")
        untracked = {absolute(each, self.top) for each in listed}
        # Unlike `git diff`, this never refreshes the index.
        fields = iter(self._names("diff-index", "--raw", "--find-renames", "-z", self._base, "--"))
        changes = []
        for header in fields:
            old_mode, _, blob, _, status = header.split()
            old = absolute(next(fields), self.top)
            new = absolute(next(fields), self.top) if status.startswith("R") else old
            if status == "A":
                changes.append(Change(None, new))
            elif old_mode.startswith(_REGULAR_FILE):
                is_gone = status == "D" and old not in untracked
                changes.append(Change(old, None if is_gone else new, blob))
                untracked.discard(new)
        return changes + [Change(None, each) for each in sorted(untracked)]

    def ignored(self) -> set[str]:
        """The files, and the whole folders, that git neither tracks nor lists as new."""
        options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
        return {absolute(each, self.top) for each in self._names("ls-files", *options)}

    def contents(self, blobs: list[str]) -> dict[str, bytes]:
        request = "".join(f"{each}\n" for each in blobs).encode()
        stream = BytesIO(self._output("cat-file", "--batch", input=request))
        found = {}
        for blob in blobs:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise UsageError(f"--since: git has no object {blob}; run `git fetch`")
            found[blob] = stream.read(int(size) + 1)[:-1]
        return found

    def _merge_base(self, ref: str) -> str:
        is_shallow = self._output("rev-parse", "--is-shallow-repository").strip() == b"true"
        found = self._run("merge-base", "--end-of-options", ref, "HEAD")
        if found.returncode == 0:
            return found.stdout.decode().strip()
        if is_shallow:
            raise UsageError(
                f"--since: this shallow clone does not reach back to `{ref}`; fetch its history "
                "(`git fetch --unshallow`, or `fetch-depth: 0` in actions/checkout)"
            )
        if self._run("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").returncode:
            raise UsageError(
                f"--since: git knows no commit `{ref}`; check the name, or run `git fetch` "
                "and name the remote too, as in `origin/main`"
            )
        raise UsageError(f"--since: HEAD shares no commit with `{ref}`; name the branch it is from")

    def _names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._output(*arguments)).split("\0")[:-1]

    def _output(self, *arguments: str, input: bytes = b"") -> bytes:
        done = self._run(*arguments, input=input)
        if done.returncode:
            complaint = " ".join(done.stderr.decode(errors="replace").split())
            raise UsageError(f"--since: `git {arguments[0]}` failed: {complaint}")
        return done.stdout

    def _run(self, *arguments: str, input: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            command = ["git", *arguments]
            return subprocess.run(command, cwd=self.top, input=input, capture_output=True)
        except OSError as error:
            raise UsageError(f"--since needs git, which cannot be run: {error.strerror}") from None

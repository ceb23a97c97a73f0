"""The command's two streams: the report, and remarks about the run."""

import os
import sys
import time
from contextlib import suppress
from typing import TextIO

from lint_retry.config import UsageError
from lint_retry.output.escaping import plain
from lint_retry.output.formats import FOR_PEOPLE

_PROGRESS_DELAY = 1.0
_PROGRESS_INTERVAL = 0.1
_VERBS = {
    "outline": "Reading",
    "find-openers": "Reading",
    "check": "Checking",
    "explain": "Checking",
}


class Console:
    def __init__(self, output_format: str, output_file: str | None, is_quiet: bool) -> None:
        self._file = output_file
        self._is_quiet = is_quiet
        self._is_for_people = output_format in FOR_PEOPLE
        self._stream = sys.stdout
        self._next_progress = time.monotonic() + _PROGRESS_DELAY
        self._progress_width = 0

    @property
    def is_terminal(self) -> bool:
        return self._file is None and _is_terminal(self._stream)

    @property
    def has_colour(self) -> bool:
        if os.environ.get("NO_COLOR") or self._file is not None:
            return False
        is_forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
        return is_forced or (self.is_terminal and os.environ.get("TERM") != "dumb")

    def report(self, text: str) -> None:
        """People get the terminal's encoding, and programs UTF-8."""
        is_shown = self._is_for_people and self._file is None
        self.report_bytes(_encode(text, self._stream if is_shown else None))

    def report_bytes(self, data: bytes) -> None:
        self.clear_progress()
        if self._file is None:
            _write(self._stream, data)
            return
        try:
            os.makedirs(os.path.dirname(self._file) or ".", exist_ok=True)
            with open(self._file, "wb") as stream:
                stream.write(data)
        except OSError as error:
            raise UsageError(f"{self._file}: it cannot be written: {error.strerror}") from None

    def yield_stdout(self, data: bytes) -> None:
        """Puts data on standard output, and all that follows on standard error."""
        _write(sys.stdout, data)
        self._stream = sys.stderr

    def remark(self, line: str, *, is_aside: bool = False) -> None:
        """Beside a report for people; otherwise on standard error, so that the report is pure."""
        is_beside = self._is_for_people and self._file is None and not is_aside
        if not self._is_quiet:
            self.clear_progress()
            say(line, self._stream if is_beside else sys.stderr)

    def warn(self, *messages: str) -> None:
        for message in messages:
            self.remark(f"warning: {message}", is_aside=True)

    def show_progress(self, action: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now >= self._next_progress and not self._is_quiet and _is_terminal(sys.stderr):
            self._next_progress = now + _PROGRESS_INTERVAL
            line = f"{_VERBS[action]} {done:,} of {total:,} files".ljust(self._progress_width)
            self._progress_width = len(line)
            _write(sys.stderr, f"\r{line}".encode())

    def clear_progress(self) -> None:
        if self._progress_width:
            _write(sys.stderr, b"\r%b\r" % (b" " * self._progress_width))
            self._progress_width = 0


def say(line: str, stream: TextIO | None) -> None:
    _write(stream, _encode(plain(line) + "\n", stream))


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _encode(text: str, stream: TextIO | None) -> bytes:
    return text.encode(stream.encoding if stream else "utf-8", "backslashreplace")


def _write(stream: TextIO | None, data: bytes) -> None:
    if stream is None:  # It was closed before the start.
        return
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError as error:
        # Python would flush once more on its way out, and complain.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"the output cannot be written: {error.strerror}") from None

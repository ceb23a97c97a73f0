"""The flake8 plugin. It reads the same configuration, baseline and cache as the command."""

import gc
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from multiprocessing import parent_process
from typing import ClassVar

from flake8.discover_files import expand_paths  # type: ignore[import-untyped]
from msgspec.structs import replace

from lint_retry.config import UsageError
from lint_retry.engine.causes import check, entry_into, reported_at
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import absolute, locate
from lint_retry.engine.review import Reviewer
from lint_retry.engine.session import Drafts, Session
from lint_retry.engine.settings import Request
from lint_retry.engine.summary import failure_finding
from lint_retry.engine.tasks import UNREADABLE, Content, Failed
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language, UnreadableError
from lint_retry.output.concise import headline
from lint_retry.output.escaping import plain


class Plugin:
    _run: ClassVar["_Run"]

    def __init__(self, tree: object, lines: Sequence[str], filename: str) -> None:
        """flake8 runs a plugin once for each file if it asks for `tree`."""
        self._text = "".join(lines)
        self._filename = filename

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        """A run begins. An editor may start many in one process, with files changed between."""
        cls._run = _Run(options)
        with suppress(Exception):  # Whatever is wrong is reported for each file.
            cls._run.check_ahead()

    def run(self) -> Iterator[tuple[int, int, str, type["Plugin"]]]:
        try:
            reports = [
                (each.span.start.row, each.span.start.column - 1, f"{each.code} {headline(each)}")
                for each in self._run.check(self._filename, self._text)
            ]
        except UsageError as error:
            reports = [(1, 0, f"{UNREADABLE} this file was not analysed: {error}")]
        except Exception as error:
            reports = [(1, 0, f"{UNREADABLE} {Failed.of(error).message}")]
        for row, column, text in reports:
            yield row, column, plain(text), type(self)


class _Run:
    """One for the process, so that what is known of a project serves all its files."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._discovery = Discovery(Request(force_exclude=True))
        self._session = Session(jobs=1)
        self._reviewer = Reviewer(uses_baseline=True)
        self._caused: dict[Workspace, dict[str, list[Finding]]] = {}

    def check_ahead(self) -> None:
        """Before flake8 starts its workers, which would repeat each other's work and save none."""
        if parent_process() or len(self._given) < 2:
            return
        discovery, jobs = self._discovery, self._options.jobs
        files = (each for each in sorted(self._given) if not discovery.is_forced_out(each))
        targets = list(map(discovery.target, files))
        with Session(None if jobs.is_auto else jobs.n_jobs) as session:
            session.check([*targets, *discovery.neighbours(targets)], {})
        gc.collect()  # Or each of its workers would inherit the garbage.

    def check(self, filename: str, text: str) -> list[Finding]:
        file = locate(filename)
        if self._discovery.is_forced_out(file):
            return []
        target, reviewer = self._discovery.target(file), self._reviewer
        reviewer.open([target.workspace])
        drafts = _drafts(target, text)
        checked = check(self._session, [target], drafts, self._discovery.neighbours)[target]
        if target.workspace not in self._caused:
            self._caused[target.workspace] = self._find_caused(target, drafts)
            # flake8 ends its workers without notice, and saving each time would be quadratic.
            self._session.save()
        if isinstance(checked, Failed):
            return [failure_finding(target.path, checked)]
        return [
            *reviewer.new_findings(target, checked),
            *reviewer.new_findings(target, replace(checked, findings=checked.under_noqa)),
            *self._caused[target.workspace].get(file, ()),
        ]

    def _find_caused(self, first: Target, drafts: Drafts) -> dict[str, list[Finding]]:
        """For each file that flake8 was given, the findings that it causes in those it was not."""
        given = self._given | {first.file}
        others = self._discovery.neighbours([first], besides=given)
        caused = defaultdict(list)
        for other, checked in self._session.check(others, drafts).items():
            if isinstance(checked, Failed):
                continue
            for finding in self._reviewer.new_findings(other, checked):
                if span := entry_into(given, other, finding):
                    where = f"{other.shown}:{finding.span.start.row}"
                    file = absolute(span.path, other.workspace.root)
                    caused[file].append(reported_at(span, finding, where))
        return caused

    @cached_property
    def _given(self) -> set[str]:
        options = self._options
        names = expand_paths(
            paths=options.filenames,
            stdin_display_name=options.stdin_display_name,
            filename_patterns=options.filename,
            exclude=(*options.exclude, *options.extend_exclude),
        )
        return set(map(locate, names))


def _drafts(target: Target, text: str) -> Drafts:
    """None when the lines are those on disk, so that what is known of the project is kept."""
    try:
        content = Content.read(target.file)
        if content.language is Language.PYTHON and content.source(target.path).text == text:
            return {}
    except UnreadableError:
        pass
    return {target: Content.of_text(Language.PYTHON, text)}

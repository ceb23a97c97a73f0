"""Tells the findings that a change causes from those that its merge base has too."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lint_retry.config import UsageError
from lint_retry.engine.causes import check, reported_at, rest_of_project, trail
from lint_retry.engine.files import (
    absolute,
    ancestors,
    folder_text,
    is_within,
    language_of_file,
    relative,
)
from lint_retry.engine.history import Change, History
from lint_retry.engine.moves import has_moved, portable
from lint_retry.engine.review import is_failing, is_held
from lint_retry.engine.revision import Revision
from lint_retry.engine.roots import root_of
from lint_retry.engine.session import Results, Session
from lint_retry.engine.tasks import Checked, Content
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.languages.reading import language_of
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language, Span, UnreadableError

# How many lines a change may be from a finding's evidence, and still be taken for its cause.
_NEAR = 15


class _Sighting(NamedTuple):
    """A finding of either side, with its places as they were at the merge base."""

    target: Target
    finding: Finding
    file: str
    row: int | None
    cause: tuple[str, int | None] | None

    @property
    def definition(self) -> str:
        return self.finding.anchor.partition(": ")[0]


# The ways to be the same finding, surest first. Each side's finding is paired at most once.
_LIKENESSES: tuple[Callable[[_Sighting], Hashable], ...] = (
    lambda each: (each.file, each.finding.anchor, each.row),
    lambda each: (each.file, each.finding.anchor),
    lambda each: (each.file, each.row),  # Its line was restyled, or its function renamed.
    lambda each: (each.file, each.definition, each.cause or each.row),  # What it calls was renamed.
    lambda each: portable(each.finding.anchor),  # It moved to another file.
)


class Since:
    """Both sides are checked with today's settings, and the earlier one only in memory."""

    def __init__(self, history: History, session: Session) -> None:
        self._history = history
        self._session = session
        self._changes = history.changes()
        self._old_names = {each.new: each.old for each in self._changes if each.new and each.old}
        self._before: dict[str, Content | None] = {}
        """By its present name, what each changed file held."""
        self._revision = cache(self._compare)
        self._ignored = cache(history.ignored)

    def old_findings(self, results: Results) -> set[tuple[Target, Finding]]:
        by_workspace: dict[Workspace, Results] = defaultdict(dict)
        for target, checked in results.items():
            if not is_within(target.file, self._history.top):
                raise UsageError(f"--since: {target.shown} is not in {self._history.top}")
            if isinstance(checked, Checked) and checked.findings and not self._is_unlisted(target):
                by_workspace[target.workspace][target] = checked
        return {each for at, own in by_workspace.items() for each in self._old_in(at, own)}

    def at_its_change(self, finding: Finding) -> Finding:
        """A code host shows a comment only beside the diff. Paths start at the working folder."""
        evidence = [*trail(finding), *(each.span for each in finding.notes)]
        nearby = [
            (abs(row - span.start.row), index, row, revision)
            for index, span in enumerate(evidence)
            if (revision := self._revision(os.path.abspath(span.path)))
            for row in revision.changed
            if abs(row - span.start.row) <= _NEAR
        ]
        if not nearby:
            return finding
        distance, index, row, revision = min(nearby, key=lambda each: each[:3])
        span = revision.line(evidence[index].path, row) if distance else evidence[index]
        where = f"{finding.span.path}:{finding.span.start.row}"
        return finding if span == finding.span else reported_at(span, finding, where)

    def _is_unlisted(self, target: Target) -> bool:
        """Whether it is a new file that is not among the changes, because git ignores it."""
        file = target.file
        is_ignored = not self._ignored().isdisjoint(ancestors(file))
        return is_ignored and all(each.old != file for each in self._changes)

    def _old_in(self, workspace: Workspace, results: Results) -> Iterator[tuple[Target, Finding]]:
        paths = workspace.members.keys() | {each.path for each in results}
        changes = [
            each
            for each in self._changes
            if (
                Target.of(workspace, each.new).path in paths
                if each.new
                else _was_in(workspace, each.old)
            )
        ]
        # What a changed file still has did not move, whether or not that file was named.
        changed = [Target.of(workspace, each.new) for each in changes if each.new]
        results = results | self._session.check([e for e in changed if e not in results], {})
        before = self._check_before(workspace, changes, results)
        old = [self._sighting(*each, is_past=True) for each in _findings(before)]
        new = [self._sighting(*each, is_past=False) for each in _findings(results)]
        for likeness in _LIKENESSES:
            waiting = defaultdict(list)
            for each in old:
                waiting[_standing(each), likeness(each)].append(each)
            unpaired = []
            for each in new:
                alike = waiting[_standing(each), likeness(each)]
                if twin := next((other for other in alike if _may_be(other, each)), None):
                    alike.remove(twin)
                    yield each.target, each.finding
                else:
                    unpaired.append(each)
            old, new = [each for alike in waiting.values() for each in alike], unpaired

    def _check_before(
        self, workspace: Workspace, changes: list[Change], present: Results
    ) -> Results:
        blobs = self._history.contents([each.blob for each in changes if each.old])
        contents: dict[str, Content] = {}
        for old, new, blob in changes:
            content = Content(_language(old, new), blobs[blob]) if old else None
            if new:
                self._before[new] = content
            if new and old and new != old and not _was_in(workspace, old):
                old = self._old_names[new] = new  # Its whole project may have moved.
            if old and content:
                contents[relative(old, workspace.root)] = content
        gone = {relative(each.new, workspace.root) for each in changes if each.new}
        past = workspace.with_members((workspace.members.keys() - gone) | contents.keys())
        paths = ({each.path for each in present} - gone) | contents.keys()
        contents |= self._folders_before(workspace)
        # The past starts from what is known of the present, and is then forgotten.
        self._session.save()
        targets = [Target(past, path) for path in sorted(paths)]
        documents = self._documents_before(workspace, present, contents)
        while True:  # Only its own check shows which files the past reads and the present does not.
            contents |= documents
            drafts = {Target(past, path): content for path, content in contents.items()}
            results = check(self._session, targets, drafts, rest_of_project)
            if not (documents := self._documents_before(workspace, results, contents)):
                break
        self._session.look_again()
        return results

    def _folders_before(self, workspace: Workspace) -> dict[str, Content]:
        """`folder/*` for each folder that has lost a file which is not code, such as a Procfile."""
        lost: dict[str, set[str]] = defaultdict(set)
        for path, new, _ in self._changes:
            if path and path != new and not language_of(path):
                while path != self._history.top:
                    path, name = os.path.split(path)
                    lost[path].add(name)
        found = {}
        for folder, names in lost.items():
            with suppress(OSError):
                names.update(os.listdir(folder))
            path = relative(os.path.join(folder, "*"), workspace.root)
            found[path] = Content(Language.PYTHON, folder_text(names))
        return found

    def _documents_before(
        self, workspace: Workspace, results: Results, known: Iterable[str]
    ) -> dict[str, Content]:
        """The changed files that were read and are not code, such as `config/sidekiq.yml`."""
        reads = (each.reads for each in results.values() if isinstance(each, Checked))
        paths = set().union(*reads).difference(workspace.members, known)
        files = {absolute(path, workspace.root): path for path in paths}
        changed = {each.new: "" for each in self._changes if each.new in files}
        changed |= {each.old: each.blob for each in self._changes if each.old in files}
        if not changed:
            return {}
        blobs = self._history.contents(list(filter(None, changed.values())))
        found = {}
        for file, path in files.items():
            if file in changed and not language_of(file):
                content = Content(Language.PYTHON, blobs.get(changed[file], b""))
                found[path] = self._before[file] = content
        return found

    def _sighting(self, target: Target, finding: Finding, *, is_past: bool) -> _Sighting:
        def place(span: Span) -> tuple[str, int | None]:
            file, row = absolute(span.path, target.workspace.root), span.start.row
            if is_past or (revision := self._revision(file)) is None:
                return file, row
            return self._old_names.get(file, file), revision.old_row(row)

        cause = place(finding.cause.span) if finding.cause else None
        return _Sighting(target, finding, *place(finding.span), cause)

    def _compare(self, file: str) -> Revision | None:
        try:
            return (
                Revision(self._before[file], Content.read(file)) if file in self._before else None
            )
        except UnreadableError:
            return None


def _was_in(workspace: Workspace, file: str | None) -> bool:
    if not (file and language_of(file)):
        return False
    return root_of(os.path.dirname(file)) == workspace.root or workspace.draws_on(file)


def _language(old: str, new: str | None) -> Language:
    return language_of(old) or language_of_file(new or old) or Language.PYTHON


def _findings(results: Results) -> Iterator[tuple[Target, Finding]]:
    for target, checked in results.items():
        if isinstance(checked, Checked):
            yield from ((target, finding) for finding in checked.findings)


def _standing(each: _Sighting) -> Hashable:
    """A finding that loses its last doubt, or begins to fail the run, is a new one."""
    target, finding = each.target, each.finding
    return finding.code, is_held(target, finding), is_failing(target, finding)


def _may_be(old: _Sighting, new: _Sighting) -> bool:
    code, anchor = new.finding.code, new.finding.anchor
    return old.file == new.file or has_moved(code, anchor, old.file, new.target.file)

"""Carries out tasks, on one view of a project at a time.

Each task imports the analyses that it needs, since a worker may only ever outline.
"""

import gc
from contextlib import closing
from functools import cache, partial

from lint_retry.analysis.index.project import Project
from lint_retry.analysis.index.terms import Inverted, invert
from lint_retry.engine.cache import Cache
from lint_retry.engine.loader import ViewLoader
from lint_retry.engine.packing import hashed
from lint_retry.engine.suppressions import sift
from lint_retry.engine.tasks import (
    UNREADABLE,
    Checked,
    Failed,
    Openers,
    Outcome,
    Outlined,
    Task,
    View,
)
from lint_retry.engine.trees import Trees
from lint_retry.model.source import MAX_SIZE, Language, Source, UnreadableError

# Searching so many outlines one by one is quicker than inverting those of a whole project again.
_MOST_CHANGED = 32


class Checker:
    """Must be called on a deep stack."""

    def __init__(self) -> None:
        self._trees = cache(lambda folder: Trees(Cache(folder)))
        self._current: tuple[View, ViewLoader, Project] | None = None
        self._inverted = Inverted()

    def perform(self, view: View, task: Task) -> Outcome:
        """Lets no error out, so that one bad file costs no other its findings."""
        gc.collect(0)  # The collector is off, and a check leaves cycles behind.
        try:
            if task.action == "outline":
                loader = self._loader(view)  # Its own, so that the text is not kept.
                return Outlined(loader.digest(task.path), loader.outline(task.path))
            if task.action == "find-openers":
                return _find_openers(*self._start(view))
            if task.action == "explain":
                from lint_retry.rules.why.explaining import explain

                _, project = self._start(view, None if task.path in view.outlines else task.path)
                return explain(project, task.path, task.row, task.readers)
            if task.path not in view.outlines:
                # An ignored file sees the project, and no other sees it, even if both are named.
                return _check(task.path, *self._start(view, task.path))
            if self._current is None or self._current[0] is not view:
                self._current = (view, *self._start(view))
            return _check(task.path, *self._current[1:])
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in a parser's Rust is no Exception.
            self._current = None  # An analysis that was cut short may have kept half an answer.
            return Failed.of(error)

    def _loader(self, view: View, guest: str | None = None) -> ViewLoader:
        return ViewLoader(view, self._trees(view.scope.cache), guest)

    def _start(self, view: View, guest: str | None = None) -> tuple[ViewLoader, Project]:
        loader, scope = self._loader(view, guest), view.scope
        earlier = self._inverted = self._nearly_inverted(view)
        return loader, Project(loader, scope.libraries, scope.options, view.openers, earlier)

    def _nearly_inverted(self, view: View) -> Inverted:
        def is_near(inverted: Inverted) -> bool:
            return len(inverted.lacks(view.outlines)) <= _MOST_CHANGED

        if is_near(self._inverted):
            return self._inverted
        stored, key = self._trees(view.scope.cache).cache, ("inverted", view.scope.root)
        inverted = stored.load(key, Inverted)
        if inverted is None or not is_near(inverted):
            stored.save(key, inverted := invert(view.outlines))
        return inverted


def _find_openers(loader: ViewLoader, project: Project) -> Openers:
    from lint_retry.analysis.scopes.openers import find_openers

    world = find_openers(project)
    return Openers(project.openers, _digests(loader, world.reads), hashed(world.terms))


def _check(path: str, loader: ViewLoader, project: Project) -> Checked:
    from lint_retry.analysis.values.world import World
    from lint_retry.rules.check import check_file

    with closing(World(project, path)) as world:
        report = check_file(world)
    is_whole = not report.is_partial and all(f.code != UNREADABLE for f in report.findings)
    source_of = partial(_commented_part, loader)
    findings, under_noqa, uses = sift(path, report.findings, source_of, is_whole=is_whole)
    # A comment at a finding's cause can silence it.
    causes = {each.cause.span.path for each in report.findings if each.cause}
    reads, terms = _digests(loader, world.reads | causes), hashed(world.terms)
    project.release(path)
    return Checked(findings, under_noqa, report.jobs, report.warning, is_whole, reads, terms, uses)


def _digests(loader: ViewLoader, paths: set[str]) -> dict[str, str]:
    return {each: loader.digest(each) for each in sorted(paths)}


def _commented_part(loader: ViewLoader, path: str) -> Source:
    """The text in which to look for comments: no more than the limit of analysis."""
    try:
        source = loader.source(path)
    except UnreadableError:
        return Source(path, Language.PYTHON, "")
    return Source(path, source.language, source.text[:MAX_SIZE])

"""Carries out tasks on one view of a project."""

from collections.abc import Callable
from functools import cache

from lint_retry.analysis.project import Project
from lint_retry.analysis.survey import survey
from lint_retry.engine.cache import Cache
from lint_retry.engine.loader import ViewLoader
from lint_retry.engine.noqa import split_by_noqa
from lint_retry.engine.stack import call_on_deep_stack
from lint_retry.engine.suppressions import Suppressions
from lint_retry.engine.tasks import UNREADABLE, Checked, Failed, Outcome, Surveyed, Task, View
from lint_retry.model.source import MAX_SIZE, Language, Source, UnreadableError
from lint_retry.model.survey import Survey
from lint_retry.rules.check import check_file


class Checker:
    def __init__(self, view: View) -> None:
        self.view = view
        self._cache = Cache(view.scope.cache)
        self._shared = _Analysis(view, ViewLoader(view, self._cache, dict))

    def perform(self, task: Task) -> Outcome:
        """Lets no error out, so that one bad file costs no other its findings."""
        action = self._survey if task.action == "survey" else self._check
        try:
            return call_on_deep_stack(lambda: action(task.path))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in a parser's Rust is no Exception.
            # An analysis that was cut short may have remembered half an answer.
            self._shared = _Analysis(self.view, ViewLoader(self.view, self._cache, dict))
            return Failed.of(error)

    def _survey(self, path: str) -> Surveyed:
        # A loader of its own, so that the text is not kept.
        loader = ViewLoader(self.view, self._cache, dict)
        return Surveyed(loader.digest(path), self._survey_with(loader, path))

    def _survey_with(self, loader: ViewLoader, path: str) -> Survey:
        try:
            source = loader.source(path)
        except UnreadableError:
            return Survey()
        return survey(source, self._shared.project().catalog(source.language))

    def _check(self, path: str) -> Checked:
        if path in self.view.surveys:
            return self._shared.check(path)
        # An ignored file sees the project, and no other file sees it, even if both were named.
        loader = ViewLoader(self.view, self._cache, lambda: {path: self._survey_with(loader, path)})
        return _Analysis(self.view, loader).check(path)


class _Analysis:
    def __init__(self, view: View, loader: ViewLoader) -> None:
        scope = view.scope
        self._loader = loader
        self.project: Callable[[], Project] = cache(
            lambda: Project(loader, scope.libraries, scope.options)
        )

    def check(self, path: str) -> Checked:
        report = check_file(self.project(), path)
        reads = {path, *report.reads}
        source = self._commented_part(path)
        suppressions = Suppressions(source)
        findings = suppressions.filter(report.findings)
        is_whole = not report.is_partial and all(f.code != UNREADABLE for f in report.findings)
        if is_whole:
            findings += suppressions.unused()
        digests = {each: self._loader.digest(each) for each in sorted(reads)}
        findings, under_noqa = split_by_noqa(source, findings)
        return Checked(findings, under_noqa, report.jobs, report.warning, is_whole, digests)

    def _commented_part(self, path: str) -> Source:
        """The text in which to look for comments: no more than the limit of analysis."""
        try:
            source = self._loader.source(path)
        except UnreadableError:
            return Source(path, Language.PYTHON, "")
        return Source(path, source.language, source.text[:MAX_SIZE])

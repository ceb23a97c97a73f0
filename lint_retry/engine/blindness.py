"""The files that a run could not analyse, for want of which a finding may only seem to be gone."""

from functools import cache

from lint_retry.config import UsageError
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import is_within
from lint_retry.engine.review import Reviewer
from lint_retry.engine.session import Drafts, Results, Session
from lint_retry.engine.tasks import UNREADABLE, Checked, Failed
from lint_retry.engine.workspace import Target, Workspace


class Blindness:
    """The rest of a project is checked only once `may_hide` is asked about one of its files."""

    def __init__(
        self, session: Session, discovery: Discovery, results: Results, drafts: Drafts
    ) -> None:
        self.blamed: set[str] = set()
        """The files for which `may_hide` has said yes, as they are shown."""
        self._session = session
        self._discovery = discovery
        self._results = results
        self._drafts = drafts
        self._targets = {each.file: each for each in results}
        self._workspaces = {each.workspace for each in results}
        # Its own, since a linked project's baseline is read here and must not be written.
        self._reviewer = Reviewer(uses_baseline=True)
        self._unanalysed = cache(self._find)

    def may_hide(self, file: str) -> bool:
        """Whether a finding of this file, which was checked or is deleted, may still be there."""
        if file in self._targets:
            workspaces = [self._targets[file].workspace]
        else:
            workspaces = [each for each in self._workspaces if is_within(file, each.root)]
        blamed = [path for each in workspaces for path in self._unanalysed(each)]
        self.blamed.update(blamed)
        return bool(blamed)

    def _find(self, workspace: Workspace) -> list[str]:
        own = {at: each for at, each in self._results.items() if at.workspace is workspace}
        others = [at for path in workspace.members if (at := Target(workspace, path)) not in own]
        return [
            target.shown
            for target, result in (own | self._session.check(others, self._drafts)).items()
            if isinstance(result, Failed) or not result.is_whole
            if not self._is_accepted(target.file, result)
        ]

    def _is_accepted(self, file: str, result: Checked | Failed) -> bool:
        """By the settings, comments and baseline of the file's own project."""
        try:
            target = self._discovery.target(file)
            if self._discovery.is_excluded(target):
                return True
            if isinstance(result, Failed):
                return False
            if target.may_be_unreadable:
                return True
            errors = (each for each in result.findings if each.code == UNREADABLE)
            is_known = all(self._reviewer.is_baselined(target, each, 1) for each in errors)
            return is_known and result.warning is None
        except UsageError:
            return False

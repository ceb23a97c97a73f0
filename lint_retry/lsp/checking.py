"""Checks an editor's open documents, and keeps what one check leaves for the next."""

import gc
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.config import UsageError
from lint_retry.engine.causes import check
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import locate
from lint_retry.engine.review import Reviewer
from lint_retry.engine.session import Session
from lint_retry.engine.settings import Request
from lint_retry.engine.summary import failure_finding
from lint_retry.engine.tasks import Checked, Content, Failed
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language


class Document(Struct, frozen=True):
    uri: str
    version: int | None
    file: str | None
    """None for text that has never been saved."""
    language: Language
    text: str


class Report(Struct, frozen=True):
    document: Document
    target: Target | None = None
    """None if the document was not checked."""
    findings: Sequence[Finding] = ()
    refusal: str | None = None
    """What is wrong with its settings or its baseline."""


class OpenFiles:
    """Takes the disk to stay as it was first seen, until `look_again`. For one thread."""

    def __init__(self, request: Request, session: Session) -> None:
        self._request = replace(request, force_exclude=True)
        self._session = session
        self._workspaces: dict[str, Workspace] = {}
        self._start()

    def look_again(self) -> None:
        self._session.save()
        self._session.look_again()
        self._start()
        gc.collect()  # The engine collects only the young, which is enough for one run.

    def check(self, documents: Sequence[Document]) -> list[Report]:
        reports, targets = [], {}
        for document in documents:
            try:
                if target := self._target(document):
                    targets[document] = target
                else:
                    reports.append(Report(document))
            except UsageError as error:
                reports.append(Report(document, refusal=str(error)))
        drafts = {at: Content.of_text(each.language, each.text) for each, at in targets.items()}
        results = check(
            self._session, list(drafts), drafts, lambda these: self._neighbours(tuple(these))
        )
        return reports + [self._report(each, at, results[at]) for each, at in targets.items()]

    def _start(self) -> None:
        self._discovery = Discovery(self._request)
        self._reviewer = Reviewer(self._request.uses_baseline)
        self._targets: dict[tuple[str, Language], Target | None] = {}
        self._neighbours = lru_cache(maxsize=1)(self._find_neighbours)

    def _find_neighbours(self, targets: tuple[Target, ...]) -> list[Target]:
        return self._discovery.neighbours([each for each in targets if each.workspace.members])

    def _target(self, document: Document) -> Target | None:
        key = (document.uri, document.language)
        if key not in self._targets:
            self._targets[key] = (
                self._in_project(locate(document.file))
                if document.file
                else Target.alone("untitled", document.language, self._request)
            )
        return self._targets[key]

    def _in_project(self, file: str) -> Target | None:
        if self._discovery.is_forced_out(file):
            return None
        target = self._discovery.target(file)
        workspace = target.workspace
        self._reviewer.open([workspace])
        earlier = self._workspaces.get(workspace.root)
        if earlier and earlier.scope == workspace.scope:
            workspace.index = earlier.index
        self._workspaces[workspace.root] = workspace
        return target

    def _report(self, document: Document, target: Target, result: Checked | Failed) -> Report:
        if isinstance(result, Failed):
            return Report(document, target, [failure_finding(target.path, result)])
        reviewer = self._reviewer if document.file else Reviewer(uses_baseline=False)
        findings = reviewer.new_findings(target, result)
        if not result.is_whole:  # As with --fix, what was only partly parsed is not rewritten.
            findings = [replace(each, fix=None) for each in findings]
        return Report(document, target, findings)

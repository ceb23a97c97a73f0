"""The conversation with the editor. Checks run on another thread, one at a time."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from lint_retry.engine.files import LONGEST_SHEBANG, language_of_script
from lint_retry.engine.session import Session
from lint_retry.engine.settings import Request
from lint_retry.engine.tasks import Failed
from lint_retry.languages.reading import language_of
from lint_retry.lsp.checking import Document, OpenFiles
from lint_retry.lsp.diagnostics import NAME, Shown, actions, shown
from lint_retry.lsp.places import Texts
from lint_retry.model.source import Language
from lint_retry.version import VERSION

# Not every editor watches files, so the disk is also looked at when typing pauses this long.
_PAUSE_SECONDS = 2
_WATCHED = ("**/*.{py,rb,rake,ru,toml,json,lock,txt,yml,yaml}", "**/{Gemfile,Rakefile,.gitignore}")


def serve(request: Request) -> int:
    """Gives the exit status that the protocol asks for: 1 if the editor left without a word."""
    protocol = sys.stdout.buffer
    with redirect_stdout(sys.stderr), Session(jobs=1) as session, ThreadPoolExecutor(1) as thread:
        server = Server(OpenFiles(request, session), thread)
        server.start_io(sys.stdin.buffer, protocol)
    return 0 if server.was_shut_down else 1


class Server(LanguageServer):
    def __init__(self, files: OpenFiles, thread: ThreadPoolExecutor) -> None:
        # Whole texts, because pygls splits a text at form feeds too when it applies a change.
        super().__init__(NAME, VERSION, types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._files = files
        self._checking_thread = thread
        self._shown: dict[str, Shown] = {}
        self._complaints: set[str] = set()
        self._is_text_stale = self._is_disk_stale = False
        self._renewal: asyncio.Task[None] | None = None
        self._pause: asyncio.TimerHandle | None = None
        self._register()

    def _register(self) -> None:
        @self.feature(types.INITIALIZED)
        def watch_files(_: types.InitializedParams) -> None:
            workspace = self.client_capabilities.workspace
            watching = workspace and workspace.did_change_watched_files
            if watching and watching.dynamic_registration:
                watchers = [types.FileSystemWatcher(each) for each in _WATCHED]
                options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
                wanted = types.Registration(NAME, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
                self.client_register_capability(types.RegistrationParams([wanted]))

        @self.feature(types.TEXT_DOCUMENT_DID_CHANGE)
        def on_change(_: types.DidChangeTextDocumentParams) -> None:
            self._renew(with_disk=False)
            self._pause = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._renew)

        for event in (
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_SAVE,
            types.TEXT_DOCUMENT_DID_CLOSE,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
        ):
            self.feature(event)(lambda _: self._renew())

        @self.feature(
            types.TEXT_DOCUMENT_CODE_ACTION,
            types.CodeActionOptions([types.CodeActionKind.QuickFix]),
        )
        async def on_code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
            return await self._actions(params)

        @self.feature(types.SHUTDOWN)
        def on_shutdown(_: None) -> None:
            self.was_shut_down = True

    def _renew(self, *, with_disk: bool = True) -> None:
        """Whatever happens during a check is answered by one more."""
        if self._pause:
            self._pause.cancel()
        self._is_text_stale = True
        self._is_disk_stale |= with_disk
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.create_task(self._catch_up())

    async def _catch_up(self) -> None:
        while self._is_text_stale and not self.was_shut_down:
            with_disk, self._is_text_stale, self._is_disk_stale = self._is_disk_stale, False, False
            try:
                found = await asyncio.get_running_loop().run_in_executor(
                    self._checking_thread, self._check, self._documents(), with_disk
                )
            except Exception as error:
                # What was shown is of an older text, and its edits must not be offered.
                self._publish([], {Failed.of(error).cause})
            else:
                self._publish(found, {each.report.refusal or "" for each in found} - {""})

    def _documents(self) -> list[Document]:
        return list(filter(None, map(_document, self.workspace.text_documents.values())))

    def _check(self, documents: list[Document], with_disk: bool) -> list[Shown]:
        if with_disk:
            self._files.look_again()
        reports = self._files.check(documents)
        texts = Texts(reports, self.workspace.position_codec)
        return [shown(each, texts) for each in reports]

    def _publish(self, found: list[Shown], complaints: set[str]) -> None:
        before, self._shown = self._shown, {each.report.document.uri: each for each in found}
        for complaint in sorted(complaints - self._complaints):
            message = f"{NAME}: {complaint}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
        self._complaints = complaints
        for uri in before.keys() - self._shown.keys():
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for uri, (report, _, diagnostics) in self._shown.items():
            old = before.get(uri)
            if not old or (old.report.document, old.diagnostics) != (report.document, diagnostics):
                news = types.PublishDiagnosticsParams(uri, diagnostics, report.document.version)
                self.text_document_publish_diagnostics(news)

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        while self._renewal and not self._renewal.done():
            await asyncio.shield(self._renewal)
        known, only = self._shown.get(params.text_document.uri), params.context.only
        if known is None or (only and types.CodeActionKind.QuickFix not in only):
            return []
        workspace = self.client_capabilities.workspace
        editing = workspace and workspace.workspace_edit
        return actions(known, params.range, is_versioned=bool(editing and editing.document_changes))


def _document(held: TextDocument) -> Document | None:
    """None for another language, and for such text as an old revision in a diff."""
    file, text = to_fs_path(held.uri), held.source
    start = text[:LONGEST_SHEBANG].encode(errors="replace")
    language = language_of_script(start) or language_of(held.path)
    if not file and held.uri.startswith("untitled:"):
        language = next((each for each in Language if each == held.language_id), None)
    elif not file:
        return None
    return Document(held.uri, held.version, file, language, text) if language else None

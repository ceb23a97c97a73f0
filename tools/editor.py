"""An editor's side of the language server protocol, on pygls's client, for blocking callers."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient

_PATIENCE_SECONDS = 60


class Editor:
    def __init__(
        self,
        command: Sequence[str | Path],
        capabilities: types.ClientCapabilities | None = None,
        **options: Any,
    ) -> None:
        self.published: dict[str, types.PublishDiagnosticsParams] = {}
        self.messages: list[str] = []
        self.registrations: list[types.Registration] = []
        self.client = client = _Client("editor", "1")
        self._versions: dict[str, int] = {}
        self._runner = asyncio.Runner()

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def on_diagnostics(params: types.PublishDiagnosticsParams) -> None:
            self.published[params.uri] = params

        @client.feature(types.WINDOW_SHOW_MESSAGE)
        def on_message(params: types.ShowMessageParams) -> None:
            self.messages.append(params.message)

        @client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def on_registration(params: types.RegistrationParams) -> None:
            self.registrations += params.registrations

        self.ask(client.start_io(*map(str, command), **options))
        greeting = types.InitializeParams(capabilities or types.ClientCapabilities())
        self.ask(client.initialize_async(greeting))
        client.initialized(types.InitializedParams())

    def ask(self, request: Awaitable[Any]) -> Any:
        return self._runner.run(asyncio.wait_for(request, _PATIENCE_SECONDS))

    def wait_until(self, is_done: Callable[[], object]) -> None:
        async def poll() -> None:
            while not (is_done() or self.client.stopped):
                await asyncio.sleep(0.002)

        self.ask(poll())

    def open(self, uri: str, text: str, language: str = "") -> Sequence[types.Diagnostic]:
        self._versions[uri] = version = self._versions.get(uri, 0) + 1
        item = types.TextDocumentItem(uri, language, version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self.answer(uri)

    def type(self, uri: str, text: str) -> None:
        self._versions[uri] += 1
        name = types.VersionedTextDocumentIdentifier(self._versions[uri], uri)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, changes))

    def answer(self, uri: str) -> Sequence[types.Diagnostic]:
        """The diagnostics of the document's latest text."""
        version = self._versions[uri]
        self.wait_until(lambda: uri in self.published and self.published[uri].version == version)
        return self.published[uri].diagnostics

    def quit(self) -> tuple[int | None, bytes]:
        """The server's exit status and its standard error."""
        self.ask(self.client.shutdown_async(None))
        self.client.exit(None)
        self.ask(self.client.stop())
        self._runner.close()
        return self.client.ending


class _Client(LanguageClient):
    ending: tuple[int | None, bytes]

    async def server_exit(self, server: asyncio.subprocess.Process) -> None:
        assert server.stderr
        self.ending = (server.returncode, await server.stderr.read())

"""Which of the protocol's messages does what."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from substrax._server import diagnostics, documents, fixes, hints
from substrax._server.checker import Checked, Poll
from substrax._server.protocol import Protocol
from substrax._server.publishing import Publisher

_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook("jupyter-notebook")], save=True
)
_WATCHED = "**/*.{py,pyi,toml,ini,cfg,txt,lock}"
_QUICK_FIXES = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])


class Server(LanguageServer):
    def __init__(self, python: str | None) -> None:
        super().__init__(  # pyright: ignore[reportUnknownMemberType]
            "substrax",
            version("substrax"),
            notebook_document_sync=_NOTEBOOKS,
            protocol_cls=Protocol,
        )
        self._publisher = Publisher(
            self.text_document_publish_diagnostics, self._refresh_the_hints, python
        )
        self._tasks: list[asyncio.Task[None]] = []
        self._shows_hints, self.was_shut_down = True, False
        for name, handler in self._handlers():
            self._register(name, handler)

    def _handlers(self) -> Iterator[tuple[str, Callable[[Any], Any]]]:
        yield types.INITIALIZE, self._start
        yield types.INITIALIZED, self._watch_files
        yield types.SHUTDOWN, self._shut_down
        yield types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._reconfigure
        yield types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._changed_on_disk
        yield types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._edited
        for kind in ("textDocument", "notebookDocument"):
            yield f"{kind}/didOpen", self._edited
            yield f"{kind}/didChange", self._edited
            yield f"{kind}/didClose", self._edited
            yield f"{kind}/didSave", self._changed_on_disk
        yield types.TEXT_DOCUMENT_HOVER, self._hover
        yield types.TEXT_DOCUMENT_INLAY_HINT, self._inlay_hints
        yield types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions

    def _register(self, name: str, handler: Callable[[Any], Any]) -> None:
        """pygls sets attributes on a handler, which a bound method does not allow."""

        def notified(given: Any) -> None:
            handler(given)

        async def asked(given: Any) -> Any:
            return await handler(given)

        options = _QUICK_FIXES if name == types.TEXT_DOCUMENT_CODE_ACTION else None
        self.feature(name, options)(asked if inspect.iscoroutinefunction(handler) else notified)

    def report_server_error(self, error: Exception, source: Any) -> None:
        if not (isinstance(self.protocol, Protocol) and self.protocol.refuse_unreadable(error)):
            super().report_server_error(error, source)

    def _configure(self, settings: Any) -> None:
        match settings:
            case {"inlayHints": bool(shown)} | {"substrax": {"inlayHints": bool(shown)}}:
                self._shows_hints = shown
            case _:
                pass

    def _reconfigure(self, given: types.DidChangeConfigurationParams) -> None:
        self._configure(given.settings)
        self._refresh_the_hints()

    def _refresh_the_hints(self) -> None:
        able = self.client_capabilities.workspace
        if able and able.inlay_hint and able.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    def _start(self, given: types.InitializeParams) -> None:
        self._configure(given.initialization_options)
        self._tasks.append(asyncio.create_task(self._publisher.run()))

    def _watch_files(self, _: object) -> None:
        able = self.client_capabilities.workspace
        if (
            able
            and able.did_change_watched_files
            and able.did_change_watched_files.dynamic_registration
        ):
            watchers = types.DidChangeWatchedFilesRegistrationOptions(
                [types.FileSystemWatcher(_WATCHED)]
            )
            watching = types.Registration(
                "files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers
            )
            self.client_register_capability(types.RegistrationParams([watching]))

    def _shut_down(self, _: object) -> None:
        self.was_shut_down = True
        for each in self._tasks:
            each.cancel()
        self.stop()

    def stop(self) -> None:
        self._publisher.worker.outdate()

    def _edited(self, _: object) -> None:
        self._publisher.set_documents({e.path: e for e in documents.open_in(self.workspace)})

    def _changed_on_disk(self, given: object) -> None:
        changes = given.changes if isinstance(given, types.DidChangeWatchedFilesParams) else None
        if changes and all("/.substrax_cache/" in each.uri for each in changes):
            return
        self._publisher.wake(rereads=True)

    async def _hover(self, given: types.HoverParams) -> types.Hover | None:
        uri, checker = given.text_document.uri, self._publisher.checker

        def answer(checked: Checked, poll: Poll) -> types.Hover | None:
            return hints.hover(checked, checker.facts(checked, poll), uri, given.position)

        return await self._publisher.about(uri, answer)

    async def _inlay_hints(self, given: types.InlayHintParams) -> list[types.InlayHint]:
        uri, checker = given.text_document.uri, self._publisher.checker

        def answer(checked: Checked, poll: Poll) -> list[types.InlayHint]:
            return hints.inlay_hints(checked, checker.facts(checked, poll), uri, given.range)

        return (await self._publisher.about(uri, answer) if self._shows_hints else None) or []

    async def _code_actions(self, given: types.CodeActionParams) -> list[types.CodeAction]:
        uri, publisher = given.text_document.uri, self._publisher

        def answer(checked: Checked, poll: Poll) -> list[types.CodeAction]:
            found: list[types.CodeAction] = []
            is_wanted = publisher.checker.is_wanted(checked.document)
            for finding in publisher.findings(checked, poll) if is_wanted else ():
                place = checked.document.location(checked.source, finding.span)
                first, last = place.range.start.line, place.range.end.line
                if (
                    place.uri == uri
                    and first <= given.range.end.line
                    and given.range.start.line <= last
                ):
                    diagnostic = diagnostics.of_a_finding(publisher.checker, checked, finding)
                    found += fixes.actions(checked, finding, diagnostic)
            return found

        return await publisher.about(uri, answer) or []

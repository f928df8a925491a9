"""Keeps the client's diagnostics in step with its documents and with the disk."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from functools import partial

from lsprotocol import types

from substrax._analysis.finding import Finding
from substrax._analysis.project.settings import SettingsError
from substrax._server import diagnostics
from substrax._server.checker import Checked, Checker, Poll
from substrax._server.diagnostics import Published
from substrax._server.documents import Document
from substrax._server.worker import Worker

# Not every client watches files.
_SECONDS_BETWEEN_LOOKS = 1.0
_log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self,
        send: Callable[[types.PublishDiagnosticsParams], None],
        refresh_the_hints: Callable[[], None],
        python: str | None,
    ) -> None:
        self.checker, self.worker = Checker(python), Worker()
        self.documents: Mapping[str, Document] = {}
        """By path, with the one that was last edited first."""
        self._send, self._refresh_the_hints = send, refresh_the_hints
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._woken, self.is_settled = asyncio.Event(), asyncio.Event()
        self._rereads = False

    def wake(self, *, rereads: bool = False) -> None:
        self._rereads |= rereads
        self.is_settled.clear()
        self._woken.set()

    def set_documents(self, documents: Mapping[str, Document]) -> None:
        order = [*(p for p, e in documents.items() if self.documents.get(p) != e), *self.documents]
        self.documents = {path: documents[path] for path in order if path in documents}
        still_open = {part.uri for each in documents.values() for part in each.parts}
        for uri in self._sent.keys() - still_open:
            del self._sent[uri]
            self._send(types.PublishDiagnosticsParams(uri, []))
        self.worker.outdate()
        self.wake()

    async def run(self) -> None:
        while True:
            try:
                if not await self._has_news():
                    continue
                self._woken.clear()
                await self._publish_all()
            except Exception:
                _log.exception("substrax failed to check the open files")
            if not self._woken.is_set():
                self._settle()

    async def _has_news(self) -> bool:
        try:
            return await asyncio.wait_for(self._woken.wait(), _SECONDS_BETWEEN_LOOKS)
        except TimeoutError:
            return bool(await self.worker.run(lambda _: self.checker.has_the_disk_changed()))

    def _settle(self) -> None:
        self.is_settled.set()
        if self.checker.has_outdated_facts:
            self.checker.has_outdated_facts = False
            self._refresh_the_hints()
        self.worker.tidy_up()

    async def _publish_all(self) -> None:
        documents, rereads = self.documents, self._rereads
        if not await self.worker.run(partial(self._update, documents, rereads)):
            return
        self._rereads &= not rereads
        for document in documents.values():
            found = await self.worker.run(partial(self._diagnostics, document))
            if found is None or self.documents is not documents:
                return
            for part in document.parts:
                if self._sent.get(part.uri) != (new := (part.version, found[part.uri])):
                    self._sent[part.uri] = new
                    self._send(types.PublishDiagnosticsParams(part.uri, new[1], part.version))

    def _update(self, documents: Mapping[str, Document], rereads: bool, _: Poll) -> bool:
        self.checker.update(documents, rereads=rereads)
        return True

    def findings(self, checked: Checked, poll: Poll) -> list[Finding]:
        report = self.checker.report(checked, poll)
        for span, message in report.faults:
            _log.warning("%s:%s: %s", checked.module.path, span.line, message)
        return self.checker.heard(checked, report.findings)

    def _diagnostics(self, document: Document, poll: Poll) -> Published:
        try:
            if not self.checker.is_wanted(document):
                return diagnostics.nothing(document)
            checked = self.checker.current(document)
            if checked.source.problems and not checked.source.body and not document.is_notebook:
                # Nothing can be made of it for now, so what was last shown stays.
                return {e.uri: self._sent.get(e.uri, (None, []))[1] for e in document.parts}
            return diagnostics.of_findings(self.checker, checked, self.findings(checked, poll))
        except SettingsError as error:
            return diagnostics.of_wrong_settings(document, str(error))

    async def about[T](self, uri: str, job: Callable[[Checked, Poll], T]) -> T | None:
        """An answer about a file or a cell, once its findings are out. None after an edit."""

        def find() -> Document | None:
            parts = ((e, part) for e in self.documents.values() for part in e.parts)
            return next((each for each, part in parts if part.uri == uri), None)

        if (document := find()) is None:
            return None
        await self.is_settled.wait()
        if find() != document:
            return None

        def answer(poll: Poll) -> T | None:
            try:
                return job(self.checker.current(document), poll)
            except SettingsError:
                return None

        return await self.worker.run(answer)

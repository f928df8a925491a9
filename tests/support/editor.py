"""An editor, made of pytest-lsp's client, that talks to a real `substrax server`."""

import asyncio
import contextlib
import sys
import textwrap

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

SECONDS = 120
SERVER = [sys.executable, "-m", "substrax", "server"]


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.versions, self.published = client, folder, {}, {}
        self._news, self.refreshed = asyncio.Event(), asyncio.Event()
        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._receive

    def _receive(self, params):
        self.published[params.uri] = params
        self._news.set()

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def item(self, name, text, language="python"):
        self.versions[self.uri(name)] = 1
        return types.TextDocumentItem(self.uri(name), language, 1, text)

    def next_version(self, name):
        self.versions[self.uri(name)] += 1
        return types.VersionedTextDocumentIdentifier(self.versions[self.uri(name)], self.uri(name))

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None):
        text = (self.folder / name).read_text("utf-8") if text is None else textwrap.dedent(text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(self.item(name, text)))

    def edit(self, name, text, place=None):
        """The whole text, or that between two places, each a line and a column from 0."""
        change = (
            types.TextDocumentContentChangePartial(between(*place), text)
            if place
            else types.TextDocumentContentChangeWholeDocument(textwrap.dedent(text))
        )
        given = types.DidChangeTextDocumentParams(self.next_version(name), [change])
        self.client.text_document_did_change(given)

    def save(self, name):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.identifier(name)))

    async def found(self, name, until=lambda _: True):
        """The diagnostics of its latest version, once they are as `until` wants them."""
        uri = self.uri(name)
        async with asyncio.timeout(SECONDS):
            while True:
                last = self.published.get(uri)
                is_latest = last and last.version == self.versions.get(uri)
                if is_latest and until(last.diagnostics):
                    return list(last.diagnostics)
                self._news.clear()
                await self._news.wait()

    async def hover(self, name, line, column):
        given = types.HoverParams(self.identifier(name), types.Position(line, column))
        answer = await self.client.text_document_hover_async(given)
        return answer and "\n".join(answer.contents.value.splitlines()[1:-1])

    async def hints(self, name):
        given = types.InlayHintParams(self.identifier(name), between((0, 0), (10_000, 0)))
        found = await self.client.text_document_inlay_hint_async(given)
        return [(each.position.line, each.position.character, each.label) for each in found]

    async def actions(self, name, diagnostic):
        context = types.CodeActionContext([diagnostic])
        given = types.CodeActionParams(self.identifier(name), diagnostic.range, context)
        return await self.client.text_document_code_action_async(given)


def between(start, end):
    return types.Range(types.Position(*start), types.Position(*end))


def places(diagnostics):
    return [(each.range.start.line, each.code) for each in diagnostics]


@contextlib.asynccontextmanager
async def editing(folder, *others, command=SERVER, encoding="utf-16", options=None):
    client = await ClientServerConfig(server_command=command).start()
    editor, able = Editor(client, folder), client_capabilities("visual_studio_code")
    able.general.position_encodings = [encoding]
    able.workspace.inlay_hint = types.InlayHintWorkspaceClientCapabilities(refresh_support=True)
    for each in (types.CLIENT_REGISTER_CAPABILITY, types.CLIENT_UNREGISTER_CAPABILITY):
        client.protocol.fm.features[each] = lambda _: None
    client.protocol.fm.features[types.WORKSPACE_INLAY_HINT_REFRESH] = lambda _: (
        editor.refreshed.set()
    )
    folders = [types.WorkspaceFolder(each.as_uri(), each.name) for each in (folder, *others)]
    given = types.InitializeParams(able, workspace_folders=folders, initialization_options=options)
    await client.initialize_session(given)
    try:
        yield editor
    finally:
        if client._server.returncode is None:
            await client.shutdown_session()
        await client.stop()

"""Every request is answered, and the server's text stays the client's."""

import asyncio
import contextlib
import gc
import io
import json
import random
import re
from concurrent.futures import Future

import pytest

from substrax._server.features import Server
from tests.support.editor import SECONDS, SERVER

URI = "untitled:a.py"
HOVER = {"textDocument": {"uri": URI}, "position": {"line": 1, "character": 0}}
PROGRAM = "import jax.numpy as jnp\nx = jnp.zeros((2, 3))\n"


def notification(method, params=None):
    return {"jsonrpc": "2.0", "method": method} | ({} if params is None else {"params": params})


def request(method, params=None, id=7):
    return notification(method, params) | {"id": id}


def initialize(encoding="utf-16"):
    return request("initialize", {"capabilities": {"general": {"positionEncodings": [encoding]}}})


def did_open(text):
    item = {"uri": URI, "languageId": "python", "version": 0, "text": text}
    return notification("textDocument/didOpen", {"textDocument": item})


def change(start, end, text):
    start, end = ({"line": line, "character": column} for line, column in (start, end))
    return {"range": {"start": start, "end": end}, "text": text}


def did_change(*changes):
    given = {"textDocument": {"uri": URI, "version": 1}, "contentChanges": list(changes)}
    return notification("textDocument/didChange", given)


@contextlib.asynccontextmanager
async def asking(folder):
    """Sends messages to a real server, and gives the next answer's id, and its result or code."""
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(*SERVER, cwd=folder, stdin=pipe, stdout=pipe)

    async def ask(*messages):
        for each in messages:
            body = each if isinstance(each, bytes) else json.dumps(each).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        while True:
            head = await asyncio.wait_for(server.stdout.readuntil(b"\r\n\r\n"), SECONDS)
            answer = json.loads(await server.stdout.readexactly(int(re.search(rb"\d+", head)[0])))
            if "method" not in answer:
                return answer["id"], answer["error"]["code"] if "error" in answer else answer[
                    "result"
                ]

    try:
        yield ask
    finally:
        server.stdin.close()
        await server.wait()


async def test_each_stage_of_a_session_answers(tmp_path):
    hover = request("textDocument/hover", HOVER)
    whole = {"start": HOVER["position"], "end": HOVER["position"]}
    within = {"textDocument": {"uri": URI}, "range": whole, "context": {"diagnostics": []}}
    async with asking(tmp_path) as ask:
        assert await ask(did_open(PROGRAM), hover) == (7, -32002)
        assert await ask(request("initialize", {})) == (7, -32602)
        assert "capabilities" in (await ask(initialize()))[1]
        assert await ask(initialize()) == (7, -32600)
        assert await ask(hover) == (7, None)
        assert await ask(request("textDocument/inlayHint", within)) == (7, [])
        assert await ask(request("textDocument/codeAction", within)) == (7, [])
        assert "(2, 3)" in str(await ask(did_open(PROGRAM), hover))
        assert await ask(request("shutdown", {})) == (7, None)
        assert await ask(hover) == (7, -32600)


MALFORMED = [
    *[(request("textDocument/hover", each), 7, -32602) for each in (None, {}, [], 3, "a")],
    (request("textDocument/hover", HOVER | {"position": {"line": "a"}}, id="x"), "x", -32602),
    (request("textDocument/hover", HOVER | {"position": {"jsonrpc": "2.0"}}), 7, -32602),
    (request("workspace/executeCommand", {"command": "none"}), 7, -32602),
    *[(request(each), 7, -32601) for each in ("a/b", "$/a", "textDocument/rename", "exit")],
    (did_open("") | {"id": 0}, 0, -32601),
    (request("textDocument/hover", HOVER) | {"jsonrpc": "1.0"}, 7, -32600),
    ({"id": 7, "method": "shutdown"}, 7, -32600),
    ({"jsonrpc": "2.0", "id": 7}, 7, -32600),
    (request(["shutdown"]), 7, -32600),
    (request("shutdown", id=[1]), None, -32600),
    *[(each, None, -32600) for each in ([], 3, [request("shutdown")])],
    *[(each, None, -32700) for each in (b'{"id": 7,', b'"\xff"', b"[" * 200_000)],
]


async def test_what_is_malformed_is_refused_and_the_server_goes_on(tmp_path):
    unanswered = [
        notification("textDocument/didOpen", {}),
        notification("$/cancelRequest", {"id": 99}),
        notification("a/b"),
        {"jsonrpc": "2.0", "id": 99, "result": None},
        did_change({"text": "never opened"}),
    ]
    async with asking(tmp_path) as ask:
        await ask(initialize())
        for message, id, code in MALFORMED:
            assert await ask(*unanswered, message) == (id, code), message
        assert "(2, 3)" in str(await ask(did_open(PROGRAM), request("textDocument/hover", HOVER)))


@contextlib.contextmanager
def serving(text, encoding="utf-16"):
    server = Server(None)
    server.protocol.set_writer(io.BytesIO(), include_headers=False)
    for each in (initialize(encoding), did_open(text)):
        server.protocol.handle_message(each)
    try:
        yield server
    finally:
        server.protocol.handle_message(request("shutdown"))


def after(server, *changes):
    server.protocol.handle_message(did_change(*changes))
    return server.workspace.get_text_document(URI).source


async def test_a_handler_that_raises_is_answered():
    with serving("") as server:

        @server.feature("textDocument/definition")
        async def fail(_):
            raise RecursionError("too deep")

        server.protocol.handle_message(request("textDocument/definition", HOVER, id=8))
        async with asyncio.timeout(SECONDS):
            while b'"id": 8' not in server.protocol.writer.getvalue():
                await asyncio.sleep(0)
        assert b'"code": -32603' in server.protocol.writer.getvalue()


@pytest.mark.parametrize(
    ("text", "changes", "wanted"),
    [
        ("a\nb", [change((1, 0), (1, 9), "c")], "a\nc"),
        ("a\nb", [change((0, 1), (2, 0), "")], "a"),
        ("a\nb\n", [change((1, 0), (2**32, 2**32), "c")], "a\nc"),
        ("a\nb\n", [change((7, 0), (7, 0), "c")], "a\nb\nc"),
        ("a\r\nb", [change((0, 9), (0, 9), "c")], "ac\r\nb"),
        ("a\rb", [change((0, 0), (0, 2), "c")], "c\rb"),
        ("a\f\u2028b\nc", [change((1, 0), (1, 1), "d")], "a\f\u2028b\nd"),
        ("", [change((0, 3), (4, 0), "a")], "a"),
        ("abc", [change((0, 2), (0, 1), "")], "ac"),
        ("abc", [{"range": None, "text": "d"}], "d"),
        ("😀a", [change((0, 1), (0, 2), ""), change((0, 1), (0, 1), "\ude01")], "😁a"),
    ],
)
async def test_an_edit_lands_where_the_specification_says(text, changes, wanted):
    with serving(text) as server:
        assert after(server, *changes) == wanted


@pytest.mark.parametrize(("encoding", "size"), [("utf-8", 1), ("utf-16", 2), ("utf-32", 4)])
async def test_random_edits_do_not_drift(encoding, size):
    rng, text = random.Random(0), ""

    def position(index):
        lines = re.split("\r\n|\r|\n", text[:index])
        column = len(lines[-1].encode(encoding + "-le" * (size > 1))) // size
        is_at_the_end = text[index : index + 1] in "\r\n"
        beyond = rng.choice([0, 1, 50]) * (index == len(text))
        return len(lines) - 1 + beyond, column + rng.choice([0, 1, 50]) * is_at_the_end

    with serving(text, encoding) as server:
        for _ in range(300):
            places = [i for i in range(len(text) + 1) if text[max(i - 1, 0) : i + 1] != "\r\n"]
            start, end = sorted(rng.choices(places, k=2))
            new = "".join(rng.choices(["a", "é", "語", "😀", "\n", "\r", "\r\n", "\f"], k=6))
            edit = change(position(start), position(end), new)
            text = text[:start] + new + text[end:]
            assert after(server, edit) == text


async def test_an_edit_leaves_no_future_behind():
    def futures_after(count):
        for number in range(count):
            assert after(server, {"text": f"x = {number}"}) == f"x = {number}"
        gc.collect()
        return sum(type(each) is Future for each in gc.get_objects())

    with serving("") as server:
        assert futures_after(4) >= futures_after(45)

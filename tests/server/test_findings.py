"""Findings reach a real client as it types, and are those of `substrax check`."""

import json
import shutil

import pytest
from lsprotocol import types

from tests.support import checkers
from tests.support.editor import SERVER, between, editing, places

RIGHT = "import jax.numpy as jnp\nx = jnp.ones((2, 3))\ny = x + jnp.ones(3)\n"
WRONG = RIGHT.replace("ones(3)", "ones(4)")
SHAPE = "array-shape"
IMPORTER = "import jax.numpy as jnp\nfrom sizes import WIDTH\njnp.ones(3) + jnp.ones(WIDTH)\n"


async def test_they_follow_the_unsaved_text(tmp_path):
    checkers.write(tmp_path, {"a.py": RIGHT})
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        assert await editor.found("a.py") == []
        editor.edit("a.py", "4", [(2, 17), (2, 18)])
        [found] = await editor.found("a.py")
        assert (found.range, found.code) == (between((2, 4), (2, 19)), SHAPE)
        assert [each.location.range.start.line for each in found.related_information] == [1, 2]
        page, _, anchor = found.code_description.href.removeprefix("file://").partition("#")
        assert f"## {anchor}\n" in (tmp_path / page).read_text("utf-8")
        for width in range(5, 60):
            editor.edit("a.py", RIGHT.replace("ones(3)", f"ones({width})"))
        assert "(59,)" in (await editor.found("a.py"))[0].message
        closed = types.DidCloseTextDocumentParams(editor.identifier("a.py"))
        editor.client.text_document_did_close(closed)
        del editor.versions[editor.uri("a.py")]
        assert await editor.found("a.py") == []


@pytest.mark.parametrize(("encoding", "width"), [("utf-16", 3), ("utf-8", 6), ("utf-32", 2)])
async def test_columns_are_in_the_clients_units(tmp_path, encoding, width):
    head = "\ufeff# coding: latin-1\r\nimport jax.numpy as jnp\r\n\f\r\n"
    async with editing(tmp_path, encoding=encoding) as editor:
        editor.open("untitled:One", f'{head}a = "é😀"; jnp.ones(2) + jnp.ones(2)\r\n')
        editor.edit("untitled:One", "5", [(3, 31 + width), (3, 32 + width)])
        [found] = await editor.found("untitled:One")
        assert found.range == between((3, 8 + width), (3, 33 + width))


async def test_the_select_setting_is_honoured(tmp_path):
    settings = '[tool.substrax]\nselect = ["array-mutation"]'
    checkers.write(tmp_path, {"a.py": f"{WRONG}x[0] = 1\n", "pyproject.toml": settings})
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        assert [each.code for each in await editor.found("a.py")] == ["array-mutation"]


async def test_it_reads_the_environment_that_it_is_given(tmp_path):
    installed = {"env/lib/python3.10/site-packages/sizes/__init__.py": "WIDTH = 7"}
    checkers.write(tmp_path, {"a.py": IMPORTER} | installed)
    for name, said in (("env", "(7,)"), ("gone", "which --python names")):
        async with editing(tmp_path, command=[*SERVER, f"--python={tmp_path / name}"]) as editor:
            editor.open("a.py")
            assert said in (await editor.found("a.py"))[0].message


async def test_an_edit_refreshes_the_files_that_import_it(tmp_path):
    checkers.write(tmp_path, {"a.py": IMPORTER, "sizes.py": "WIDTH = 3\n"})
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        editor.open("sizes.py")
        assert await editor.found("a.py") == []
        editor.edit("sizes.py", "WIDTH = 4\nHEIGHT = (\n")
        [found] = await editor.found("a.py", until=bool)
        assert editor.uri("sizes.py") in [each.location.uri for each in found.related_information]


async def test_changes_on_disk_are_seen_with_no_word_from_the_client(tmp_path):
    async with editing(tmp_path) as editor:
        editor.open("a.py", IMPORTER)
        assert await editor.found("a.py") == []
        checkers.write(tmp_path, {"sizes.py": "WIDTH = 4\n"})
        assert places(await editor.found("a.py", until=bool)) == [(2, SHAPE)]
        checkers.write(tmp_path, {"pyproject.toml": '[tool.substrax]\nignore = ["array"]\n'})
        await editor.found("a.py", until=lambda found: not found)
        checkers.write(tmp_path, {"pyproject.toml": "[tool.substrax]\nignor = []\n"})
        assert 'Did you mean "ignore"?' in (await editor.found("a.py", until=bool))[0].message


async def test_each_folder_has_its_own_modules_and_settings(tmp_path):
    for name, width in (("one", 4), ("two", 3)):
        checkers.write(
            tmp_path / name, {"src/sizes.py": f"WIDTH = {width}\n", "run/a.py": IMPORTER}
        )
    checkers.write(tmp_path / "two", {"pyproject.toml": '[tool.substrax]\nexclude = ["old"]\n'})
    async with editing(tmp_path, tmp_path / "one", tmp_path / "two") as editor:
        editor.open("one/run/a.py")
        editor.open("two/run/a.py")
        editor.open("two/old/b.py", WRONG)
        assert places(await editor.found("one/run/a.py")) == [(2, SHAPE)]
        assert await editor.found("two/run/a.py") == await editor.found("two/old/b.py") == []


async def test_a_notebooks_findings_are_in_its_cells(tmp_path):
    texts = ["# A title", "%matplotlib inline\nimport jax.numpy as jnp\nx = jnp.ones(2)", "x + x"]
    async with editing(tmp_path) as editor:
        items = [
            editor.item(f"vscode-notebook-cell:/n.ipynb#{i}", text, "python" if i else "markdown")
            for i, text in enumerate(texts)
        ]
        kinds = [types.NotebookCellKind.Markup, *[types.NotebookCellKind.Code] * 2]
        cells = [
            types.NotebookCell(kind, item.uri) for kind, item in zip(kinds, items, strict=True)
        ]
        notebook = types.NotebookDocument(editor.uri("n.ipynb"), "jupyter-notebook", 1, cells)
        opened = types.DidOpenNotebookDocumentParams(notebook, items)
        editor.client.notebook_document_did_open(opened)
        last = items[2].uri
        assert await editor.found(last) == []
        typed = types.TextDocumentContentChangePartial(between((0, 4), (0, 5)), "jnp.ones(3)")
        content = types.NotebookDocumentCellContentChanges(editor.next_version(last), [typed])
        change = types.NotebookDocumentChangeEvent(
            cells=types.NotebookDocumentCellChanges(text_content=[content])
        )
        edited = types.VersionedNotebookDocumentIdentifier(2, notebook.uri)
        editor.client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(edited, change)
        )
        [found] = await editor.found(last)
        assert found.range == between((0, 0), (0, 15))
        assert "line 3 of cell 2" in found.message
        assert found.related_information[0].location.uri == items[1].uri
        assert await editor.hints(items[1].uri) == [(2, 1, ": (2,)")]


RECORD = """\
from dataclasses import dataclass
from substrax.records import UNKNOWN_FIELDS_REFUSED
@dataclass(frozen=True)
class Config:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    data: bytes
"""


async def test_record_findings_follow_unsaved_edits(tmp_path):
    checkers.write(tmp_path, {"a.py": RECORD})
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        [found] = await editor.found("a.py", until=bool)
        assert (found.code, found.range) == ("record-field", between((5, 4), (5, 15)))
        editor.edit("a.py", f"\n\n{RECORD}")
        assert places(await editor.found("a.py")) == [(7, "record-field")]
        editor.edit("a.py", text := RECORD.replace("bytes", "str"))
        assert await editor.found("a.py") == []
        editor.edit("a.py", text.replace("frozen=True", ""))
        assert places(await editor.found("a.py")) == [(3, "record-frozen")]


async def test_they_are_those_of_the_command(tmp_path):
    for name in ("key_reuse", "module_state", "array_dtype", "checkpoint_key", "array_shape"):
        shutil.copytree(checkers.CASES / name, tmp_path / name)
    checkers.write(tmp_path, {"quiet.py": WRONG.replace("(4)", "(4)  # substrax: ignore")})
    output = checkers.run("substrax", "check", "--format", "json", cwd=tmp_path).stdout
    rows = [json.loads(each) for each in output.splitlines()]
    assert len({each["code"] for each in rows}) >= 5
    names = [str(each.relative_to(tmp_path)) for each in tmp_path.glob("[a-z]*/*.py")]
    async with editing(tmp_path) as editor:
        for name in (*names, "quiet.py"):
            editor.open(name)
        for name in (*names, "quiet.py"):
            expected = [
                (e["line"] - 1, e["column"] - 1, e["code"], f"{e['message']}\n{e['fix']}")
                for e in rows
                if e["file"] == name
            ]
            found = await editor.found(name, until=lambda e, n=len(expected): len(e) >= n)  # noqa: B008
            starts = ((each.range.start, each) for each in found)
            assert sorted((p.line, p.character, e.code, e.message) for p, e in starts) == expected

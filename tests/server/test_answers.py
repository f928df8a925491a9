"""Hovers, inlay hints and quick fixes."""

import asyncio

from lsprotocol import types

from tests.support import checkers
from tests.support.editor import SECONDS, editing

MODEL = """\
import jax.numpy as jnp
from flax import nnx
from elsewhere import blur
class Net(nnx.Module):
    def __init__(self, width, rngs):
        self.hidden = nnx.Linear(4, width, rngs=rngs)
    def __call__(self, x):
        h = self.hidden(x)
        soft = blur(h)
        return h + soft
net = Net(8, nnx.Rngs(0))
net(jnp.ones((2, 4), jnp.float32))
"""


async def test_a_hover_gives_a_shape_a_layers_sizes_or_a_reason(tmp_path):
    async with editing(tmp_path) as editor:
        editor.open("a.py", MODEL)
        assert await editor.hover("a.py", 7, 8) == "h: (2, 8) float32"
        assert await editor.hover("a.py", 7, 24) == "x: (2, 4) float32"
        assert await editor.hover("a.py", 6, 23) == "x: (2, 4) float32"
        layer = "Linear(in_features=4, out_features=8, kernel: (4, 8), bias: (8,))"
        assert await editor.hover("a.py", 7, 19) == f"self.hidden: {layer}"
        lost = 'soft: unknown\n# lost by "elsewhere.blur" on line 9'
        assert await editor.hover("a.py", 9, 20) == lost
        assert await editor.hover("a.py", 1, 7) is None


async def test_hints_follow_assignments_and_can_be_turned_off(tmp_path):
    async with editing(tmp_path, options={"inlayHints": False}) as editor:
        editor.open("a.py", MODEL)
        assert await editor.hints("a.py") == []
        turned_on = types.DidChangeConfigurationParams({"substrax": {"inlayHints": True}})
        editor.client.workspace_did_change_configuration(turned_on)
        assert (await editor.hints("a.py")) == [(7, 9, ": (2, 8)")]
        editor.edit("a.py", MODEL.replace("Net(8", "Net(6").replace("blur(h)", "blur(h"))
        assert (await editor.hints("a.py")) == [(7, 9, ": (2, 6)")]


async def test_hints_are_refreshed_when_an_imported_file_is_edited(tmp_path):
    text = "import jax, jax.numpy as jnp\nfrom sizes import N\nx = jnp.ones(N)\n"
    async with editing(tmp_path) as editor:
        editor.open("a.py", f"{text}y: jax.Array = x\nkey = jax.random.key(0)\n")
        editor.open("sizes.py", "N = 2")
        assert await editor.hints("a.py") == [(2, 1, ": (2,)")]
        assert not editor.refreshed.is_set()
        editor.edit("sizes.py", "N = 3")
        await asyncio.wait_for(editor.refreshed.wait(), SECONDS)
        assert await editor.hints("a.py") == [(2, 1, ": (3,)")]


def applied(text, action):
    lines = text.split("\n")
    [edits] = action.edit.changes.values()
    for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
        start, end = edit.range.start, edit.range.end
        whole = (
            lines[start.line][: start.character] + edit.new_text + lines[end.line][end.character :]
        )
        lines[start.line : end.line + 1] = [whole]
    return "\n".join(lines)


HEAD = "import jax.numpy as jnp\nx = jnp.ones((3, 2))\n"
FIXES = {
    "x[0, 1:] = 2.0": "x = x.at[0, 1:].set(2.0)",
    "x[0] = 1, 2": "x = x.at[0].set((1, 2))",
    "x[0] *= 2  # why": "x = x.at[0].multiply(2)  # why",
    "x.at[0].add(1)": "x = x.at[0].add(1)",
    "x[0][1] = 2": None,
    "x.T[0] = 2": None,
    "x + jnp.ones(3)  # substrax: ignore[key-reuse]": None,
    "x + \\\n  jnp.ones(3)": None,
    "jnp.dot(x, x), '''a\nb'''": None,
}


async def test_each_quick_fix_leaves_code_that_is_clean(tmp_path):
    async with editing(tmp_path) as editor:
        editor.open("a.py", HEAD)
        for wrong, mended in FIXES.items():
            editor.edit("a.py", text := f"{HEAD}{wrong}\n")
            [found] = await editor.found("a.py")
            results = [applied(text, each) for each in await editor.actions("a.py", found)]
            assert results[:-1] == [f"{HEAD}{mended}\n"] * bool(mended)
            assert results[-1].count("# substrax: ignore[") == 1
            exec(results[0] if mended else "", {})
            for result in results:
                compile(result, "a.py", "exec")
                editor.edit("a.py", result)
                assert await editor.found("a.py") == []


async def test_an_alias_of_key_classes_is_mended(tmp_path):
    spelling = "jax.tree_util.DictKey | SequenceKey"
    text = f"import jax\nfrom jax.tree_util import SequenceKey\ntype Entry = {spelling}\n"
    checkers.write(tmp_path, {"a.py": text})
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        [found] = await editor.found("a.py", until=bool)
        mended = applied(text, (await editor.actions("a.py", found))[0])
    checkers.write(tmp_path, {"a.py": mended})
    assert checkers.run("substrax", "check", cwd=tmp_path).stdout.startswith("No findings\n")
    exec(f"{mended}assert jax.tree_util.DictKey in Entry.__value__.__args__", {})

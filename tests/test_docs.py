"""The manual's examples run, and show what really comes out."""

import doctest
import pydoc
import re
import shlex
import shutil
import sys
import types

import pytest

from substrax._analysis.libraries import table
from substrax._spec import annotations
from substrax._spec.codes import MEANINGS
from tests.support import checkers, judging, operations_page, rules_page
from tests.support.checkers import ROOT
from tests.support.manual import PAGES, blocks


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


@pages_with("pycon")
def test_sessions(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("manual")
    module.__file__ = str(tmp_path / "manual.py")  # tyro looks for the source of a class.
    monkeypatch.setitem(sys.modules, "manual", module)
    text = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    test.globs = vars(module)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
    assert result.attempted and not result.failed


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples")
    return folder


@pages_with("console")
def test_shown_output(page, examples):
    for block in blocks(page, "console"):
        command, _, shown = block.partition("\n")
        assert checkers.run(*shlex.split(command.removeprefix("$ ")), cwd=examples).stdout == shown


def test_programs_get_the_findings_that_they_mark(examples):
    folder = examples / "blocks"
    for page in PAGES:
        text = re.sub(r"(?s)<!-- file: .*?\n```\n", "", page.read_text("utf-8"))
        for index, block in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```$", text)):
            checkers.write(folder, {f"{page.stem.replace('-', '_')}_{index}.py": block})
    result = checkers.run("substrax", "check", "blocks", cwd=examples)
    found = re.findall(r"(?m)^blocks/(.+?):(\d+):\d+: .*\[([\w-]+)\]$", result.stdout)
    assert sorted((name, int(line), code) for name, line, code in found) == checkers.marked(folder)
    assert result.stderr == ""


def test_quoted_files_are_current():
    quoted = [
        match
        for page in PAGES
        for match in re.findall(
            r"(?s)<!-- file: (\S+) -->\n```python\n(.*?)```", page.read_text("utf-8")
        )
    ]
    assert quoted
    for name, text in quoted:
        assert text in (ROOT / name).read_text("utf-8")


def test_every_code_has_its_row_and_its_example():
    text = (ROOT / "docs/rules.md").read_text("utf-8")
    for code, meaning in MEANINGS.items():
        assert f"| [`{code}`](#{code}) | {meaning} |" in text
        assert f"# finds: {code}" in text.partition(f"## {code}\n")[2].partition("\n## ")[0]


def test_every_supported_class_is_in_the_table_of_annotations():
    section = (
        (ROOT / "docs/records.md")
        .read_text("utf-8")
        .partition("## Annotations")[2]
        .partition("###")[0]
    )
    for name in annotations.SUPPORTED:
        assert f"`{name.rpartition('.')[2].removesuffix('Type')}" in section


def test_the_page_of_rules_is_current():
    assert (ROOT / "docs/rules.md").read_text("utf-8") == rules_page.page()


def test_the_page_of_operations_is_current():
    assert (ROOT / "docs/operations.md").read_text("utf-8") == operations_page.page()


@pytest.mark.skipif(judging.IS_OLDER_JAX, reason="some rows are for newer functions")
def test_every_operation_in_the_table_exists():
    # The modules that the table knows by another's name, and the classes of the methods.
    others = {
        "array": ["numpy.ndarray", "jax.Array", "jax._src.array.ArrayImpl"],
        "flax.linen": ["flax.linen.pooling"],
        "jax": ["jax.ad_checkpoint", "jax.experimental.shard_map"],
        "jax.nn.initializers": ["flax.linen.initializers", "flax.nnx.initializers"],
        "optax": ["optax.losses"],
    }
    missing = {
        f"{home}.{name}"
        for home, _, name in (each.rpartition(".") for each in table.every_row())
        if not any(hasattr(pydoc.locate(each), name) for each in (home, *others.get(home, ())))
    }
    not_installed = ("beartype.", "typeguard.", "tqdm.", "toml.", "tomli.")
    # Projects are checked on other releases than those that are installed here.
    missing -= {
        "hydra.utils.get_object",
        *(f"jax.{name}" for name in ("device_put_replicated", "disable_x64")),
        *(f"jax.experimental.{name}" for name in ("enable_x64", "disable_x64")),
        *(f"jax.tree_{name}" for name in ("flatten", "leaves", "map", "structure", "unflatten")),
    }
    assert sorted(each for each in missing if not each.startswith(not_installed)) == []

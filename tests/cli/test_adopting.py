"""`--select`, `--ignore`, `--add-ignore` and `substrax rule`."""

import ast
import json

import pytest

from substrax._spec.codes import MEANINGS, Code
from substrax.cli import _check
from tests.cli.notebooks import notebook
from tests.support.checkers import ROOT

TOP = "import jax.numpy as jnp\nx, y = jnp.ones(3), jnp.ones(4)\n"
TWO = f"{TOP}x + y\nx[0] = 1\n"
SHAPE, MUTATION = "array-shape", "array-mutation"
COMMENT = f"  # substrax: ignore[{SHAPE}]"


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "--select array-shape,key-reuse", [SHAPE]),
        ("", "--select array-shape --select array-mutation", [SHAPE, MUTATION]),
        ("", "--select array --ignore array-shape", [MUTATION]),
        ("", "--select array-shape --ignore array", [SHAPE]),
        ("", "--select array-shape --ignore array-shape", []),
        ("", "--ignore ALL", []),
        ('select = ["array-shape"]\nignore = ["ALL"]', "", [SHAPE]),
        ("select = []", "", []),
        ('select = ["array-shape"]', "--select array-mutation", [MUTATION]),
        ('select = ["array-shape"]', "--ignore array", []),
        ('ignore = ["array-shape"]', "--select ALL", [SHAPE, MUTATION]),
        ('ignore = ["array-shape"]', "--ignore array-mutation", []),
        ('per-file-ignores = {"a.py" = ["array-shape"]}', "--select array-shape", []),
    ],
)
def test_choosing_codes(command, tmp_path, settings, flags, expected):
    (tmp_path / "a.py").write_text(TWO)
    (tmp_path / "pyproject.toml").write_text(f"[tool.substrax]\n{settings}")
    status, out, _ = command("check", "--format=json", *flags.split())
    assert [json.loads(line)["code"] for line in out.splitlines()] == expected
    assert status == bool(expected)


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [("check --select key,aray-shape", SHAPE), ("check --ignore all", "ALL"), ("rule keys", "key")],
)
def test_a_misspelt_code(command, arguments, meant):
    status, _, err = command(*arguments.split())
    assert status == 2 and f'Did you mean "{meant}"?' in err


def test_rule_gives_the_text_of_the_manual(command):
    assert [line.split()[0] for line in command("rule")[1].splitlines()] == list(MEANINGS)
    page = (ROOT / "docs/rules.md").read_text("utf-8")
    for code in Code:
        _, out, _ = command("rule", code)
        example = page.partition(f"\n## {code}\n")[2].split("```")[1]
        assert out.startswith(f"# {code}\n\n{MEANINGS[code]}.") and example in out


@pytest.mark.parametrize(
    "expected",
    [
        "x + y@",
        "x + y  # é, noqa@  ",
        "x + y; x[0] = 1<  # substrax: ignore[array-mutation, array-shape]>",
        "x + y  # substrax: ignore[key-reuse<, array-shape>, ] as meant",
        "x + y  # substrax: ignore[key-reuse@",
        "print(x + y, '# substrax: ignore[key-reuse]')@",
        "z = x + \\\n    y@",
        "print(x + y, '''\n''',\n1)@",
        "print(f'''{x + y\n}\n''')@",
        "print(\n    x + y,@\n)",
        "if (x + y).any():@\n\tpass",
    ],
)
def test_where_a_comment_goes(command, tmp_path, expected):
    expected = TOP + expected.replace("@", f"<{COMMENT}>")
    before, added, after = expected.replace(">", "<").split("<")
    (tmp_path / "a.py").write_text(before + after)
    for count in ("1 ignore comment", "0 ignore comments"):
        status, _, err = command("check", "--add-ignore")
        assert status == 0 and f"Added {count}" in err
        assert (tmp_path / "a.py").read_text() == before + added + after
    assert ast.dump(ast.parse(before + after)) == ast.dump(ast.parse(before + added + after))
    assert command("check")[0] == 0


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "first"), [("utf-8-sig", ""), ("latin-1", "# coding: latin-1")]
)
def test_bytes_and_mode_are_kept(command, tmp_path, encoding, first, end):
    def content(comment):
        rest = f"{TOP}'é\f', x + y{comment}\n".replace("\n", end)
        return f"{first}\n{rest}".encode(encoding)

    path = tmp_path / "a.py"
    path.write_bytes(content(""))
    path.chmod(0o751)
    assert command("check", "--add-ignore")[0] == 0
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (content(COMMENT), 0o751)
    assert sorted(each.name for each in tmp_path.iterdir()) == [".substrax_cache", "a.py"]


@pytest.mark.parametrize("style", [{}, {"indent": 1, "ensure_ascii": False}])
@pytest.mark.parametrize("join", [list, "".join])
def test_a_notebook_keeps_all_else(command, tmp_path, style, join):
    def content(comment):
        cells = ("# x + y", TOP, f'%%time\n"😀\\\\", x + y{comment}\r\n%time x + y{comment}')
        document = json.loads(notebook(*cells, f"  x + y{comment}\n"))
        for cell in document["cells"]:
            cell.update(source=join(cell["source"]), outputs=[{"source": "x + y", "n": 1.5}])
        return json.dumps(document, **style).replace("1.5", "1.50e0").encode()

    (tmp_path / "a.ipynb").write_bytes(content(""))
    assert command("check", "--add-ignore")[0] == 0
    assert (tmp_path / "a.ipynb").read_bytes() == content(COMMENT)
    assert command("check")[0] == 0


@pytest.mark.parametrize("kind", ["file", "folder", "read-only"])
def test_what_is_not_ours_to_write_is_named(command, tmp_path, tmp_path_factory, kind):
    other = (tmp_path if kind == "read-only" else tmp_path_factory.mktemp("other")) / "b.py"
    other.write_text(TWO)
    (tmp_path / "a.py").write_text(TWO)
    if kind == "read-only":
        other.chmod(0o444)
    else:
        (tmp_path / "link.py").symlink_to(other if kind == "file" else other.parent)
    status, out, err = command("check", "--add-ignore")
    assert (status, other.read_text()) == (2, TWO)
    assert "2 findings in 1 file" in out and "Added 2 ignore comments to 1 file" in err
    assert ("it is read-only" if kind == "read-only" else "a link leads to it") in err


def test_a_file_that_is_saved_during_the_check_is_left_alone(command, tmp_path, monkeypatch):
    def saving(*arguments, check=_check.results_of):
        results = check(*arguments)
        (tmp_path / "a.py").write_text(f"\n{TWO}")
        return results

    (tmp_path / "a.py").write_text(TWO)
    monkeypatch.setattr(_check, "results_of", saving)
    status, _, err = command("check", "--add-ignore")
    assert (status, (tmp_path / "a.py").read_text()) == (2, f"\n{TWO}")
    assert "changed while it was checked" in err

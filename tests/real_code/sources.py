"""Reads the scanned code, to count it and to show it."""

import ast
import json
import re
import warnings

_IMPORTS_JAX = re.compile(r"^\s*(import|from) (jax|flax|equinox|haiku)\b", re.MULTILINE)
_LINES_BEFORE, _LINES_AFTER = 12, 4


def count_lines(roots):
    """All lines of code, and those of the files that import jax or a library of layers."""
    files = [file for root in roots for file in (root.rglob("*") if root.is_dir() else [root])]
    texts = [_code(e) for e in files if e.suffix in (".py", ".ipynb") and e.is_file()]
    with_jax = filter(_IMPORTS_JAX.search, texts)
    return sum(text.count("\n") for text in texts), sum(text.count("\n") for text in with_jax)


def excerpt(folder, place):
    """The numbered lines around a finding."""
    file, _, cell = place.file.partition(".ipynb#")
    text = _cells(folder / f"{file}.ipynb")[int(cell)] if cell else _text(folder / file)
    return "\n".join(
        f"{'>' if number == place.line else ' '}{number:>5} {line}"
        for number, line in enumerate(text.split("\n"), 1)
        if -_LINES_BEFORE <= number - place.line <= _LINES_AFTER
    )


def parses(path):
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return False
    return True


def _text(path):
    return path.read_text(encoding="utf-8", errors="replace")


def _code(path):
    if path.suffix == ".py":
        return _text(path)
    return "".join(f"{cell}\n" for cell in _cells(path).values())


def _cells(path):
    """The code cells by their number among all cells. A broken notebook has none."""
    try:
        cells = json.loads(_text(path)).get("cells", [])
    except ValueError:
        return {}
    return {n: "".join(e["source"]) for n, e in enumerate(cells, 1) if e["cell_type"] == "code"}

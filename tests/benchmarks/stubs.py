"""Counts pyright strict's errors on published JAX code, without the stubs and with them."""

import ast
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from substrax._stubs.places import PACKAGES
from tests.support import checkers
from tests.support.environments import install, overlay

PROJECTS = ["calibrax==0.1.14", "datarax==0.1.17"]


def library_names(text):
    """The names that a module binds by importing one of the six libraries."""
    return {
        alias.asname or alias.name.partition(".")[0]
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).partition(".")[0] in PACKAGES
    }


def symbol_of(error):
    """The library's symbol that an error is placed on, such as `jnp.asarray`."""
    text = Path(error["file"]).read_text("utf-8")
    start, end = error["range"]["start"], error["range"]["end"]
    marked = text.split("\n")[start["line"]][start["character"] : end["character"]]
    is_name = start["line"] == end["line"] and re.fullmatch(r"[\w.]+", marked)
    return (
        marked
        if is_name and marked.partition(".")[0] in {*library_names(text), *PACKAGES}
        else None
    )


def count(project, python):
    result = checkers.run("pyright", "--outputjson", "--pythonpath", python, cwd=project)
    errors = [
        e for e in json.loads(result.stdout)["generalDiagnostics"] if e["severity"] == "error"
    ]
    symbols = Counter(filter(None, map(symbol_of, errors)))
    return f"{len(errors)} errors, {symbols.total()} on library symbols: {symbols.most_common(8)}"


def main(folder):
    project = folder / "project"
    install(sys.executable, "--no-deps", "--target", project, *PROJECTS)
    (project / "pyrightconfig.json").write_text(
        '{"typeCheckingMode": "strict", "exclude": ["bin"]}'
    )
    python, _ = overlay(folder / "environment")
    print("without stubs:", count(project, python))
    checkers.run("substrax", "stubs", cwd=folder, python=python)
    print("with stubs:", count(project, python))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))

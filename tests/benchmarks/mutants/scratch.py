"""Lays a model out as a small project, outside the repository."""

import ast
import os
import shutil
from importlib.util import resolve_name
from pathlib import Path

from tests.real_code.packages import ensure_installed, home

DRIVER = "driver.py"


def cache():
    return Path(os.environ.get("SUBSTRAX_MUTANTS") or home().parent / "mutants").resolve()


def lay_out(model, folder, text=None):
    """With `text` in place of the model's own."""
    for package in (model.package, *model.dependencies):
        ensure_installed(package)
    top = model.module.partition(".")[0]
    modules = {model.module, *(f"{top}.{each}" for each in model.siblings.split())}
    paths = [Path(f"{each.replace('.', '/')}.py") for each in modules]
    for package in {package for path in paths for package in path.parents[:-1]}:
        (folder / package).mkdir(parents=True, exist_ok=True)
        exports = _exports(model.package.folder, package, modules - {model.module})
        (folder / package / "__init__.py").write_text(exports)
    for path in paths:
        shutil.copyfile(model.package.folder / path, folder / path)
    (folder / model.path).write_text(text or model.text, encoding="utf-8")
    (folder / DRIVER).write_text(model.driver, encoding="utf-8")
    return folder


def _exports(root, package, modules):
    """The whole `__init__` would import the rest of the package, and all that it depends on."""
    path, name = root / package / "__init__.py", ".".join(package.parts)
    body = ast.parse(path.read_bytes()).body if path.exists() else []
    return "".join(
        f"{ast.unparse(each)}\n"
        for each in body
        if isinstance(each, ast.ImportFrom)
        and resolve_name("." * each.level + (each.module or ""), name) in modules
    )


def with_driver_appended(model, text=None):
    """Facts are given only for the file that is checked."""
    body = ast.parse(model.driver).body
    kept = [each for each in body if getattr(each, "module", None) != model.module]
    return "\n".join([text or model.text, *map(ast.unparse, kept), ""])

"""The versions that a project's own files ask for."""

import ast
import json
import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any, cast

from substrax._analysis import versions
from substrax._analysis.project.files import Files
from substrax._analysis.project.source import statements_of
from substrax._analysis.versions import FOLLOWED, Range

type _Pins = Iterator[tuple[str, str]]
"""Each is a distribution's name and a specifier."""

# In conda's files a channel may come first, and a build last.
_REQUIREMENT = re.compile(
    r"\s*(?:- +)?(?:[\w-]+::)?([\w.-]+)\s*(?:\[[^\]]*\])?\s*\(?\s*"
    r"((?:[<>=!~]{1,3}\s*\d[\w.*+]*\s*,?\s*)*)"
)
_INCLUDED = re.compile(r"(?m)^[ \t]*(?:-[rc]|--requirement|--constraint)[ =]*([^\s\0]+)")
_MOST_INCLUDED = 50


def _requirements(lines: list[str]) -> _Pins:
    found = (_REQUIREMENT.match(line) for line in lines)
    return ((each[1], each[2]) for each in found if each)


def _of_lines(text: str) -> _Pins:
    return _requirements(text.splitlines())


def _of_setup_script(text: str) -> _Pins:
    nodes = (node for statement in statements_of(text) for node in ast.walk(statement))
    return _requirements([str(node.value) for node in nodes if isinstance(node, ast.Constant)])


def _of_document(value: object) -> _Pins:
    """Wherever they stand: as `"jax>=1"`, `jax = "^1"`, or `name = "jax"` beside a `version`."""
    if isinstance(value, list):
        for each in cast("list[object]", value):
            yield from _requirements([each]) if isinstance(each, str) else _of_document(each)
    elif isinstance(value, dict):
        table = cast("dict[str, Any]", value)
        yield str(table.get("name")), str(table.get("version", ""))
        for name, each in table.items():
            specifier: object = each.get("version") if hasattr(each, "get") else each
            if isinstance(specifier, str):
                yield name, specifier
            yield from _of_document(each)


def _of_toml(text: str) -> _Pins:
    import tomllib

    return _of_document(tomllib.loads(text))


# The more exact kinds of file come first.
_KINDS: tuple[dict[str, Callable[[str], _Pins]], ...] = (
    {
        **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock*.toml"), _of_toml),
        "Pipfile.lock": lambda text: _of_document(json.loads(text)),
    },
    dict.fromkeys(
        ("*requirements*.txt", "requirements/*.txt", "constraints*.txt", "env*.y*ml"), _of_lines
    ),
    {
        **dict.fromkeys(("pyproject.toml", "pixi.toml", "Pipfile"), _of_toml),
        "setup.py": _of_setup_script,
        "setup.cfg": _of_lines,
    },
)


def pinned_in(files: Files, folder: str) -> dict[str, Range]:
    """Where files of one kind disagree, any of their versions may be in use."""
    names = [*(files.entries(folder) or ())]
    if "requirements" in names:
        inner = files.entries(os.path.join(folder, "requirements")) or ()
        names += [f"requirements/{each}" for each in inner]
    pinned: dict[str, Range] = {}
    for readers in reversed(_KINDS):
        found: dict[str, list[Range]] = {}
        for pattern, reader in readers.items():
            for name in (each for each in names if fnmatchcase(each, pattern)):
                for library, allowed in _read(_text(files, os.path.join(folder, name)), reader):
                    found.setdefault(library, []).append(allowed)
        pinned |= {library: versions.spanning(each) for library, each in found.items()}
    return pinned


def _text(files: Files, path: str) -> str:
    """With that of the files which a requirements file takes in by `-r` or `-c`."""
    texts: dict[str, str] = {}
    pending = [path]
    while pending and len(texts) < _MOST_INCLUDED:
        if (each := os.path.normpath(pending.pop())) not in texts:
            texts[each] = files.text(each)
            included = _INCLUDED.findall(texts[each]) if path.endswith(".txt") else ()
            pending += (os.path.join(os.path.dirname(each), name) for name in included)
    return "\n".join(texts.values())


def _read(text: str, reader: Callable[[str], _Pins]) -> list[tuple[str, Range]]:
    """A file that its own tool could not read pins nothing."""
    try:
        pins = [(versions.normalised(name), each) for name, each in reader(text)]
    except (ValueError, RecursionError):
        return []
    ranges = ((name, versions.allowed_by(each)) for name, each in pins if name in FOLLOWED)
    return [(name, each) for name, each in ranges if each != Range()]

"""Which files are scripts, and the launches of each."""

import ast
import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.project import queries, scopes
from substrax._analysis.project.files import NOTEBOOK
from substrax._analysis.project.source import Finder, Source, statements_in

_READERS = frozenset(
    {"argparse", "absl.app", "absl.flags", "ml_collections", "tyro", "hydra", "omegaconf"}
    | {"yaml", "tomllib", "sys.argv", "json.load", "substrax.records"}
)
_READING = frozenset(
    {"argv", "parse_args", "parse_known_args", "cli", "from_cli", "compose", "FLAGS"}
    | {"load", "loads", "safe_load", "full_load", "load_record", "read_record"}
)
_TESTING = frozenset({"pytest", "unittest", "absl.testing"})
_CONFIG_PATH = r"""["']([\w./-]+\.(?:ya?ml|json|toml|py))["']"""
_INERT = (*scopes.DEFINITIONS, ast.Import, ast.ImportFrom)


class Command(NamedTuple):
    """How a script is launched."""

    arguments: Sequence[str]
    folder: str
    devices: int | None
    is_listed: bool = False
    """The settings give it."""
    has_x64: bool = False


class FoundFiles:
    """The disk as a launch reads it: through a finder, which notes what was asked."""

    def __init__(self, find: Finder) -> None:
        self._find = find
        self.read: dict[str, str] = {}

    def text(self, path: str) -> str | None:
        found = self._find(queries.of_path(queries.TEXT, path))
        if found:
            self.read[path] = found.text
        return found.text if found else None

    def names(self, folder: str) -> frozenset[str] | None:
        found = self._find(queries.of_path(queries.NAMES, folder))
        return frozenset[str](json.loads(found.text)) if found else None


def reads_settings(source: Source) -> bool:
    """Whether it names something that reads a command line or a config."""
    dotted = (each for each in ("sys.argv", "json.load") if each in source.text)
    return not _READERS.isdisjoint([*source.imports, *dotted])


def _is_a_guard(statement: ast.stmt) -> bool:
    parts = ast.walk(statement.test) if isinstance(statement, ast.If) else ()
    return any(isinstance(each, ast.Constant) and each.value == "__main__" for each in parts)


def _names_used(node: ast.AST) -> set[str]:
    return {getattr(each, "attr", None) or getattr(each, "id", "") for each in ast.walk(node)}


def _reads_at_its_top(source: Source) -> bool:
    """In its own statements, or in a function of its own that they name."""
    active = (each for each in statements_in(source.body) if not isinstance(each, _INERT))
    calls = (e for each in active for e in ast.walk(each) if type(e) in (ast.Call, ast.Subscript))
    used = {name for each in calls for name in _names_used(each)}
    helpers = (e for e in source.body if isinstance(e, ast.FunctionDef) and e.name in used)
    return not _READING.isdisjoint(used.union(*map(_names_used, helpers)))


def is_a_script(source: Source) -> bool:
    """A module of tests is none, as its guard only starts their runner."""
    if not _TESTING.isdisjoint(source.imports) or source.path.endswith((".pyi", NOTEBOOK)):
        return False
    has_a_guard = "__main__" in source.text and any(map(_is_a_guard, source.body))
    return has_a_guard or (reads_settings(source) and _reads_at_its_top(source))


def _working_folder(source: Source, top: str, disk: FoundFiles) -> str:
    """The project's, unless the script names a config that is there only from its own."""
    own = os.path.dirname(source.path)
    for name in re.findall(_CONFIG_PATH, source.text) if own != top else ():
        is_at_the_top, is_beside = (
            os.path.basename(name) in (disk.names(os.path.dirname(os.path.join(e, name))) or ())
            for e in (top, own)
        )
        if is_beside and not is_at_the_top:
            return own
    return top


def commands_of(source: Source, find: Finder) -> Iterator[Command]:
    """Those that the settings list, and then the one with no arguments."""
    found = find(queries.of_path(queries.LAUNCHES, source.path))
    top, devices, listed = json.loads(found.text if found else '["", null, []]')
    top = top or os.path.dirname(source.path) or os.curdir
    for arguments in listed:
        yield Command(arguments, top, devices, is_listed=True)
    if [] not in listed and is_a_script(source):
        yield Command((), _working_folder(source, top, FoundFiles(find)), devices)

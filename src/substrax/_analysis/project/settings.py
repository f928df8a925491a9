"""`[tool.substrax]`. As in ruff, a file follows the nearest `pyproject.toml` that has the table."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from substrax._analysis.project.disk import read_bytes
from substrax._analysis.project.globs import Globs
from substrax._spec.codes import Code

_KEYS = (
    "include",
    "exclude",
    "select",
    "ignore",
    "per-file-ignores",
    "python",
    "launches",
    "devices",
)
_NO_GLOBS = Globs("", ())


class SettingsError(Exception):
    """Its text names the file, the cause and the fix."""


class _PerFile(NamedTuple):
    globs: Globs
    is_negated: bool
    codes: frozenset[str]


class Choice(NamedTuple):
    """A `select` and an `ignore`, of the settings or of the command line: codes and families."""

    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()

    def ignored(self, before: frozenset[str] = frozenset()) -> frozenset[str]:
        """As in ruff: `select` starts anew, the narrower name wins, and of equals `ignore`."""
        off = before if self.select is None else codes_named("ALL")
        steps = [*((e, False) for e in self.select or ()), *((e, True) for e in self.ignore)]
        for name, is_ignored in sorted(steps, key=lambda e: (e[0] != "ALL", len(e[0]))):
            off = off | codes_named(name) if is_ignored else off - codes_named(name)
        return off


class Settings(NamedTuple):
    include: Globs | None = None
    exclude: Globs = _NO_GLOBS
    ignore: frozenset[str] = frozenset()
    per_file_ignores: tuple[_PerFile, ...] = ()
    python: str | None = None
    """The path of the project's environment, or of its interpreter."""
    folder: str | None = None
    """The one that holds the `pyproject.toml`."""
    launches: tuple[tuple[str, ...], ...] = ()
    """The path of each script, and then its arguments."""
    devices: int | None = None

    def includes(self, path: str) -> bool:
        return self.include is None or self.include.cover(path)

    def ignored_in(self, path: str, asked: Choice | None = None) -> frozenset[str]:
        """`asked` is what the command line says."""
        return (asked.ignored(self.ignore) if asked else self.ignore).union(
            *(e.codes for e in self.per_file_ignores if e.globs.match(path) != e.is_negated)
        )


class SettingsTree:
    """The settings of each folder, read once. Paths are absolute."""

    def __init__(self, watch: Callable[[str], None] | None = None) -> None:
        """`watch` is told of each file before it is read."""
        self._watch = watch
        self._written: dict[str, object] = {}
        self._by_folder: dict[str, Settings] = {}

    def of_folder(self, folder: str) -> Settings:
        if folder not in self._by_folder:
            parent = os.path.dirname(folder)
            found = self._read(folder)
            self._by_folder[folder] = found or (
                Settings() if parent == folder else self.of_folder(parent)
            )
        return self._by_folder[folder]

    def of_file(self, path: str) -> Settings:
        return self.of_folder(os.path.dirname(path))

    def is_outdated(self) -> bool:
        """Whether a table that it looked for has since changed, come or gone."""
        try:
            return any(_written_in(path) != table for path, table in self._written.items())
        except SettingsError:
            return True

    def _read(self, folder: str) -> Settings | None:
        path = os.path.join(folder, "pyproject.toml")
        if self._watch:
            self._watch(path)
        written = self._written[path] = _written_in(path)
        try:
            return None if written is None else _settings(folder, written)
        except ValueError as error:
            raise SettingsError(f"{os.path.relpath(path)}: [tool.substrax]: {error}") from error


def codes_named(name: str) -> frozenset[str]:
    """One code, or a family such as `checkpoint`, or `ALL`. Empty if none has that name."""
    prefix = "" if name == "ALL" else f"{name}-"
    return frozenset(code.value for code in Code if f"{code}-".startswith(prefix))


def unknown_code(name: str) -> str:
    families = (code.partition("-")[0] for code in Code)
    return unknown("code", name, dict.fromkeys([*Code, *families, "ALL"]))


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    names = {each.lower(): str(each) for each in known}
    closest = get_close_matches(name.lower(), names, 1)
    listed = ", ".join(names.values())
    fix = f'Did you mean "{names[closest[0]]}"?' if closest else f"Use one of: {listed}"
    return f'there is no {kind} "{name}". {fix}'


def _written_in(path: str) -> object:
    """The table as it stands in the file, or None."""
    try:
        content = read_bytes(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SettingsError(f"{os.path.relpath(path)}: cannot be read: {error.strerror}") from error
    if b"substrax" not in content:  # This only spares the parsing.
        return None
    import tomllib

    try:
        tools = _table(tomllib.loads(content.decode("utf-8-sig")).get("tool", {}), "[tool]")
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{os.path.relpath(path)}: not valid TOML: {error}") from error
    return tools.get("substrax")


def _settings(folder: str, written: object) -> Settings:
    table = _table(written, "it")
    for key in table:
        if key not in _KEYS:
            raise ValueError(unknown("setting", key, _KEYS))
    per_file = _table(table.get("per-file-ignores", {}), '"per-file-ignores"')
    return Settings(
        Globs(folder, _strings(table, "include")) if "include" in table else None,
        Globs(folder, _strings(table, "exclude")),
        Choice(
            _names(table, "select") if "select" in table else None, _names(table, "ignore")
        ).ignored(),
        tuple(
            _PerFile(Globs(folder, [key.removeprefix("!")]), key[:1] == "!", _codes(per_file, key))
            for key in per_file
        ),
        _path(folder, table, "python"),
        folder,
        tuple(_launch(folder, each) for each in _strings(table, "launches")),
        _devices(table.get("devices")),
    )


def _launch(folder: str, line: str) -> tuple[str, ...]:
    import shlex

    try:
        script, *arguments = shlex.split(line) or [""]
    except ValueError as error:
        raise ValueError(f'in "launches", {line!r} is no command line: {error}') from error
    path = os.path.normpath(os.path.join(folder, script))
    if not os.path.isfile(path):
        raise ValueError(
            f'in "launches", there is no script "{script}". Begin each line with the path of '
            'a script from this folder, as in "train.py model=large"'
        )
    return path, *arguments


def _devices(written: object) -> int | None:
    if written is None or (type(written) is int and written > 0):
        return written
    raise ValueError(f'"devices" must be a positive whole number, such as 8, not {written!r}')


def _path(folder: str, table: Mapping[str, Any], key: str) -> str | None:
    written = table.get(key)
    if not isinstance(written, str | None):
        raise ValueError(f'"{key}" must be a path, such as ".venv"')
    return written and os.path.join(folder, os.path.expanduser(written))


def _table(value: object, what: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be a table, not {value!r}")
    return cast("Mapping[str, Any]", value)


def _strings(table: Mapping[str, Any], key: str) -> list[str]:
    value: object = table.get(key, [])
    items = cast("list[object]", value) if isinstance(value, list) else [None]
    strings = [each for each in items if isinstance(each, str)]
    if len(strings) < len(items):
        example = table[key] if isinstance(table[key], str) else "..."
        raise ValueError(f'"{key}" must be a list of strings, such as ["{example}"]')
    return strings


def _names(table: Mapping[str, Any], key: str) -> list[str]:
    names = _strings(table, key)
    for name in names:
        if not codes_named(name):
            raise ValueError(f'in "{key}", {unknown_code(name)}')
    return names


def _codes(table: Mapping[str, Any], key: str) -> frozenset[str]:
    return frozenset(code for name in _names(table, key) for code in codes_named(name))

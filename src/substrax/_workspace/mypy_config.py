"""What a check takes from a mypy config. Importing mypy to ask would outlast a check."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from substrax._analysis.project.disk import read_bytes
from substrax._analysis.project.settings import SettingsError

type _Section = Mapping[str, Any]
type _Sections = dict[str, dict[str, Any]]
"""By module pattern. The global section has the empty one."""

_OWN_NAMES = ("mypy.ini", ".mypy.ini")
_SHARED_NAMES = ("pyproject.toml", "setup.cfg")
_TRUE_WORDS = ("1", "yes", "true", "on")


class MypyConfig(NamedTuple):
    path: str
    """Empty if there is none."""
    files: Sequence[str]
    modules: Sequence[str]
    """Its `packages` and `modules`."""
    mypy_path: Sequence[str]
    exclude: Sequence[re.Pattern[str]]
    exclude_gitignore: bool
    namespace_packages: bool
    explicit_package_bases: bool
    python_executable: str | None
    sections: _Sections

    def ignores_errors(self, module: str) -> bool:
        given = [each for each in self._overrides(module) if "ignore_errors" in each]
        return bool(given) and _flag(given[-1], "ignore_errors")

    def disabled(self, module: str) -> set[str]:
        codes: set[str] = set()
        for section in (self.sections.get("", {}), *self._overrides(module)):
            codes.update(_listed(section, "disable_error_code"))
            codes.difference_update(_listed(section, "enable_error_code"))
        return codes

    def _overrides(self, module: str) -> list[_Section]:
        """Weakest first, as mypy orders them: `a.*`, `a.b.*`, `*.b` as written, and `a.b`."""
        parts = module.split(".")
        packages = [".".join([*parts[: end + 1], "*"]) for end in range(len(parts))]
        loose = [each for each in self.sections if "*" in each[:-1] and _matches(each, module)]
        names = (*packages, *loose, module)
        return [self.sections[name] for name in names if name in self.sections]


def read(start: str, warnings: list[str], watch: Callable[[str], None] | None = None) -> MypyConfig:
    """As a mypy that runs in the folder `start` would find it."""
    if watch:
        for each in _candidates(start):
            watch(each)
    path, sections = next(_configs(start, warnings), ("", dict[str, dict[str, Any]]()))
    top: _Section = sections.get("", {})

    def expanded(text: str) -> str:
        folder = os.path.dirname(os.path.abspath(path))
        text = re.sub(
            r"\$(MYPY_CONFIG_FILE_DIR\b|\{MYPY_CONFIG_FILE_DIR\})", lambda _: folder, text
        )
        return os.path.expandvars(os.path.expanduser(text))

    search = [*os.environ.get("MYPYPATH", "").split(os.pathsep), *_listed(top, "mypy_path", "[,:]")]
    python = top.get("python_executable")
    return MypyConfig(
        path=path,
        files=[file for each in _listed(top, "files") for file in _globbed(expanded(each))],
        modules=[*_listed(top, "packages"), *_listed(top, "modules")],
        mypy_path=[
            os.path.normpath(os.path.join(start, expanded(each))) for each in search if each
        ],
        exclude=[_regex(path, each) for each in _listed(top, "exclude", None)],
        exclude_gitignore=_flag(top, "exclude_gitignore"),
        namespace_packages=_flag(top, "namespace_packages", default=True),
        explicit_package_bases=_flag(top, "explicit_package_bases"),
        python_executable=expanded(str(python)) if python else None,
        sections=sections,
    )


def _candidates(folder: str) -> Iterator[str]:
    while True:
        yield from (os.path.join(folder, name) for name in (*_OWN_NAMES, *_SHARED_NAMES))
        is_top = any(os.path.exists(os.path.join(folder, name)) for name in (".git", ".hg"))
        if is_top or folder == (folder := os.path.dirname(folder)):
            break
    if home := os.environ.get("XDG_CONFIG_HOME"):
        yield os.path.join(home, "mypy/config")
    yield from map(os.path.expanduser, ("~/.config/mypy/config", "~/.mypy.ini"))


def _configs(start: str, warnings: list[str]) -> Iterator[tuple[str, _Sections]]:
    """As mypy does, it passes over a file that it cannot read."""
    for path in filter(os.path.isfile, _candidates(start)):
        try:
            text = read_bytes(path).decode("utf-8-sig")
            parse = _toml if path.endswith(".toml") else _ini
            sections = parse(text) if "mypy" in text else {}
        except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
            warnings.append(f"{os.path.relpath(path)}: its mypy settings were not read: {error}")
            continue
        if "" in sections or os.path.basename(path) not in _SHARED_NAMES:
            yield path, sections


def _toml(text: str) -> _Sections:
    import tomllib

    table = tomllib.loads(text).get("tool", {}).get("mypy")
    if table is None:
        return {}
    sections: _Sections = {"": table}
    for override in table.get("overrides", ()):
        for pattern in _listed(override, "module"):
            sections.setdefault(pattern, {}).update(override)
    return sections


def _ini(text: str) -> _Sections:
    import configparser

    parser = configparser.RawConfigParser()
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message) from error
    return {
        pattern.strip().replace("/", "."): dict(section)
        for name, section in parser.items()
        if name.partition("-")[0] == "mypy"
        for pattern in name.partition("-")[2].split(",")
    }


def _listed(section: _Section, key: str, separator: str | None = ",") -> list[str]:
    value: Any = section.get(key, ())
    if not isinstance(section.get(key, ()), list | tuple):
        value = re.split(separator, str(value)) if separator else [value]
    return [text for each in value if (text := str(each).strip())]


def _flag(section: _Section, key: str, *, default: bool = False) -> bool:
    if f"no_{key}" in section:
        return not _flag(section, f"no_{key}")
    return str(section.get(key, default)).lower() in _TRUE_WORDS


def _matches(pattern: str, module: str) -> bool:
    """A star stands for any number of parts."""
    first, *rest = pattern.split(".")
    parts = (r"(\..*)?" if each == "*" else re.escape(f".{each}") for each in rest)
    return bool(re.fullmatch((".*" if first == "*" else re.escape(first)) + "".join(parts), module))


def _globbed(pattern: str) -> list[str]:
    # Unlike `glob.glob`, it follows no link under `**`, and so ends on folders that link in a ring.
    path = Path(pattern)
    is_pattern = any(each in pattern for each in "*?[")
    found = Path(path.anchor).glob(str(path.relative_to(path.anchor))) if is_pattern else ()
    return sorted(map(str, found)) or [pattern]


def _regex(path: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise SettingsError(
            f'{os.path.relpath(path)}: mypy\'s exclude "{pattern}" is not a regular expression '
            f"({error}). Mend it, or give globs to exclude in [tool.substrax]"
        ) from error

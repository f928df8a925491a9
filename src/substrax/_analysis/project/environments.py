"""Finds the Python environment of a project, by reading its folders. Nothing in it is run."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from substrax._analysis.project.disk import names_in, read_text
from substrax._analysis.project.settings import SettingsError
from substrax._analysis.project.source import statements_of

_LIBRARY_FOLDER = re.compile(r"(?:python|pypy)(3\.\d+)t?")
_PROJECT_MARKERS = ("pyproject.toml", ".git", ".hg")


class Environment(NamedTuple):
    folders: Sequence[str]
    """Where installed modules lie, in the order in which Python looks."""
    redirects: Mapping[str, str]
    """The packages that an editable install's import hook finds, each with its path."""
    site_packages: str | None = None
    """Where an installer puts packages."""
    is_fallback: bool = False
    """It is substrax's own, since the project has shown none."""


def find(folder: str, named: Mapping[str, str | None]) -> Environment:
    """The first that is named, else the active one, the project's `.venv`, or substrax's own.

    `named` has each path by the option or setting that gives it.
    """
    for origin, path in (*named.items(), ("VIRTUAL_ENV", _activated())):
        if path:
            return at(path, origin)
    conda = os.environ.get("CONDA_PREFIX")
    project = next((e for e in _up_to_the_project(folder) if ".venv" in names_in(e)), None)
    candidates = [conda, project and os.path.join(project, ".venv")]
    # Many shells have conda's base environment active at all times, so ty puts it last.
    if conda and (os.environ.get("CONDA_DEFAULT_ENV") == "base" or "condabin" in names_in(conda)):
        candidates.reverse()
    found = (_read(each) for each in candidates if each)
    return next(filter(None, found), None) or own()


def at(path: str, origin: str = "--python") -> Environment:
    """`path` is an environment or its interpreter. Raises SettingsError."""
    if found := _read(path):
        return found
    cause = "has no site-packages folder" if os.path.exists(path) else "does not exist"
    raise SettingsError(
        f'the Python environment "{path}", which {origin} names, {cause}. '
        "Give a virtual or conda environment, or its interpreter, with --python"
    )


def own() -> Environment:
    standard = os.path.dirname(os.__file__)
    skipped = ("", standard, os.path.join(standard, "lib-dynload"))
    folders = [os.path.abspath(each) for each in sys.path if each not in skipped]
    return of_folders(folders, is_fallback=True)


def of_folders(folders: Sequence[str], *, is_fallback: bool) -> Environment:
    sites = [each for each in folders if is_site_packages(each)]
    first = next((each for each in sites if each.startswith(sys.prefix)), None)
    return Environment(folders, _redirects(sites), first, is_fallback)


def is_environment(path: str) -> bool:
    return _read(path) is not None


def is_site_packages(folder: str) -> bool:
    return folder.endswith(("site-packages", "dist-packages"))


def _activated() -> str | None:
    active = os.environ.get("VIRTUAL_ENV")
    if not active or "PRE_COMMIT" not in os.environ or not _is_ours(active):
        return active
    # pre-commit has activated the hook's environment, and only PATH still shows the user's.
    prefixes = map(os.path.dirname, os.environ.get("PATH", "").split(os.pathsep))
    return next((e for e in prefixes if e and not _is_ours(e) and _settings_of(e)), None)


def _is_ours(prefix: str) -> bool:
    return os.path.realpath(prefix) == os.path.realpath(sys.prefix)


def _up_to_the_project(folder: str) -> Iterator[str]:
    while True:
        yield folder
        is_top = not names_in(folder).isdisjoint(_PROJECT_MARKERS)
        if is_top or folder == (folder := os.path.dirname(folder)):
            return


def _read(path: str) -> Environment | None:
    path = os.path.abspath(os.path.expanduser(path))
    prefix, version = (path, None) if os.path.isdir(path) else _of_an_interpreter(path)
    sites = _sites(prefix, version) if prefix else []
    if not sites:
        return None
    extra = [os.path.abspath(e) for e in os.environ.get("PYTHONPATH", "").split(os.pathsep) if e]
    folders = [*extra, *(folder for each in sites for folder in (each, *_added_by(each)))]
    return Environment(list(dict.fromkeys(folders)), _redirects(sites), sites[0])


def _of_an_interpreter(path: str) -> tuple[str | None, str | None]:
    """Its environment's folder, and its version if its name tells."""
    name = os.path.basename(path).lower()
    if not name.startswith(("python", "pypy")) or not os.path.lexists(path):
        return None, None
    if not _settings_of(os.path.dirname(os.path.dirname(path))):
        path = os.path.realpath(path)
    folder, name = os.path.split(path)
    is_nested = os.path.basename(folder).lower() in ("bin", "scripts")
    version = _LIBRARY_FOLDER.fullmatch(name)
    return os.path.dirname(folder) if is_nested else folder, version and version[1]


def _settings_of(prefix: str) -> dict[str, str]:
    """What a virtual environment's `pyvenv.cfg` says."""
    lines = read_text(os.path.join(prefix, "pyvenv.cfg")).splitlines()
    pairs = (line.partition("=") for line in lines)
    return {key.strip(): value.strip() for key, _, value in pairs}


def _sites(prefix: str, version: str | None) -> list[str]:
    """Its own site-packages, and those of the environments that it builds on."""
    settings = _settings_of(prefix)
    written = re.match(r"3\.\d+", settings.get("version") or settings.get("version_info", ""))
    version = written[0] if written else version
    bases = [settings.get("extends-environment")]  # As `uv run --with` makes.
    if settings.get("include-system-site-packages", "").lower() == "true":
        bases.append(settings.get("home", "").removesuffix("bin"))
    own_sites = _sites_in(prefix, version) or _sites_in(prefix, None)
    return own_sites and [*own_sites, *(e for b in bases if b for e in _sites_in(b, version))]


def _sites_in(prefix: str, version: str | None) -> list[str]:
    names = map(_LIBRARY_FOLDER.fullmatch, names_in(os.path.join(prefix, "lib")))
    fitting = [each for each in names if each and version in (None, each[1])]
    newest = max(fitting, key=lambda each: int(each[1][2:]), default=None)
    places = ["Lib/site-packages"]
    if newest:
        places = [f"{each}/{newest[0]}/site-packages" for each in ("lib", "lib64")]
        places += [f"local/lib/{newest[0]}/dist-packages", "lib/python3/dist-packages"]
    found: dict[str, str] = {}
    for path in (os.path.normpath(os.path.join(prefix, each)) for each in places):
        found.setdefault(os.path.realpath(path), path)  # `lib64` is most often a link to `lib`.
    return list(filter(os.path.isdir, found.values()))


def _added_by(site: str) -> Iterator[str]:
    """The folders that its `.pth` files list. Their lines of code are passed over."""
    for name in sorted(each for each in names_in(site) if each.endswith(".pth")):
        for line in read_text(os.path.join(site, name)).splitlines():
            folder = os.path.normpath(os.path.join(site, line.rstrip()))
            if line.strip() and not line.startswith(("#", "import ")) and os.path.isdir(folder):
                yield folder


def _redirects(sites: Sequence[str]) -> dict[str, str]:
    hooks = (
        os.path.join(site, name)
        for site in reversed(sites)
        for name in sorted(names_in(site))
        if name.startswith(("__editable__", "_editable_impl_")) and name.endswith(".py")
    )
    return {name: path for hook in hooks for name, path in _mapped_in(read_text(hook))}


def _mapped_in(hook: str) -> Iterator[tuple[str, str]]:
    """setuptools writes a dictionary, and the `editables` library a call for each package."""
    for statement in statements_of(hook):
        match statement:
            case (
                ast.Assign([ast.Name("MAPPING")], ast.Dict(names, paths))
                | ast.AnnAssign(target=ast.Name("MAPPING"), value=ast.Dict(names, paths))
            ):
                pairs = list(zip(names, paths, strict=True))
            case ast.Expr(ast.Call(ast.Attribute(attr="map_module"), [name, path])):
                pairs = [(name, path)]
            case _:
                continue
        for key, place in pairs:
            if isinstance(key, ast.Constant) and isinstance(place, ast.Constant):
                yield str(key.value), str(place.value).removesuffix(f"{os.sep}__init__.py")

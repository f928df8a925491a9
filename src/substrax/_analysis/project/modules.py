"""Which module a file is, and which file a module is."""

import os
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from substrax._analysis import catalogue, versions
from substrax._analysis.project import pins, queries
from substrax._analysis.project.environments import Environment
from substrax._analysis.project.files import SUFFIXES, Files, is_init
from substrax._analysis.project.paths import Paths
from substrax._analysis.project.source import Source
from substrax._analysis.versions import Range, Versions

LIBRARIES = frozenset(
    {*filter(catalogue.has_arrays, catalogue.ENTRIES), "jaxlib", "scipy", "ml_dtypes", "substrax"}
    | {"beartype", "typeguard", "pydantic", "typing_extensions"}
)
"""The analysis knows these by their names, which following their imports would lose."""
SCRIPT = "__main__"
"""The name of a file that cannot be imported, such as a notebook."""

# Of the other installed modules, only those that import one of these are worth following.
_FOLLOWED_FOR = frozenset({"jax", "flax", "equinox", "jaxtyping", "substrax"})
# Packages that link to each other would give each module endless names.
_MOST_LINKS = 2
_PROJECT_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "environment.yml")


class Module(NamedTuple):
    name: str
    path: str
    root: str
    """The folder in which its imports are looked for first."""


class Root(NamedTuple):
    folder: str
    is_installed: bool = False
    links: int = 0
    """How many of the packages on the way to it are links to other folders."""


class Location(NamedTuple):
    path: str
    is_installed: bool
    inside: tuple[Root, ...] = ()
    """The folders that hold its submodules."""
    is_namespace: bool = False


def module_named(name: str, path: str) -> Module:
    root = os.path.dirname(path)
    for _ in range(name.count(".") + is_init(path)):
        root = os.path.dirname(root)
    return Module(name, path, root)


def module_at(
    files: Files, path: str, bases: Collection[str] = (), *, namespaces: bool = True
) -> Module:
    """Named as mypy does: from the nearest of `bases`, or else from the outermost package."""
    folder, filename = os.path.split(path)
    stem, suffix = os.path.splitext(filename)
    if suffix not in SUFFIXES:
        return Module(SCRIPT, path, folder)
    parts = [] if is_init(path) else [stem.replace(".", "_")]
    module = Module(".".join(parts) or SCRIPT, path, folder)
    while folder not in bases:
        is_package = _init_in(files, folder) is not None
        folder, name = os.path.split(folder)
        if not name.isidentifier() or not (is_package or namespaces):
            return module
        parts.insert(0, name)
        module = Module(".".join(parts), path, folder) if is_package else module
    return Module(".".join(parts) or SCRIPT, path, folder)


def _init_in(files: Files, folder: str) -> str | None:
    return _module_in(files, folder, "__init__")


def _module_in(files: Files, folder: str, stem: str) -> str | None:
    entries = files.entries(folder) or ()
    names = (stem + suffix for suffix in SUFFIXES)
    return next((os.path.join(folder, name) for name in names if name in entries), None)


def _locate_in(files: Files, roots: Iterable[Root], part: str) -> Location | None:
    """As Python does: a folder with no `__init__` counts only if nothing else has the name."""
    portions: list[Root] = []
    for folder, is_installed, links in roots:
        inner = Root(os.path.join(folder, part), is_installed, links)
        is_folder = part in (files.entries(folder) or ()) and files.entries(inner[0]) is not None
        if is_folder and os.path.islink(inner.folder):
            inner, is_folder = inner._replace(links=links + 1), links < _MOST_LINKS
        if is_folder and (init := _init_in(files, inner.folder)):
            return Location(init, is_installed, (inner,))
        if path := _module_in(files, folder, part):
            return Location(path, is_installed)
        portions += [inner] if is_folder else []
    return Location(*portions[0][:2], tuple(portions), is_namespace=True) if portions else None


def _top_of(start: str) -> str:
    """Of the repository. With none, the outermost folder that has Python's files of a project."""
    top = folder = start
    while folder != (parent := os.path.dirname(folder)):
        if any(os.path.exists(os.path.join(folder, name)) for name in (".git", ".hg")):
            return folder
        is_marked = any(os.path.exists(os.path.join(folder, name)) for name in _PROJECT_FILES)
        top, folder = folder if is_marked or folder == os.getcwd() else top, parent
    return top


class Search:
    """Where all of a project's modules look, after their own root.

    It remembers what it found, so make a new one when files come or go.
    """

    def __init__(
        self,
        files: Files,
        project: Sequence[str],
        environment: Environment,
        last_resort: Sequence[str] = (),
    ) -> None:
        self.files, self.project, self.environment = files, project, environment
        self._roots = [*map(Root, project), *(Root(each, True) for each in environment.folders)]
        self.assumes_mentions = False
        """Whether every module of the project counts as one that mentions every topic."""
        self._pinned: dict[str, dict[str, Range]] = {}
        self._last_resort = [*map(Root, last_resort)]
        self._stray: dict[str, Location | None] = {}
        self._finders: dict[str, ModuleFinder] = {}
        self.paths = Paths(files, project)

    def finder(self, root: str) -> "ModuleFinder":
        if root not in self._finders:
            self._finders[root] = ModuleFinder(self, root)
        return self._finders[root]

    def versions(self, path: str) -> Versions:
        """Those that a file runs on: the installed ones, else those that its project pins."""
        pinned, installed = self._pinned_for(os.path.dirname(path)), self._installed
        if self.environment.is_fallback:  # What goes against a pin is not the project's.
            installed = {n: e for n, e in installed.items() if pinned.get(n, Range()).holds(e)}
        return Versions(dict(sorted((pinned | installed).items())))

    @cached_property
    def _installed(self) -> dict[str, Range]:
        listings = map(self.files.entries, self.environment.folders)
        return versions.installed(name for each in listings for name in sorted(each or ()))

    def _pinned_for(self, folder: str) -> dict[str, Range]:
        """The nearest pin of each library, up to the top of the repository."""
        if folder not in self._pinned:
            parent = os.path.dirname(folder)
            is_top = folder == _top_of(folder)
            outer = {} if is_top else self._pinned_for(parent)
            self._pinned[folder] = outer | pins.pinned_in(self.files, folder)
        return self._pinned[folder]

    def top_level(self, root: str, name: str) -> Location | None:
        if name in sys.stdlib_module_names:
            own = _locate_in(self.files, [Root(root)], name)
            return None if own is None or own.is_namespace else own
        found = _locate_in(self.files, [Root(root), *self._roots], name)
        if found is None and (path := self.environment.redirects.get(name)):
            parent, last = os.path.split(path.removesuffix(".py"))
            found = _locate_in(self.files, [Root(parent, is_installed=True)], last)
        if found is None and name not in self._stray:
            self._stray[name] = _locate_in(self.files, self._last_resort, name)
        return found or self._stray[name]


class ModuleFinder:
    """The `Finder` for the modules of one root."""

    def __init__(self, search: Search, root: str) -> None:
        self.search, self._root, self._files = search, root, search.files
        self._located: dict[str, Location | None] = {}
        self._mentions: dict[str, dict[str, Source | None]] = {}
        self._generation = search.files.generation

    def locate(self, name: str) -> Location | None:
        """None for a module of one of the `LIBRARIES`."""
        return None if name.partition(".")[0] in LIBRARIES else self._locate(name)

    def _locate(self, name: str) -> Location | None:
        if name not in self._located:
            parent, _, last = name.rpartition(".")
            if not last:
                found = None
            elif not parent:
                found = self.search.top_level(self._root, last)
            else:
                package = self._locate(parent)
                found = package and _locate_in(self._files, package.inside, last)
            self._located[name] = found
        return self._located[name]

    def _to_follow(self, name: str) -> Location | None:
        entry = catalogue.entry_of(name)
        return self._locate(name) if entry and entry.is_followed else self.locate(name)

    def _declarations(self, name: str) -> Location | None:
        found = self._locate(name)
        if found and found.is_installed:
            folder, file = os.path.split(found.path)
            if f"{file}i" in (self._files.entries(folder) or ()):
                return found._replace(path=f"{found.path}i")
        return found

    def fingerprint(self, query: str) -> str:
        """Changes whenever the answer to a query does, and needs no parsing."""
        if queries.is_of_a_path(query):
            return self.search.paths.fingerprint(query)
        topic, _, name = query.rpartition(":")
        if topic and topic != queries.DECLARATIONS:
            return str(self(query) is not None)
        found = self._declarations(name) if topic else self._to_follow(name)
        if found is None:
            return ""
        content = "" if found.is_namespace else self._files.digest(found.path)
        return f"{content} {found.is_installed:d} {found.path}"

    def __call__(self, query: str, /) -> Source | None:
        if queries.is_of_a_path(query):
            return self.search.paths.answer(query)
        topic, _, name = query.rpartition(":")
        if topic == queries.DECLARATIONS:
            return self._source(name, self._declarations(name))
        if topic:
            return self._mention(topic, self._holder(name))
        place = self._to_follow(name)
        source = self._source(name, place)
        if source and queries.is_installed(source.path) and not source.is_package:
            return source if catalogue.entry_of(name) or _is_ours(source) else None
        return source

    def _source(self, name: str, found: Location | None) -> Source | None:
        if found and found.is_namespace:
            return Source(name, found.path, "", is_package=True)
        return found and self._files.source(name, found.path)

    def _holder(self, name: str) -> str:
        """The innermost module of a dotted name."""
        while name and self.locate(name) is None:
            name = name.rpartition(".")[0]
        return name

    def _mention(self, topic: str, start: str) -> Source | None:
        """The first module that mentions a topic, among those that imports lead to."""
        if self._generation != self._files.generation:
            self._generation, self._mentions = self._files.generation, {}
        known = self._mentions.setdefault(topic, {})
        importers: dict[str, str | None] = {start: None}
        pending = [start]
        for name in pending:
            source = None if name in known else self._source(name, self.locate(name))
            found = source if source and self._counts(source, topic) else known.get(name)
            if found:
                step: str | None = name
                while step:
                    known[step], step = found, importers[step]
                return found
            if source and self._leads_on(source):
                imported = dict.fromkeys(map(self._holder, queries.likely_imports(source)))
                fresh = [each for each in imported if each not in importers]
                importers |= dict.fromkeys(fresh, name)
                pending += fresh
        known |= dict.fromkeys(pending)
        return None

    def _counts(self, source: Source, topic: str) -> bool:
        is_assumed = self.search.assumes_mentions and not queries.is_installed(source.path)
        return is_assumed or queries.mentions(source, topic)

    def _leads_on(self, source: Source) -> bool:
        """In an installed package, only re-exports are followed: reading it all takes seconds."""
        return source.is_package or not queries.is_installed(source.path)


def _is_ours(source: Source) -> bool:
    # The first test only spares the parsing.
    return any(name in source.text for name in _FOLLOWED_FOR) and any(
        name.partition(".")[0] in _FOLLOWED_FOR for name in source.imports
    )

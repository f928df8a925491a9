"""The rules that an installed library can lead to, itself or through those that it imports.

It may wrap the record functions, or offer a checkpointed base.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from substrax._analysis.project.cache import Store
from substrax._analysis.project.disk import read_bytes
from substrax._analysis.project.files import SUFFIXES, digest_of
from substrax._analysis.project.modules import Location, Search
from substrax._analysis.project.source import Source
from substrax.cli._graph import outermost_package, reached
from substrax.cli._outline import Outline, Trait

# An installed class is judged through a subclass only if it has one of these.
_TELLING = (b"substrax", b"__pydantic_config__")
# Parsing every library would outlast the check, and a name too many only costs time.
_IMPORT = re.compile(rb"\n[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*|[^\n#]*)")
_DOTTED = re.compile(rb"[\w.*]+")


class _Package(NamedTuple):
    traits: Trait
    imported: list[Location]


class Installed:
    def __init__(self, search: Search, store: Store) -> None:
        self._finder, self._store = search.finder(os.getcwd()), store
        self._package = cache(self._read)
        self.traits_of = cache(self._traits_of)

    def _traits_of(self, package: Location) -> Trait:
        packages = reached([package], lambda each: self._package(each).imported)
        return Trait(sum({trait for each in packages for trait in self._package(each).traits}))

    def _read(self, package: Location) -> _Package:
        folder = package.inside[0].folder
        paths = list(_typed_files(folder))
        key, stamp = ("package", folder), digest_of(ascii([*map(_stamp, paths)]).encode())
        if (entry := self._store.get(key, stamp)) is None:
            entry = _scanned(paths)
            self._store.put(key, stamp, entry)
        traits, names = entry
        found = (outermost_package(self._finder, each) for each in names)
        return _Package(Trait(traits), list(dict.fromkeys(filter(None, found))))


def _scanned(paths: Sequence[str]) -> tuple[Trait, list[str]]:
    """The traits of these files, and all that they may import."""
    traits, names = Trait(0), set[bytes]()
    for path in paths:
        with contextlib.suppress(OSError):
            content = read_bytes(path)
            for module, listed in _IMPORT.findall(b"\n" + content):
                names.update(module + b"." * bool(module) + e for e in _DOTTED.findall(listed))
            if any(word in content for word in _TELLING):  # This only spares the parsing.
                source = Source("", path, content.decode("utf-8-sig", "replace"))
                traits |= Outline.of(source).traits
    # Three parts reach a package inside two namespaces, such as `google.cloud.storage`.
    return traits, sorted({".".join(each.decode().split(".")[:3]) for each in names})


def _stamp(path: str) -> tuple[str, int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return path, found.st_size, found.st_ctime_ns


def _typed_files(top: str) -> Iterator[str]:
    """mypy reads no installed package that is not marked as typed."""
    markers = (os.path.join(each, "py.typed") for each in (top, os.path.dirname(top)))
    for folder, folders, names in os.walk(top) if any(map(os.path.exists, markers)) else ():
        folders[:] = [each for each in folders if each.isidentifier() and each != "__pycache__"]
        yield from (os.path.join(folder, name) for name in names if name.endswith(SUFFIXES))

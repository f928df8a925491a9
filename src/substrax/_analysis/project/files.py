"""Reads each file and folder once, from the disk or from an editor's unsaved text."""

import codecs
import hashlib
import os
from collections.abc import Callable
from importlib.util import decode_source

from substrax._analysis.project.disk import read_bytes
from substrax._analysis.project.source import Problem, Source

NOTEBOOK = ".ipynb"
SUFFIXES = (".py", ".pyi")
"""In order of preference: a stub has none of the code that runs."""


# A syntax tree takes some 40 bytes for each character of its text.
_MOST_CHARACTERS_KEPT = 3_000_000


def digest_of(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()


class Files:
    """Paths are absolute. What was read counts as unchanged until `refresh` is called."""

    def __init__(
        self,
        read: Callable[[str], bytes] = read_bytes,
        watch: Callable[[str], None] | None = None,
    ) -> None:
        """`watch` is told of each file and folder before it is read."""
        self._read, self.watch = read, watch
        self._unsaved: dict[str, bytes] = {}
        self._entries: dict[str, frozenset[str] | None] = {}
        self._digests: dict[str, str] = {}
        self._sources: dict[tuple[str, str, str], Source] = {}
        self._characters = 0
        self.generation = 0
        """Goes up whenever a file may have changed."""

    def refresh(self) -> None:
        """Looks at the disk again. Files that did not change keep their syntax trees."""
        self.generation += 1
        self._entries.clear()
        self._digests.clear()

    def overlay(self, path: str, content: bytes | None) -> None:
        """Lets `content` stand for a file, or with None the disk again. It may be half typed."""
        self.generation += 1
        if content is None:
            self._unsaved.pop(path, None)
        else:
            self._unsaved[path] = content
        for key in [each for each in self._sources if each[1] == path]:
            self._characters -= len(self._sources.pop(key).text)
        self._digests.pop(path, None)
        self._entries.pop(os.path.dirname(path), None)

    def entries(self, folder: str) -> frozenset[str] | None:
        """None if it is not a folder that can be read."""
        if folder not in self._entries:
            if self.watch:
                self.watch(folder)
            unsaved = (
                name for parent, name in map(os.path.split, self._unsaved) if parent == folder
            )
            try:
                self._entries[folder] = frozenset([*os.listdir(folder), *unsaved])
            except (OSError, ValueError):
                self._entries[folder] = None
        return self._entries[folder]

    def text(self, path: str) -> str:
        """Of a file that is no module. Empty if it cannot be read."""
        content = self._content(path)
        if isinstance(content, Problem):
            return ""
        # PowerShell writes `pip freeze > requirements.txt` as UTF-16, and pip reads that.
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_wide else "utf-8-sig", "replace")

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self._content(path)
        return self._digests[path]

    def source(self, name: str, path: str) -> Source:
        """A file that cannot be read gives an empty source that says why."""
        source = self._sources.pop((name, path, self._digests.get(path, "")), None)
        if source is None:
            content = self._content(path)
            source = self._sources.pop((name, path, self._digests[path]), None)
            if source is None:
                source = decoded(name, path, content)
                if path in self._unsaved and not path.endswith(NOTEBOOK):
                    source = _mended(source)
                self._characters += len(source.text)
        while self._sources and self._characters > _MOST_CHARACTERS_KEPT:
            self._characters -= len(self._sources.pop(next(iter(self._sources))).text)
        self._sources[name, path, self._digests[path]] = source
        return source

    def _content(self, path: str) -> bytes | Problem:
        if self.watch:
            self.watch(path)
        try:
            content = self._unsaved[path] if path in self._unsaved else self._read(path)
        except OSError as error:
            self._digests[path] = f"error {error.errno}"
            return Problem(f"cannot be read: {error.strerror}")
        self._digests[path] = digest_of(content)
        return content


def is_init(path: str) -> bool:
    return os.path.basename(path) in ("__init__.py", "__init__.pyi")


def _mended(source: Source) -> Source:
    from substrax._analysis.project import repairing

    return repairing.repaired(source)


def decoded(name: str, path: str, content: bytes | Problem) -> Source:
    if isinstance(content, Problem):
        return Source(name, path, "", is_init(path), (content,))
    if path.endswith(NOTEBOOK):
        from substrax._analysis.project import notebooks

        return notebooks.read(name, path, content)
    try:
        return Source(name, path, decode_source(content), is_init(path))
    except (SyntaxError, ValueError, LookupError) as error:
        return decoded(name, path, Problem(f"cannot be decoded ({error}): save it as UTF-8"))

"""Answers a finder's questions about paths, so that whatever keeps a result notes them too."""

import json
import os
from collections.abc import Sequence

from substrax._analysis.project import queries
from substrax._analysis.project.files import Files, digest_of
from substrax._analysis.project.settings import SettingsError, SettingsTree
from substrax._analysis.project.source import Source

_MOST_CONFIG_BYTES = 2**20
# A check makes these itself, which must not outdate what it has kept.
_CACHES = frozenset({"__pycache__", ".substrax_cache", ".mypy_cache", ".dmypy.json"})


class Paths:
    def __init__(self, files: Files, project: Sequence[str]) -> None:
        self._files, self._project = files, project
        self._settings = SettingsTree(files.watch)

    def answer(self, query: str) -> Source | None:
        """Its text is the file's, or else JSON."""
        topic, _, path = query.partition(":")
        readers = {queries.TEXT: self._text, queries.NAMES: self._names}
        text = readers.get(topic, self._launches)(path)
        return None if text is None else Source("", path, text)

    def fingerprint(self, query: str) -> str:
        found = self.answer(query)
        return digest_of(found.text.encode(errors="replace")) if found else ""

    def _text(self, path: str) -> str | None:
        if self._files.watch:
            self._files.watch(path)
        try:
            is_a_config = os.path.isfile(path) and os.path.getsize(path) <= _MOST_CONFIG_BYTES
        except OSError:
            return None
        return self._files.text(path) if is_a_config else None

    def _names(self, folder: str) -> str | None:
        names = self._files.entries(folder)
        return None if names is None else json.dumps(sorted(names - _CACHES))

    def _launches(self, script: str) -> str | None:
        """The project's folder, the number of devices, and the arguments of each launch."""
        try:
            settings = self._settings.of_file(script)
        except SettingsError:  # Each front reports that itself.
            return None
        above = (each for each in self._project if script.startswith(os.path.join(each, "")))
        folder = settings.folder or min(above, key=len, default=os.path.dirname(script))
        own = [arguments for path, *arguments in settings.launches if path == script]
        return json.dumps([folder, settings.devices, own])

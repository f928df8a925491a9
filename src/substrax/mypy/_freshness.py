"""Has mypy check a cached module again just when what the analysis says of it has changed.

A module's findings depend on the text of others, where mypy follows only their types. What a
plugin gives mypy's cache counts as the module's interface, and would recheck its importers. So a
digest of the findings is kept beside mypy's entry, and mypy hears only whether it still holds.
"""

import json
import os
import zlib
from functools import cached_property
from typing import TYPE_CHECKING

from mypy import nodes

from substrax._analysis.project.checksums import version
from substrax.mypy import _silencing
from substrax.mypy._build import Build
from substrax.mypy._ledger import Ledger

if TYPE_CHECKING:
    from substrax.mypy._adapter import Adapter


class Freshness:
    def __init__(self, build: Build) -> None:
        self._build = build
        is_kept = not (build.is_daemon or build.has_shadows)
        context = ascii([version("mypy"), os.getcwd(), build.search_folders()])
        path = (
            os.path.join(build.cache_folder, "ledger") if is_kept and build.cache_folder else None
        )
        self._ledger = Ledger(path, str(zlib.crc32(context.encode())))
        _silencing.start(self._ledger.watch, is_daemon=build.is_daemon)
        if not self._ledger.answers:
            _silencing.ignored_in("pyproject.toml")  # Wrong settings stop mypy at once.

    @cached_property
    def adapter(self) -> "Adapter":
        from substrax.mypy._adapter import Adapter  # A warm run need not load it.

        return Adapter(self._build, self._ledger.watch)

    def is_stale(self, name: str, path: str) -> bool:
        if not self._build.may_show_errors(name, path):
            return False
        kept = self._build.read_beside(name, path)
        if known := self._ledger.answers.get(f"{name} {path}"):
            return kept != known
        # An edited module is analysed later, perhaps by the second process.
        if not kept.startswith(self.adapter.digest(path)):
            return True
        return kept != self._key(name, path, json.loads(kept.partition("\n")[2] or "[]"))

    def on_checked(self, tree: nodes.MypyFile) -> None:
        self.adapter.on_checked(tree)
        # Under `-n`, a module's entry is written before the bodies of its functions are checked.
        if self._build.has_workers and self.adapter.asked_for_mypy(tree.fullname):
            self.on_cached(tree.fullname, tree.path)

    def on_cached(self, name: str, path: str) -> None:
        if self._build.may_show_errors(name, path):
            key = self._key(name, path, self.adapter.asked_for_mypy(name))
            self._build.write_beside(name, path, key)

    def _key(self, name: str, path: str, asked: list[str]) -> str:
        """`asked` is what the rules looked up to judge the types that mypy handed them."""
        said = self.adapter.said_of(name, path, asked)
        key = f"{self.adapter.digest(path)} {said}\n{json.dumps(asked)}"
        self._ledger.put(f"{name} {path}", key)
        return key

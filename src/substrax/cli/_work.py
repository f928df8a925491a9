"""Outlines and analyses modules, unless the cache has them."""

import os
from collections.abc import Generator, Iterator, Sequence

from substrax._analysis.finding import Report
from substrax._analysis.project import cache, disk
from substrax._analysis.project.checksums import version
from substrax._analysis.project.modules import Module, Search
from substrax.cli._graph import Outline
from substrax.cli._pool import Pool
from substrax.cli._project import CACHE

# What a process gets through in the time that it takes to start one.
_BYTES_TO_OUTLINE, _BYTES_TO_ANALYSE = 400_000, 30_000


class Work:
    def __init__(self, search: Search, pool: Pool) -> None:
        self._files, self._pool = search.files, pool
        self._store = cache.Store(disk.cache_folder(os.getcwd(), CACHE, "analysis"), version("cli"))
        self._reports = cache.Reports(search, self._store)

    def outlines(self, modules: Sequence[Module]) -> Iterator[tuple[Module, Outline]]:
        kept = {e: self._store.get(("outline", *e), self._files.digest(e.path)) for e in modules}
        yield from ((each, Outline.from_json(entry)) for each, entry in kept.items() if entry)
        missing = [each for each in modules if not kept[each]]
        yield from self._pool.run(self._outline, missing, "read", _BYTES_TO_OUTLINE)

    def reports(self, modules: Sequence[Module]) -> Generator[tuple[Module, Report]]:
        kept = {each: self._reports.kept(each) for each in modules}
        yield from ((each, entry.report) for each, entry in kept.items() if entry)
        missing = [each for each in modules if not kept[each]]
        yield from self._pool.run(self._report, missing, "analysed", _BYTES_TO_ANALYSE)

    def _outline(self, module: Module) -> Outline:
        outline = Outline.of(self._files.source(module.name, module.path))
        self._store.put(("outline", *module), self._files.digest(module.path), outline)
        return outline

    def _report(self, module: Module) -> Report:
        from substrax._analysis.api import analyse  # A warm run need not load it.

        return self._reports.make(module, analyse).report

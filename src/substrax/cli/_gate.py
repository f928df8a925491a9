"""Which modules need mypy: those whose imports can reach a record, key-alias or checkpoint rule.

It may name too many, which only costs time, and never too few.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from substrax._analysis.project.files import SUFFIXES, read_bytes
from substrax._analysis.project.modules import Location, Module
from substrax._analysis.project.source import Source
from substrax.cli._graph import Graph, reached
from substrax.cli._outline import Outline, Trait

# A module that reaches the first trait needs mypy if it has any of the second itself.
_RULES = (
    (Trait.RECORDS, None),
    (Trait.JUDGED_CLASS, Trait.JUDGED_CLASS | Trait.SUBCLASS),
    (Trait.KEY_CLASS, Trait.LAZY_ALIAS),
)
# An installed class is judged through a subclass only if it has one of these.
_TELLING = (b"substrax", b"__pydantic_config__")


def needing_mypy(modules: Sequence[Module], graph: Graph) -> list[Module]:
    importers: dict[Module, list[Module]] = defaultdict(list)
    for module, node in graph.items():
        for imported in node.imported:
            importers[imported].append(module)
    of_package = cache(_traits_of_package)
    needing: set[Module] = set()
    for trait, own in _RULES:
        starts = _having(trait, graph, of_package)
        reaching = reached(starts, importers.__getitem__)
        needing.update(e for e in reaching if own is None or graph[e].outline.traits & own)
    return [each for each in modules if each in needing]


def _having(trait: Trait, graph: Graph, of_package: Callable[[Location], Trait]) -> list[Module]:
    return [
        module
        for module, node in graph.items()
        if trait in node.outline.traits or any(trait in of_package(e) for e in node.installed)
    ]


def _traits_of_package(package: Location) -> Trait:
    """An installed library may wrap the record functions, or offer a checkpointed base."""
    folder, traits = package.inside[0].folder, Trait(0)
    markers = (os.path.join(each, "py.typed") for each in (folder, os.path.dirname(folder)))
    # mypy reads no other installed package.
    for path in _files_under(folder) if any(map(os.path.exists, markers)) else ():
        try:
            content = read_bytes(path)
        except OSError:
            continue
        if any(word in content for word in _TELLING):  # This only spares the parsing.
            traits |= Outline.of(Source("", path, content.decode("utf-8-sig", "replace"))).traits
    return traits


def _files_under(top: str) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = [each for each in folders if each.isidentifier() and each != "__pycache__"]
        yield from (os.path.join(folder, name) for name in names if name.endswith(SUFFIXES))

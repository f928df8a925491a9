"""Which modules need mypy: those whose imports can reach a record, key-alias or checkpoint rule.

It may name too many, which only costs time, and never too few.
"""

from collections import defaultdict
from collections.abc import Sequence

from substrax._analysis.project.modules import Module
from substrax.cli._graph import Graph, reached
from substrax.cli._installed import Installed
from substrax.cli._outline import Trait

# A module that reaches the first trait needs mypy if it has any of the second itself.
_RULES = (
    (Trait.RECORDS, None),
    (Trait.JUDGED_CLASS, Trait.JUDGED_CLASS | Trait.SUBCLASS),
    (Trait.KEY_CLASS, Trait.LAZY_ALIAS),
)


def needing_mypy(modules: Sequence[Module], graph: Graph, installed: Installed) -> list[Module]:
    importers: dict[Module, list[Module]] = defaultdict(list)
    for module, node in graph.items():
        for imported in node.imported:
            importers[imported].append(module)
    needing: set[Module] = set()
    for trait, own in _RULES:
        starts = _having(trait, graph, installed)
        reaching = reached(starts, importers.__getitem__)
        needing.update(e for e in reaching if own is None or graph[e].outline.traits & own)
    return [each for each in modules if each in needing]


def _having(trait: Trait, graph: Graph, installed: Installed) -> list[Module]:
    return [
        module
        for module, node in graph.items()
        if trait in node.outline.traits
        or any(trait in installed.traits_of(e) for e in node.installed)
    ]

"""The named modules, and the project's modules that their imports lead to."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

from substrax._analysis.project.modules import (
    SCRIPT,
    Location,
    Module,
    Search,
    module_named,
)
from substrax._analysis.project.queries import with_parents
from substrax._analysis.project.source import Problem, Source


class Outline(NamedTuple):
    """What must be known of a file before it is checked."""

    imports: list[str]
    problems: list[Problem]

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(sorted(source.imports), [*source.problems])

    @classmethod
    def from_json(cls, entry: Any) -> Self:
        imports, problems = entry
        return cls(imports, [Problem(*each) for each in problems])


type Outliner = Callable[[Sequence[Module]], Iterable[tuple[Module, Outline]]]


class Node(NamedTuple):
    outline: Outline
    imported: list[Module]
    """With the packages that hold them, which Python imports first."""
    packages: list[Module]
    """Those that hold this module."""


type Graph = dict[Module, Node]


def build(
    named: Sequence[Module], search: Search, outlines: Outliner
) -> tuple[list[Module], Graph]:
    """The named modules, under the names by which they are imported, and the graph."""
    graph = _follow(named, search, outlines)
    # A folder with no `__init__.py` may be imported as a package all the same.
    by_path = {each.path: each for each in named}
    prefixes = {
        own.root: other.name.removesuffix(own.name)
        for other in graph
        if (own := by_path.get(other.path)) and other.name.endswith(f".{own.name}")
    }
    renamed = [
        each._replace(name=prefixes.get(each.root, "") + each.name) if each.name != SCRIPT else each
        for each in named
    ]
    return renamed, _follow(renamed, search, outlines) if prefixes else graph


def _follow(named: Sequence[Module], search: Search, outlines: Outliner) -> Graph:
    graph: Graph = {}
    known = {each[:2]: each for each in named}
    pending = list(named)
    while pending:
        found = {each: _node(each, outline, search, known) for each, outline in outlines(pending)}
        graph |= {each: found[each] for each in pending}
        reached = (e for each in pending for e in (*found[each].imported, *found[each].packages))
        pending = [each for each in dict.fromkeys(reached) if each not in graph]
    return graph


def _node(
    module: Module, outline: Outline, search: Search, known: dict[tuple[str, str], Module]
) -> Node:
    finder = search.finder(module.root)

    def located(names: Iterable[str]) -> dict[str, Location]:
        found = ((each, finder.locate(each)) for name in names for each in with_parents(name))
        return {name: each for name, each in found if each and not each.is_namespace}

    def own(found: dict[str, Location]) -> list[Module]:
        places = ((name, each.path) for name, each in found.items() if not each.is_installed)
        return [known.get(each) or module_named(*each) for each in places]

    packages = own(located([module.name.rpartition(".")[0]]))
    return Node(outline, own(located(outline.imports)), packages)


def one_for_each_file(modules: Iterable[Module]) -> list[Module]:
    """The first, where a file is imported under two names or through a link."""
    first: dict[str, Module] = {}
    for module in modules:
        first.setdefault(os.path.realpath(module.path), module)
    return list(first.values())

"""The named modules, and the project's modules that their imports lead to."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.project.modules import (
    SCRIPT,
    Location,
    Module,
    ModuleFinder,
    Search,
    module_named,
)
from substrax.cli._outline import Outline

type Outliner = Callable[[Sequence[Module]], Iterable[tuple[Module, Outline]]]


class Node(NamedTuple):
    outline: Outline
    imported: list[Module]
    """With the packages that hold them, which Python imports first."""
    packages: list[Module]
    """Those that hold this module."""
    installed: set[Location]
    """The outermost regular package of each installed module that it imports."""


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
        found = ((each, finder.locate(each)) for name in names for each in _with_parents(name))
        return {name: each for name, each in found if each and not each.is_namespace}

    def own(found: dict[str, Location]) -> list[Module]:
        places = ((name, each.path) for name, each in found.items() if not each.is_installed)
        return [known.get(each) or module_named(*each) for each in places]

    packages = own(located([module.name.rpartition(".")[0]]))
    installed = filter(None, (outermost_package(finder, name) for name in outline.imports))
    return Node(outline, own(located(outline.imports)), packages, set(installed))


def outermost_package(finder: ModuleFinder, name: str) -> Location | None:
    """The outermost regular package that holds a module, if it is an installed one."""
    places = map(finder.locate, _with_parents(name))
    found = next((each for each in places if not (each and each.is_namespace)), None)
    return found if found and found.is_installed and found.inside else None


def _with_parents(name: str) -> Iterator[str]:
    parts = name.split(".")
    return (".".join(parts[: end + 1]) for end in range(len(parts)))


def reached[T](starts: Iterable[T], next_of: Callable[[T], Iterable[T]]) -> list[T]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for module in found:
        fresh = [each for each in dict.fromkeys(next_of(module)) if each not in seen]
        seen.update(fresh)
        found += fresh
    return found


def one_for_each_file(modules: Iterable[Module]) -> list[Module]:
    """The first, where a file is imported under two names or through a link."""
    first: dict[str, Module] = {}
    for module in modules:
        first.setdefault(os.path.realpath(module.path), module)
    return list(first.values())

"""Finds what is known of a qualified name, and loads a library's record when it is first needed."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import import_module

from substrax._analysis import catalogue
from substrax._analysis.domain.calls import Host
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.package import Hooks, Package, Variable
from substrax._analysis.libraries.refusing import Check
from substrax._analysis.libraries.rows import METHOD, Row

_UNLISTED = Package()


@cache
def _load(top: str) -> Package:
    entry = catalogue.ENTRIES.get("numpy" if top == METHOD else top)
    if entry is None:
        return _UNLISTED
    package: Package = import_module(f"{__package__}.{entry.record}").PACKAGE
    return package


def package_of(name: str) -> Package:
    """The record of the library that holds it. It is empty for a library that is not listed."""
    return _load(name.partition(".")[0])


def every_package() -> list[Package]:
    return list(dict.fromkeys(map(_load, catalogue.ENTRIES)))


def every_row() -> dict[str, Row]:
    return {name: row for each in every_package() for name, row in each.own_rows().items()}


def row(name: str) -> Row | None:
    return package_of(name).rows.get(name)


def variable(name: str) -> Variable | None:
    return package_of(name).variables.get(name)


def library_class(name: str) -> LibraryClass | None:
    found = row(name)
    return found.rule if found and isinstance(found.rule, LibraryClass) else None


@lru_cache(maxsize=4096)
def public_home(module: str) -> str:
    """The module by which the rows know the names that this one holds."""
    return package_of(module).public_home(module)


def _packages(imported: frozenset[str]) -> list[Package]:
    return list(dict.fromkeys(each for top in sorted(imported) for each in _load(top).lineage))


@cache
def _checks(imported: frozenset[str]) -> dict[str, list[Check]]:
    found: dict[str, list[Check]] = {}
    for names, check in (each for package in _packages(imported) for each in package.refusals):
        for name in names:
            found.setdefault(name, []).append(check)
    return found


def checks(host: Host, name: str) -> Sequence[Check]:
    """Those that the libraries which the code imports have for a call of that function."""
    return _checks(host.libraries).get(name, ())


@cache
def _hooks(imported: frozenset[str]) -> tuple[Hooks, ...]:
    return tuple(each.hooks for each in _packages(imported) if each.hooks)


def hooks(host: Host) -> tuple[Hooks, ...]:
    """Those of the libraries that the code imports."""
    return _hooks(host.libraries)

"""What a name in another module is, through any imports and aliases."""

import ast
import builtins
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from substrax._analysis import catalogue
from substrax._analysis.annotations import forms
from substrax._analysis.domain.values import Constant, Name, Value
from substrax._analysis.interpreter import importing
from substrax._analysis.interpreter.frame import Frame, Place, Program
from substrax._analysis.interpreter.namespaces import Namespace, alias_of
from substrax._analysis.libraries import table
from substrax._analysis.project.changes import changes_in
from substrax._analysis.project.queries import is_installed
from substrax._analysis.project.source import Finder, Source

_BUILTINS = frozenset({*dir(builtins), "reveal_type"}) - {"__name__", "__doc__", "__debug__"}
_ALSO_NUMPYS = frozenset({"abs", "all", "any", "bool", "divmod", "max", "min", "round", "sum"})
_LONGEST_NAME = 200
_MOST_IMPORTS = 8


def _qualified(module: str, name: str) -> str:
    """The name by which a record knows it, or else the one by which its source is found."""
    written, public = f"{module}.{name}", f"{table.public_home(module)}.{name}"
    if public == written or table.row(public):
        return public
    if table.public_home(written) != written:
        return written  # A module on the way to a definition.
    entry = catalogue.entry_of(module)
    is_known = forms.knows(public) or table.package_of(public).mentions(public)
    return written if entry and entry.is_followed and not is_known else public


class Resolver:
    """The modules that one check has read."""

    def __init__(self, program: Program, find: Finder) -> None:
        self._program, self._find = program, find
        self._by_name: dict[str, Namespace | None] = {}
        self._by_source: dict[Source, Namespace] = {}
        self._searching: set[tuple[str, str]] = set()

    def namespace(self, source: Source) -> Namespace:
        if source not in self._by_source:
            self._by_source[source] = Namespace(self._program, source, source.body)
            tops = {name.partition(".")[0] for name in source.imports}
            self._program.libraries |= tops & catalogue.ENTRIES.keys()
        return self._by_source[source]

    def _read(self, name: str) -> Namespace | None:
        if name not in self._by_name:
            checked = self._program.checked
            self._program.recording.is_read_back |= name == checked.name
            found = checked if name == checked.name else self._find(name)
            self._by_name[name] = self.namespace(found) if found else None
        return self._by_name[name]

    def _module(self, name: str) -> Namespace | None:
        """None for a listed library, whose names stay `Name`s until they are called."""
        return None if catalogue.entry_of(name) else self._read(name)

    def source(self, name: str) -> Source | None:
        """That of one of the project's own modules."""
        found = self._module(name)
        return found.source if found and not is_installed(found.source.path) else None

    def top_level(self, source: Source) -> Frame:
        return self.namespace(source).frame()

    @property
    def sources(self) -> Iterable[Source]:
        return self._by_source

    def definition(self, qualified: str) -> Value | None:
        """What the installed source of a listed library makes of one of its names."""
        entry = catalogue.entry_of(qualified)
        if (
            entry is None
            or not entry.is_followed
            or table.package_of(qualified).mentions(qualified)
        ):
            return None
        module, _, name = qualified.rpartition(".")
        for _ in range(_MOST_IMPORTS):
            if table.row(public := f"{table.public_home(module)}.{name}"):
                return Name(public)
            if catalogue.entry_of(module) is not entry:
                return Name(public)
            if re.fullmatch(table.package_of(module).internals, module):
                return None
            namespace = self._read(module)
            statement = namespace and namespace.binding(name)
            if namespace is None or statement is None:
                return None
            if not isinstance(statement, ast.ImportFrom):
                return namespace.get(name)
            module, name = (
                namespace.source.imported_module(statement),
                alias_of(statement, name).name,
            )
        return None

    def run_file(self, here: Place, path: str) -> Source | None:
        launch = self._program.launch
        text = launch.disk.text(path) if launch else None
        if launch is None or text is None:
            return None
        source = Source(os.path.relpath(path, launch.folder), path, text)
        importing.run(here, source)
        return source

    def classes_in(self, source: Source) -> Sequence[Value]:
        """Those at its top level that have a base."""
        namespace = self.namespace(source)
        return [
            namespace.get(e.name) for e in source.body if isinstance(e, ast.ClassDef) and e.bases
        ]

    def global_name(self, source: Source, name: str) -> Value | None:
        namespace = self.namespace(source)
        if name in namespace.bindings:
            is_listed = source is not self._program.checked and catalogue.entry_of(source.name)
            public = f"{table.public_home(source.name)}.{name}" if is_listed else ""
            return Name(public) if public and table.row(public) else namespace.get(name)
        if name == "__file__" and PurePath(source.path).is_absolute():
            return Constant(source.path)
        found = self._starred(namespace, name) if namespace.starred else None
        is_shadowed = bool(namespace.starred) and name in _ALSO_NUMPYS
        return found or (
            Name(f"builtins.{name}") if name in _BUILTINS and not is_shadowed else None
        )

    def attribute(self, module: str, name: str) -> Value | None:
        namespace = self._module(module)
        if namespace and (launched := namespace.launched(name)):
            return launched
        if namespace and name in namespace.bindings:
            value = namespace.get(name)
            is_fixed = (
                isinstance(value, Name) or name not in changes_in(self._program.checked).attributes
            )
            return value if is_fixed else None
        qualified = _qualified(module, name)
        found = (namespace and self._starred(namespace, name)) or table.package_of(
            qualified
        ).constants.get(qualified)
        return found or (Name(qualified) if len(qualified) < _LONGEST_NAME else None)

    def _starred(self, namespace: Namespace, name: str) -> Value | None:
        key = (namespace.source.name, name)
        if key in self._searching:
            return None
        self._searching.add(key)
        try:
            found = (self._exported(each, name) for each in reversed(namespace.starred))
            return next(filter(None, found), None)
        finally:
            self._searching.discard(key)

    def _exported(self, module: str, name: str) -> Value | None:
        other = self._module(module)
        if other is not None:
            return other.get(name) if name in other.bindings else self._starred(other, name)
        qualified = f"{table.public_home(module)}.{name}"
        return Name(qualified) if table.row(qualified) or forms.knows(qualified) else None

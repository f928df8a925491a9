"""The check of one module, and the names that it finds in itself and in other modules."""

from __future__ import annotations

import ast
import builtins
import itertools
from collections.abc import Callable, Sequence
from functools import cached_property

from substrax.mypy.shapes import values
from substrax.mypy.shapes.clash import Clash
from substrax.mypy.shapes.flow import classes, statements, syntax
from substrax.mypy.shapes.flow.frame import Enclosing, Finding, Frame
from substrax.mypy.shapes.flow.source import Source
from substrax.mypy.shapes.operations import table
from substrax.mypy.shapes.sizes import Kind
from substrax.mypy.shapes.values import Name, Value

type Loader = Callable[[str], Source | None]

# Calls are followed and loops unrolled until this many statements have run, which keeps the cost
# of a module in step with its length.
_FUEL, _FUEL_PER_LINE = 5000, 20
_BUILTINS = frozenset({*dir(builtins), "reveal_type"})
_ALSO_NUMPYS = frozenset({"abs", "bool", "max", "min", "sum"})


class Namespace:
    """The names of a module or a class, each worked out when it is first needed."""

    def __init__(
        self,
        program: Program,
        module: Source,
        body: Sequence[ast.stmt],
        owner: classes.Class | None = None,
    ) -> None:
        self.program, self.source, self.owner = program, module, owner
        self.bindings = syntax.bindings_in(body)
        self._values: dict[str, Value] = {}

    def frame(self) -> Frame:
        enclosing: Enclosing | None = self.owner.enclosing if self.owner else None
        return Frame(self.program, self.source, enclosing, namespace=self, depth=1)

    def binding(self, name: str) -> ast.stmt | None:
        """The statement that gives a name its only value."""
        found = self.bindings.get(name, [])
        is_imported = bool(found) and isinstance(found[0], ast.Import | ast.ImportFrom)
        real = [each for each in found if not _is_placeholder(each, is_imported)] or found[:1]
        same_import = all(
            isinstance(each, ast.Import) and "." in each.names[0].name for each in real[1:]
        )
        return real[0] if real and same_import and isinstance(real[0], _SIMPLE) else None

    def get(self, name: str) -> Value:
        if name not in self._values:
            statement = self.binding(name)
            is_submodule = isinstance(statement, ast.ImportFrom) and self.owner is None
            # What a name is while it is being worked out, as in a package's `from . import part`.
            self._values[name] = Name(f"{self.source.name}.{name}") if is_submodule else None
            self._values[name] = self._work_out(name, statement) if statement else None
        return self._values[name]

    def _work_out(self, name: str, statement: ast.stmt) -> Value:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return statements.imported(self.frame(), statement, name)
        if (
            isinstance(statement, ast.Assign | ast.AnnAssign)
            and name in self.source.changes.variables
        ):
            return None
        frame = self.frame()
        statements.run(frame, [statement])
        origin = frame.origin(f'"{name}"', statement)
        return values.configured(frame.variables.current.get(name), origin)

    @cached_property
    def starred(self) -> list[str]:
        stars = self.bindings.get("*", [])
        return [self.source.imported_module(s) for s in stars if isinstance(s, ast.ImportFrom)]


_SIMPLE = (
    *(ast.Assign, ast.AnnAssign, ast.TypeAlias, ast.Import, ast.ImportFrom),
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef),
)


def _is_placeholder(statement: ast.stmt, is_imported: bool) -> bool:
    """A declaration, an overload, or the `None` that stands in for a failed import."""
    match statement:
        case ast.AnnAssign(value=None):
            return True
        case ast.Assign(value=ast.Constant(value=None)):
            return is_imported
        case ast.FunctionDef(decorator_list=[ast.Name(id=name) | ast.Attribute(attr=name)]):
            return name == "overload"
        case _:
            return False


class Program:
    def __init__(self, checked: Source, load: Loader) -> None:
        self.checked, self._load = checked, load
        self.fuel = _FUEL + _FUEL_PER_LINE * len(checked.lines)
        self.reserve = 0
        """The fuel at which the outermost call stops following further ones."""
        self.equal_settings: set[frozenset[str]] = set()
        self._modules: dict[str, Namespace | None] = {}
        self._searching: set[tuple[str, str]] = set()

    def note_equal_settings(self, arguments: dict[str, Value]) -> None:
        """`Block(dim, dim)` shows that two parameters of `Block` are equal by convention."""
        given = {name: size for name, value in arguments.items() if (size := values.as_size(value))}
        pairs = itertools.combinations(given, 2)
        self.equal_settings.update(frozenset((a, b)) for a, b in pairs if given[a] == given[b])

    def excuses(self, finding: Finding) -> bool:
        clashing = finding.about.sizes if isinstance(finding.about, Clash) else []
        symbols = [size.lone_symbol for size in clashing]
        names = frozenset(each.name for each in symbols if each and each.kind is Kind.SETTING)
        return names in self.equal_settings

    def module(self, name: str) -> Namespace | None:
        if name not in self._modules:
            found = self.checked if name == self.checked.name else self._load(name)
            self._modules[name] = Namespace(self, found, found.body) if found else None
        return self._modules[name]

    def global_name(self, module: Source, name: str) -> Value:
        namespace = self.module(module.name)
        if namespace is None or name in namespace.bindings:
            return namespace.get(name) if namespace else None
        is_shadowed = namespace.starred and (name in _ALSO_NUMPYS or name not in _BUILTINS)
        return self._starred(namespace, name) or (None if is_shadowed else Name(f"builtins.{name}"))

    def attribute(self, module: str, name: str) -> Value:
        namespace = self.module(module)
        if namespace and name in self.checked.changes.attributes[None]:
            return None
        if namespace and name in namespace.bindings:
            return namespace.get(name)
        qualified = f"{module}.{name}".replace("typing_extensions.", "typing.")
        found = namespace and self._starred(namespace, name)
        return (
            found
            or table.CONSTANTS.get(qualified)
            or (Name(qualified) if len(qualified) < 200 else None)
        )

    def _starred(self, namespace: Namespace, name: str) -> Value:
        key = (namespace.source.name, name)
        if key in self._searching:
            return None
        self._searching.add(key)
        others = [each for each in map(self.module, reversed(namespace.starred)) if each]
        found = (o.get(name) if name in o.bindings else self._starred(o, name) for o in others)
        value = next(filter(None, found), None)
        self._searching.discard(key)
        return value


def _all_findings(module: Source, load: Loader) -> list[Finding]:
    program = Program(module, load)
    frame = Frame(program, module, namespace=program.module(module.name))
    for statement in module.body:
        try:
            statements.run(frame, [statement])
        except RecursionError:
            continue  # Code that is nested deeper than Python's stack allows is left unchecked.
        except Exception as fault:
            # A fault of ours must not cost the user the rest of mypy's findings.
            frame.variables.forget(list(frame.variables.current))
            frame.report(statement, fault)
    return [each for each in frame.findings if not program.excuses(each)]


def _place(module: str, finding: Finding) -> tuple[str, int, int]:
    return module, finding.node.lineno, finding.node.col_offset


def findings_in(module: Source, load: Loader) -> list[Finding]:
    """One for each mistake: a call is not blamed for a function that is wrong by itself."""
    findings = _all_findings(module, load)
    called = {name for f in findings if isinstance(f.about, Clash) for name, _, _ in f.about.inside}
    wrong = {_place(module.name, each) for each in findings if isinstance(each.about, Clash)}
    for other in filter(None, map(load, sorted(called - {module.name}))):
        wrong.update(_place(other.name, each) for each in _all_findings(other, load))
    unique: dict[object, Finding] = {}
    for each in findings:
        if not (isinstance(each.about, Clash) and wrong.intersection(each.about.inside)):
            unique.setdefault((_place(module.name, each), type(each.about)), each)
    return sorted(unique.values(), key=lambda each: _place(module.name, each))

"""What a name refers to, through scopes, imports and re-exports."""

import ast
import builtins
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from substrax._analysis.classes import standard
from substrax._analysis.libraries.table import public_home
from substrax._analysis.project import queries, scopes
from substrax._analysis.project.effects import children, path_of
from substrax._analysis.project.modules import LIBRARIES
from substrax._analysis.project.source import Finder, Source, statements_in

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = frozenset({*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef, ast.Lambda})
# No two things in one of these share a name, and each is offered by several of its modules.
_FLAT = ("substrax", "pydantic", "jaxtyping")


@dataclass(frozen=True)
class External:
    """A name in the standard library or an installed package, which is read only when needed."""

    name: str


@dataclass(frozen=True)
class Missing:
    """Whatever comes from a module that cannot be found."""

    module: str


@dataclass(eq=False)
class Definition:
    """A name of a scope, with the nodes that bind it. `node` is the one that counts."""

    name: str
    scope: "Scope"
    node: ast.AST
    nodes: Sequence[ast.AST]

    @property
    def value(self) -> ast.expr | None:
        """What a statement assigns to the name as a whole."""
        match self.node:
            case ast.Assign(targets, value) if any(type(each) is ast.Name for each in targets):
                return value
            case ast.AnnAssign(value=value) | ast.TypeAlias(value=value):
                return value
            case _:
                return None


type Symbol = Definition | External | Missing | Source | None


def name_of(symbol: Symbol) -> str:
    """The one name by which the tables know something, however it was imported."""
    if isinstance(symbol, Definition) and symbol.scope.parent is None:
        symbol = External(f"{symbol.scope.source.name}.{symbol.name}")
    if not isinstance(symbol, External):
        return ""
    module, _, last = symbol.name.rpartition(".")
    top = module.partition(".")[0]
    return f"{top if top in _FLAT else public_home(module)}.{last}"


class Program:
    """The modules that one analysis has read."""

    def __init__(self, find: Finder, source: Source | None = None) -> None:
        self.find = find
        self._own = source
        self._modules: dict[str, Source | None] = {source.name: source} if source else {}
        self._scopes: dict[Source, Scope] = {}
        self._open: set[object] = set()

    def is_reported(self, source: Source) -> bool:
        """Whether the user sees the findings of a module in that module."""
        return not self.is_installed(source)

    def is_installed(self, source: Source) -> bool:
        is_library = source.name.partition(".")[0] in LIBRARIES
        return source is not self._own and (is_library or queries.is_installed(source.path))

    def module(self, name: str) -> Source | None:
        if name not in self._modules:
            self._modules[name] = self.find(queries.declarations(name)) or self.find(name)
        return self._modules[name]

    def scope(self, source: Source) -> "Scope":
        if source not in self._scopes:
            self._scopes[source] = Scope(self, source, None, None)
        return self._scopes[source]

    def imported(self, dotted: str) -> Symbol:
        top, *parts = dotted.split(".")
        source = None if top in LIBRARIES else self.module(top)
        if source is None and top not in LIBRARIES and top not in sys.stdlib_module_names:
            # A finder need not have an answer for a folder with no `__init__`.
            for count, name in enumerate(queries.with_parents(dotted)):
                if inner := self.module(name):
                    return self._inside(inner, parts[count:])
            return Missing(top)
        if source is None or self.is_installed(source):
            return External(dotted)
        return self._inside(source, parts)

    def _inside(self, found: Symbol, parts: Sequence[str]) -> Symbol:
        """In `a.b.c`, `b` is the submodule even if `a` has something else of that name."""
        for index, part in enumerate(parts, 1):
            is_inner = index < len(parts) and isinstance(found, Source)
            inner = self.module(f"{getattr(found, 'name', '')}.{part}") if is_inner else None
            found = inner or self.member(found, part)
        return found

    def read(self, symbol: External) -> Symbol:
        """One step towards its definition: what its module says that it is."""
        top, *parts = symbol.name.split(".")
        if top in sys.stdlib_module_names:
            return None
        return self._inside(self.module(top) or Missing(top), parts)

    def defined(self, symbol: Symbol) -> Symbol:
        seen: set[External] = set()
        while isinstance(symbol, External) and symbol not in seen:
            seen.add(symbol)
            symbol = self.read(symbol)
        return symbol

    def member(self, owner: Symbol, name: str) -> Symbol:
        if isinstance(owner, External):
            return External(f"{owner.name}.{name}")
        if isinstance(owner, Definition):
            is_class = isinstance(owner.node, ast.ClassDef)
            return owner.scope.inner(owner.node).own(name) if is_class else None
        if not isinstance(owner, Source):
            return owner
        found = self.scope(owner).own(name)
        if found is None or found == External(f"{owner.name}.{name}") or type(found) is Missing:
            return self.module(f"{owner.name}.{name}") or (
                found if type(found) is Missing else None
            )
        return found

    def enters(self, key: object) -> bool:
        """False if the same question is being answered further up, as in an import cycle."""
        is_new = key not in self._open
        self._open.add(key)
        return is_new

    def leave(self, key: object) -> None:
        self._open.discard(key)


class Scope:
    """A module, class, function, lambda, comprehension or `type` statement."""

    def __init__(
        self, program: Program, source: Source, node: ast.AST | None, parent: "Scope | None"
    ) -> None:
        self.program, self.source, self.node, self.parent = program, source, node, parent
        self.made: dict[object, Any] = {}
        """The classes that were made of its syntax."""
        self._inner: dict[ast.AST, Scope] = {}
        self._definitions: dict[tuple[str, ast.AST], Definition] = {}

    def inner(self, node: ast.AST) -> "Scope":
        if node not in self._inner:
            self._inner[node] = Scope(self.program, self.source, node, self)
        return self._inner[node]

    @cached_property
    def body(self) -> list[ast.stmt]:
        if self.node is None:
            return self.source.body
        return self.node.body if isinstance(self.node, scopes.DEFINITIONS) else []

    @cached_property
    def bindings(self) -> dict[str, list[ast.AST]]:
        node = self.node
        found: dict[str, list[ast.AST]] = {e.name: [e] for e in getattr(node, "type_params", ())}
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            parameters = (*scopes.parameters_of(node), node.args.vararg, node.args.kwarg)
            found |= {each.arg: [each] for each in parameters if each}
        for loop in node.generators if isinstance(node, COMPREHENSIONS) else ():
            found |= {name: [loop] for name in scopes.names_in(loop.target)}
        for name, statements in scopes.bindings_in(self.body).items():
            found.setdefault(name, []).extend(statements)
        return found

    @cached_property
    def checker_only(self) -> set[str]:
        """The names that are bound only under `if TYPE_CHECKING`."""
        tests = (each for each in statements_in(self.body) if isinstance(each, ast.If))
        blocks = (each.body for each in tests if path_of(each.test)[-1:] == ["TYPE_CHECKING"])
        guarded = {statement for block in blocks for statement in statements_in(block)}
        if not guarded or not guarded.issuperset(self.bindings.get("*", ())):
            return set()
        return {name for name, nodes in self.bindings.items() if guarded.issuperset(nodes)}

    def own(self, name: str, line: int | None = None) -> Symbol:
        """What this scope binds a name to, as seen from a line of its own or from its end."""
        key = (self, name)
        if not self.program.enters(key):
            return None
        try:
            nodes = self.bindings.get(name)
            return self._bound(name, nodes, line) if nodes else self._starred(name)
        finally:
            self.program.leave(key)

    def _bound(self, name: str, nodes: list[ast.AST], line: int | None) -> Symbol:
        node = nodes[0]  # Of alternatives, as in `try` and `except ImportError`, checkers take it.
        if len(nodes) > 1 and all(each in self.body for each in nodes):
            before = [e for e in nodes if line is None or getattr(e, "lineno", 0) < line]
            node = before[-1] if before else node
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._imported(name, node)
        found = self._definitions.setdefault((name, node), Definition(name, self, node, nodes))
        is_renaming = isinstance(node, ast.Assign) and not isinstance(self.node, ast.ClassDef)
        if is_renaming and len(nodes) == 1 and found.value:
            target = self.resolve(found.value)
            if isinstance(target, Definition) and not isinstance(target.node, scopes.DEFINITIONS):
                return found
            return target or found
        return found

    def _imported(self, name: str, node: ast.Import | ast.ImportFrom) -> Symbol:
        alias = next(e for e in node.names if (e.asname or e.name.partition(".")[0]) == name)
        if isinstance(node, ast.Import):
            return self.program.imported(alias.name if alias.asname else name)
        return self.program.imported(f"{self.source.imported_module(node)}.{alias.name}")

    def _starred(self, name: str) -> Symbol:
        stars = (e for e in self.bindings.get("*", ())[::-1] if isinstance(e, ast.ImportFrom))
        missing: Symbol = None
        for module in () if name.startswith("_") else map(self.source.imported_module, stars):
            found = self.program.imported(f"{module}.{name}")
            if isinstance(found, External) and not self._offers(module, name):
                continue
            if found and not isinstance(found, Missing):
                return found
            missing = missing or found
        return None if hasattr(builtins, name) else missing

    def _offers(self, module: str, name: str) -> bool:
        if module.partition(".")[0] in sys.stdlib_module_names:
            return standard.exports(module, name)
        source = self.program.module(module)
        return source is not None and self.program.scope(source).own(name) is not None

    def lookup(self, name: str, line: int | None = None) -> Symbol:
        scope: Scope | None = self
        while scope:
            if not scope._hides(name, is_inside=scope is not self):
                found = scope.own(name, line if scope is self else None)
                if found or name in scope.bindings:
                    return found
            scope = scope.parent
        return External(f"builtins.{name}") if hasattr(builtins, name) else None

    def _hides(self, name: str, *, is_inside: bool) -> bool:
        """A method sees only the type parameters of its class, and `date: date` means the type."""
        if not isinstance(self.node, ast.ClassDef):
            return False
        node = self.bindings.get(name, [None])[0]
        if is_inside:
            return not isinstance(node, ast.type_param)
        is_field = isinstance(node, ast.AnnAssign) and "TypeAlias" not in path_of(node.annotation)
        return is_field or isinstance(node, FUNCTIONS)

    def resolve(self, expression: ast.expr) -> Symbol:
        """None for anything but a dotted name."""
        if isinstance(expression, ast.Name):
            return self.lookup(expression.id, expression.lineno)
        if isinstance(expression, ast.Attribute):
            return self.program.member(self.resolve(expression.value), expression.attr)
        return None

    def named(self, expression: ast.expr) -> str:
        """The resolved name of `f` in `f`, `f(...)` or `f[...]`."""
        return name_of(self.resolve(head_of(expression)))

    def definitions(self) -> Iterator[tuple["Scope", ast.stmt]]:
        """Each statement at any depth, with the scope that holds it."""
        for statement in statements_in(self.body):
            yield self, statement
            if isinstance(statement, scopes.DEFINITIONS):
                yield from self.inner(statement).definitions()

    def calls(self) -> Iterator[tuple["Scope", ast.Call]]:
        """Each call at any depth, with the scope that holds it."""
        pending = children(self.node) if self.node else list[ast.AST](self.body)
        while pending:
            node = pending.pop()
            if node.__class__ in _SCOPES:
                yield from self.inner(node).calls()
                continue
            if isinstance(node, ast.Call):
                yield self, node
            pending += children(node)


def head_of(expression: ast.expr) -> ast.expr:
    if isinstance(expression, ast.Call):
        return expression.func
    return expression.value if isinstance(expression, ast.Subscript) else expression


def keyword(call: ast.expr | ast.ClassDef | None, name: str) -> ast.expr | None:
    keywords: list[ast.keyword] = getattr(call, "keywords", [])
    return next((each.value for each in keywords if each.arg == name), None)

"""The names that a module or a class binds, each worked out when it is first needed."""

import ast
import builtins
from collections.abc import Sequence
from functools import cached_property

from substrax._analysis.domain import identities, joins
from substrax._analysis.domain.escaping import escape, forget_attributes, forget_modes
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.reaching import reachable
from substrax._analysis.domain.state import Cell
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Name,
    Object,
    Type,
    Unknown,
    Value,
)
from substrax._analysis.interpreter.frame import Frame, Program, Run
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries import table
from substrax._analysis.project import scopes
from substrax._analysis.project.changes import changes_in
from substrax._analysis.project.source import Source

EXCEPTIONS = frozenset(
    f"builtins.{name}"
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, Exception) and not issubclass(value, Warning)
)
_SIMPLE = (
    ast.Assign,
    ast.AnnAssign,
    ast.TypeAlias,
    ast.Import,
    ast.ImportFrom,
    *scopes.DEFINITIONS,
)


class Namespace:
    """The names of a module or a class, each worked out when it is first needed."""

    def __init__(
        self,
        program: Program,
        source: Source,
        body: Sequence[ast.stmt],
        owner: Type | None = None,
        closure: Scope | None = None,
    ) -> None:
        self.program, self.source, self.owner = program, source, owner
        self.body, self.closure = body, closure
        self.bindings = scopes.bindings_in(body)
        self._values: dict[str, Value] = {}
        self._pending: set[str] = set()

    def frame(self, run: Run | None = None) -> Frame:
        scope = Scope(self.closure, self.body)
        run = run or self.program.new_run()
        return Frame(self.program, run, self.source, scope, self, self.owner)

    def is_ready(self, name: str) -> bool:
        """False while it is being worked out, as `dtype = dtype` reads that of the module."""
        return name not in self._pending

    def binding(self, name: str) -> ast.stmt | None:
        """The statement that gives a name its only value."""
        found = self.bindings.get(name, [])
        is_imported = bool(found) and isinstance(found[0], ast.Import | ast.ImportFrom)
        if len(found) > 1:
            found = [e for e in found if not self._is_placeholder(e, is_imported)] or found[:1]
        is_single = all(_import_the_same(found[0], each, name) for each in found[1:])
        return found[0] if found and is_single and isinstance(found[0], _SIMPLE) else None

    def _is_placeholder(self, statement: ast.stmt, is_imported: bool) -> bool:
        """A declaration, an overload, a setter, or the `None` or the `del` after an import."""
        match statement:
            case ast.AnnAssign(value=None):
                return True
            case ast.Assign(value=ast.Constant(value=None)) | ast.Delete():
                return is_imported
            case ast.FunctionDef(
                decorator_list=[ast.Attribute(ast.Name(id=own), "setter" | "deleter")]
            ):
                return own == statement.name
            case ast.FunctionDef(decorator_list=[first, *_]) if scopes.is_placeholder(statement):
                return self.frame().evaluate(first) == Name("typing.overload")
            case _:
                return False

    def launched(self, name: str) -> Value | None:
        """What a launch has put in a module's variable."""
        scope = None if self.owner else self.program.launched.get(self.source)
        return scope.slots.get(name) if scope else None

    def get(self, name: str) -> Value:
        if found := self.launched(name):
            return found
        if name not in self._values:
            self._values[name] = UNKNOWN
            statement = self.binding(name)
            if isinstance(statement, ast.ImportFrom) and self.owner is None:
                # What it is while it is being worked out, as in a package's `from . import part`.
                self._values[name] = Name(f"{self.source.name}.{name}")
            self._pending.add(name)
            try:
                with self.program.state.lasting():
                    self._values[name] = (
                        self._work_out(name, statement) if statement else self._one_of(name)
                    )
            finally:
                self._pending.discard(name)
        return self._values[name]

    def _work_out(self, name: str, statement: ast.stmt) -> Value:
        frame = self.frame()
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return imported(frame, statement, name)
        is_variable = isinstance(statement, ast.Assign | ast.AnnAssign)
        if is_variable and self.owner is None and name in changes_in(self.source).rebound:
            return UNKNOWN
        frame.run.contexts.append(Quiet.HAZARDS)
        frame.execute([statement])
        value: Value = frame.scope.slots.get(name, UNKNOWN)
        if is_variable:
            self._settle(name, value)
        title = f"{self.owner.name}.{name}" if self.owner else name
        return identities.as_setting(value, frame.origin(f'"{title}"', statement))

    def _one_of(self, name: str) -> Value:
        """An alias that is set in several ways, as for several versions of a library."""
        statements = self.bindings.get(name, [])
        if self.owner or not 1 < len(statements) <= 3 or not all(map(_is_an_alias, statements)):
            return UNKNOWN
        options = [self._work_out(name, each) for each in statements]
        is_known = all(isinstance(each, Name) and table.row(each.name) for each in options)
        return joins.join_all(options) if is_known else UNKNOWN

    def _settle(self, name: str, value: Value) -> None:
        """Forget what other code may have changed in it by the time that it is read."""
        state = self.program.state
        surveys = [changes_in(each) for each in (self.source, self.program.checked)]
        if any(name in (each.mutated if self.owner is None else each.touched) for each in surveys):
            escape(state, [value])
        if isinstance(value, Object):
            escape(state, forget_attributes(state, value, value.cls.unsettled(value)))
            forget_modes(state, value)
        for each in reachable([value]):
            cell = each.identity if isinstance(each, Array | Unknown) else each
            if isinstance(cell, Cell):
                cell.born = -1  # It is older than any run that reads it.

    @cached_property
    def starred(self) -> list[str]:
        stars = self.bindings.get("*", [])
        return [self.source.imported_module(s) for s in stars if isinstance(s, ast.ImportFrom)]


def _is_an_alias(statement: ast.stmt) -> bool:
    is_assigned = isinstance(statement, ast.Assign)
    return isinstance(statement, ast.ImportFrom) or (
        is_assigned and isinstance(getattr(statement, "value", None), ast.Name | ast.Attribute)
    )


def _import_the_same(first: ast.stmt, other: ast.stmt, name: str) -> bool:
    def meaning(statement: ast.stmt) -> object:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return statement
        alias = alias_of(statement, name)
        home = table.public_home(getattr(statement, "module", "") or "")
        full = ".".join(filter(None, (home, alias.name if alias.asname else name)))
        return getattr(statement, "level", 0), full

    return meaning(first) == meaning(other)


def alias_of(node: ast.Import | ast.ImportFrom, name: str) -> ast.alias:
    return next(a for a in node.names if (a.asname or a.name.partition(".")[0]) == name)


def imported(frame: Frame, node: ast.Import | ast.ImportFrom, name: str) -> Value:
    alias = alias_of(node, name)
    if isinstance(node, ast.Import):
        return Name(alias.name if alias.asname else name)
    module = frame.source.imported_module(node)
    return frame.program.modules.attribute(module, alias.name) or UNKNOWN

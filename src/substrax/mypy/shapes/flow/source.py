"""A module's syntax, and what can be told of it without following its flow."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from substrax.mypy import _parsing

type FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
type Bindings = dict[str, list[ast.stmt]]

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CHANGING_CALL = re.compile(
    r"\.(?:extend|insert|pop|popitem|remove|clear|sort|reverse|update|setdefault)\("
)
_LAST_WORD = re.compile(r"\w+$")


def statements_in(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of one scope, at any depth of `if`, `for`, `try` and the like."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        if not isinstance(statement, _DEFINITIONS):
            pending += reversed(_blocks_of(statement))


def _blocks_of(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Match):
        return [each for case in statement.cases for each in case.body]
    if isinstance(statement, ast.Try | ast.TryStar):
        handlers = [each for handler in statement.handlers for each in handler.body]
        return [*statement.body, *handlers, *statement.orelse, *statement.finalbody]
    return [*getattr(statement, "body", ()), *getattr(statement, "orelse", ())]


def leaves_of(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from leaves_of(each)
    else:
        yield from leaves_of(target.value) if isinstance(target, ast.Starred) else (target,)


def _targets_of(statement: ast.stmt) -> Iterator[ast.expr]:
    match statement:
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            pass
        case ast.AnnAssign() | ast.AugAssign() | ast.For() | ast.AsyncFor():
            targets = [statement.target]
        case ast.With(items=items) | ast.AsyncWith(items=items):
            targets = [item.optional_vars for item in items if item.optional_vars]
        case _:
            targets = [statement.name] if isinstance(statement, ast.TypeAlias) else []
    for target in targets:
        yield from leaves_of(target)


def captured_by(pattern: ast.pattern) -> list[str]:
    names = (
        getattr(each, "name", None) or getattr(each, "rest", None) for each in ast.walk(pattern)
    )
    return [name for name in names if name]


def _names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [each.asname or each.name.partition(".")[0] for each in statement.names]
    if isinstance(statement, ast.Match):
        return [name for case in statement.cases for name in captured_by(case.pattern)]
    if isinstance(statement, ast.Try | ast.TryStar):
        return [handler.name for handler in statement.handlers if handler.name]
    return [each.id for each in _targets_of(statement) if isinstance(each, ast.Name)]


def bindings_in(body: Sequence[ast.stmt]) -> Bindings:
    """The statements that bind each name of a scope."""
    found: Bindings = {}
    for statement in statements_in(body):
        for name in _names_bound_by(statement):
            found.setdefault(name, []).append(statement)
    return found


def parameters_of(node: FunctionNode) -> list[ast.arg]:
    given = node.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs]


@dataclass
class Changes:
    """What code anywhere in a module may change behind the back of the code that reads it."""

    variables: set[str] = field(default_factory=set[str])
    containers: set[str] = field(default_factory=set[str])
    appended: set[str] = field(default_factory=set[str])
    """A function's own list can be followed as it grows, and a module's cannot."""
    attributes: dict[ast.ClassDef | None, set[str]] = field(
        default_factory=lambda: defaultdict(set)
    )
    """Of `self` outside `__init__`, by class, and of any other object under `None`."""
    annotations: dict[tuple[ast.ClassDef, str], ast.expr] = field(
        default_factory=dict[tuple[ast.ClassDef, str], ast.expr]
    )
    """Those written as `self.name: annotation`."""
    bases: set[str] = field(default_factory=set[str])

    def survey(self, body: Sequence[ast.stmt], cls: ast.ClassDef | None, method: str) -> None:
        for statement in statements_in(body):
            if isinstance(statement, ast.ClassDef):
                self.bases.update(map(_last_name, statement.bases))
                self.survey(statement.body, statement, "")
            elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                self.survey(statement.body, cls, f"{method}{statement.name}")
            elif isinstance(statement, ast.Global | ast.Nonlocal):
                self.variables.update(statement.names)
            elif isinstance(statement, ast.Expr):
                self._note_call(statement.value, cls, method)
            for target in _targets_of(statement):
                self._note_store(statement, target, cls, method)

    def _note_call(self, call: ast.expr, cls: ast.ClassDef | None, method: str) -> None:
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append")):
                self.appended.add(name)
            case ast.Call(func=ast.Attribute(value=owner, attr="append")) if method != "__init__":
                self.containers.add(_last_name(owner))
            case _ if cls and method == "__post_init__" and "setattr" in _last_name(call):
                self.attributes[cls].add("*")
            case _:
                pass

    def _note_store(
        self, statement: ast.stmt, target: ast.expr, cls: ast.ClassDef | None, method: str
    ) -> None:
        if isinstance(target, ast.Subscript) or isinstance(statement, ast.AugAssign):
            self.containers.add(_last_name(target))
        if isinstance(target, ast.Attribute) and target.attr in ("value", "shape", "dtype"):
            self._note_store(ast.Pass(), target.value, cls, method)
        if not isinstance(target, ast.Attribute):
            return
        is_own = isinstance(target.value, ast.Name) and target.value.id == "self"
        if not (is_own and method == "__init__"):
            self.attributes[cls if is_own else None].add(target.attr)
        if is_own and cls and isinstance(statement, ast.AnnAssign):
            self.annotations.setdefault((cls, target.attr), statement.annotation)


def _last_name(node: ast.expr) -> str:
    """`b` for `a.b[0]` and for `a.b()`."""
    while isinstance(node, ast.Subscript | ast.Call):
        node = node.value if isinstance(node, ast.Subscript) else node.func
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


@dataclass(eq=False)
class Source:
    name: str
    text: str
    is_package: bool = False
    is_followed: bool = True
    """If not, only the statements outside its functions may be relied on."""

    @cached_property
    def body(self) -> list[ast.stmt]:
        return _parsing.statements_of(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def changes(self) -> Changes:
        changes = Changes()
        changes.survey(self.body, None, "")
        for call in _CHANGING_CALL.finditer(self.text):
            changes.containers.update(
                _LAST_WORD.findall(self.text[max(call.start() - 60, 0) : call.start()])
            )
        return changes

    @cached_property
    def has_other_tensors(self) -> bool:
        return "torch" in self.text or "tensorflow" in self.text

    def mentions(self, node: ast.stmt | ast.expr, word: str) -> bool:
        return any(word in line for line in self.lines[node.lineno - 1 : node.end_lineno])

    def imported_module(self, statement: ast.ImportFrom) -> str:
        parts = self.name.split(".")
        base = parts[: max(len(parts) + self.is_package - statement.level, 0)]
        return ".".join(filter(None, [*(base if statement.level else ()), statement.module]))

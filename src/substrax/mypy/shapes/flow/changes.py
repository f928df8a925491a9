"""What code anywhere in a module may change behind the back of the code that reads it."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from substrax.mypy.shapes.digests import CHANGING_METHODS
from substrax.mypy.shapes.flow.syntax import last_name, statements_in, targets_of

_CHANGING_CALL = re.compile(rf"\.(?:{CHANGING_METHODS})\(")
_LAST_WORD = re.compile(r"\w+$")
_WALRUS = re.compile(r"\b(\w+)\s*:=")


@dataclass
class Changes:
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
                self.bases.update(map(last_name, statement.bases))
                self.survey(statement.body, statement, "")
            elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                self.survey(statement.body, cls, f"{method}{statement.name}")
            elif isinstance(statement, ast.Global | ast.Nonlocal):
                self.variables.update(statement.names)
            elif isinstance(statement, ast.Expr):
                self._note_call(statement.value, cls, method)
            for target in targets_of(statement):
                self._note_store(statement, target, cls, method)

    def _note_call(self, call: ast.expr, cls: ast.ClassDef | None, method: str) -> None:
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append")):
                self.appended.add(name)
            case ast.Call(func=ast.Attribute(value=owner, attr="append")) if method != "__init__":
                self.containers.add(last_name(owner))
            case _ if cls and _sets_any_attribute(call):
                self.attributes[cls].add("*")
            case _:
                pass

    def _note_store(
        self, statement: ast.stmt, target: ast.expr, cls: ast.ClassDef | None, method: str
    ) -> None:
        if isinstance(target, ast.Subscript) or isinstance(statement, ast.AugAssign):
            self.containers.add(last_name(target))
        if isinstance(target, ast.Attribute) and target.attr in ("value", "shape", "dtype"):
            self._note_store(ast.Pass(), target.value, cls, method)
        if not isinstance(target, ast.Attribute):
            return
        is_own = isinstance(target.value, ast.Name) and target.value.id == "self"
        if not (is_own and method == "__init__"):
            self.attributes[cls if is_own else None].add(target.attr)
        if is_own and cls and isinstance(statement, ast.AnnAssign):
            self.annotations.setdefault((cls, target.attr), statement.annotation)


def _sets_any_attribute(call: ast.expr) -> bool:
    match call:
        case ast.Call(args=[ast.Name(id="self"), *_]) if "setattr" in last_name(call):
            return True
        case ast.Call(func=ast.Attribute(value=owner, attr="update")):
            return last_name(owner) in ("__dict__", "vars")
        case _:
            return False


def changes_in(body: Sequence[ast.stmt], text: str) -> Changes:
    changes = Changes()
    changes.survey(body, None, "")
    # These may stand anywhere in an expression, and text is far quicker to search than a tree.
    for call in _CHANGING_CALL.finditer(text):
        changes.containers.update(
            _LAST_WORD.findall(text[max(call.start() - 60, 0) : call.start()])
        )
    changes.variables.update(_WALRUS.findall(text) if ":=" in text else ())
    return changes

"""The names that a scope binds and uses."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from substrax._analysis.project.source import statements_in

type FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def leaves_of(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from leaves_of(each)
    else:
        yield from leaves_of(target.value) if isinstance(target, ast.Starred) else (target,)


def names_in(target: ast.expr) -> list[str]:
    return [each.id for each in leaves_of(target) if isinstance(each, ast.Name)]


def targets_of(statement: ast.stmt) -> list[ast.expr]:
    match statement:
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            pass
        case ast.AnnAssign() | ast.AugAssign() | ast.For() | ast.AsyncFor():
            targets = [statement.target]
        case ast.With(items=items) | ast.AsyncWith(items=items):
            targets = [item.optional_vars for item in items if item.optional_vars]
        case _:
            targets = [statement.name] if isinstance(statement, ast.TypeAlias) else []
    return [leaf for target in targets for leaf in leaves_of(target)]


def captured_by(pattern: ast.pattern) -> list[str]:
    names = (
        getattr(each, "name", None) or getattr(each, "rest", None) for each in ast.walk(pattern)
    )
    return [name for name in names if name]


def _names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [each.asname or each.name.partition(".")[0] for each in statement.names]
    if isinstance(statement, ast.Match):
        return [name for case in statement.cases for name in captured_by(case.pattern)]
    if isinstance(statement, ast.Try | ast.TryStar):
        return [handler.name for handler in statement.handlers if handler.name]
    return [each.id for each in targets_of(statement) if isinstance(each, ast.Name)]


def bindings_in(body: Sequence[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """The statements that bind each name of a scope."""
    found: dict[str, list[ast.stmt]] = {}
    for statement in statements_in(body):
        for name in _names_bound_by(statement):
            found.setdefault(name, []).append(statement)
    return found


def parameters_of(node: FunctionNode) -> list[ast.arg]:
    given = node.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs]


def body_of(node: FunctionNode) -> list[ast.stmt]:
    body = node.body
    return body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)]


def is_placeholder(node: FunctionNode) -> bool:
    """Whether its body only says that a subclass will supply one."""
    inert = (ast.Pass, ast.Raise)
    return all(
        isinstance(each, inert) or (isinstance(each, ast.Expr) and type(each.value) is ast.Constant)
        for each in body_of(node)
    )


class Usage(NamedTuple):
    names: frozenset[str]
    """All that it reads, in the functions inside it too, other than its parameters."""
    outer: frozenset[str]
    """Those that it, or a function inside it, declares `nonlocal`."""
    is_generator: bool
    attributes: frozenset[str]
    """Those that it reads or sets, of any object."""


_USAGES: WeakKeyDictionary[ast.AST, Usage] = WeakKeyDictionary()
_NOT_CHILDREN = frozenset({"ctx", "op", "ops", "annotation", "returns", "type_comment", "kind"})


def usage_of(node: FunctionNode | ast.ClassDef) -> Usage:
    if node not in _USAGES:
        _USAGES[node] = _survey(node)
    return _USAGES[node]


def _survey(root: FunctionNode | ast.ClassDef) -> Usage:
    names: set[str] = set()
    outer: set[str] = set()
    attributes: set[str] = set()
    is_generator = False
    pending: list[object] = [root.body]
    while pending:
        node = pending.pop()
        kind = node.__class__
        if kind is list:
            pending += node  # type: ignore[arg-type]
        elif isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            attributes.add(node.attr)
            pending.append(node.value)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            inner = usage_of(node)
            names, outer = names | inner.names, outer | inner.outer
            attributes |= inner.attributes
        elif isinstance(node, ast.Nonlocal):
            outer.update(node.names)
        elif isinstance(node, ast.AST) and kind is not ast.Constant:
            is_generator |= kind is ast.Yield or kind is ast.YieldFrom
            pending += [getattr(node, name) for name in node._fields if name not in _NOT_CHILDREN]
    own = () if isinstance(root, ast.ClassDef) else (each.arg for each in parameters_of(root))
    free = frozenset(names.difference(own))
    return Usage(free, frozenset(outer), is_generator, frozenset(attributes))

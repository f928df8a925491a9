"""What a statement or a call does to the objects that it names.

The interpreter asks what may change behind its back, and the checkpoint rules what a method does
to `self`. Both read it here.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from substrax._analysis.project import scopes

ITEM, ANY_ATTRIBUTE = "[]", "*"
ASSIGNED, AUGMENTED, PASSED, ITERATED = "=", "+=", "()", "for"
"""The actions on an object. Any other action is the name of a method that is called on it."""

LIST_METHODS = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"}
)
DICT_METHODS = frozenset({"update", "setdefault", "pop", "popitem", "clear", "__setitem__"})

# Functions that change their first argument, as the method that would do the same.
_CHANGES_ARGUMENT = {
    **dict.fromkeys(("random.shuffle", "numpy.random.shuffle", "heapq.heapify"), "sort"),
    **dict.fromkeys(("heapq.heappop", "heapq.heappushpop", "heapq.heapreplace"), "pop"),
    **dict.fromkeys(("bisect.insort", "bisect.insort_left", "bisect.insort_right"), "insert"),
    "heapq.heappush": "append",
    "numpy.copyto": "fill",
    "builtins.next": "__next__",
}
_SETTERS = ("builtins.setattr", "builtins.object.__setattr__")
_LEAVES = frozenset({ast.Name, ast.Constant})
_NOT_CHILDREN = frozenset({"ctx", "op", "ops"})


class Effect(NamedTuple):
    path: list[str]
    """As `path_of` gives it."""
    action: str


def path_of(node: ast.expr) -> list[str]:
    """`["a", "b", "[]"]` for `a.b[0]`. Empty if it does not start at a name."""
    steps: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        steps.append(node.attr if isinstance(node, ast.Attribute) else ITEM)
        node = node.value
    return [node.id, *reversed(steps)] if isinstance(node, ast.Name) else []


def attribute_of(node: ast.AST | None, owner: str) -> str | None:
    """`a` for `owner.a`."""
    is_own = isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == owner
    return getattr(node, "attr", None) if is_own else None


def of_statement(statement: ast.stmt) -> Iterator[Effect]:
    """What it sets or deletes, apart from what its calls do."""
    action = AUGMENTED if isinstance(statement, ast.AugAssign) else ASSIGNED
    return (Effect(path_of(target), action) for target in scopes.targets_of(statement))


def of_call(call: ast.Call, name: str) -> Iterator[Effect]:
    """`name` is the resolved name of what is called, if it has one."""
    callee = path_of(call.func)
    if name in _SETTERS and len(call.args) == 3:
        attribute = call.args[1].value if isinstance(call.args[1], ast.Constant) else ANY_ATTRIBUTE
        yield Effect([*path_of(call.args[0]), str(attribute)], ASSIGNED)
    elif callee[1:] == ["__dict__", "update"]:
        yield Effect([callee[0], ANY_ATTRIBUTE], ASSIGNED)
    elif callee[1:]:
        yield Effect(callee[:-1], callee[-1])
    for index, argument in enumerate(call.args):
        yield Effect(path_of(argument), PASSED if index else _CHANGES_ARGUMENT.get(name, PASSED))
    for each in call.keywords:
        fills = each.arg == "out" and name.startswith("numpy.")
        yield Effect(path_of(each.value), "fill" if fills else PASSED)


def assignments(statement: ast.stmt) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """Each target that a statement binds, with its own value where that can be told."""
    match statement:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _paired(target, value)
        case ast.AnnAssign(target, value=ast.expr() as value):
            yield target, value
        case ast.For() | ast.AsyncFor() | ast.With() | ast.AsyncWith():
            yield from ((target, None) for target in scopes.targets_of(statement))
        case _:
            pass


def _paired(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, value
        return
    values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
    is_starred = any(isinstance(each, ast.Starred) for each in (*target.elts, *values))
    if is_starred or len(values) != len(target.elts):
        yield from ((each, None) for each in scopes.leaves_of(target))
        return
    for pair in zip(target.elts, values, strict=True):
        yield from _paired(*pair)


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, less contexts and operators, in half the time."""
    found: list[Any] = []
    for name in () if node.__class__ in _LEAVES else node._fields:
        value: Any = getattr(node, name, None)
        if value.__class__ is list:
            found += [each for each in value if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST) and name not in _NOT_CHILDREN:
            found.append(value)
    return found


def nodes_in(roots: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Each node before its parts, in the order of their fields."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))

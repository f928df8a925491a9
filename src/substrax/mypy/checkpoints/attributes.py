"""What a method does with the attributes of `self`, judged from its syntax."""

from collections.abc import Iterator
from typing import TypedDict

from mypy import nodes

from substrax.mypy import _internals, _syntax

ASSIGNED, AUGMENTED, ITEM_SET, MEMBER_SET, PASSED = "=", "+=", "[]=", ".=", "()"
"""The actions on an attribute. Any other action is the name of a method called on it."""
INSIDE = "[]."
"""Before an action that is done to an item of the attribute."""

# Functions that change their first argument, as the method that would do the same.
_CHANGES_ARGUMENT = {
    "shuffle": "sort",
    "heappush": "append",
    "heappop": "pop",
    "heappushpop": "pop",
    "heapreplace": "pop",
    "insort": "insert",
    "copyto": "fill",
    "next": "__next__",
}


class Method(TypedDict):
    actions: dict[str, list[str]]
    uses: list[str]
    """The attributes that it reads, methods and properties among them."""
    supers: list[str]
    escapes: bool
    """Other code gets `self`, and may read or set anything."""


def self_name(function: nodes.FuncDef) -> str:
    return function.arguments[0].variable.name if function.arguments else ""


def attribute_of(expression: nodes.Expression | None, owner: str) -> str | None:
    """`a` for `self.a`."""
    if isinstance(expression, nodes.MemberExpr):
        base = expression.expr
        return expression.name if isinstance(base, nodes.NameExpr) and base.name == owner else None
    return None


def sole_attribute(expression: nodes.Expression, owner: str) -> str | None:
    """The one attribute that an expression is made from, as in `int(self.step)`."""
    found = {attribute_of(each, owner) for each in _internals.subexpressions(expression)} - {None}
    return found.pop() if len(found) == 1 else None


class _Scan:
    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._aliases: dict[str, str] = {}
        self.actions: dict[str, set[str]] = {}
        self.stores: set[nodes.Expression] = set()

    def act(self, subject: nodes.Expression, action: str, *, nested: str | None = None) -> None:
        """Note an action on an attribute, or on something reached through one."""
        prefix = ""
        while (name := self._attribute(subject)) is None:
            if isinstance(subject, nodes.IndexExpr):
                subject, prefix = subject.base, INSIDE
            elif isinstance(subject, nodes.MemberExpr):
                subject, action, prefix = subject.expr, nested or PASSED, ""
            else:
                return
        self.actions.setdefault(name, set()).add(prefix + action)

    def _attribute(self, expression: nodes.Expression) -> str | None:
        if isinstance(expression, nodes.NameExpr):
            return self._aliases.get(expression.name)
        return attribute_of(expression, self._owner)

    def store(self, target: nodes.Expression, action: str, value: nodes.Expression | None) -> None:
        if isinstance(target, nodes.NameExpr):
            self._aliases.pop(target.name, None)
            if aliased := attribute_of(value, self._owner):
                self._aliases[target.name] = aliased
        elif attribute_of(target, self._owner):
            self.act(target, action)
            if action == ASSIGNED:
                self.stores.add(target)
        elif isinstance(target, nodes.IndexExpr):
            self.act(target.base, ITEM_SET, nested=MEMBER_SET)
        elif isinstance(target, nodes.MemberExpr):
            self.act(target.expr, MEMBER_SET, nested=MEMBER_SET)

    def call(self, call: nodes.CallExpr) -> None:
        name = getattr(call.callee, "name", "")
        if isinstance(call.callee, nodes.MemberExpr):
            self.act(call.callee.expr, name)
        for position, (argument, keyword) in enumerate(zip(call.args, call.arg_names, strict=True)):
            changes = (
                "fill"
                if keyword == "out"
                else _CHANGES_ARGUMENT.get(name)
                if position == 0
                else None
            )
            self.act(argument, changes or PASSED)


def _with_nested(block: nodes.Block) -> Iterator[nodes.Statement]:
    for _, statement in _syntax.statements(block):
        yield statement
        if nested := _syntax.function_of(statement):
            yield from _with_nested(nested.body)


def method_facts(function: nodes.FuncDef) -> Method:
    owner = self_name(function)
    scan = _Scan(owner)
    for statement in _with_nested(function.body):
        for target, value in _syntax.assignments(statement):
            scan.store(target, ASSIGNED, value)
        if isinstance(statement, nodes.OperatorAssignmentStmt):
            scan.store(statement.lvalue, AUGMENTED, None)
        elif isinstance(statement, nodes.DelStmt):
            scan.store(statement.expr, ASSIGNED, None)
    uses, supers, bare = set[str](), set[str](), 0
    for each in _internals.subexpressions(function.body):
        if isinstance(each, nodes.NameExpr):
            bare += each.name == owner
        elif isinstance(each, nodes.CallExpr):
            scan.call(each)
        elif isinstance(each, nodes.SuperExpr):
            supers.add(each.name)
        elif name := attribute_of(each, owner):
            bare -= 1
            uses.update(() if each in scan.stores else (name,))
    return {
        "actions": {name: sorted(actions) for name, actions in scan.actions.items()},
        "uses": sorted(uses),
        "supers": sorted(supers),
        "escapes": bare > 0 or "__dict__" in uses,
    }

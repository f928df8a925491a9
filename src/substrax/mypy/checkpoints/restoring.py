"""Follows which keys `set_state` reads."""

import re

from mypy import nodes

from substrax.mypy import _internals, _syntax
from substrax.mypy.checkpoints.attributes import attribute_of, self_name
from substrax.mypy.checkpoints.layout import Layout

type Path = tuple[str, ...]

_ONLY_LOOKS = ("isinstance", "len", "type", "bool")
_COPIES = ("dict", "copy", "copy.copy", "deepcopy", "copy.deepcopy")
_ABOUT_FORMAT = re.compile("version|format|schema|legacy", re.IGNORECASE)
_CATCHES_KEY_ERROR = {"KeyError", "LookupError", "Exception", "BaseException"}


class Restoring:
    def __init__(self, function: nodes.FuncDef) -> None:
        self._owner = self_name(function)
        self._root = Layout()
        self._aliases: dict[str, Path] = {}
        self._understood: set[nodes.Expression] = set()
        self._tested: set[Path] = set()
        self._about_format: set[str] = set()
        if len(function.arguments) < 2 or function.arguments[1].kind.is_star():
            self._root.open = True
            return
        self._aliases[function.arguments[1].variable.name] = ()
        statements = [statement for _, statement in _syntax.statements(function.body)]
        expressions = _internals.subexpressions(function.body)
        for statement in statements:
            self._follow(statement)
        optional = self._optional(function.body, expressions)
        for each in expressions:
            self._look_at(each, optional=each in optional)
        for each in expressions:
            if each not in self._understood and (path := self._path(each)) is not None:
                self._at(path).open = True

    def layout(self) -> Layout:
        _relax(self._root, (), self._tested)
        return self._root

    def _at(self, path: Path) -> Layout:
        layout = self._root
        for key in path:
            layout = layout.keys.setdefault(key, Layout())
        return layout

    def _step(
        self, expression: nodes.Expression
    ) -> tuple[nodes.Expression, str | None, bool] | None:
        """What an expression takes from where: a key or all of it, and whether it insists."""
        match expression:
            case nodes.IndexExpr(base=base, index=nodes.StrExpr(value=key)):
                return base, key, True
            case nodes.CallExpr(
                callee=nodes.MemberExpr(name="get" | "pop" as method, expr=base),
                args=[nodes.StrExpr(value=key), *default],
            ):
                return base, key, method == "pop" and not default
            case nodes.CallExpr(callee=nodes.MemberExpr(name="copy", expr=base), args=[]):
                return base, None, False
            case nodes.CallExpr(callee=callee, args=[_, base]) if (
                getattr(callee, "name", "") == "cast"
            ):
                return base, None, False
            case nodes.CallExpr(callee=callee, args=[base]) if (
                _syntax.dotted_name(callee) in _COPIES
            ):
                return base, None, False
            case _:
                return None

    def _path(self, expression: nodes.Expression | None) -> Path | None:
        """The part of the state that an expression stands for."""
        if isinstance(expression, nodes.NameExpr):
            return self._aliases.get(expression.name)
        step = self._step(expression) if expression is not None else None
        base = self._path(step[0]) if step else None
        if step is None or base is None:
            return None
        return base if step[1] is None else (*base, step[1])

    def _follow(self, statement: nodes.Statement) -> None:
        for target, value in _syntax.assignments(statement):
            path = self._path(value)
            if isinstance(target, nodes.NameExpr):
                self._bind(target, value, path)
            elif (written := self._path(target)) is not None:
                self._tested.add(written)
            elif value is not None and (attribute := attribute_of(target, self._owner)):
                self._flows_into(attribute, value)

    def _bind(
        self, target: nodes.NameExpr, value: nodes.Expression | None, path: Path | None
    ) -> None:
        self._understood.add(target)
        if value is not None and self._tests_format(value):
            self._about_format.add(target.name)
        earlier = self._aliases.get(target.name)
        if earlier is not None and earlier != path:
            # Something else may now stand under that name, such as a migrated state.
            self._tested.add((*earlier, "*"))
            self._at(earlier).open = True
        elif path is not None and value is not None:
            self._aliases[target.name] = path
            self._understood.add(value)

    def _flows_into(self, attribute: str, value: nodes.Expression) -> None:
        paths = {path for each in _internals.subexpressions(value) if (path := self._path(each))}
        longest = max(paths, key=len, default=None)
        if longest is not None and all(longest[: len(path)] == path for path in paths):
            self._at(longest).attributes.add(attribute)

    def _look_at(self, expression: nodes.Expression, *, optional: bool) -> None:
        step, path = self._step(expression), self._path(expression)
        if step is not None and path is not None:
            self._understood.add(step[0])
            self._at(path).merge(Layout(required=step[2] and not optional, at=expression))
        elif isinstance(expression, nodes.ComparisonExpr):
            for operator, left, right in expression.pairwise():
                whole = self._path(right)
                if (
                    operator in ("in", "not in")
                    and isinstance(left, nodes.StrExpr)
                    and whole is not None
                ):
                    self._understood.add(right)
                    self._tested.add((*whole, left.value))
                    self._at((*whole, left.value)).open = True
        elif isinstance(expression, nodes.CallExpr):
            self._passed(expression)

    def _passed(self, call: nodes.CallExpr) -> None:
        callee = call.callee
        changed = (
            callee.expr
            if isinstance(callee, nodes.MemberExpr) and callee.name in ("setdefault", "update")
            else None
        )
        for argument in (*call.args, changed):
            if argument is None or (path := self._path(argument)) is None:
                continue
            if isinstance(callee, nodes.SuperExpr) and callee.name == "set_state":
                self._at(path).inherits = True
                self._understood.add(argument)
            elif _syntax.dotted_name(callee) in _ONLY_LOOKS:
                self._understood.add(argument)
            else:
                self._tested.add((*path, "*"))  # Other code may fill in what is missing.

    def _tests_format(self, condition: nodes.Expression) -> bool:
        """Whether a condition asks which keys there are, as code for older checkpoints does."""
        for each in _internals.subexpressions(condition):
            word = str(getattr(each, "name", None) or getattr(each, "value", ""))
            operators = each.operators if isinstance(each, nodes.ComparisonExpr) else []
            asks = {"in", "not in"} & set(operators) or word in (
                "get",
                "keys",
                "len",
                "set",
                "isinstance",
            )
            if asks or word in self._about_format or _ABOUT_FORMAT.search(word):
                return True
        return False

    def _optional(
        self, body: nodes.Block, expressions: list[nodes.Expression]
    ) -> set[nodes.Expression]:
        """The expressions that run only for some layouts, or whose `KeyError` is caught."""
        guarded: list[nodes.Node] = []
        for block, statement in _syntax.statements(body):
            if self._guards(statement):
                inner = _syntax.blocks_in(statement)
                guarded += inner
                if any(isinstance(each.body[-1], nodes.ReturnStmt) for each in inner if each.body):
                    guarded += block.body[block.body.index(statement) + 1 :]
        for each in expressions:
            if isinstance(each, nodes.ConditionalExpr) and self._tests_format(each.cond):
                guarded += [each.if_expr, each.else_expr]
            elif (
                isinstance(each, nodes.OpExpr)
                and each.op in ("and", "or")
                and self._tests_format(each.left)
            ):
                guarded.append(each.right)
        return {each for node in guarded for each in _internals.subexpressions(node)}

    def _guards(self, statement: nodes.Statement) -> bool:
        match statement:
            case nodes.IfStmt(expr=conditions):
                return any(map(self._tests_format, conditions))
            case nodes.MatchStmt(subject=subject):
                return self._tests_format(subject) or self._path(subject) == ()
            case nodes.TryStmt(types=caught):
                return None in caught or any(map(_names_key_error, filter(None, caught)))
            case nodes.WithStmt(expr=managers):
                return any(map(_names_key_error, managers))
            case _:
                return False


def _names_key_error(expression: nodes.Expression) -> bool:
    return any(
        getattr(each, "name", "") in _CATCHES_KEY_ERROR
        for each in _internals.subexpressions(expression)
    )


def _relax(layout: Layout, path: Path, tested: set[Path], *, everything: bool = False) -> None:
    everything |= (*path, "*") in tested
    for key, inner in layout.keys.items():
        inner.required &= not everything and (*path, key) not in tested
        _relax(inner, (*path, key), tested, everything=everything)

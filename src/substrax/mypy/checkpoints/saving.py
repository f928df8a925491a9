"""Follows how `get_state` builds its dictionary."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mypy import nodes

from substrax.mypy import _internals, _syntax
from substrax.mypy.checkpoints.attributes import attribute_of, self_name, sole_attribute
from substrax.mypy.checkpoints.layout import Layout

_DICT_CLASSES = ("dict", "OrderedDict", "collections.OrderedDict")
_SHALLOW_COPIES = ("list", "dict", "tuple", "copy", "copy.copy")


@dataclass(eq=False)
class Built:
    """A dictionary under construction."""

    entries: dict[str, "Entries"] = field(default_factory=dict[str, "Entries"])
    others: "list[Value]" = field(default_factory=list["Value"])
    """Values under computed keys."""
    spread: list[nodes.Expression] = field(default_factory=list[nodes.Expression])
    """Unknown dictionaries whose entries were copied in."""
    inherits: bool = False
    lost: bool = False
    """Other code had it, and may have changed anything."""


type Value = Built | nodes.Expression
type Entries = list[tuple[nodes.Context, Value]]


class Saving:
    def __init__(self, function: nodes.FuncDef, typed_dicts: set[str]) -> None:
        self._owner = self_name(function)
        self._constructors = {*_DICT_CLASSES, *typed_dicts}
        self._variables: dict[str, list[Value]] = {}
        self._made: dict[str, list[Built]] = {}
        self._understood: set[nodes.Expression] = set()
        self._returned: dict[nodes.Statement, list[Value]] = {}
        for block, statement in _syntax.statements(function.body):
            self._follow(statement, certain=block is function.body)
        for each in _internals.subexpressions(function.body):
            if isinstance(each, nodes.NameExpr) and each not in self._understood:
                for built in self._made.get(each.name, ()):
                    built.lost = True

    def _follow(self, statement: nodes.Statement, *, certain: bool) -> None:
        for target, value in _syntax.assignments(statement):
            self._assign(target, value, certain=certain)
        match statement:
            case nodes.AssignmentStmt(lvalues=[target], rvalue=nodes.TempNode()):
                self._understood.add(target)
            case nodes.ReturnStmt(expr=returned) if returned is not None:
                self._returned[statement] = self._values(returned)
            case nodes.OperatorAssignmentStmt(op="|", lvalue=target, rvalue=more):
                for built in self._dictionaries(target):
                    self._spread(built, more, certain=certain)
            case nodes.ExpressionStmt(
                expr=nodes.CallExpr(callee=nodes.MemberExpr(name="update", expr=target)) as call
            ):
                for built in self._dictionaries(target):
                    self._arguments(built, call, certain=certain)
            case nodes.ExpressionStmt(
                expr=nodes.CallExpr(
                    callee=nodes.MemberExpr(name="setdefault", expr=target), args=[key, default]
                )
            ):
                for built in self._dictionaries(target):
                    self._put(built, key, default, certain=False)
            case _:
                pass

    def _assign(
        self, target: nodes.Expression, value: nodes.Expression | None, *, certain: bool
    ) -> None:
        if isinstance(target, nodes.NameExpr):
            self._understood.add(target)
            values = self._values(value) if value is not None else [target]
            earlier = [] if certain else self._variables.get(target.name, [])
            # After `x = self.x` and, on some paths, `x = list(x)`, nothing is sure of `x`.
            mixed = earlier and not all(isinstance(each, Built) for each in (*earlier, *values))
            self._variables[target.name] = [Built(lost=True)] if mixed else earlier + values
            self._made.setdefault(target.name, []).extend(v for v in values if isinstance(v, Built))
        elif isinstance(target, nodes.IndexExpr):
            for built in self._dictionaries(target.base):
                self._put(built, target.index, value or target, certain=certain)

    def _dictionaries(self, expression: nodes.Expression) -> list[Built]:
        """The dictionaries that a write goes into. An unknown one is known in part from then on."""
        if isinstance(expression, nodes.NameExpr) and expression.name in self._variables:
            self._understood.add(expression)
            values = self._variables[expression.name]
            made = [each if isinstance(each, Built) else Built(spread=[each]) for each in values]
            self._variables[expression.name] = [*made]
            self._made[expression.name] += made
            return made
        if isinstance(expression, nodes.IndexExpr):
            key, outer = expression.index, self._dictionaries(expression.base)
            found: list[Built] = []
            for built in outer:
                entries = built.entries.get(key.value, []) if isinstance(key, nodes.StrExpr) else []
                inner = [value for _, value in entries if isinstance(value, Built)]
                built.lost |= not inner or len(inner) < len(entries)
                found += inner
            return found
        return []

    def _values(self, expression: nodes.Expression) -> list[Value]:
        built = Built()
        match expression:
            case nodes.NameExpr(name=name) if name in self._variables:
                self._understood.add(expression)
                values = self._variables[name]
                # The variable has mypy's narrowed type, unless it only renames an attribute.
                kept = all(isinstance(v, Built) or attribute_of(v, self._owner) for v in values)
                return values if kept else [expression]
            case nodes.ConditionalExpr():
                return self._values(expression.if_expr) + self._values(expression.else_expr)
            case nodes.DictExpr(items=items):
                for key, value in items:
                    self._put(built, key, value, certain=True)
            case nodes.OpExpr(op="|", left=left, right=right) if self._is_built(
                left
            ) or self._is_built(right):
                self._spread(built, left, certain=True)
                self._spread(built, right, certain=True)
            case nodes.CallExpr(callee=nodes.SuperExpr(name="get_state")):
                built.inherits = True
            case nodes.CallExpr(callee=callee, args=[_, inner]) if (
                getattr(callee, "name", "") == "cast"
            ):
                return self._values(inner)
            case nodes.CallExpr(callee=callee) if _syntax.dotted_name(callee) in self._constructors:
                self._arguments(built, expression, certain=True)
            case _:
                return [expression]
        return [built]

    def _is_built(self, expression: nodes.Expression) -> bool:
        if isinstance(expression, nodes.OpExpr):
            return self._is_built(expression.left) or self._is_built(expression.right)
        return any(isinstance(value, Built) for value in self._values(expression))

    def _arguments(self, built: Built, call: nodes.CallExpr, *, certain: bool) -> None:
        for name, argument in zip(call.arg_names, call.args, strict=True):
            key = None if name is None else nodes.StrExpr(name)
            if key is not None:
                key.set_line(argument)
            self._put(built, key, argument, certain=certain)

    def _put(
        self, built: Built, key: nodes.Expression | None, value: nodes.Expression, *, certain: bool
    ) -> None:
        if key is None:
            self._spread(built, value, certain=certain)
        elif isinstance(key, nodes.StrExpr):
            earlier = [] if certain else built.entries.get(key.value, [])
            built.entries[key.value] = earlier + [(key, each) for each in self._values(value)]
        else:
            built.others += self._values(value)

    def _spread(self, built: Built, source: nodes.Expression, *, certain: bool) -> None:
        values = self._values(source)
        for value in values:
            if not isinstance(value, Built):
                built.spread.append(value)
                continue
            for key, entries in value.entries.items():
                earlier = [] if certain and len(values) == 1 else built.entries.get(key, [])
                built.entries[key] = earlier + entries
            built.others += value.others
            built.spread += value.spread
            built.inherits |= value.inherits
            # If the source turns out to be lost, so is this copy.
            for name, made in self._made.items():
                self._made[name] = [*made, built] if value in made else made
            built.lost |= value.lost

    def layout(self) -> Layout:
        root = Layout(open=not self._returned)
        for values in self._returned.values():
            for value in values:
                root.merge(self._layout_of(value, ()))
        return root

    def _layout_of(self, value: Value, inside: tuple[Built, ...]) -> Layout:
        if not isinstance(value, Built):
            attribute = sole_attribute(value, self._owner)
            layout = Layout(open=True, handed=dict(self._handed(value)), at=value)
            layout.attributes.update([attribute] if attribute else ())
            return layout
        if value.lost or value in inside:
            return Layout(open=True)
        layout = Layout(open=bool(value.others or value.spread), inherits=value.inherits)
        for key, entries in value.entries.items():
            for at, each in entries:
                layout.keys.setdefault(key, Layout(at=at)).merge(
                    self._layout_of(each, (*inside, value))
                )
        for source in value.spread:
            layout.handed |= {name: True for name, _ in self._handed(source)}
        for each in value.others:
            layout.handed |= self._layout_of(each, (*inside, value)).handed
        return layout

    def _handed(self, value: nodes.Expression) -> Iterator[tuple[str, bool]]:
        copied = None
        match value:
            case nodes.ListExpr(items=items) | nodes.TupleExpr(items=items):
                for item in items:
                    yield from self._handed(item)
            case nodes.CallExpr(callee=nodes.MemberExpr(name="copy", expr=source), args=[]):
                copied = source
            case nodes.CallExpr(callee=callee, args=[source]) if (
                _syntax.dotted_name(callee) in _SHALLOW_COPIES
            ):
                copied = source
            case _:
                pass
        if name := attribute_of(copied or value, self._owner):
            yield name, copied is not None

    def leaves(
        self, returning: nodes.ReturnStmt
    ) -> Iterator[tuple[tuple[str, ...], nodes.Expression]]:
        """The expressions whose values end up in the state, each with its keys."""
        for value in self._returned.get(returning, ()):
            yield from _leaves(value, (), ())


def _leaves(
    value: Value, path: tuple[str, ...], inside: tuple[Built, ...]
) -> Iterator[tuple[tuple[str, ...], nodes.Expression]]:
    if isinstance(value, nodes.ListExpr | nodes.TupleExpr):
        # mypy would join the items' types into `object`.
        for item in value.items:
            yield from () if isinstance(item, nodes.StarExpr) else _leaves(item, path, inside)
    elif isinstance(value, nodes.DictExpr):
        for _, item in value.items:
            yield from _leaves(item, path, inside)
    elif not isinstance(value, Built):
        yield path, value
    elif not value.lost and value not in inside:
        for key, entries in value.entries.items():
            for _, each in entries:
                yield from _leaves(each, (*path, key), (*inside, value))
        for each in (*value.others, *value.spread):
            yield from _leaves(each, path, (*inside, value))

"""Follows how `get_state` builds its dictionary."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from substrax._analysis.classes.definitions import Function, class_of, receiver_of
from substrax._analysis.classes.layout import Layout, Path, super_method
from substrax._analysis.classes.names import Definition, Scope
from substrax._analysis.project.effects import assignments, attribute_of, nodes_in
from substrax._analysis.project.source import statements_in

_DICT_CLASSES = ("builtins.dict", "collections.OrderedDict")
_SHALLOW_COPIES = ("builtins.list", "builtins.dict", "builtins.tuple", "copy.copy")


@dataclass(eq=False)
class Built:
    """A dictionary under construction."""

    entries: dict[str, "Entries"] = field(default_factory=dict[str, "Entries"])
    others: "list[Value]" = field(default_factory=list["Value"])
    """Values under computed keys."""
    spread: list[ast.expr] = field(default_factory=list[ast.expr])
    """Unknown dictionaries whose entries were copied in."""
    inherits: bool = False
    lost: bool = False
    """Other code had it, and may have changed anything."""


type Value = Built | ast.expr
type Entries = list[tuple[ast.expr, Value]]


class Saving:
    def __init__(self, function: Function, outer: Scope) -> None:
        self._owner, self.scope = receiver_of(function), outer.inner(function)
        self._variables: dict[str, list[Value]] = {}
        self._made: dict[str, list[Built]] = {}
        self._understood: set[ast.expr] = set()
        self._returned: list[Value] = []
        for statement in statements_in(function.body):
            self._follow(statement, certain=statement in function.body)
        for each in nodes_in(function.body):
            if isinstance(each, ast.Name) and each not in self._understood:
                for built in self._made.get(each.id, ()):
                    built.lost = True

    def _follow(self, statement: ast.stmt, *, certain: bool) -> None:
        for target, value in assignments(statement):
            self._assign(target, value, certain=certain)
        match statement:
            case ast.AnnAssign(target, value=None):
                self._understood.add(target)
            case ast.Return(ast.expr() as returned):
                self._returned += self._values(returned)
            case ast.AugAssign(target, ast.BitOr(), more):
                for built in self._dictionaries(target):
                    self._spread(built, more, certain=certain)
            case ast.Expr(ast.Call(ast.Attribute(target, "update")) as call):
                for built in self._dictionaries(target):
                    self._arguments(built, call, certain=certain)
            case ast.Expr(ast.Call(ast.Attribute(target, "setdefault"), [key, default])):
                for built in self._dictionaries(target):
                    self._put(built, key, default, certain=False)
            case _:
                pass

    def _assign(self, target: ast.expr, value: ast.expr | None, *, certain: bool) -> None:
        if isinstance(target, ast.Name):
            self._understood.add(target)
            values = self._values(value) if value is not None else [target]
            earlier = [] if certain else self._variables.get(target.id, [])
            # After `x = self.x` and, on some paths, `x = list(x)`, nothing is sure of `x`.
            mixed = earlier and not all(isinstance(each, Built) for each in (*earlier, *values))
            self._variables[target.id] = [Built(lost=True)] if mixed else earlier + values
            self._made.setdefault(target.id, []).extend(v for v in values if isinstance(v, Built))
        elif isinstance(target, ast.Subscript):
            for built in self._dictionaries(target.value):
                self._put(built, target.slice, value or target, certain=certain)

    def _dictionaries(self, node: ast.expr) -> list[Built]:
        """The dictionaries that a write goes into. An unknown one is known in part from then on."""
        if isinstance(node, ast.Name) and node.id in self._variables:
            self._understood.add(node)
            values = self._variables[node.id]
            made = [each if isinstance(each, Built) else Built(spread=[each]) for each in values]
            self._variables[node.id] = [*made]
            self._made[node.id] += made
            return made
        found: list[Built] = []
        if isinstance(node, ast.Subscript):
            key = _text(node.slice)
            for built in self._dictionaries(node.value):
                entries = [] if key is None else built.entries.get(key, [])
                inner = [value for _, value in entries if isinstance(value, Built)]
                built.lost |= not inner or len(inner) < len(entries)
                found += inner
        return found

    def _values(self, node: ast.expr) -> list[Value]:
        built = Built()
        match node:
            case ast.Name(name) if name in self._variables:
                self._understood.add(node)
                values = self._variables[name]
                # The variable has its narrowed type, unless it only renames an attribute.
                kept = all(isinstance(v, Built) or attribute_of(v, self._owner) for v in values)
                return values if kept else [node]
            case ast.IfExp(_, first, second):
                return self._values(first) + self._values(second)
            case ast.Dict(keys, items):
                for key, item in zip(keys, items, strict=True):
                    self._put(built, key, item, certain=True)
            case ast.BinOp(left, ast.BitOr(), right) if self._is_built(node):
                self._spread(built, left, certain=True)
                self._spread(built, right, certain=True)
            case ast.Call(callee) if super_method(callee) == "get_state":
                built.inherits = True
            case ast.Call(args=[_, inner]) if self.scope.named(node) == "typing.cast":
                return self._values(inner)
            case ast.Call(callee) if self._makes_a_dictionary(callee):
                self._arguments(built, node, certain=True)
            case _:
                return [node]
        return [built]

    def _makes_a_dictionary(self, callee: ast.expr) -> bool:
        symbol = self.scope.resolve(callee)
        cls = class_of(symbol, self.scope) if isinstance(symbol, Definition) else None
        return (
            cls.has_base("typing.TypedDict") if cls else self.scope.named(callee) in _DICT_CLASSES
        )

    def _is_built(self, node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp):
            return self._is_built(node.left) or self._is_built(node.right)
        return any(isinstance(value, Built) for value in self._values(node))

    def _arguments(self, built: Built, call: ast.Call, *, certain: bool) -> None:
        for argument in call.args:
            self._spread(built, argument, certain=certain)
        for each in call.keywords:
            key = ast.copy_location(ast.Constant(each.arg), each.value) if each.arg else None
            self._put(built, key, each.value, certain=certain)

    def _put(self, built: Built, key: ast.expr | None, value: ast.expr, *, certain: bool) -> None:
        if key is None:
            self._spread(built, value, certain=certain)
        elif (name := _text(key)) is not None:
            earlier = [] if certain else built.entries.get(name, [])
            built.entries[name] = earlier + [(key, each) for each in self._values(value)]
        else:
            built.others += self._values(value)

    def _spread(self, built: Built, source: ast.expr, *, certain: bool) -> None:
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
        for value in self._returned:
            root.merge(self._layout_of(value, ()))
        return root

    def _layout_of(self, value: Value, inside: tuple[Built, ...]) -> Layout:
        if not isinstance(value, Built):
            used = {name for e in nodes_in([value]) if (name := attribute_of(e, self._owner))}
            layout = Layout(open=True, handed=dict(self._handed(value)), at=value)
            layout.attributes.update(used if len(used) == 1 else ())
            return layout
        if value.lost or value in inside:
            return Layout(open=True)
        layout = Layout(open=bool(value.others or value.spread), inherits=value.inherits)
        for key, entries in value.entries.items():
            for at, each in entries:
                inner = self._layout_of(each, (*inside, value))
                layout.keys.setdefault(key, Layout(at=at)).merge(inner)
        for source in value.spread:
            layout.handed |= {name: True for name, _ in self._handed(source)}
        for each in value.others:
            layout.handed |= self._layout_of(each, (*inside, value)).handed
        return layout

    def _handed(self, value: ast.expr) -> Iterator[tuple[str, bool]]:
        copied = None
        match value:
            case ast.List(items) | ast.Tuple(items):
                for item in items:
                    yield from self._handed(item)
            case ast.Call(ast.Attribute(source, "copy"), []):
                copied = source
            case ast.Call(args=[source]) if self.scope.named(value) in _SHALLOW_COPIES:
                copied = source
            case _:
                pass
        if name := attribute_of(copied or value, self._owner):
            yield name, copied is not None

    def leaves(self) -> Iterator[tuple[Path, ast.expr]]:
        """The expressions whose values end up in the state, each with its keys."""
        for value in self._returned:
            yield from _leaves(value, (), ())


def _text(key: ast.expr) -> str | None:
    return key.value if isinstance(key, ast.Constant) and isinstance(key.value, str) else None


def _leaves(value: Value, path: Path, inside: tuple[Built, ...]) -> Iterator[tuple[Path, ast.expr]]:
    if isinstance(value, ast.List | ast.Tuple | ast.Dict):
        for item in value.values if isinstance(value, ast.Dict) else value.elts:
            yield from () if isinstance(item, ast.Starred) else _leaves(item, path, inside)
    elif not isinstance(value, Built):
        yield path, value
    elif not value.lost and value not in inside:
        for key, entries in value.entries.items():
            for _, each in entries:
                yield from _leaves(each, (*path, key), (*inside, value))
        for each in (*value.others, *value.spread):
            yield from _leaves(each, path, (*inside, value))

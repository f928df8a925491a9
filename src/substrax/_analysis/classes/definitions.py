"""A class: its bases, its members, and what its decorators make of it."""

import ast
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from substrax._analysis.classes import standard
from substrax._analysis.classes.names import (
    FUNCTIONS,
    Definition,
    External,
    Missing,
    Scope,
    Symbol,
    head_of,
    keyword,
    name_of,
)
from substrax._analysis.project import scopes
from substrax._analysis.project.effects import assignments, attribute_of
from substrax._analysis.project.source import statements_in

type Function = ast.FunctionDef | ast.AsyncFunctionDef

CONFIG = "__pydantic_config__"
# Each with whether it freezes unless told.
DATACLASS_DECORATORS = {"dataclasses.dataclass": False, "pydantic.dataclass": False}
_MAKERS = DATACLASS_DECORATORS | {"flax.struct.dataclass": True}
# These return the class with its fields as they were. Any other decorator may make a dataclass.
_INERT = frozenset(
    {"functools.total_ordering", "jax.tree_util.register_pytree_node_class", "enum.unique"}
    | {f"jax._src.util.{name}" for name in ("immutable", "set_module", "use_cpp_class")}
    | {f"typing.{e}" for e in ("final", "runtime_checkable", "type_check_only", "disjoint_base")}
)


class Class:
    """One that is known only by the names of itself and its bases. It has no members."""

    def __init__(self, ancestry: Sequence[str]) -> None:
        self._ancestry = ancestry
        self.name = ancestry[0].rpartition(".")[2]

    @property
    def mro(self) -> "list[Written]":
        """Itself and its bases, as far as their source is read."""
        return []

    @property
    def ancestry(self) -> Sequence[str]:
        return self._ancestry

    def has_base(self, *names: str) -> bool:
        return any(name in self.ancestry for name in names)

    @property
    def unknown_bases(self) -> list[Symbol]:
        return [e for cls in self.mro for e in cls.bases if not isinstance(e, Class)]

    @property
    def dataclass(self) -> "Written | None":
        """The class whose fields it has: itself, or a base if it has no decorator of its own."""
        if self.has_base("pydantic.main.BaseModel"):
            return None
        return next((each for each in self.mro if each.is_dataclass), None)

    def definer(self, name: str, after: "Written | None" = None) -> "Written | None":
        """The class that supplies a member. To set an inherited attribute is not to define it."""
        found = None
        for cls in self.mro[self.mro.index(after) + 1 if after else 0 :]:
            if name in cls.scope.bindings:
                return cls
            if name in cls.attributes:
                found = cls
                if isinstance(cls.attributes[name][0][0], ast.AnnAssign):
                    break
        return found


class Written(Class):
    """A class whose source is at hand."""

    def __init__(self, node: ast.ClassDef, outer: Scope) -> None:
        super().__init__([f"{outer.source.name}.{node.name}"])
        self.node, self.outer, self.scope = node, outer, outer.inner(node)
        self.source, self.program = outer.source, outer.program

    @cached_property
    def bases(self) -> list[Class | Symbol]:
        symbols = (self.outer.resolve(_unsubscripted(each)) for each in self.node.bases)
        return [class_of(each, self.outer) or _reason(each, self.outer) for each in symbols]

    @cached_property
    def _mro(self) -> "list[Written]":
        if not self.program.enters(self):
            return []
        found = [each for base in self.bases if isinstance(base, Class) for each in base.mro]
        self.program.leave(self)
        return [self, *reversed(dict.fromkeys(e for e in reversed(found) if e is not self))]

    @property
    def mro(self) -> "list[Written]":
        return self._mro

    @cached_property
    def _names(self) -> list[str]:
        bases = (e for cls in self.mro for e in cls.bases if type(e) is Class)
        return [*(e._ancestry[0] for e in self.mro), *(n for e in bases for n in e.ancestry)]

    @property
    def ancestry(self) -> Sequence[str]:
        return self._names

    @property
    def is_made_by_a_call(self) -> bool:
        return self.node.body[0].col_offset == self.node.col_offset

    def inherits_directly(self, *names: str) -> bool:
        return any(self.outer.named(each) in names for each in self.node.bases)

    @cached_property
    def decorators(self) -> dict[str, ast.expr]:
        return {self.outer.named(each): each for each in self.node.decorator_list}

    @cached_property
    def is_dataclass(self) -> bool:
        if self.decorators.keys() & _MAKERS:
            return True
        unknown = (e for e in self.node.decorator_list if self.outer.named(e) not in _INERT)
        makers = [self.outer.resolve(head_of(each)) for each in unknown]
        makers += [e.outer.resolve(m) for e in self.mro if (m := keyword(e.node, "metaclass"))]
        defined = (self.program.defined(each) for each in makers)
        return any(
            isinstance(each, Definition) and _is_transform(each.scope, each.nodes)
            for each in defined
        ) or any(_is_transform(each.outer, [each.node]) for each in self.mro[1:])

    @cached_property
    def is_frozen(self) -> bool | None:
        """As its decorator says. None if it does not."""
        for name in self.decorators.keys() & _MAKERS:
            call = self.decorators[name]
            if given := keyword(call, "frozen"):
                return bool(given.value) if isinstance(given, ast.Constant) else None
            keywords: list[ast.keyword] = getattr(call, "keywords", [])
            return None if any(e.arg in (None, "config") for e in keywords) else _MAKERS[name]
        return None

    @property
    def is_opaque(self) -> bool:
        """Whether a decorator that is not understood may have made it a frozen dataclass."""
        return self.is_frozen is None and bool(self.decorators.keys() - _INERT)

    @cached_property
    def declarations(self) -> dict[str, ast.AnnAssign]:
        annotated = (e for e in statements_in(self.node.body) if isinstance(e, ast.AnnAssign))
        return {each.target.id: each for each in annotated if isinstance(each.target, ast.Name)}

    @cached_property
    def methods(self) -> list[Function]:
        """Those that take an instance. The parts of a property share a name."""
        functions = (e for e in statements_in(self.node.body) if isinstance(e, FUNCTIONS))
        unbound = {"builtins.staticmethod", "builtins.classmethod"}
        return [each for each in functions if not unbound & self.decorators_of(each)]

    def decorators_of(self, function: Function) -> set[str]:
        return set(map(self.scope.named, function.decorator_list))

    def function(self, name: str) -> Function | None:
        nodes = self.scope.bindings.get(name, ())
        return next((each for each in nodes if isinstance(each, FUNCTIONS)), None)

    @cached_property
    def attributes(self) -> dict[str, list[tuple[ast.stmt, ast.expr, ast.expr | None, Scope]]]:
        """Where its methods set each attribute: the statement, target, value and scope."""
        found: dict[str, list[tuple[ast.stmt, ast.expr, ast.expr | None, Scope]]] = {}
        for method in self.methods:
            for statement in statements_in(method.body):
                pairs = list(assignments(statement))
                if isinstance(statement, ast.AnnAssign) and not pairs:
                    pairs = [(statement.target, None)]
                for target, value in pairs:
                    if name := attribute_of(target, receiver_of(method)):
                        entry = (statement, target, value, self.scope.inner(method))
                        found.setdefault(name, []).append(entry)
        return found

    @property
    def variables(self) -> Iterator[str]:
        """The names of its data, as against its methods and inner classes."""
        yield from self.attributes
        for name, nodes in self.scope.bindings.items():
            if isinstance(nodes[0], ast.Assign | ast.AnnAssign):
                yield name

    @property
    def is_protocol(self) -> bool:
        return self.inherits_directly("typing.Protocol")

    @property
    def is_abstract(self) -> bool:
        """Whether an abstract method is left for a subclass."""
        return any(
            "abc.abstractmethod" in cls.decorators_of(each) and self.definer(each.name) is cls
            for cls in self.mro
            for each in statements_in(cls.node.body)
            if isinstance(each, FUNCTIONS)
        )


def receiver_of(function: Function) -> str:
    return next((each.arg for each in (*function.args.posonlyargs, *function.args.args)), "")


def _unsubscripted(base: ast.expr) -> ast.expr:
    return base.value if isinstance(base, ast.Subscript) else base


def _reason(symbol: Symbol, scope: Scope) -> Missing | None:
    defined = scope.program.defined(symbol)
    return defined if isinstance(defined, Missing) else None


def _is_transform(scope: Scope, nodes: Sequence[ast.AST]) -> bool:
    decorators = (e for node in nodes for e in getattr(node, "decorator_list", ()))
    return any(scope.named(each) == "typing.dataclass_transform" for each in decorators)


@cache
def known(name: str) -> Class | None:
    ancestry = standard.ancestry(name)
    return Class(ancestry) if ancestry else None


def written(node: ast.ClassDef, outer: Scope) -> Written:
    """One object for each class, so that classes compare by identity."""
    made: dict[object, Written] = outer.inner(node).made
    if Written not in made:
        made[Written] = Written(node, outer)
    return made[Written]


def class_of(symbol: Symbol, scope: Scope) -> Class | None:
    """The class that a symbol names, read from its package if need be."""
    seen: set[Symbol] = set()
    while symbol not in seen:
        seen.add(symbol)
        if isinstance(symbol, External):
            if found := known(name_of(symbol)):
                return found
            symbol = scope.program.read(symbol)
        elif isinstance(symbol, Definition):
            if isinstance(symbol.node, ast.ClassDef):
                return written(symbol.node, symbol.scope)
            if isinstance(symbol.value, ast.Call):
                return _called(symbol, symbol.value)
            symbol = symbol.scope.resolve(_unsubscripted(symbol.value)) if symbol.value else None
    return None


def _called(definition: Definition, call: ast.Call) -> Written | None:
    """The class that a call such as `NamedTuple("Pair", [...])` makes."""
    scope, maker = definition.scope, definition.scope.named(call)
    is_enum = maker.startswith("enum.") and maker.endswith(("Enum", "Flag"))
    makers = ("typing.NamedTuple", "typing.TypedDict", "collections.namedtuple")
    is_enum &= isinstance(call.args[-1] if call.args else None, ast.Dict)
    if call not in scope.made and len(call.args) == 2 and (is_enum or maker in makers):
        body: list[ast.stmt] = []
        for name, value in _entries(call.args[1]):
            target = ast.Name(name, ast.Store())
            line = ast.Assign([target], value) if is_enum else ast.AnnAssign(target, value, None, 1)
            body.append(ast.fix_missing_locations(ast.copy_location(line, call)))
        node = ast.ClassDef(definition.name, [call.func], call.keywords, body, [], [])
        scope.made[call] = written(ast.copy_location(node, call), scope) if body else None
    return scope.made.get(call)


def _entries(given: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    """A name that is given alone has a string as its value."""
    if isinstance(given, ast.Dict):
        pairs = list(zip(given.keys, given.values, strict=True))
    elif isinstance(given, ast.Constant):
        pairs = [(ast.Constant(e), given) for e in str(given.value).replace(",", " ").split()]
    else:
        items = (list(scopes.leaves_of(each)) for each in getattr(given, "elts", ()))
        pairs = [(each[0], each[-1]) for each in items if each]
    return ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))

"""Reads annotations as types."""

import ast
from collections.abc import Callable, Iterator, Sequence

from substrax._analysis.classes import definitions, types
from substrax._analysis.classes.definitions import Class, Written
from substrax._analysis.classes.names import (
    Definition,
    External,
    Missing,
    Scope,
    Symbol,
    head_of,
    keyword,
    name_of,
)
from substrax._analysis.classes.types import ANY, NONE, UNKNOWN, Bindings, Kind, Mark, Type
from substrax._analysis.project.effects import path_of
from substrax._analysis.project.source import expression_of
from substrax._spec import annotations as table
from substrax._spec.tree import Form

ALIAS_OPTIONS = frozenset({"alias", "validation_alias", "serialization_alias", "alias_generator"})
CHECKPOINT_STATE = Mark(Form.ALIAS, "CheckpointState")
CUSTOM = Mark(Form.CUSTOM, "CustomValidated")

_VALIDATORS = frozenset(
    {f"pydantic.{each}Validator" for each in ("Before", "After", "Wrap", "Plain")}
    | {f"pydantic.{each}" for each in ("WrapSerializer", "PlainSerializer", "GetPydanticSchema")}
    | {f"pydantic.{each}" for each in ("Discriminator", "Json", "EncodedBytes", "SkipValidation")}
    | {"pydantic.InstanceOf", "pydantic.ValidateAs"}
    | {"substrax.NDArraySchema", "substrax.CustomValidated"}
)
_QUALIFIERS = frozenset(
    f"typing.{each}" for each in ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly")
)
_JAX_ARRAY = Type(Kind.MARKED, Mark(Form.ARRAY, "JaxArray"), (types.instance("jax.Array"),))
_JSON = Type(Kind.MARKED, Mark(Form.JSON, "JsonValue"), (UNKNOWN,))
_WHATEVER_THE_ARGUMENTS = {
    **dict.fromkeys(("typing.Any", "substrax.PyTree"), ANY),
    **dict.fromkeys(("typing.Never", "typing.NoReturn"), Type(Kind.ANY, "Never")),
    **dict.fromkeys(("substrax.JsonValue", "pydantic.JsonValue"), _JSON),
    **dict.fromkeys(
        ("substrax.JaxArray", "jaxtyping.PRNGKeyArray", "jaxtyping.Scalar"), _JAX_ARRAY
    ),
    "substrax.NDArray": Type(
        Kind.MARKED, Mark(Form.ARRAY, "NDArray"), (types.instance("numpy.ndarray"),)
    ),
    "substrax.CheckpointState": Type(
        Kind.MARKED, CHECKPOINT_STATE, (types.instance("dict", types.instance("str"), ANY),)
    ),
    "typing.Self": Type(Kind.VARIABLE),
    "typing.LiteralString": types.instance("str"),
    "types.NoneType": NONE,
}
_UNPACKED = Type(Kind.MARKED, Mark(Form.REFUSED, "tuple", table.UNPACKED_TUPLE), (UNKNOWN,))
_INIT_VAR = Type(Kind.MARKED, Mark(Form.REFUSED, "InitVar", table.INIT_VAR), (UNKNOWN,))
_NAMED_TUPLES = ("typing.NamedTuple", "collections.namedtuple")
_MOST_ALIASES = 50


def items_of(subscript: ast.expr) -> list[ast.expr]:
    if not isinstance(subscript, ast.Subscript):
        return []
    return subscript.slice.elts if isinstance(subscript.slice, ast.Tuple) else [subscript.slice]


def unquoted(node: ast.expr) -> ast.expr | None:
    if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
        return node
    inner = expression_of(node.value)
    return inner and ast.increment_lineno(inner, node.lineno)


def variables_in(typ: Type) -> Iterator[object]:
    if typ.kind is Kind.VARIABLE and typ.of:
        yield typ.of
    for each in typ.args:
        yield from variables_in(each)


def options_mark(call: ast.expr | None, scope: Scope) -> object:
    """What a call in `Annotated`, or as a field's default, says of the field."""
    if not isinstance(call, ast.Call):
        return None
    name = scope.named(call)
    given = (e.arg for e in call.keywords if getattr(e.value, "value", ...) is not None)
    keys = (getattr(e, "value", None) for e in getattr(keyword(call, "metadata"), "keys", ()))
    if ALIAS_OPTIONS.intersection([*keys, *(given if name == "pydantic.Field" else ())]):
        return table.FIELD_ALIAS
    return CUSTOM if name in _VALIDATORS else None


class Annotations:
    def __init__(self, reads: Callable[[str], bool] = lambda _: True) -> None:
        """`reads` says of a name in an installed package whether it is worth parsing that."""
        self.reads = reads
        self._targets: dict[Definition, Type] = {}

    def read(self, written: ast.expr | None, scope: Scope) -> Type:
        node = written and unquoted(written)
        match node:
            case ast.Constant(None):
                return NONE
            case ast.BinOp(left, ast.BitOr(), right):
                return types.union([self.read(left, scope), self.read(right, scope)])
            case ast.Name() | ast.Attribute() | ast.Subscript():
                found = self.named(scope.resolve(head_of(node)), node, scope)
                if _is_absent_at_run_time(node, scope):
                    return Type(Kind.MARKED, table.UNRESOLVED, (found,))
                return found
            case _:
                return UNKNOWN

    def named(self, symbol: Symbol, node: ast.expr, scope: Scope) -> Type:
        """The type that a symbol names, with any arguments that `node` gives it."""
        for _ in range(_MOST_ALIASES):
            name = name_of(symbol)
            if found := _WHATEVER_THE_ARGUMENTS.get(name) or self._special(name, node, scope):
                return found
            if not isinstance(symbol, External):
                break
            if cls := definitions.known(name):
                return Type(Kind.INSTANCE, cls, self._arguments(node, scope))
            symbol = scope.program.read(symbol) if self.reads(symbol.name) else None
        if isinstance(symbol, Definition):
            return self._defined(symbol, self._arguments(node, scope))
        return Type(Kind.UNKNOWN, symbol if isinstance(symbol, Missing) else None)

    def _arguments(self, node: ast.expr, scope: Scope) -> tuple[Type, ...]:
        return tuple(self.read(each, scope) for each in items_of(node))

    def _special(self, name: str, node: ast.expr, scope: Scope) -> Type | None:  # noqa: C901
        items = items_of(node)
        match name:
            case "typing.Union":
                return types.union(self._arguments(node, scope))
            case "typing.Optional":
                return types.union([*self._arguments(node, scope), NONE])
            case "typing.Literal":
                return types.union(self._literal(each, scope) for each in items)
            case "typing.Annotated" if items:
                return self._annotated(self.read(items[0], scope), items[1:], scope)
            case "builtins.tuple" | "typing.Tuple" if isinstance(node, ast.Subscript):
                return self._tuple(items, scope)
            case "builtins.type" | "typing.Type":
                return Type(Kind.CLASS, None, self._arguments(node, scope) or (ANY,))
            case "typing.Callable" | "collections.abc.Callable":
                spelled = f"Callable[{', '.join(map(ast.unparse, items)) or '..., Any'}]"
                return Type(Kind.CALLABLE, spelled, self._arguments(node, scope)[1:])
            case "dataclasses.InitVar":
                return _INIT_VAR
            case _ if name in _QUALIFIERS:
                return self.read(items[0], scope) if items else UNKNOWN
            case _ if name in _VALIDATORS:
                return Type(Kind.MARKED, CUSTOM, self._arguments(node, scope)[:1] or (UNKNOWN,))
            case _ if name.startswith("jaxtyping.") and len(items) == 2:
                return self.shaped(self.read(items[0], scope))
            case _:
                return None

    def shaped(self, typ: Type) -> Type:
        """What jaxtyping makes of an array class, or of a union of them."""
        members: list[Type] = []
        for each in self.members(typ):
            name = each.cls and table.JAXTYPED.get(table.canonical(each.cls.ancestry[0]))
            members.append(Type(Kind.MARKED, Mark(Form.ARRAY, name), (each,)) if name else each)
        found = types.union(members)
        return typ._replace(args=(found,)) if typ.of is table.UNRESOLVED else found

    def _tuple(self, items: list[ast.expr], scope: Scope) -> Type:
        if any(type(e) is ast.Starred or scope.named(e) == "typing.Unpack" for e in items):
            return _UNPACKED
        if len(items) == 2 and getattr(items[1], "value", None) is ...:
            return types.instance("tuple", self.read(items[0], scope))
        return Type(Kind.TUPLE, None, tuple(self.read(each, scope) for each in items))

    def _literal(self, node: ast.expr, scope: Scope) -> Type:
        if isinstance(node, ast.Attribute):
            owner = self.read(node.value, scope)
            if owner.is_a("enum.Enum"):
                return Type(Kind.LITERAL, node.attr, (owner,))
        try:
            value = ast.literal_eval(node)
        except (ValueError, TypeError):
            return self.read(node, scope)
        if not isinstance(value, str | bytes | int):
            return NONE if value is None else UNKNOWN
        return Type(Kind.LITERAL, value, (types.instance(type(value).__name__),))

    def _annotated(self, typ: Type, metadata: Sequence[ast.expr], scope: Scope) -> Type:
        for each in metadata:
            symbol, call, home = scope.resolve(each), each, scope
            mark: object = CUSTOM if name_of(symbol) in _VALIDATORS else None
            symbol = None if mark else scope.program.defined(symbol)
            if isinstance(symbol, Definition) and symbol.value:
                call, home = symbol.value, symbol.scope
            if _is_absent_at_run_time(each, scope):
                mark = table.UNRESOLVED
            if mark := mark or options_mark(call, home):
                typ = Type(Kind.MARKED, mark, (typ,))
        return typ

    def _defined(self, symbol: Definition, args: tuple[Type, ...]) -> Type:
        value = symbol.value
        maker = symbol.scope.named(value) if isinstance(value, ast.Call) else ""
        if isinstance(symbol.node, ast.type_param) or maker == "typing.TypeVar":
            return Type(Kind.VARIABLE, symbol)
        if maker in ("typing.NewType", "typing.TypeAliasType") or (value and not maker):
            target = self.target(symbol)
            # `Row = list` only renames, and takes the arguments of what it names.
            if args and not self.parameters(symbol) and target.cls and not target.args:
                return target._replace(args=args)
            return Type(Kind.ALIAS, symbol, args)
        cls = definitions.class_of(symbol, symbol.scope)
        return Type(Kind.INSTANCE, cls, args) if cls else UNKNOWN

    def target(self, alias: Definition) -> Type:
        """What an alias or a `NewType` stands for."""
        if alias not in self._targets:
            self._targets[alias] = UNKNOWN  # Until it is read, should it name itself.
            value, scope = alias.value, alias.scope
            if isinstance(value, ast.Call):
                value = value.args[1] if len(value.args) > 1 else keyword(value, "value")
            if isinstance(alias.node, ast.TypeAlias) and alias.node.type_params:
                scope = scope.inner(alias.node)
            is_rebound = len(alias.nodes) > 1 and not _is_for_checkers(alias)
            self._targets[alias] = UNKNOWN if is_rebound else self.read(value, scope)
        return self._targets[alias]

    def parameters(self, owner: Definition | Class) -> list[object]:
        """The type variables of a generic alias or class, in order."""
        if not isinstance(owner, Definition | Written):
            return []
        scope = owner.outer if isinstance(owner, Written) else owner.scope
        if declared := getattr(owner.node, "type_params", ()):
            return [scope.inner(owner.node).own(each.name) for each in declared]
        if isinstance(owner, Definition):
            listed = getattr(keyword(owner.value, "type_params"), "elts", ())
            found = [self.read(each, scope) for each in listed] or [self.target(owner)]
        else:
            bases = owner.node.bases
            generic = [e for e in bases if scope.named(e) in ("typing.Generic", "typing.Protocol")]
            found = [e for base in generic or bases for e in self._arguments(base, scope)]
        return list(dict.fromkeys(each for typ in found for each in variables_in(typ)))

    def option(self, variable: object, name: str) -> Type | None:
        """The "bound" or the "default" of a type variable."""
        if not isinstance(variable, Definition):
            return None
        attribute = "default_value" if name == "default" else name
        written = keyword(variable.value, name) or getattr(variable.node, attribute, None)
        return written and self.read(written, variable.scope)

    def bindings(self, typ: Type) -> dict[object, Type]:
        """What an alias or an instance gives its variables. Those left open are left out."""
        variables = self.parameters(typ.of)
        found = dict(zip(variables, typ.args, strict=False))
        for each in variables[len(typ.args) :]:
            if default := self.option(each, "default"):
                found[each] = types.substituted(default, found)
        return found

    def inherited(self, typ: Type) -> dict[Class, Type]:
        """An instance as one of its own class and of each base."""
        cls = typ.cls
        found: dict[Class, Type] = {cls: typ} if cls else {}
        if isinstance(cls, Written) and cls.program.enters(found_key := (cls, "bases")):
            own = self.bindings(typ)
            for node in cls.node.bases:
                base = self.expanded(types.substituted(self.read(node, cls.scope), own))
                found = self.inherited(base) | found
            cls.program.leave(found_key)
        return found

    def seen_from(self, typ: Type, owner: Class) -> Bindings:
        """The variables in the members of a base, and `Self`, for an instance of a subclass."""
        base = self.inherited(typ).get(owner) if self.parameters(owner) else None
        return {**(self.bindings(base) if base else {}), None: typ}

    def expanded(self, typ: Type) -> Type:
        """The type behind aliases and marks."""
        for _ in range(_MOST_ALIASES):
            if typ.kind is Kind.ALIAS:
                typ = types.substituted(self.target(typ.of), self.bindings(typ))
            elif typ.kind is Kind.MARKED:
                typ = typ.args[0]
            else:
                return typ
        return UNKNOWN

    def members(self, typ: Type) -> list[Type]:
        """The alternatives of a union, expanded, other than None."""
        found, pending = dict[Type, None](), [typ]
        while pending and len(found) < 1000:
            each = self.expanded(pending.pop())
            if each not in found:
                found[each] = None
                pending += reversed(each.args) if each.kind is Kind.UNION else ()
        return [each for each in found if each.kind is not Kind.UNION and each != NONE]

    def sole(self, typ: Type) -> Type:
        """`X` for both `X` and `X | None`."""
        members = self.members(typ)
        return members[0] if len(members) == 1 else UNKNOWN

    def held(self, typ: Type, interface: str) -> tuple[Type, ...]:
        """The type arguments of the standard container that an instance is."""
        bases = self.inherited(typ).values()
        return next((e.args for e in bases if type(e.of) is Class and e.is_a(interface)), ())

    def fields(self, typ: Type) -> Iterator[tuple[Written, str, ast.AnnAssign, Type]]:
        """Those of a dataclass, a `TypedDict` or a named tuple, each with its declarer."""
        cls: Class = typ.of
        if cls.dataclass:
            owners = [each for each in cls.dataclass.mro if each.is_dataclass]
        elif cls.has_base("typing.TypedDict"):
            owners = cls.mro
        else:
            owners = [each for each in cls.mro if each.inherits_directly(*_NAMED_TUPLES)]
        declared = {n: (e, node) for e in reversed(owners) for n, node in e.declarations.items()}
        for name, (owner, node) in declared.items():
            if name != definitions.CONFIG and not is_class_level(node, owner.scope):
                is_untyped = owner.inherits_directly("collections.namedtuple")
                found = ANY if is_untyped else self.read(node.annotation, owner.scope)
                yield owner, name, node, types.substituted(found, self.seen_from(typ, owner))

    def spelled(self, typ: Type) -> str:
        """As mypy writes it."""
        typ = self.expanded(typ) if typ.kind is not Kind.ALIAS else typ
        if typ.kind is Kind.ALIAS and self.expanded(typ).kind is not Kind.UNION:
            typ = self.expanded(typ)
        is_nested = typ.kind is not Kind.ALIAS and typ.kind is not Kind.LITERAL
        args = [e.of.name if e.kind is Kind.ALIAS else self.spelled(e) for e in typ.args]
        match typ.kind:
            case Kind.UNION:
                return " | ".join(args)
            case Kind.LITERAL:
                return args[0]
            case Kind.CALLABLE:
                return str(typ.of)
            case Kind.UNKNOWN | Kind.ANY:
                return "Any"
            case _:
                name = getattr(typ.of, "name", "type" if typ.kind is Kind.CLASS else "tuple")
                args += ["..."] if typ.is_a("builtins.tuple") and args else []
                name = "None" if typ == NONE else name
                return f"{name}[{', '.join(args)}]" if args and is_nested else name


def is_class_level(node: ast.AnnAssign, scope: Scope) -> bool:
    """Whether an annotation in a class's body declares no field."""
    annotation = unquoted(node.annotation)
    name = scope.named(annotation) if annotation else ""
    return name in ("typing.ClassVar", "dataclasses.KW_ONLY", "typing.TypeAlias")


def _is_for_checkers(alias: Definition) -> bool:
    """Whether, of several bindings, the first is meant for checkers. Libraries do that."""
    return alias.scope.program.is_installed(alias.scope.source) or "TYPE_CHECKING" in (
        alias.scope.source.text
    )


def _is_absent_at_run_time(node: ast.expr, scope: Scope) -> bool:
    source, first = scope.source, path_of(head_of(node))[:1]
    is_ours = source.name.partition(".")[0] in ("pydantic", "substrax", "jaxtyping")
    if not first or is_ours or source.path.endswith(".pyi") or "TYPE_CHECKING" not in source.text:
        return False
    while scope.parent and not (
        first[0] in scope.bindings and type(scope.node) is not ast.ClassDef
    ):
        scope = scope.parent
    return scope.parent is None and first[0] in scope.checker_only

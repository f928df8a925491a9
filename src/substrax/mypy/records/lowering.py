"""Lowers mypy's types to the neutral tree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mypy import nodes, types

from substrax._spec import annotations
from substrax._spec.builder import Builder
from substrax._spec.tree import Choice, Field, Form, Node, bare
from substrax.mypy import _internals, _names
from substrax.mypy._internals import Modules
from substrax.mypy.records import classes, enums, written
from substrax.mypy.records.written import Mark

type Bindings = Mapping[types.TypeVarId | None, Node]
"""What each type variable stands for. The key None is `Self`."""

_WRITTEN_ANY = (
    types.TypeOfAny.explicit,
    types.TypeOfAny.special_form,  # An explicit `Any` inside an alias.
    types.TypeOfAny.unannotated,
    types.TypeOfAny.from_omitted_generics,
)


@dataclass(frozen=True)
class Site:
    """Where a field is declared."""

    owner: nodes.TypeInfo
    line: int | None
    column: int = 0


@dataclass(frozen=True)
class Hidden:
    """The `source` of a node that is unknown because an import failed."""

    name: str | None


def hidden_by_import(typ: types.ProperType) -> Hidden | None:
    while isinstance(typ, types.AnyType):
        if typ.type_of_any == types.TypeOfAny.from_unimported_type or typ.missing_import_name:
            return Hidden(typ.missing_import_name)
        if typ.source_any is None:
            break
        typ = typ.source_any
    return None


def dataclass_of(info: nodes.TypeInfo) -> nodes.TypeInfo | None:
    """The class whose fields it has: itself, or a base if it has no decorator of its own."""
    if info.has_base("pydantic.main.BaseModel"):
        return None
    return next((b for b in info.mro if _internals.dataclass_attributes(b) is not None), None)


class Lowering:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._build = Builder()
        self._written = written.Reader(modules)
        self.read = self._written.followed
        """The definitions that the tree was made from."""
        self._jaxtyped = False
        """Whether the array classes in the field at hand are all annotated by jaxtyping."""
        self._by_class: dict[type, Callable[[Any, Bindings], Node]] = {
            types.TypeAliasType: self._alias,
            types.AnyType: self._any,
            types.NoneType: lambda _type, _bindings: self._build.instance(
                ["builtins.NoneType"], ()
            ),
            types.UnionType: self._union,
            types.LiteralType: self._literal,
            types.TypeVarType: self._variable,
            types.TupleType: self._tuple,
            types.TypedDictType: self._typed_dict,
            types.Instance: self._instance,
            types.CallableType: self._callable,
            types.TypeType: self._callable,
            types.UninhabitedType: self._never,
        }

    def unknown(self, hidden: Hidden | None = None) -> Node:
        return Node(Form.UNKNOWN, "?", source=hidden)

    def lower(self, typ: types.Type | None, bindings: Bindings) -> Node:
        method = self._by_class.get(type(typ))
        return method(typ, bindings) if method else self.unknown()

    def argument(self, typ: types.Type) -> Node:
        """A type argument in an expression, from which mypy has dropped any jaxtyping shape."""
        self._jaxtyped = True
        try:
            return self.lower(typ, {})
        finally:
            self._jaxtyped = False

    def _any(self, typ: types.AnyType, _: Bindings) -> Node:
        hidden = hidden_by_import(typ)
        if hidden is None and (typ.source_any or typ).type_of_any in _WRITTEN_ANY:
            return self._build.refused("Any", annotations.ANY)
        return self.unknown(hidden)

    def _never(self, typ: types.UninhabitedType, _: Bindings) -> Node:
        return self.unknown() if typ.ambiguous else self._build.refused("Never", annotations.ANY)

    def _callable(self, typ: types.Type, _: Bindings) -> Node:
        name = "type" if isinstance(types.get_proper_type(typ), types.TypeType) else "Callable"
        return self._build.refused(name, annotations.CALLABLE)

    def _variable(self, typ: types.TypeVarType, bindings: Bindings) -> Node:
        return bindings.get(None if typ.id.is_self() else typ.id) or self.unknown()

    def _union(self, typ: types.UnionType, bindings: Bindings) -> Node:
        return self._build.union([self.lower(item, bindings) for item in typ.items])

    def _arguments(self, given: Sequence[types.Type], bindings: Bindings) -> list[Node] | None:
        """None where the type was written with no arguments."""
        omitted = types.TypeOfAny.from_omitted_generics
        if any(getattr(each, "type_of_any", None) == omitted for each in given):
            return None
        return [self.lower(each, bindings) for each in given]

    def _alias(self, typ: types.TypeAliasType, bindings: Bindings) -> Node:
        alias = typ.alias
        assert alias is not None
        self.read.add(alias)
        if alias.fullname in annotations.JSON_ALIASES:
            return self._build.node(Form.JSON, "JsonValue")
        if alias.fullname in _names.ARRAY_ALIASES:
            return self._build.node(Form.ARRAY, alias.name)
        if alias.fullname == _names.RECORD_MARKER:
            return Node(Form.CUSTOM, alias.name)
        args = self._arguments(typ.args, bindings)
        if args is None:
            return self._build.refused(alias.name, annotations.NO_ARGUMENTS)

        def fill(node: Node) -> None:
            node.args = [self.lower(alias.target, _bind(alias.alias_tvars, args))]

        return self._build.named(Form.ALIAS, alias.name, alias, args, fill)

    def _literal(self, typ: types.LiteralType, _: Bindings) -> Node:
        info = typ.fallback.type
        if info.fullname == "builtins.bytes":
            return self._build.refused(f"Literal[{typ.value_repr()}]", annotations.CHOICE_VALUE)
        if not info.is_enum:
            value: Any = typ.value
            return self._build.literal([repr(value)], [Choice(value)])
        self.read.add(info)
        shown = f"{info.name}.{typ.value}"
        try:
            return self._build.literal(
                [shown], [Choice(enums.values_of(info)[str(typ.value)], info)]
            )
        except (enums.Unknown, enums.NotJson, KeyError):
            return self._enum(info) if self._enum(info).form is Form.REFUSED else self.unknown()

    def _enum(self, info: nodes.TypeInfo) -> Node:
        try:
            values = enums.values_of(info)
        except enums.Unknown:
            return self.unknown()
        except enums.NotJson:
            return self._build.refused(info.name, annotations.CHOICE_VALUE)
        if not values:
            undeclared = self._modules[info.module_name].is_stub and info.module_name != "enum"
            return (
                self.unknown()
                if undeclared
                else self._build.refused(info.name, annotations.EMPTY_ENUM)
            )

        def fill(node: Node) -> None:
            node.choices = tuple(Choice(value, info) for value in values.values())

        form = Form.FLAG if info.has_base("enum.Flag") else Form.ENUM
        return self._build.named(form, info.name, info, (), fill)

    def _tuple(self, typ: types.TupleType, bindings: Bindings) -> Node:
        if typ.partial_fallback.type.fullname != "builtins.tuple":
            return self._instance(typ.partial_fallback, bindings)
        if any(isinstance(item, types.UnpackType) for item in typ.items):
            return self._build.refused("tuple", annotations.UNPACKED_TUPLE)
        return self._build.fixed_tuple([self.lower(item, bindings) for item in typ.items])

    def _typed_dict(self, typ: types.TypedDictType, bindings: Bindings) -> Node:
        return self.unknown() if typ.is_anonymous() else self._instance(typ.fallback, bindings)

    def _instance(self, typ: types.Instance, bindings: Bindings) -> Node:
        info = typ.type
        if info.module_name not in ("builtins", "typing"):
            self.read.update(base for base in info.mro if base.module_name != "builtins")
        if info.is_newtype:
            return self.lower(info.tuple_type or info.bases[0], {})
        if self._jaxtyped and (
            name := annotations.JAXTYPED.get(annotations.canonical(info.fullname))
        ):
            return self._build.node(Form.ARRAY, name)
        hook = info.get_containing_type_info("__get_pydantic_core_schema__")
        if annotations.validates_itself(hook.module_name if hook else None):
            return Node(Form.CUSTOM, info.name)
        if info.is_enum:
            return self._enum(info)
        args = self._arguments(typ.args, bindings)
        with_fields = self.with_fields(info, args or [])
        if with_fields is not None:
            return (
                self._build.refused(info.name, annotations.NO_ARGUMENTS)
                if args is None
                else with_fields
            )
        return self._build.instance([base.fullname for base in info.mro], args or [])

    def with_fields(self, info: nodes.TypeInfo, args: Sequence[Node]) -> Node | None:
        """A class with fields, or one that may have some. None for any other class."""
        self.read.update(info.mro[:-1])
        opaque = [classes.facts_of(self._modules, base).get("opaque") for base in info.mro]
        if dataclass_of(info) is not None:
            form, find = Form.RECORD, self._record_fields
        elif info.typeddict_type is not None:
            form, find = Form.TYPED_DICT, self._dict_fields
        elif any(base.is_named_tuple for base in info.mro):
            form, find = Form.NAMED_TUPLE, self._tuple_fields
        elif info.fallback_to_any:
            return self.unknown(Hidden(None))
        else:
            listed = annotations.refusal_for(base.fullname for base in info.mro)
            return self.unknown() if any(opaque) and listed is annotations.OTHER_CLASS else None

        def fill(node: Node) -> None:
            node.fields = find(info, self._inherited(info, args, node))
            if form is Form.RECORD and not opaque[0] and self._is_mutable(info):
                node.refusal = annotations.MUTABLE

        return self._build.named(form, info.name.partition("@")[0], info, args, fill)

    def _is_mutable(self, info: nodes.TypeInfo) -> bool:
        # Only our note is sure: to mypy, what flax and other libraries freeze looks mutable.
        return classes.facts_of(self._modules, dataclass_of(info) or info).get("frozen") is False

    def _inherited(
        self, info: nodes.TypeInfo, args: Sequence[Node], itself: Node
    ) -> dict[nodes.TypeInfo, Bindings]:
        """The bindings of a class and of each base."""
        own: Bindings = {**_bind(info.defn.type_vars, args), None: itself}
        found: dict[nodes.TypeInfo, Bindings] = {info: own}
        for base in info.bases:
            if base.type.module_name not in ("builtins", "typing"):
                found |= self._inherited(base.type, [self.lower(a, own) for a in base.args], itself)
        return found

    def _field(
        self, name: str, typ: types.Type | None, site: Site, bindings: Bindings, marks: set[Mark]
    ) -> Field:
        field = Field(name, site.owner.name.partition("@")[0], self.unknown(), source=site)
        outer = self._jaxtyped
        self._jaxtyped = Mark.JAXTYPED in marks and Mark.BARE_ARRAY not in marks
        field.node = self.lower(typ, bindings)
        self._jaxtyped = outer
        inside = Mark.CUSTOM_INSIDE in marks and bare(field.node).form is not Form.REFUSED
        if inside or Mark.CUSTOM in marks:
            field.node = Node(Form.CUSTOM, field.node.text)
        if Mark.UNRESOLVED in marks:
            field.refusal = annotations.UNRESOLVED
        elif Mark.ALIASED in marks:
            field.refusal = annotations.FIELD_ALIAS
        return field

    def _record_fields(
        self, info: nodes.TypeInfo, bindings: Mapping[nodes.TypeInfo, Bindings]
    ) -> list[Field]:
        fields: list[Field] = []
        for attribute in _internals.dataclass_attributes(dataclass_of(info) or info) or ():
            name = attribute["name"]
            owner = _declarer(info, attribute)
            typ = owner.names[name].type if name in owner.names else None
            if str(typ).endswith("dataclasses.KW_ONLY") or name == "__pydantic_config__":
                continue
            site = Site(owner, attribute["line"], attribute["column"])
            marks = self._written.marks(owner, name, site.line)
            marks.update(*(self._written.class_marks(base, name) for base in info.mro[:-1]))
            field = self._field(name, typ, site, bindings.get(owner, {}), marks)
            if attribute["is_init_var"]:
                field.node = self._build.refused("InitVar", annotations.INIT_VAR)
            fields.append(field)
        if info.fallback_to_any:
            fields.append(
                Field("...", info.name, self.unknown(Hidden(None)), source=Site(info, None))
            )
        return fields

    def _declared(
        self, owner: nodes.TypeInfo, name: str, typ: types.Type, bindings: Bindings
    ) -> Field:
        """A field of a class for which mypy keeps no lines."""
        declarations = self._written.declarations(owner, name)
        first = declarations[0] if len(declarations) == 1 else None
        site = Site(owner, first.lineno, first.col_offset) if first else Site(owner, None)
        return self._field(name, typ, site, bindings, self._written.marks(owner, name))

    def _dict_fields(
        self, info: nodes.TypeInfo, bindings: Mapping[nodes.TypeInfo, Bindings]
    ) -> list[Field]:
        shape = info.typeddict_type
        assert shape is not None
        fields = [
            self._declared(self._written.declarer(info, name) or info, name, typ, bindings[info])
            for name, typ in shape.items.items()
        ]
        for field in fields:
            field.required = field.name in shape.required_keys
        return fields

    def _tuple_fields(
        self, info: nodes.TypeInfo, bindings: Mapping[nodes.TypeInfo, Bindings]
    ) -> list[Field]:
        owner = next((base for base in info.mro if _internals.named_tuple_fields(base)), info)
        items = owner.tuple_type.items if owner.tuple_type else []
        return [
            self._declared(owner, name, typ, bindings.get(owner, {}))
            for name, typ in zip(_internals.named_tuple_fields(owner), items, strict=False)
        ]


def _bind(variables: Sequence[types.TypeVarLikeType], args: Sequence[Node]) -> Bindings:
    return {variable.id: arg for variable, arg in zip(variables, args, strict=False)}


def _declarer(info: nodes.TypeInfo, attribute: Mapping[str, Any]) -> nodes.TypeInfo:
    declaring = (
        base
        for base in info.mro
        if attribute["name"] in base.names
        and any(
            (each["name"], each["line"]) == (attribute["name"], attribute["line"])
            for each in _internals.dataclass_attributes(base) or ()
        )
    )
    return [info, *declaring][-1]

"""Lowers types to the tree that `_spec.judge` judges."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.classes import enums, types
from substrax._analysis.classes.annotations import (
    ALIAS_OPTIONS,
    CHECKPOINT_STATE,
    CUSTOM,
    Annotations,
    items_of,
    options_mark,
    unquoted,
)
from substrax._analysis.classes.definitions import CONFIG, Class, Written
from substrax._analysis.classes.names import Definition, keyword
from substrax._analysis.classes.types import Kind, Mark, Type
from substrax._spec import annotations as table
from substrax._spec.builder import Builder
from substrax._spec.tree import Choice, Field, Form, Node, Refusal

_FIELD_DECORATORS = ("pydantic.field_validator", "pydantic.field_serializer")


class Site(NamedTuple):
    """Where a field or a class is declared."""

    owner: Written
    node: ast.stmt | None


def unknown(reason: object = None) -> Node:
    return Node(Form.UNKNOWN, "?", source=reason)


class Lowering:
    def __init__(self, reader: Annotations) -> None:
        self._reader, self._build = reader, Builder()

    def lower(self, typ: Type) -> Node:
        build = self._build
        match typ.kind:
            case Kind.INSTANCE:
                return self._instance(typ)
            case Kind.ALIAS:
                return self._alias(typ)
            case Kind.MARKED:
                return self._marked(typ.of, typ.args[0])
            case Kind.LITERAL:
                return self._literal(typ.of, typ.args[0].of)
            case Kind.UNION:
                return build.union([self.lower(each) for each in typ.args])
            case Kind.TUPLE:
                return build.fixed_tuple([self.lower(each) for each in typ.args])
            case Kind.CLASS | Kind.CALLABLE:
                name = "type" if typ.kind is Kind.CLASS else "Callable"
                return build.refused(name, table.CALLABLE)
            case Kind.ANY:
                return build.refused(typ.of, table.ANY)
            case _:
                return unknown(typ.of) if typ.kind is Kind.UNKNOWN and typ.of else self._unknown

    @property
    def _unknown(self) -> Node:
        return self._build.node(Form.UNKNOWN, "?")

    def _marked(self, mark: Mark | Refusal, inner: Type) -> Node:
        if isinstance(mark, Refusal) or mark is CHECKPOINT_STATE:
            return self.lower(inner)
        if mark.refusal:
            return self._build.refused(mark.text, mark.refusal)
        text = self._reader.spelled(inner) if mark is CUSTOM else mark.text
        return self._build.node(mark.form, text)

    def _arguments(self, typ: Type) -> list[Node] | None:
        """None for a generic that was written with too few."""
        bindings = self._reader.bindings(typ)
        if len(bindings) < len(self._reader.parameters(typ.of)):
            return None
        return [self.lower(each) for each in bindings.values() or typ.args]

    def _alias(self, typ: Type) -> Node:
        alias: Definition = typ.of
        args = self._arguments(typ)
        if args is None:
            return self._build.refused(alias.name, table.NO_ARGUMENTS)
        target = types.substituted(self._reader.target(alias), self._reader.bindings(typ))
        if isinstance(alias.value, ast.Call) and alias.scope.named(alias.value) == "typing.NewType":
            return self.lower(self._reader.expanded(target))

        def fill(node: Node) -> None:
            node.args = [self.lower(target)]

        return self._build.named(Form.ALIAS, alias.name, alias, args, fill)

    def _literal(self, value: str | bytes | int, cls: Class) -> Node:
        if isinstance(value, bytes):
            return self._build.refused(f"Literal[{value!r}]", table.CHOICE_VALUE)
        if not cls.has_base("enum.Enum"):
            return self._build.literal([repr(value)], [Choice(value)])
        try:
            choice = Choice(enums.values_of(cls)[str(value)], cls)
        except (enums.Unknown, enums.NotJson, KeyError):
            return self._enum(cls) if self._enum(cls).form is Form.REFUSED else self._unknown
        return self._build.literal([f"{cls.name}.{value}"], [choice])

    def _enum(self, cls: Class) -> Node:
        try:
            values = enums.values_of(cls)
        except enums.Unknown:
            return self._unknown
        except enums.NotJson:
            return self._build.refused(cls.name, table.CHOICE_VALUE)
        if not values:
            return self._build.refused(cls.name, table.EMPTY_ENUM)

        def fill(node: Node) -> None:
            node.choices = tuple(Choice(value, cls) for value in values.values())

        form = Form.FLAG if cls.has_base("enum.Flag") else Form.ENUM
        return self._build.named(form, cls.name, cls, (), fill)

    def _instance(self, typ: Type) -> Node:
        cls: Class = typ.of
        hook = cls.definer("__get_pydantic_core_schema__")
        if table.validates_itself(hook.source.name if hook else None):
            return Node(Form.CUSTOM, cls.name)
        if cls.has_base("enum.Enum"):
            return self._enum(cls)
        if found := self.with_fields(typ):
            return found
        is_listed = table.canonical(cls.ancestry[0]) in table.SUPPORTED
        args = [self.lower(each) for each in typ.args] if is_listed else []
        return self._build.instance(cls.ancestry, args)

    def with_fields(self, typ: Type) -> Node | None:
        """A class with fields, or one that may have some. None for any other class."""
        cls: Class = typ.of
        if cls.dataclass:
            form = Form.RECORD
        elif cls.has_base("typing.TypedDict", "typing.NamedTuple"):
            form = Form.TYPED_DICT if cls.has_base("typing.TypedDict") else Form.NAMED_TUPLE
        elif cls.unknown_bases:
            return unknown(cls.unknown_bases[0])
        else:
            is_listed = table.refusal_for(cls.ancestry) is not table.OTHER_CLASS
            return self._unknown if not is_listed and any(e.is_opaque for e in cls.mro) else None
        args = self._arguments(typ)
        if args is None:
            return self._build.refused(cls.name, table.NO_ARGUMENTS)

        def fill(node: Node) -> None:
            node.fields = [self._field(cls, *each) for each in self._reader.fields(typ)]
            for base in cls.unknown_bases[:1]:
                node.fields += [
                    Field("...", cls.name, unknown(base), source=Site(cls.mro[0], None))
                ]
            if cls.dataclass and cls.dataclass.is_frozen is False and not cls.mro[0].is_opaque:
                node.refusal = table.MUTABLE

        return self._build.named(form, cls.name, cls, args, fill)

    def _field(
        self, cls: Class, owner: Written, name: str, node: ast.AnnAssign, typ: Type
    ) -> Field:
        site = Site(owner, None if owner.is_made_by_a_call else node)
        field = Field(name, owner.name, self.lower(typ), source=site)
        # What a call gives a type variable exists when it runs.
        marks = [*self._marks(self._reader.read(node.annotation, owner.scope), set())]
        outer = [options_mark(node.value, owner.scope), *_said_of_field(cls.mro, name)]
        if CUSTOM in outer:
            field.node = Node(Form.CUSTOM, field.node.text)
        refusals = (table.UNRESOLVED, table.FIELD_ALIAS)
        field.refusal = next((each for each in refusals if each in (*marks, *outer)), None)
        field.required = not cls.has_base("typing.TypedDict") or _is_required(owner, node)
        return field

    def _marks(self, typ: Type, seen: set[object]) -> Iterator[object]:
        if typ.kind is Kind.MARKED:
            yield typ.of
        elif typ.kind is Kind.ALIAS and typ.of not in seen:
            seen.add(typ.of)
            yield from self._marks(self._reader.target(typ.of), seen)
        for each in typ.args:
            yield from self._marks(each, seen)


def _said_of_field(mro: Sequence[Written], name: str) -> Iterator[object]:
    """What the decorated methods and the config of a class say about one field."""
    for cls in mro:
        for call in (e for member in cls.node.body for e in getattr(member, "decorator_list", ())):
            named = {getattr(each, "value", None) for each in getattr(call, "args", ())}
            if named & {name, "*"} and cls.scope.named(call) in _FIELD_DECORATORS:
                yield CUSTOM
        config = cls.scope.own(CONFIG)
        if isinstance(config, Definition) and any(keyword(config.value, e) for e in ALIAS_OPTIONS):
            yield table.FIELD_ALIAS


def _is_required(owner: Written, node: ast.AnnAssign) -> bool:
    annotation = unquoted(node.annotation)
    while isinstance(annotation, ast.Subscript):
        name = owner.scope.named(annotation)
        if name in ("typing.Required", "typing.NotRequired"):
            return name == "typing.Required"
        annotation = next(iter(items_of(annotation)), None)
    return getattr(keyword(owner.node, "total"), "value", True) is not False

"""Lowers `typing` objects to the neutral tree."""

import enum
import types
import typing
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args, get_origin

import typing_extensions

from substrax._spec import annotations
from substrax._spec.builder import Builder
from substrax._spec.tree import Choice, Form, Node
from substrax._spec.unions import is_scalar
from substrax.records import _arrays, _fields, _metadata
from substrax.records._custom import Custom
from substrax.records._metadata import Metadata
from substrax.records._scope import UNEVALUATED, Scope, parameters, scope_of

_ALIAS_TYPES = (typing.TypeAliasType, typing_extensions.TypeAliasType)

# pydantic's shorthands are classes at run time, and constrained dates to a type checker.
_SHORTHANDS = {
    f"pydantic.types.{when}{kind}": f"datetime.{kind.lower()}"
    for when, kind in (
        *((when, "Datetime") for when in ("Aware", "Naive", "Past", "Future")),
        *((when, "Date") for when in ("Past", "Future")),
    )
}


def _qualified(obj: Any) -> str:
    return f"{obj.__module__}.{obj.__name__}"


def _hook_module(cls: type) -> str | None:
    hooked = (base for base in cls.__mro__ if "__get_pydantic_core_schema__" in vars(base))
    return next((base.__module__ for base in hooked), None)


class Lowering:
    def __init__(self) -> None:
        self._build = Builder()
        self._special: dict[int, Callable[[Any, Scope], Node]] = {
            id(None): self._none,
            id(Any): self._any,
            id(typing.LiteralString): self._string,
            id(typing.Union): self._union,
            id(types.UnionType): self._union,
            id(typing.Literal): self._literal,
            id(Annotated): self._annotated,
        }

    def root(self, record_type: Any) -> Node:
        """A record. Its open type variables are `UNKNOWN`, as instances do not keep them."""
        scope = scope_of(get_origin(record_type) or record_type)
        if get_origin(record_type) is not None:
            return self.lower(record_type, scope)
        variables = parameters(record_type)
        args = [self._build.node(Form.UNKNOWN, each.__name__) for each in variables]
        return self._with_fields(record_type, args, [Any] * len(args))

    def lower(self, annotation: Any, scope: Scope) -> Node:
        if isinstance(annotation, str | typing.ForwardRef):
            return self._quoted(annotation, scope)
        if isinstance(annotation, typing.TypeVar) or annotation is typing.Self:
            unbound = self._build.refused(str(annotation).lstrip("~+-"), annotations.TYPE_VARIABLE)
            return scope.bindings.get(annotation, unbound)
        if isinstance(annotation, typing.NewType):
            return self.lower(annotation.__supertype__, scope_of(annotation))
        origin: Any = get_origin(annotation) or annotation
        if id(origin) in self._special:
            return self._special[id(origin)](annotation, scope)
        if isinstance(origin, _ALIAS_TYPES):
            return self._alias(origin, get_args(annotation), scope)
        if isinstance(origin, type):
            return self._class(origin, annotation, scope)
        return self._build.refused(getattr(origin, "__name__", repr(origin)), annotations.ANY)

    def _quoted(self, annotation: str | typing.ForwardRef, scope: Scope) -> Node:
        text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
        try:
            target = scope.evaluate(text)
        except UNEVALUATED:
            return self._build.refused(text, annotations.UNRESOLVED)

        def fill(node: Node) -> None:
            node.args = [self.lower(target, scope)]

        # An alias made by assignment refers to itself through its quoted name.
        source = (scope.owner, text, *scope.bindings.values())
        return self._build.named(Form.ALIAS, text, source, (), fill)

    def _none(self, _annotation: Any, scope: Scope) -> Node:
        return self.lower(type(None), scope)

    def _any(self, _annotation: Any, _scope: Scope) -> Node:
        return self._build.refused("Any", annotations.ANY)

    def _string(self, _annotation: Any, scope: Scope) -> Node:
        return self.lower(str, scope)

    def _union(self, annotation: Any, scope: Scope) -> Node:
        return self._build.union([self.lower(each, scope) for each in get_args(annotation)])

    def _literal(self, annotation: Any, _scope: Scope) -> Node:
        values = get_args(annotation)
        shown = [
            f"{type(each).__name__}.{each.name}" if isinstance(each, enum.Enum) else repr(each)
            for each in values
        ]
        choices = [
            Choice(each.value, type(each)) if isinstance(each, enum.Enum) else Choice(each)
            for each in values
        ]
        if not all(is_scalar(choice.value) for choice in choices):
            return self._build.refused(f"Literal[{', '.join(shown)}]", annotations.CHOICE_VALUE)
        return self._build.literal(shown, choices)

    def _annotated(self, annotation: Any, scope: Scope) -> Node:
        inner, *metadata = get_args(annotation)
        return self._under(inner, tuple(metadata), scope)

    def _under(self, annotation: Any, metadata: Metadata, scope: Scope) -> Node:
        """An annotation with the validators and constraints that apply to it."""
        node = self.lower(annotation, scope)
        for item in metadata:
            if (field := _arrays.field_of(item, annotation)) is not None:
                node = Node(Form.ARRAY, field.text, source=field)
        if _metadata.has_alias(metadata):
            return self._build.refused(node.text, annotations.FIELD_ALIAS)
        if any(map(_metadata.is_custom, (*metadata, *_metadata.flattened(metadata)))):
            return self._custom(node.text, annotation, metadata, scope, node)
        constraints = tuple(filter(_metadata.is_constraint, metadata))
        return (
            Node(Form.CONSTRAINED, node.text, [node], source=constraints) if constraints else node
        )

    def _custom(
        self,
        text: str,
        annotation: Any,
        metadata: Metadata,
        scope: Scope,
        declared: Node | None = None,
    ) -> Node:
        holder = types.SimpleNamespace(__annotations__={"it": annotation})
        try:
            resolved = typing.get_type_hints(holder, *scope.namespaces(), include_extras=True)["it"]
        except UNEVALUATED:
            return self._build.refused(text, annotations.UNRESOLVED)
        return Node(
            Form.CUSTOM, text, source=Custom(scope.substitute(resolved), metadata, declared)
        )

    def _arguments(
        self, generic: Any, given: Sequence[Any], scope: Scope
    ) -> tuple[list[Node], list[Any]] | None:
        """The type arguments with defaults filled in, lowered and as written. None if too few."""
        nodes, written = [self.lower(each, scope) for each in given], list(given)
        for variable in parameters(generic)[len(given) :]:
            if not getattr(variable, "has_default", bool)():
                return None
            nodes.append(self.lower(variable.__default__, scope_of(generic, nodes, written)))
            written.append(variable.__default__)
        return nodes, [scope.substitute(each) for each in written]

    def _alias(self, alias: Any, given: Sequence[Any], scope: Scope) -> Node:
        if _qualified(alias) in annotations.JSON_ALIASES:
            return self._build.node(Form.JSON, "JsonValue")
        if alias is _metadata.CustomValidated and given:
            return self._under(given[0], (_metadata.MARK,), scope)
        arguments = self._arguments(alias, given, scope)
        if arguments is None:
            return self._build.refused(alias.__name__, annotations.NO_ARGUMENTS)
        try:
            target = alias.__value__
        except UNEVALUATED:
            return self._build.refused(alias.__name__, annotations.UNRESOLVED)

        def fill(node: Node) -> None:
            node.args = [self.lower(target, scope_of(alias, *arguments))]

        return self._build.named(Form.ALIAS, alias.__name__, alias, arguments[0], fill)

    def _class(self, cls: type, annotation: Any, scope: Scope) -> Node:
        given = get_args(annotation)
        if _qualified(cls) in _SHORTHANDS:
            node = self._build.instance([_SHORTHANDS[_qualified(cls)]], ())
            return Node(Form.CONSTRAINED, cls.__name__, [node], source=(cls(),))
        if (field := _arrays.field_of(cls, cls)) is not None:
            return Node(Form.ARRAY, field.text, source=field)
        if (shaped := _arrays.jaxtyped(cls)) is not None:
            return shaped
        if annotations.validates_itself(_hook_module(cls)):
            return self._custom(cls.__name__, annotation, (), scope)
        if issubclass(cls, enum.Enum):
            return self._enum(cls)
        if _fields.form_of(cls) is not None:
            arguments = self._arguments(cls, given, scope)
            if arguments is None:
                return self._build.refused(cls.__name__, annotations.NO_ARGUMENTS)
            return self._with_fields(cls, *arguments)
        if cls is tuple and hasattr(annotation, "__args__"):
            return self._tuple(given, scope)
        ancestry = [_qualified(base) for base in cls.__mro__]
        supported = annotations.canonical(ancestry[0]) in annotations.SUPPORTED
        return self._build.instance(
            ancestry, [self.lower(arg, scope) for arg in given if supported]
        )

    def _tuple(self, given: Sequence[Any], scope: Scope) -> Node:
        unpackers = (typing.Unpack, typing_extensions.Unpack)
        items: list[Any] = []
        for arg in given:
            inner = get_args(arg)[0] if get_origin(arg) in unpackers else arg
            unpacked = inner is not arg or getattr(arg, "__unpacked__", False)
            if unpacked and (
                get_origin(inner) is not tuple or (len(given) > 1 and ... in get_args(inner))
            ):
                return self._build.refused("tuple", annotations.UNPACKED_TUPLE)
            items += get_args(inner) if unpacked else [arg]
        if items[-1:] == [...]:
            return self._build.instance(["builtins.tuple"], [self.lower(items[0], scope)])
        return self._build.fixed_tuple([self.lower(item, scope) for item in items])

    def _enum(self, cls: type[enum.Enum]) -> Node:
        values = [member.value for member in cls.__members__.values()]
        if not values or not all(map(is_scalar, values)):
            refusal = annotations.CHOICE_VALUE if values else annotations.EMPTY_ENUM
            return self._build.refused(cls.__name__, refusal)

        def fill(node: Node) -> None:
            node.choices = tuple(Choice(member.value, cls) for member in cls)

        form = Form.FLAG if issubclass(cls, enum.Flag) else Form.ENUM
        return self._build.named(form, cls.__name__, cls, (), fill)

    def _with_fields(self, cls: Any, args: Sequence[Node], written: Sequence[Any]) -> Node:
        def fill(node: Node) -> None:
            scopes = self._inherited(scope_of(cls, args, written))
            for scope in scopes.values():
                scope.bindings[typing.Self] = node
            node.fields = _fields.fields_of(cls, scopes, self._under)
            if node.form is Form.RECORD and not cls.__dataclass_params__.frozen:
                node.refusal = annotations.MUTABLE

        return self._build.named(_fields.form_of(cls) or Form.RECORD, cls.__name__, cls, args, fill)

    def _inherited(self, scope: Scope) -> dict[Any, Scope]:
        """The scope of a class and of each base, with the type arguments handed down."""
        scopes = {scope.owner: scope}
        for base in types.get_original_bases(scope.owner):
            cls = get_origin(base) or base
            if isinstance(cls, type) and cls.__module__ not in ("builtins", "typing", "abc"):
                arguments = self._arguments(cls, get_args(base), scope) or ([], [])
                scopes |= self._inherited(scope_of(cls, *arguments))
        return scopes

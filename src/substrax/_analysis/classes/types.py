"""The type of a value, as an annotation declares it, or as syntax or mypy tells it."""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from substrax._analysis.classes.definitions import Class, known
from substrax._spec.tree import Form, Refusal


class Kind(Enum):
    """Each says what a type's `of` and `args` hold."""

    INSTANCE = auto()
    """The `Class`, and its type arguments. None are given for a bare generic."""
    TUPLE = auto()
    UNION = auto()
    LITERAL = auto()
    """The value or the name of the enum's member, and its class."""
    CLASS = auto()
    """`type[X]`, with `X` as its argument."""
    CALLABLE = auto()
    """How it is spelled."""
    VARIABLE = auto()
    """Its `Definition`, or None for `Self`."""
    ALIAS = auto()
    """Its `Definition`, and its type arguments."""
    MARKED = auto()
    """What holds for a record's field, whatever its one argument is: a `Mark` or a `Refusal`."""
    ANY = auto()
    """The name that was written, such as "Any" or "Never"."""
    UNKNOWN = auto()
    """The `Missing` module that hides it, if that is the reason."""


class Mark(NamedTuple):
    """An annotation that stands for one node of a record's tree."""

    form: Form
    text: str
    refusal: Refusal | None = None


class Type(NamedTuple):
    kind: Kind
    of: Any = None
    args: "tuple[Type, ...]" = ()

    @property
    def cls(self) -> Class | None:
        return self.of if self.kind is Kind.INSTANCE else None

    def is_a(self, *names: str) -> bool:
        return self.cls is not None and self.cls.has_base(*names)


type Bindings = Mapping[object, Type]
"""What each type variable stands for."""

UNKNOWN = Type(Kind.UNKNOWN)
ANY = Type(Kind.ANY, "Any")
FUNCTION = Type(Kind.CALLABLE, "Callable[..., Any]")
NONE = Type(Kind.INSTANCE, Class(["builtins.NoneType"]))
MAPPING, ITERABLE = "collections.abc.Mapping", "collections.abc.Iterable"


def instance(name: str, *args: Type) -> Type:
    """Of a class that is known without source. A builtin needs no module."""
    cls = known(name if "." in name else f"builtins.{name}")
    return Type(Kind.INSTANCE, cls, args) if cls else UNKNOWN


def union(members: Iterable[Type]) -> Type:
    flat = (e for each in members for e in (each.args if each.kind is Kind.UNION else [each]))
    found = tuple(dict.fromkeys(flat))
    return Type(Kind.UNION, None, found) if len(found) > 1 else (*found, UNKNOWN)[0]


def substituted(typ: Type, bindings: Bindings) -> Type:
    if typ.kind is Kind.VARIABLE:
        return bindings.get(typ.of, typ)
    return typ._replace(args=tuple(substituted(e, bindings) for e in typ.args)) if bindings else typ

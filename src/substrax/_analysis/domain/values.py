"""What is known of a Python value. No value ever changes: what does lies in a cell of the state."""

import ast
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from substrax._analysis.domain import dims, sizes
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic
from substrax._analysis.domain.hazards import OuterBroadcast
from substrax._analysis.domain.numerics import Bounds
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.shardings import Sharding
from substrax._analysis.domain.sizes import Kind, Size, Symbol
from substrax._analysis.domain.state import Cell, Join, State
from substrax._analysis.domain.streams import Key
from substrax._analysis.domain.traces import Trace
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

type Value = Abstract | Size | Variadic

MOST_ITEMS = 256
"""The longest list, tuple or dictionary whose items are known one by one."""
MAY_HAVE_OTHERS = "*"
"""The slot of an object on which attributes of unknown names have been set."""
_CONTAINERS = ("object", "void", "str", "bytes")


class Abstract:
    """Any value other than a size or a run of unknown length."""

    __slots__ = ()


class Library(Enum):
    """Whose rules an array follows, which differ on dtypes and on indices out of range."""

    PYTHON = auto()
    NUMPY = auto()
    EITHER = auto()
    JAX = auto()


class Learned(Enum):
    """The slots of an identity."""

    ARRAY = auto()
    """The value as an array, with all that its uses have shown of its shape."""
    GENERATION = auto()
    """Changes when an unknown object may have, so that its attributes are read anew."""
    DONATED = auto()
    """The call that has been given its buffer."""


class Passing(Enum):
    """How a gradient passes an operation."""

    THROUGH = auto()
    NONE = auto()
    OPEN = auto()
    """The operation is not known, and its result may depend on more than it is given."""


class Computation(NamedTuple):
    """How an array was computed."""

    function: str
    """Its short name, which is the same for a function, a method and an operator."""
    operands: tuple[Value, ...]
    keywords: Mapping[str, Value]
    inputs: tuple[Value, ...]
    """All in the arguments that may carry a gradient."""
    passing: Passing
    origin: Origin
    sites: tuple[Site, ...]

    def argument(self, place: int, name: str) -> Value:
        is_there = 0 <= place < len(self.operands)
        return self.operands[place] if is_there else self.keywords.get(name, PYTHON_NONE)


class Identity(Cell):
    """Which array or unknown value this is, under whatever name."""

    is_handed_over = True
    size: Size | None = None
    parts: "dict[Hashable, Identity] | None" = None
    """Those of its attributes and items, each the same whenever it is read."""
    is_attribute = False
    maker: Origin | None = None
    """The operation that gave it, if we saw it made."""
    operation: str | None = None
    """The qualified name of that operation."""
    declared: Site | None = None
    """The unenforced annotation on which its number of axes, or its dtype, rests."""
    place: Hashable = None
    """Which attribute or item it is of the value that is its `scope`."""
    variable: str | None = None
    """The name under which the code last put it."""
    is_weak = False
    """It is made of a Python number with no dtype, and so is weakly typed."""
    key: Key | None = None
    """What it is as a PRNG key, once that has been asked."""
    outer_broadcast: OuterBroadcast | None = None
    computation: Computation | None = None
    """Kept under a derivative, and for integers and half-precision floats."""
    bounds: Bounds | None = None
    escaped = -1
    """When code that is not followed last had it."""

    def __init__(self, name: str = "?", origin: Origin | None = None, scope: object = None) -> None:
        super().__init__()
        self.name, self.origin, self.scope = name, origin, scope

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        if key is Learned.GENERATION:
            return object()
        if None in contents:
            return None
        return join(contents) if key is Learned.ARRAY else contents[0]


@dataclass(frozen=True, slots=True)
class Unknown(Abstract):
    """A value that may be anything."""

    reason: Origin | None = field(default=None, compare=False)
    """What lost it. The interpreter gives one to each that a library's row leaves bare."""
    identity: Identity | None = field(default=None, compare=False)
    trace: Trace | None = None
    may_be: tuple[Value, ...] = field(default=(), compare=False)
    """Containers and functions that it may be, and that may so be changed or called through it."""


UNKNOWN = Unknown()


def setting(name: str, reason: Origin, scope: object = None) -> Unknown:
    """An unknown value that is a size of that name if it is used as one, as a parameter may be."""
    return Unknown(reason, Identity(name[-60:], reason._replace(what=f'"{name}"'), scope))


@dataclass(frozen=True, slots=True)
class Array(Abstract):
    """An array, with what is known of its shape and the dtypes that it may have."""

    dims: Dims = dims.UNKNOWN
    dtype: Names = dtypes.ALL
    library: Library = Library.EITHER
    trace: Trace | None = None
    identity: Identity | None = field(default=None, compare=False)
    reason: Origin | None = field(default=None, compare=False)
    """What lost the part of its shape that is not known."""
    sharding: Sharding | None = None

    def laid_out(self, sharding: Sharding | None) -> "Array":
        return self if sharding == self.sharding else replace(self, sharding=sharding)

    def shaped(self, shape: Sequence[Dim]) -> "Array":
        """Another array of this kind."""
        return Array(dims.chained(shape), self.dtype, self.library, self.trace, None, self.reason)

    def seen_as(self, shape: Dims) -> "Array":
        """This very array, of which more is known."""
        known = self.dtype, self.library, self.trace, self.identity, self.reason, self.sharding
        return Array(shape, *known)

    def part(self, shape: Sequence[Dim]) -> "Array":
        """One element of a NumPy array of objects is that object, which may be any array."""
        holds_objects = self.library is not Library.JAX and not self.dtype.isdisjoint(_CONTAINERS)
        return Array(reason=self.reason) if holds_objects and not shape else self.shaped(shape)


@dataclass(frozen=True, slots=True)
class Constant(Abstract):
    """`None`, `...`, a bool, a float or a string. An integer is a `Size`."""

    value: object


PYTHON_NONE, ELLIPSIS = Constant(None), Constant(...)
TRUE, FALSE = Constant(True), Constant(False)
UNSET = Constant(NotImplementedError)
"""An attribute that some path has not set."""


@dataclass(frozen=True, slots=True)
class Scalar(Abstract):
    """Some value of a class, such as `float`, `str` or `Path`."""

    kind: str
    size: Size | None = field(default=None, compare=False)
    """What a float is when it is rounded down, as `4.0 * width` is."""


INT, FLOAT, BOOL, STRING = Scalar("int"), Scalar("float"), Scalar("bool"), Scalar("str")
REAL, COMPLEX = Scalar("float or int"), Scalar("complex")


def is_whole(value: Value) -> bool:
    """Whether it is one of Python's ints."""
    return isinstance(value, Size) or value == INT


def is_real(value: Value) -> bool:
    """Whether it is one of Python's floats or ints."""
    is_written = isinstance(value, Constant) and isinstance(value.value, float)
    return is_written or is_whole(value) or value in (FLOAT, REAL)


type Equalities = tuple[tuple[Value, Value], ...]


@dataclass(frozen=True, slots=True)
class Condition(Abstract):
    """A bool that is not known, and the sizes or shapes that are equal if it holds or fails."""

    if_true: Equalities = ()
    if_false: Equalities = ()
    tests_presence: bool = False
    """It asks only whether an optional value is there."""


@dataclass(frozen=True, slots=True)
class Items(Abstract):
    """A tuple, or what a list holds. Whatever stands in a variadic is `each`."""

    items: tuple[Value, ...]
    each: Value = UNKNOWN
    shape_of: Array | None = field(default=None, compare=False)
    layout: str | None = field(default=None, compare=False)
    """What a transform that returns it says that it holds."""
    is_promised: bool = field(default=False, compare=False)
    """Only an annotation says that it is a tuple."""
    length: int | None = field(default=None, compare=False)
    """That of a series which is too long for its items to be known one by one."""
    weight: int = field(default=1, init=False, compare=False)
    """How many values a walk through it meets."""

    def __post_init__(self) -> None:
        inside = (getattr(each, "weight", 1) for each in (*self.items, self.each))
        object.__setattr__(self, "weight", sum(inside))


ANY_ITEMS = Items((VARIADIC,))


@dataclass(frozen=True, slots=True)
class Entries(Abstract):
    """What a dictionary holds."""

    entries: Mapping[Hashable, Value]
    is_complete: bool = True
    is_shared: bool = False
    """Code that we do not follow holds it too, so nothing stays known of it."""


class Container(Cell, Abstract):
    """A list or a dictionary, whose one slot holds its content."""

    is_handed_over = True
    is_data = False
    """NNX is told that it holds arrays or layers."""
    is_promised = False
    """Only an annotation says that it is a list."""
    frozen_at: Origin | None = None
    """Where Linen has made a tuple or a frozen dict of it."""

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        return join(contents)


class List(Container):
    def __init__(self, content: Items) -> None:
        super().__init__({None: content})

    @property
    def content(self) -> Items:
        found = self.slots[None]
        return found if isinstance(found, Items) else Items((VARIADIC,), found)


class Dict(Container):
    def __init__(self, content: Entries) -> None:
        super().__init__({None: content})

    @property
    def content(self) -> Entries:
        found: Entries = self.slots[None]
        return found

    def put(self, state: State, content: Entries) -> None:
        state.write(self, None, content)


class Parameter(NamedTuple):
    """One of a function, or a field that a record's constructor takes. None is not written."""

    name: str
    origin: Origin
    annotation: Value | None
    default: Value | None
    factory: Value | None = None
    is_positional: bool = False
    """It cannot be given by name."""


class Invocable(Abstract):
    """A function or a class, which is equal only to itself."""

    __slots__ = ()

    @property
    def is_plain(self) -> bool:
        """Whether it is sure to be one of Python's own functions, which is no pytree."""
        return False

    @property
    def syntax(self) -> ast.AST | None:
        """Its definition, if it is one of the project's functions."""
        return None

    @property
    def is_made_anew(self) -> bool:
        """Whether two that are made alike are unequal, as closures are."""
        return False

    def captured(self) -> Sequence[Value]:
        """What it closes over or wraps."""
        return ()

    def reaches(self) -> Sequence[Value]:
        """What it may change or call when it is run."""
        return ()

    def parameter_names(self) -> Sequence[str] | None:
        """Those that it takes by position, if they are known."""
        return None

    def accepts(self, place: int | str) -> bool | None:
        """Whether it has a parameter of that position or name."""
        return None

    def signature(self) -> Sequence[Parameter] | None:
        """All that it takes, if that is known and has no `*args` or `**kwargs`."""
        return None

    def ignores(self, parameter: str) -> bool:
        """Whether it is sure never to read that parameter."""
        return False

    def converting(self) -> "Invocable | None":
        """The same function, as one whose arguments are converted to fit its annotations."""
        return None

    def rebinds(self) -> Sequence[tuple[Cell, str]]:
        """The variables outside it that it may set."""
        return ()


class Type(Invocable):
    """A class of the project or of a library."""

    __slots__ = ()
    name: str

    @property
    def is_tuple(self) -> bool:
        return False

    @property
    def is_unhashable(self) -> bool:
        return False

    @property
    def is_opaque(self) -> bool:
        """Whether it is sure that jax takes an instance for neither an array nor a pytree."""
        return False

    @property
    def is_made_of_functions(self) -> bool:
        return False

    @property
    def is_known_by_identity(self) -> bool:
        """Whether it is sure that an instance keeps its hash when its attributes change."""
        return False

    @property
    def static_fields(self) -> Sequence[str]:
        """Those that are part of its structure as a pytree."""
        return ()

    @property
    def is_checked(self) -> bool:
        """Whether its annotations are checked as the program runs."""
        return False

    @property
    def is_module(self) -> bool:
        """Whether it is one of NNX's modules or variables, which change in place."""
        return False

    @property
    def has_modes(self) -> bool:
        """Whether it is a module of NNX or of Equinox, which can be switched to evaluation."""
        return False

    @property
    def has_plain_attributes(self) -> bool:
        """Whether the slots of an instance are just what `vars` gives."""
        return False

    @property
    def is_mapping(self) -> bool:
        """Whether its instances have `entries`."""
        return type(self).entries is not Type.entries

    def enumerated(self) -> Mapping[str, Value] | None:
        """Its members by name, if it is an enum."""
        return None

    def changeable(self, instance: "Object") -> Sequence[str]:
        """The attributes that code which we do not follow may set."""
        return ()

    def unsettled(self, instance: "Object") -> Sequence[str]:
        """The attributes that may have been set since its construction, by the time it is used."""
        return ()

    def children(self, instance: "Object") -> Sequence[str] | None:
        """The attributes that make up the instance as a pytree. None if it is not known as one."""
        return None

    def entries(self, instance: "Object") -> Entries | None:
        """What the instance holds, if it is a mapping."""
        return None

    def stands_for(self, instance: "Object") -> Value:
        """What the instance is in arithmetic, as an `nnx.Param` is its array."""
        return instance


class Object(Cell, Abstract):
    """An instance. Its slots are its attributes."""

    __slots__ = ("__weakref__", "cls", "is_exact", "origin")
    is_handed_over = True

    def __init__(
        self, cls: Type, origin: Origin, slots: dict[str, Value], *, is_exact: bool = True
    ) -> None:
        super().__init__(slots)
        self.cls, self.origin = cls, origin
        self.is_exact = is_exact
        """We saw it made. If not, it may be of a subclass, and have other attributes."""

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        return join([each or UNSET for each in contents])


@dataclass(frozen=True, slots=True)
class Stacked(Abstract):
    """Objects whose arrays all have one more axis, as `vmap` makes a stack of layers."""

    each: Value
    length: Dim


@dataclass(frozen=True, slots=True)
class Slice(Abstract):
    start: Value
    stop: Value
    step: Value


@dataclass(frozen=True, slots=True)
class Name(Abstract):
    """A module, or something in a library, by its qualified name."""

    name: str
    is_annotated: bool = field(default=False, compare=False)
    """It stands in `Annotated` beside what may be a validator."""


@dataclass(frozen=True, slots=True)
class Dtype(Abstract):
    names: Names


@dataclass(frozen=True, slots=True)
class OneOf(Abstract):
    """One of a few objects or functions, or a value that may be `None` or unset."""

    options: tuple[Value, ...]


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, OneOf) else (value,)


def current(value: Value) -> Value:
    """The value with what has been learned of it since it was made."""
    if not isinstance(value, Array | Unknown) or value.identity is None or not value.identity.slots:
        return value
    learned: Array | None = value.identity.slots.get(Learned.ARRAY)
    if learned is None or learned is value:
        return value
    if isinstance(value, Unknown):
        return Array(learned.dims, trace=value.trace, identity=value.identity, reason=value.reason)
    return value.seen_as(learned.dims)


def as_size(value: Value | None) -> Size | None:
    """A value in a place where only an integer can stand."""
    if isinstance(value, Unknown) and (identity := value.identity) and value.trace is None:
        if identity.size is None:
            kind = Kind.SETTING if identity.origin else Kind.MEASURED
            symbol = Symbol(identity.name, kind, identity.scope)
            symbol.is_whole, identity.size = False, sizes.of(symbol, identity.origin)
        return identity.size
    return dims.size(value)


def text_of(value: Value | None) -> str | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, str) else None


def key_of(value: Value) -> Hashable | None:
    """What a value is as the key of a dictionary. None if that is not known."""
    if isinstance(value, Size):
        return None if value.number is None else sizes.exactly(value.number)
    return value if isinstance(value, Constant | Name) else None


def items_of(value: Value | None) -> Items | None:
    return value.content if isinstance(value, List) else value if isinstance(value, Items) else None


def entries_of(value: Value | None) -> Entries | None:
    """What a dictionary holds, or a library's mapping."""
    if isinstance(value, Object):
        return value.cls.entries(value)
    return value.content if isinstance(value, Dict) else None


def fixed_items(value: Value | None) -> tuple[Value, ...] | None:
    series = items_of(value)
    return series.items if series and dims.variadic_in(series.items) is None else None


def truth(value: Value) -> bool | None:
    if isinstance(value, Constant):
        return bool(value.value)
    if known := entries_of(value):
        return bool(known.entries) or (False if known.is_complete else None)
    if series := items_of(value):
        return any(item.__class__ is not Variadic for item in series.items) or (
            None if series.items else False
        )
    number = sizes.number_of(value)
    return True if isinstance(value, Invocable) else None if number is None else number != 0

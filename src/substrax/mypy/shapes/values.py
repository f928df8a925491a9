"""What is known of a Python value. `None` is a value of which nothing is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from substrax._spec import dtypes
from substrax._spec.dtypes import Names
from substrax._spec.shapes import MOST_AXES
from substrax.mypy.shapes import dims, sizes
from substrax.mypy.shapes.dims import GAP, Dim, Dims, Gap
from substrax.mypy.shapes.sizes import Kind, Origin, Size, Symbol

type Value = Known | Size | Gap | None

_HEAVIEST = 256
_CONTAINERS = ("object", "void", "str", "bytes")


class Known:
    __slots__ = ()


class Library(Enum):
    """Whose rules an array follows, which differ on dtypes and on indices out of range."""

    PYTHON = auto()
    NUMPY = auto()
    EITHER = auto()
    JAX = auto()


@dataclass(slots=True)
class Array(Known):
    dims: Dims = dims.UNKNOWN
    dtype: Names = dtypes.ALL
    library: Library = Library.EITHER

    def shaped(self, shape: Sequence[Dim]) -> "Array":
        return Array(dims.chained(shape), self.dtype, self.library)

    def part(self, shape: Sequence[Dim]) -> "Array":
        """One element of a NumPy array of objects is that object, which may be any array."""
        holds_objects = self.library is not Library.JAX and not self.dtype.isdisjoint(_CONTAINERS)
        return Array() if holds_objects and not shape else self.shaped(shape)


@dataclass(slots=True)
class Constant(Known):
    """`None`, `...`, a bool, a float or a string. An integer is a `Size`."""

    value: object


NONE, TRUE, FALSE, ELLIPSIS = Constant(None), Constant(True), Constant(False), Constant(...)


@dataclass(slots=True)
class Scalar(Known):
    """Some value of a class, such as `float`, `str` or `Path`."""

    kind: str


INT, FLOAT, BOOL = Scalar("int"), Scalar("float"), Scalar("bool")
REAL = Scalar("float or int")


@dataclass(slots=True)
class Opaque(Known):
    """An unknown value that is `size` if it is used as one, as an untyped parameter may be."""

    size: Size
    attributes: dict[str, "Opaque"] = field(default_factory=dict[str, "Opaque"], compare=False)

    def attribute(self, name: str) -> "Opaque":
        if name not in self.attributes:
            self.attributes[name] = opaque(f"{self.size}.{name}"[-60:], self.size.origin)
        return self.attributes[name]


def opaque(name: str, origin: Origin | None = None) -> Opaque:
    return Opaque(sizes.of(Symbol(name, Kind.SETTING), origin))


@dataclass(slots=True)
class Items(Known):
    """A tuple or a list. Whatever stands in a gap is `each`."""

    items: tuple[Value, ...]
    mutable: bool = False
    each: Value = None
    is_shape: bool = False
    maker: object = field(default=None, compare=False)
    """The run of a function that made this list."""


@dataclass(slots=True)
class Entries(Known):
    """Some of the entries of a dictionary."""

    entries: dict[str, Value]


@dataclass(slots=True)
class Slice(Known):
    start: Value
    stop: Value
    step: Value


@dataclass(slots=True)
class Name(Known):
    """A module, or something in a library, by its qualified name."""

    name: str


@dataclass(slots=True)
class Dtype(Known):
    names: Names


@dataclass(slots=True)
class Call:
    """The arguments of a call. A gap stands for `*args`, and the key "**" for `**kwargs`."""

    arguments: list[Value]
    keywords: dict[str, Value]
    origin: Origin
    invoke: Callable[[Value, "Call"], Value]

    @property
    def everything(self) -> tuple[Value, ...]:
        return (*self.arguments, *self.keywords.values())

    def at(self, place: int | str) -> Value:
        return self.arguments[place] if isinstance(place, int) else self.keywords[place]

    def after(self, *first: Value) -> "Call":
        return Call([*first, *self.arguments], self.keywords, self.origin, self.invoke)

    def of(self, function: Value, *arguments: Value) -> Value:
        return self.invoke(function, replace(self, arguments=list(arguments), keywords={}))


class Object(Known):
    """Something with an identity, that code tests against `None` before it uses it."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Operation(Object):
    """Something callable whose effect is a rule."""

    run: Callable[[Call], Value]
    attributes: dict[str, Value] = field(default_factory=dict[str, Value])
    is_layer: bool = False
    input_width: Size | None = None
    """What the last axis of its first argument must be."""
    binds: bool = False
    """In a class it is a method, as a function is."""


def as_size(value: Value) -> Size | None:
    """A value in a place where only an integer can stand."""
    return value.size if isinstance(value, Opaque) else dims.size(value)


def text_of(value: Value) -> str | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, str) else None


def fixed_items(value: Value) -> tuple[Value, ...] | None:
    return value.items if isinstance(value, Items) and dims.rank(value.items) is not None else None


def truth(value: Value) -> bool | None:
    if isinstance(value, Constant):
        return bool(value.value)
    items = fixed_items(value)
    number = sizes.number_of(value) if items is None else len(items)
    return None if number is None else number != 0


def element_of(value: Value) -> Value:
    """Whatever iterating over a value gives."""
    if isinstance(value, Array):
        return value.part(dims.exposed(value.dims, 1, 0)[1:]) if value.dims else None
    if isinstance(value, Items) and value.items:
        return join_all([value.each if item is GAP else item for item in value.items])
    return None


def join_all(values: Sequence[Value]) -> Value:
    result = values[0] if values else None
    for value in values[1:]:
        result = join(result, value)
    return result


def join(a: Value, b: Value) -> Value:
    """What is sure of a value that is either of the two."""
    if a is b:
        return a
    if isinstance(a, Array) and isinstance(b, Array):
        library = a.library if a.library is b.library else Library.EITHER
        return Array(dims.joined(a.dims, b.dims), a.dtype | b.dtype, library)
    if NONE in (a, b):
        other = b if a == NONE else a
        forget(other)
        return other if isinstance(other, Array | Object) or other == NONE else None
    if isinstance(a, Items) and isinstance(b, Items) and _are_alike_tuples(a, b):
        return Items(tuple(map(join, a.items, b.items)), each=join(a.each, b.each))
    # A change made through the joined value would not be seen through the names of these.
    forget(a)
    forget(b)
    if all(isinstance(each, Size) or each == INT for each in (a, b)):
        return a if a == b else INT
    return a if a == b and not isinstance(a, Items | Entries) else None


def _are_alike_tuples(a: Items, b: Items) -> bool:
    same_places = len(a.items) == len(b.items) and dims.gap_in(a.items) == dims.gap_in(b.items)
    return same_places and not (a.mutable or b.mutable)


def forget(value: Value) -> None:
    """A list or a dictionary is changed, or handed to code that may change it."""
    held = inside(value)
    if isinstance(value, Entries):
        value.entries = {}
    elif isinstance(value, Items) and value.mutable:
        value.items, value.each = (GAP,), None
    for each in held:
        forget(each)


def append(row: Items, added: Sequence[Value]) -> Value:
    is_flat = not any(isinstance(each, Items | Entries | Gap) for each in added)
    if is_flat and GAP not in row.items and len(row.items) < MOST_AXES:
        row.items = (*row.items, *added)
    else:
        forget(Items((row, *added)))
    return NONE


def bounded(value: Items | Entries) -> Value:
    """A container, unless it holds so much that walking it at each step would be slow."""
    if _weight(value, _HEAVIEST) <= _HEAVIEST:
        return value
    for each in inside(value):
        forget(each)
    return None


def inside(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Items):
        return (*value.items, value.each)
    return tuple(value.entries.values()) if isinstance(value, Entries) else ()


def _weight(value: Value, most: int) -> int:
    total = 1
    for each in inside(value):
        total += _weight(each, most - total) if total <= most else 0
    return total


def sizes_in(value: Value) -> Iterator[Size]:
    axes = value.dims if isinstance(value, Array) else ()
    for each in value.items if isinstance(value, Items) else axes:
        yield from sizes_in(each)
    if size := as_size(value):
        yield size


def _with_sizes(value: Value, change: Callable[[Size], Size]) -> Value:
    if isinstance(value, Size):
        return change(value)
    if isinstance(value, Array):
        shape = tuple(change(dim) if isinstance(dim, Size) else dim for dim in value.dims)
        return Array(shape, value.dtype, value.library)
    if isinstance(value, Items):
        items = tuple(_with_sizes(item, change) for item in value.items)
        if not value.mutable:
            return Items(items, each=value.each)
        value.items = items
    return value


def stamped(value: Value, origin: Origin) -> Value:
    """The value, with its sizes of no origin put down to this one."""
    return _with_sizes(value, lambda s: s if s.origin else Size(s.terms, origin, s.configured))


def configured(value: Value, origin: Origin) -> Value:
    """The value as a constant or an attribute holds it."""
    return _with_sizes(value, lambda s: Size(s.terms, s.origin or origin, configured=True))

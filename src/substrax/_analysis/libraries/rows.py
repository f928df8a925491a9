"""A row of the table of operations, and a call's arguments under the names that the row gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from substrax._analysis.domain import (
    comparing,
    dims,
    identities,
    joins,
    promotion,
    provenance,
    sizes,
    values,
)
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.dims import Dims, Variadic
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Mismatch, Unsure, wrong_dtype
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.transforming import Setup
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Identity,
    Items,
    Library,
    List,
    Scalar,
    Unknown,
    Value,
)
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

DEVICE = Scalar("Device")
METHOD = "array"
FUNCTIONS = ("numpy", "jax.numpy")
BOTH = (*FUNCTIONS, METHOD)
LINALG = ("numpy.linalg", "jax.numpy.linalg")

# No operation changes a shape or a dtype for these, so every row takes them.
_INERT = frozenset({"precision", "device", "out_sharding", "order", "copy", "casting", "subok"})

type Rule = Callable[["Arguments"], Value]


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """What one or several functions of a library give and do."""

    names: str
    parameters: str
    """Those that the rule models or that have no effect. Any other makes the result unknown.

    They are in the library's order. "a|b" has two names, "?a" only holds a place, "*" ends those
    given by position, and "**" is for a rule that hands on the others or is true whatever they are.
    """
    rule: Rule
    homes: tuple[str, ...] = FUNCTIONS
    """The modules that have it."""
    computes: bool = True
    """Its result is new arrays. If not, it may hand on, call or change what it is given."""
    update: Update | None = None
    """It changes nothing, and returns what the caller may have wanted changed."""
    broadcasts: bool = False
    """It broadcasts its arguments against each other."""
    sums: bool = False
    """It adds elements up, as a loss does."""
    rearranges: bool = False
    """It only moves elements, so its first argument is no Python number."""
    chooses: bool = False
    """Each element of its result comes from one of its arguments after the first."""
    reads_elements: bool = True
    """It needs more than shapes and dtypes, so no argument may have been donated."""
    is_flat: bool = False
    """Its derivative is zero, so `grad` does not trace its result."""
    reads_state: bool = False
    """Its result depends on more than its arguments."""
    is_lazy: bool = False
    """It returns its argument if that needs no change."""
    consumes: "Callable[[Arguments], None] | None" = None
    """Uses up what can be used once, as a sampler does its key."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def having(*rows: Row, **fields: Any) -> tuple[Row, ...]:
    """The rows, each with these fields set."""
    return tuple(replace(row, **fields) for row in rows)


def forwarding(*rows: Row) -> tuple[Row, ...]:
    """The rows, as ones that may hand on what they are given."""
    return having(*rows, computes=False)


@cache
def _parsed(parameters: str) -> tuple[list[str], dict[str, str]]:
    """The names in order, and the name that each keyword stands for."""
    spellings = [each.split("|") for each in parameters.split()]
    positional = [each[0] for each in spellings if each != ["**"]]
    return positional, {name: each[0] for each in spellings for name in each}


class Arguments:
    """The arguments of a call, under the names that a row gives them.

    It raises `Unsure` for one that the row does not know, as that may change anything. `name` is
    for messages alone: a rule tells its functions apart by `function` or `qualified`.
    """

    def __init__(self, name: str, parameters: str, call: Call, library: Library) -> None:
        self.name, self.call, self.library = f'"{name}"', call, library
        self.function = self.qualified = name
        self.state = call.host.state
        self._rest: Sequence[Value] = ()
        self.given: dict[str, Value] = {}
        self.setup: Setup | None = None
        """Set once these are the options of a transform."""
        self._is_open = call.is_open
        positional, names = _parsed(parameters)
        self._take_positional(positional)
        self._drops_rest = "**" not in names and bool(set(map(type, self._rest)) - {Variadic})
        for keyword, value in call.keywords.items():
            if (
                keyword in names
                and keyword != UNKNOWN_KEYWORDS
                and names[keyword] not in self.given
            ):
                self.given[names[keyword]] = value
            elif keyword not in _INERT and keyword != UNKNOWN_KEYWORDS and "**" not in names:
                raise Unsure
        if self.given.get("out", PYTHON_NONE) != PYTHON_NONE:
            raise Unsure

    @property
    def rest(self) -> Sequence[Value]:
        """Those past the named ones. A rule that does not ask for them does not model them."""
        self._drops_rest = False
        return self._rest

    def run[T](self, rule: "Callable[[Arguments], T]") -> T:
        """What the rule gives or raises, unless it has passed over an argument."""
        try:
            result = rule(self)
        except Mismatch:
            if not self._drops_rest:
                raise
            raise Unsure from None
        if self._drops_rest:
            raise Unsure
        return result

    def _take_positional(self, names: list[str]) -> None:
        for index, value in enumerate(self.call.arguments):
            if index >= len(names) or names[index] == "*" or isinstance(value, Variadic):
                self._rest = self.call.arguments[index:]
                if "*" not in names[index : index + 1] and not isinstance(value, Variadic):
                    raise Unsure
                return
            if names[index].startswith("?") and value != PYTHON_NONE:
                raise Unsure
            self.given[names[index]] = value

    def get(self, name: str, default: Value = PYTHON_NONE) -> Value:
        return self.given.get(name, UNKNOWN if self._is_open else default)

    def has(self, name: str) -> bool:
        """Whether it may be something other than `None`."""
        return self.get(name) != PYTHON_NONE

    def array(self, name: str) -> Array:
        array = as_array(self.get(name))
        library = self.library_for(array)
        return Array(array.dims, promotion.held_by(array.dtype, library), library)

    def library_for(self, *arrays: Array) -> Library:
        """A NumPy function may hand a JAX array on to its own method, or convert it."""
        if self.library is Library.JAX:
            return self.library
        given = promotion.library_of(arrays)
        if self.library is Library.NUMPY and given is not Library.NUMPY:
            return Library.EITHER
        return given if self.library is Library.PYTHON else self.library

    def arrays(self, name: str) -> list[Array]:
        items = values.fixed_items(self.get(name))
        if not items:
            raise Unsure
        return [as_array(item) for item in items]

    def size(self, name: str, default: Value = PYTHON_NONE) -> Size | None:
        return values.as_size(self.get(name, default))

    def number(self, name: str, default: int | None = None) -> int:
        return number(self.get(name, PYTHON_NONE if default is None else sizes.exactly(default)))

    def numbers(self, name: str) -> list[int]:
        return numbers(self.get(name))

    def flag(self, name: str, *, default: bool = False) -> bool:
        truth = values.truth(self.get(name, Constant(default)))
        if truth is None:
            raise Unsure
        return truth

    def shape(self, name: str) -> Dims:
        return as_shape(self.get(name))

    def dtype(self, default: Names, library: Library | None = None) -> Names:
        library = library or self.library
        if self.has("dtype"):
            return promotion.requested(self.get("dtype"), library)
        return promotion.held_by(default, library)

    def learn(self, name: str, shape: Dims) -> None:
        """The call succeeds only if that argument has this shape."""
        identities.learn_shape(self.state, self.get(name), shape)


def number(value: Value) -> int:
    found = sizes.number_of(value)
    if found is None:
        raise Unsure
    return found


def numbers(value: Value) -> list[int]:
    items = values.fixed_items(value)
    return [number(each) for each in ((value,) if items is None else items)]


def as_shape(value: Value) -> Dims:
    if series := values.items_of(value):
        return dims.chained(
            e if isinstance(e, Variadic) else values.as_size(e) for e in series.items
        )
    if values.is_whole(value):
        return (dims.size(value),)
    return dims.UNKNOWN


def as_array(value: Value) -> Array:
    """A value as an operation takes it."""
    if isinstance(value, Array) and dims.rank(value.dims) is not None:
        return value
    value = joins.present(value)
    if isinstance(value, Array):
        return value
    if series := values.items_of(value):
        return _from_items(series)
    kind = value.kind if isinstance(value, Scalar) else "int" if isinstance(value, Size) else ""
    kind = type(value.value).__name__ if isinstance(value, Constant) else kind
    return _python_scalar(kind)


@cache
def _python_scalar(kind: str) -> Array:
    if kind == DEVICE.kind:
        return Array((), promotion.only("object"), Library.NUMPY)
    names = frozenset(map(promotion.DEFAULTS.get, kind.split(" or ")))
    return Array() if None in names else Array((), frozenset(filter(None, names)), Library.PYTHON)


def _from_items(value: Items) -> Array:
    parts = [as_array(value.each if isinstance(item, Variadic) else item) for item in value.items]
    length = dims.rank(value.items)
    if not parts:
        return Array((sizes.ZERO,), promotion.only("float64"), Library.NUMPY)
    inner = parts[0].dims
    for part in parts[1:]:
        inner = dims.joined(inner, part.dims)
    library = promotion.library_of(parts)
    dtype = promotion.promoted_either_way(parts, library)
    return Array(
        dims.chained([None if length is None else sizes.exactly(length), *inner]), dtype, library
    )


def operands(given: Sequence[Value], depth: int = 2) -> Iterator[Array | Unknown]:
    """The arrays and unknown values among arguments, and in the tuples and lists among them."""
    for each in map(joins.present, given):
        if isinstance(each, Array | Unknown):
            yield each
        elif depth and (series := values.items_of(each)):
            yield from operands(series.items, depth - 1)


class Eager:
    """A context in which an operation on constants gives a constant, even under `jit`."""


def computed(result: Value, call: Call, *, may_be_given: bool = False) -> Value:
    """An operation's result as new arrays: traced if an argument is, and with their origins.

    `may_be_given` says that jax may hand back the argument itself, which `jit` then leaves alone.
    """
    trace: Trace | None = None
    lost: Origin | None = None
    for each in operands(call.everything):
        if each.trace and (trace is None or each.trace.is_abstract > trace.is_abstract):
            trace = each.trace
        if lost is None and not (isinstance(each, Array) and identities.is_known(each.dims)):
            lost = each.reason
    staging = next((each for each in reversed(call.host.traces) if each.stages), None)
    if staging and (may_be_given or call.context(Eager)):
        staging = None
    made = _made(result, call.origin, (trace, staging), lost)
    if call.host.state.has_declared:
        provenance.hand_on(call.everything, made)
    return made


def may_be_the_same(given: Value, result: Value) -> bool:
    """Whether an operation may have found nothing to change in one of jax's arrays."""
    before, after = as_array(given), as_array(result)
    if before.library in (Library.NUMPY, Library.PYTHON) or before.dtype.isdisjoint(after.dtype):
        return False
    pairs = ((before.dims[i], after.dims[j]) for i, j in dims.paired(before.dims, after.dims))
    return not dims.ranks_differ(before.dims, after.dims) and not any(
        comparing.differ(dims.size(a), dims.size(b)) for a, b in pairs
    )


def _trace_of(array: Array, given: Trace | None, staging: Trace | None) -> Trace | None:
    if given and given.is_abstract:
        return given
    if staging and array.library is Library.JAX:
        return staging
    # `grad` has no tracers for what it cannot differentiate.
    return None if array.dtype.isdisjoint(promotion.FLOAT | promotion.COMPLEX) else given


def _made(
    value: Value, origin: Origin, traces: tuple[Trace | None, Trace | None], lost: Origin | None
) -> Value:
    if isinstance(value, Array):
        shape = tuple(
            dim.set_at(origin) if isinstance(dim, Size) and not dim.origin else dim
            for dim in value.dims
        )
        reason = None if identities.is_known(shape) else lost or origin
        identity, trace = Identity(), _trace_of(value, *traces)
        identity.maker = origin
        library = Library.JAX if trace else value.library
        dtype = promotion.held_by(value.dtype, library)
        return Array(shape, dtype, library, trace, identity, reason, value.sharding)
    if series := values.items_of(value):
        items = tuple(_made(each, origin, traces, lost) for each in series.items)
        made = Items(items, _made(series.each, origin, traces, lost))
        return List(made) if isinstance(value, List) else made
    if isinstance(value, values.Object) and value.cls.children(value):
        slots = {name: _made(each, origin, traces, lost) for name, each in value.slots.items()}
        return values.Object(value.cls, value.origin, slots)
    return Unknown(lost or origin) if isinstance(value, Unknown) else value


def broadcast_all(arrays: Sequence[Array], user: str) -> Dims:
    shape: Dims = ()
    for array in arrays:
        shape = dims.broadcast(shape, array.dims, user)
    return shape


def require_dtype(array: Array, allowed: Names, user: str, fix: str) -> None:
    if array.dtype.isdisjoint(allowed):
        needed, given = dtypes.describe(allowed), dtypes.describe(array.dtype)
        raise wrong_dtype(f"{user} needs dtype {needed}, and gets {given}", fix)


def require_one_element(value: Value, user: str, fix: str) -> None:
    if isinstance(value, Array) and any((sizes.number_of(dim) or 0) > 1 for dim in value.dims):
        problem = f"{user} needs one element, and gets shape {dims.show(value.dims)}"
        raise dims.wrong_rank(problem, fix, value.dims)


def always(value: Value) -> Rule:
    return lambda _: value

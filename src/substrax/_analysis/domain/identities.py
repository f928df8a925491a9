"""What is learned of one array or unknown value, and holds under each of its names."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from substrax._analysis.domain import dims, joins, learning, sizes, streams, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import State
from substrax._analysis.domain.streams import Key
from substrax._analysis.domain.values import (
    Array,
    Constant,
    Identity,
    Items,
    Learned,
    Unknown,
    Value,
)


def identified(value: Value, reason: Origin) -> Value:
    """The value with an identity, and if it is unknown with a reason."""
    if isinstance(value, Unknown) and (value.identity is None or value.reason is None):
        identity = value.identity or Identity()
        return Unknown(value.reason or reason, identity, value.trace, value.may_be)
    if isinstance(value, Array) and value.identity is None:
        lost = value.reason or (None if is_known(value.dims) else reason)
        return Array(value.dims, value.dtype, value.library, value.trace, Identity(), lost)
    return value


def is_known(shape: Dims) -> bool:
    return all(dim is not None and dim is not dims.VARIADIC for dim in shape)


def as_array(value: Unknown) -> Array:
    return Array(trace=value.trace, identity=value.identity, reason=value.reason)


def learn_shape(state: State, value: Value, shape: Dims) -> None:
    """The code goes on only if the value is an array of this shape."""
    value = joins.present(value)
    array = as_array(value) if isinstance(value, Unknown) else value
    if not isinstance(array, Array) or dims.ranks_differ(array.dims, shape):
        return
    for i, j in dims.paired(array.dims, shape):
        learning.require_equal(state, dims.size(array.dims[i]), dims.size(shape[j]))
    known = dims.merged(array.dims, shape)
    if array.identity is not None and (known != array.dims or array is not value):
        state.write(array.identity, Learned.ARRAY, array.seen_as(known))


def measure(
    state: State, array: Array, shape: Dims, origin: Origin, names: Sequence[str] = ()
) -> Dims:
    """Give each unknown axis a symbol, so that it is the same size wherever it is used."""
    if array.identity is None:
        return shape
    labels = [each if each != "_" else "?" for each in names] or ["?"] * len(shape)
    loses_nothing = len(shape) >= len(array.dims) and _known_in(shape) >= _known_in(array.dims)
    shape = tuple(dim or sizes.measured(e, origin) for dim, e in zip(shape, labels, strict=True))
    if shape != array.dims and (loses_nothing or dims.rank(shape) is not None):
        state.write(array.identity, Learned.ARRAY, array.seen_as(shape))
    return shape


def _known_in(shape: Dims) -> int:
    return sum(isinstance(dim, Size) for dim in shape)


def reshape_in_place(state: State, array: Array) -> None:
    if array.identity is not None:
        state.write(array.identity, Learned.ARRAY, Array(identity=array.identity))


def identity_of_part(owner: Identity, key: Hashable) -> Identity:
    """An attribute or an item is the same value until its owner may have changed."""
    parts = owner.parts = owner.parts if owner.parts is not None else {}
    place = (key, owner.slots.get(Learned.GENERATION))
    if place not in parts:
        label = (
            f"{owner.name}.{key}" if isinstance(key, str) else f"{owner.name}[{_written(key)}]"
        )[-60:]
        origin = owner.origin and owner.origin._replace(what=f'"{label}"')
        part = parts[place] = Identity(label, origin, owner)
        part.born = owner.born  # It was there all along.
        part.declared = owner.declared
        part.is_attribute, part.place = isinstance(key, str), key if place[1] is None else place
    return parts[place]


def key_of(identity: Identity) -> Key:
    """What the value is if it is used as a key."""
    if identity.key is None:
        owner = identity.scope
        index = sizes.number_of(identity.place)
        if isinstance(owner, Identity):
            identity.key = key_of(owner).item(identity.place if index is None else index)
        else:
            identity.key = streams.root(identity.born)
    return identity.key


def variable_of(identity: Identity) -> str | None:
    """How the code would write the value, as in `keys[0]`."""
    if identity.variable or not isinstance(identity.scope, Identity):
        return identity.variable
    owner, place = variable_of(identity.scope), identity.place
    if owner is None or isinstance(place, tuple):
        return None
    return f"{owner}.{place}" if isinstance(place, str) else f"{owner}[{_written(place)}]"


def _written(key: Hashable) -> str:
    return repr(key.value) if isinstance(key, Constant) else str(getattr(key, "name", key))


def part_of(owner: Unknown, key: Hashable) -> Value:
    """An attribute of a traced pytree may be static, but an item is traced too."""
    identity = owner.identity and identity_of_part(owner.identity, key)
    trace = None if isinstance(key, str) else owner.trace
    return values.current(Unknown(owner.reason, identity, trace, owner.may_be))


def owners(identity: Identity | None) -> Iterator[Identity]:
    """Itself, and each that it is a part of."""
    while identity is not None:
        yield identity
        identity = identity.scope if isinstance(identity.scope, Identity) else None


def is_one_value(identity: Identity) -> bool:
    return not any(each.is_one_of_many for each in owners(identity))


def _with_sizes(value: Value, change: Callable[[Size], Size]) -> Value:
    if isinstance(value, Size):
        return change(value)
    if isinstance(value, Array):
        return value.seen_as(tuple(change(e) if isinstance(e, Size) else e for e in value.dims))
    if isinstance(value, Items):
        return replace(value, items=tuple(_with_sizes(item, change) for item in value.items))
    return value


def stamped(value: Value, origin: Origin) -> Value:
    """The value, with its sizes of no origin put down to this one."""
    return _with_sizes(value, lambda size: size if size.origin else size.set_at(origin))


def declared_at(value: Value, origin: Origin) -> Value:
    return _with_sizes(value, lambda size: size.set_at(origin))


def as_setting(value: Value, origin: Origin) -> Value:
    """The value as a constant or an attribute holds it."""
    return _with_sizes(value, lambda size: size.set_at(size.origin or origin, as_setting=True))

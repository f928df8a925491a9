"""PRNG keys: how they are made, and what consumes them."""

from collections.abc import Hashable
from dataclasses import replace

from substrax._analysis.domain import dims, identities, joins, promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Draw, Misuse, Muted, Reused, Shared, Update
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Array, Identity, Learned, Library, Unknown, Value
from substrax._analysis.libraries.rows import Arguments, Row, as_array, computed, forwarding
from substrax._spec.codes import Code

RANDOM = ("jax.random",)
_TYPED, _RAW = promotion.only("key"), promotion.only("uint32")
_TWO = sizes.exactly(2)


def fresh(call: Call) -> Value:
    """A key that a module system has made, which may be of either form."""
    return computed(Array(dims.UNKNOWN, _TYPED | _RAW, Library.JAX), call)


def _is_several(key: Array) -> bool:
    rank = len(key.dims) - (dims.rank(key.dims) is None)
    return rank > 0 if key.dtype == _TYPED else key.dtype == _RAW and rank > 1


def _refuse_what_is_no_key(call: Call, key: Value, user: str) -> bool:
    if sizes.number_of(key) is not None:  # Some write `key: int` of a key.
        problem, fix = "an integer", "Make a key of the seed with jax.random.key(seed)"
    elif isinstance(key, Array) and _is_several(key):
        problem = f"several, in an array of shape {dims.show(key.dims)}"
        fix = "Unpack the split, as in key, subkey = jax.random.split(key), or use jax.vmap"
    else:
        return False
    call.host.record(Misuse(Code.KEY_REUSE, f"{user} needs one key, and gets {problem}", fix))
    return True


def _shared_by(identity: Identity, call: Call) -> Trace | None:
    """The trace in each of whose repetitions or calls the key is the same."""
    lineage = set(identities.owners(identity))
    for trace in reversed(call.host.traces):
        if not lineage.isdisjoint(trace.varying):
            return None
        if trace.repeats and identity.born < trace.born:
            return trace
        if identity.seed and (trace.repeats or trace.is_compiled):
            return trace if max(each.seed_time for each in lineage) > trace.born else None
    return None


def consume(call: Call, key: Value, user: str, signature: Hashable = None) -> None:
    key, host = joins.present(key), call.host
    if _refuse_what_is_no_key(call, key, user) or any(each.is_dry for each in host.traces):
        return
    if not isinstance(key, Array | Unknown) or key.identity is None:
        return
    identity = identities.key_of(key.identity)
    if call.context(Muted) or not all(map(identities.is_one_value, (identity, key.identity))):
        return
    draw = Draw(user, signature, host.sites, host.turns)
    if earlier := identity.slots.get(Learned.CONSUMED):
        parents = (each.slots.get(Learned.CONSUMED) for each in identities.owners(identity))
        is_remade = max(each.seed_time for each in identities.owners(identity)) > earlier.time
        if not is_remade and any(each and each.time > earlier.time for each in parents):
            return  # It comes from a key that was split twice, which is the mistake.
        host.record(Reused(earlier, draw, identity.seed if is_remade else None))
    elif trace := _shared_by(identity, call):
        is_inside = max(each.seed_time for each in identities.owners(identity)) > trace.born
        host.record(Shared(draw, trace, identity.seed if is_inside else None))
    host.record(draw)
    host.state.write(identity, Learned.CONSUMED, draw)


def for_one_use(key: Value, use: str) -> Value:
    """What a library derives from a key, in a way that nothing else does."""
    identity = key.identity if isinstance(key, Array | Unknown) else None
    return Unknown(identity=identity and identities.key_of(identity, ("stream", use)))


def _outline(value: Value | None) -> Hashable:
    """What of an argument decides which numbers are drawn."""
    if row := values.items_of(value):
        return tuple(map(_outline, row.items))
    if isinstance(value, Array):
        return tuple(map(_outline, value.dims))
    return sizes.number_of(value) if isinstance(value, Size) else None


def draw(call: Arguments) -> None:
    """A sampler of `jax.random` is called."""
    others = {name: value for name, value in call.given.items() if name != "key"}
    shape = (
        _outline(others["shape"]) if "shape" in others else tuple(map(_outline, others.values()))
    )
    consume(call.call, call.get("key", values.UNKNOWN), call.name, shape)


def check_carry(call: Call, trace: Trace, initial: Value, result: Value) -> None:
    """A key that the body consumes and hands on as it is comes again in the next turn."""

    def compare(start: Value, end: Value) -> Value:
        identity = start.identity if isinstance(start, Array | Unknown) else None
        if identity and isinstance(end, Array | Unknown) and identity is end.identity:
            used = identities.key_of(identity).slots.get(Learned.CONSUMED)
            if isinstance(used, Draw) and used.time > trace.born:
                call.host.record(Shared(used, trace, None))
        return start

    pytrees.mapped(compare, initial, result)


def _derived(call: Arguments, result: Array, how: Hashable | None) -> Value:
    """What is derived in the same way from the same key is the same key."""
    made, source = computed(result, call.call), getattr(call.get("key"), "identity", None)
    if isinstance(made, Array) and made.identity and source and how is not None:
        made.identity.key = identities.key_of(source, how)
    return made


def _seeded(call: Arguments) -> Value:
    is_typed = call.function == "key"
    raw = (_TWO if not call.has("impl") else None,)
    made = computed(
        Array(() if is_typed else raw, _TYPED if is_typed else _RAW, Library.JAX), call.call
    )
    seed = sizes.number_of(call.get("seed"))
    if isinstance(made, Array) and made.identity and seed is not None:
        made.identity.key = identities.seeded(call.state, call.call.host.sites, seed)
    return made


def _like(key: Array, shape: dims.Dims) -> Array:
    if dims.rank(key.dims) is None or _is_several(key):
        return Array(dims.chained([*shape, dims.VARIADIC]), _TYPED | _RAW, Library.JAX)
    return Array(dims.chained([*shape, *key.dims]), key.dtype, Library.JAX)


def _split(call: Arguments) -> Value:
    count = call.get("num", _TWO)
    shape = (values.as_size(count),) if isinstance(count, Size) else call.shape("num")
    if isinstance(count, Unknown):
        shape = (values.as_size(count), dims.VARIADIC)
    consume(call.call, call.get("key"), call.name, _outline(count))
    return _derived(call, _like(as_array(call.get("key")), shape), "split")


def _fold_in(call: Arguments) -> Value:
    _refuse_what_is_no_key(call.call, call.get("key"), call.name)
    data = sizes.number_of(call.get("data"))
    how = None if data is None else ("fold_in", data)
    return _derived(call, _like(as_array(call.get("key")), ()), how)


def _clone(call: Arguments) -> Value:
    return computed(replace(as_array(call.get("key")), identity=None), call.call)


def _key_data(call: Arguments) -> Value:
    return Array(dims.UNKNOWN, _RAW, Library.JAX)


ROWS = (
    *forwarding(
        Row("key PRNGKey", "seed * impl dtype", _seeded, RANDOM),
        Row("split", "key num", _split, RANDOM, update=Update.KEY),
        Row("fold_in", "key data", _fold_in, RANDOM, update=Update.KEY),
        Row("clone", "key", _clone, RANDOM),
    ),
    Row("key_data", "keys", _key_data, RANDOM),
    Row("wrap_key_data", "bits **", lambda _: Array(dims.UNKNOWN, _TYPED, Library.JAX), RANDOM),
)

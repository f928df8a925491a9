"""PRNG keys: how they are made and derived, and what draws from them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from substrax._analysis.domain import dims, identities, joins, promotion, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Compared, InMethod, Misuse, Update
from substrax._analysis.domain.paths import Guard
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import now
from substrax._analysis.domain.streams import (
    Drawn,
    Folded,
    Key,
    Reused,
    Shared,
    Stream,
    Use,
    loop_between,
)
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Array, Identity, Library, Unknown, Value
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.rows import Arguments, Row, as_array, computed, forwarding
from substrax._analysis.project import surroundings
from substrax._analysis.project.source import Source
from substrax._spec.codes import Code

type Steps = tuple[int | str, ...]

RANDOM = ("jax.random",)
_GIVEN: Steps = ("given",)
"""No path of jax's: two samplers that are given one key meet on it, whatever they split."""
DIRECT: tuple[Steps, ...] = (_GIVEN, ())
HALVES: tuple[Steps, ...] = ((0,), (1,))
INSIDE: dict[str, tuple[Steps, ...]] = {
    **dict.fromkeys(("randint", "double_sided_maxwell", "wald"), HALVES),
    **dict.fromkeys(("permutation", "poisson", "binomial"), ((1,),)),
    **dict.fromkeys(("gamma", "loggamma", "chisquare", "dirichlet"), ((0, 1),)),
    **dict.fromkeys(("beta", "f"), ((0, 0, 1), (1, 0, 1))),
    "t": ((0,), (1, 0, 1)),
    "ball": ((0, 1), (1,)),
    "generalized_normal": ((0, 0, 1), (1,)),
}
"""The samplers that split their key, and the paths that each is sure to draw from."""

_TYPED, _RAW = promotion.only("key"), promotion.only("uint32")
_TWO = sizes.exactly(2)
_GENERATOR, _PARTITIONABLE = "jax_default_prng_impl", "jax_threefry_partitionable"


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


def _identity_of(value: Value) -> Identity | None:
    """None for a value that stands for several, such as each item of a list."""
    value = joins.present(value)
    identity = value.identity if isinstance(value, Array | Unknown) else None
    return identity if identity and identities.is_one_value(identity) else None


def key_in(value: Value) -> Key | None:
    identity = _identity_of(value)
    return identities.key_of(identity) if identity else None


def holding(value: Value, key: Key | None) -> Value:
    """The value, which has just been made, as that key."""
    if isinstance(value, Array | Unknown) and value.identity:
        value.identity.key = key
    return value


def _use(call: Call, value: Value, user: str, operation: str, signature: Hashable = None) -> Use:
    identity, host = _identity_of(value), call.host
    before = identities.key_of(identity).made_by if identity else None
    variable = identities.variable_of(identity) if identity else None
    way = (host.sites[-1], host.path, host.turns, tuple(host.traces))
    return Use(
        user, operation, variable, signature, *way, before, before.depth + 1 if before else 0
    )


def _is_partitionable(call: Call) -> bool:
    """Whether `split(key, n)[i]` is `fold_in(key, i)` for any `n`, as by default from jax 0.5."""
    options = call.host.state.options.slots
    is_default = _GENERATOR not in options and not call.context(_Generator)
    chosen = options.get(_PARTITIONABLE)
    is_on = values.truth(chosen) if chosen else call.host.versions.at_least("jax", 0, 5)
    return is_default and bool(is_on)


def _inside(call: Call, steps: Steps) -> Sequence[Hashable]:
    if _is_partitionable(call) or not steps:
        return steps
    return (("split", _TWO), *steps) if len(steps) == 1 else (("inside", steps),)


def _shared_by(key: Key, call: Call) -> Trace | None:
    """The transform in each of whose turns, examples or calls the key is the same."""
    is_mapped = False
    for trace in reversed(call.host.traces):
        if trace in key.varies_in:
            is_mapped = True
        elif trace.repeats and key.streams[0].born < trace.born:
            # Inside an outer `vmap`, keys of its own for each example are one batch of noise.
            return trace if trace.stages or not is_mapped else None
    compiled = (e for e in reversed(call.host.traces) if e.is_compiled)
    return next((e for e in compiled if key.seed and key.seed.time > e.born), None)


def consume(
    call: Call,
    value: Value,
    user: str,
    paths: Sequence[Steps] = DIRECT,
    operation: str = "",
    signature: Hashable = None,
) -> None:
    """`user` draws from those paths of a key."""
    host, key = call.host, key_in(value)
    if _refuse_what_is_no_key(call, joins.present(value), user):
        return
    host.state.last_draw = now()
    if key is None or key.is_split or any(each.is_dry for each in host.traces):
        return
    if Quiet.HAZARDS in call.host.contexts:
        return
    draw = _use(call, value, user, operation or user, signature)
    drawn = [each.at(_inside(call, steps)) for each in key.streams for steps in paths]
    before: list[Drawn] = [each.slots[None] for each in drawn if each.slots]
    if earlier := next((each.use for each in before if _both_happen(each, draw)), None):
        host.record(Reused(earlier, draw, key.seed))
    elif trace := _shared_by(key, call):
        host.record(
            Shared(draw, trace, key.seed if key.seed and key.seed.time > trace.born else None)
        )
    if call.context(InMethod) and key.made_by and key.made_by.operation == "fold_in":
        host.record(Folded(draw, drawn[0]))
    for stream in drawn:
        host.state.write(stream, None, Drawn(draw))
        for trace in host.traces:
            trace.draws.append((stream, draw))


def _both_happen(earlier: Drawn, draw: Use) -> bool:
    """Two conditions that cannot be decided may exclude each other."""
    first, second = (
        {*each.path.guards, *(trace for trace in each.traces if trace.chooses)}
        for each in (earlier.use, draw)
    )
    loop = loop_between(earlier.use, draw)
    depths = {each.depth if isinstance(each, Guard) else None for each in second - first}
    if loop and earlier.use.sites == draw.sites and depths == {loop.depth}:
        module, span = draw.sites[loop.depth][:2]
        return isinstance(module, Source) and surroundings.may_recur(module, span)
    shared = sum(a is b for a, b in zip(earlier.use.path.calls, draw.path.calls, strict=False))
    # A function that is called may be given what keeps it from drawing.
    is_in_a_call = any(each.depth > shared for each in {*earlier.use.path.guards} - second)
    return earlier.is_sure or first <= second or (second <= first and not is_in_a_call)


def for_one_use(value: Value, use: str) -> Value:
    """What a library derives from a key, in a way that nothing else does."""
    identity, derived = _identity_of(value), Identity()
    if identity:
        derived.key = identities.key_of(identity).at(("stream", use))
        derived.variable = identities.variable_of(identity)
    return Unknown(identity=derived)


def _outline(value: Value | None) -> Hashable:
    """What of an argument decides which numbers are drawn."""
    if series := values.items_of(value):
        return tuple(map(_outline, series.items))
    if isinstance(value, Array):
        return tuple(map(_outline, value.dims))
    return sizes.number_of(value) if isinstance(value, Size) else None


def _paths_of_choice(call: Arguments) -> Sequence[Steps]:
    replaces = values.truth(call.get("replace", values.TRUE))
    return () if call.has("p") or replaces is None else HALVES if replaces else ((1,),)


def draw(call: Arguments) -> None:
    """A sampler of `jax.random` is called. Two that are given one key are never meant to differ."""
    others = {name: value for name, value in call.given.items() if name != "key"}
    shape = (
        _outline(others["shape"]) if "shape" in others else tuple(map(_outline, others.values()))
    )
    operation = call.qualified.rpartition(".")[2]
    inside = _paths_of_choice(call) if operation == "choice" else INSIDE.get(operation, ())
    key = call.get("key", values.UNKNOWN)
    consume(call.call, key, call.name, (_GIVEN, *inside) if inside else DIRECT, operation, shape)


def sample_from_a_distribution(method: str, call: Call) -> None:
    """For a method that was not followed. distrax and TensorFlow Probability share this form."""
    seed = call.keywords.get("seed")
    if method not in ("sample", "sample_and_log_prob") or seed is None:
        return
    # A data frame's `sample` takes an integer `seed`, beside a count.
    is_bare = not call.arguments and call.keywords.keys() <= {"seed", "sample_shape"}
    identity = _identity_of(seed)
    if identity and (is_bare or identities.key_of(identity).made_by):
        consume(call, seed, f'"{method}"')


def note_comparison(call: Call) -> None:
    made = [each.born for each in map(_identity_of, call.arguments[:2]) if each]
    if len(made) == 2 and call.host.state.last_draw >= 0:
        call.host.record(Compared((min(made), max(made))))


def _made(call: Arguments, array: Array, key: Key | None) -> Value:
    return holding(computed(array, call.call), key)


def seeded(call: Call, seed: int, user: str) -> Key | None:
    """One constant gives the same key each time that the code comes this way."""
    place = tuple(each.start for each in call.host.sites)
    known: dict[int, Stream] = call.host.state.seeded.setdefault(place, {})
    stream = known.setdefault(seed, Stream(-1))
    use = _use(call, values.UNKNOWN, user, "key")
    # Where the seed varies, as the index of a loop does, so does the key.
    return Key((stream,), use, use) if len(known) == 1 else None


class _Generator:
    """A context in which keys are of another generator than the default."""


def _seeded(call: Arguments) -> Value:
    is_typed, seed = call.function == "key", sizes.number_of(call.get("seed"))
    is_other = call.has("impl") or _GENERATOR in call.state.options.slots
    raw = (None if is_other or call.call.context(_Generator) is not None else _TWO,)
    array = Array(() if is_typed else raw, _TYPED if is_typed else _RAW, Library.JAX)
    return _made(call, array, None if seed is None else seeded(call.call, seed, call.name))


def _like(key: Array, shape: dims.Dims) -> Array:
    if dims.rank(key.dims) is None or _is_several(key):
        return Array(dims.chained([*shape, dims.VARIADIC]), _TYPED | _RAW, Library.JAX)
    return Array(dims.chained([*shape, *key.dims]), key.dtype, Library.JAX)


def _derived(call: Call, value: Value, user: str, operation: str, *steps: Hashable) -> Key | None:
    key = key_in(value)
    if _refuse_what_is_no_key(call, joins.present(value), user) or key is None or key.is_split:
        return None
    return key.at(*steps, use=_use(call, value, user, operation))


def _split(call: Arguments) -> Value:
    count = call.get("num", _TWO)
    shape = (values.as_size(count),) if isinstance(count, Size) else call.shape("num")
    if isinstance(count, Unknown):
        shape = (values.as_size(count), dims.VARIADIC)
    elif count == values.INT:
        shape = (None,)
    is_flat = not values.items_of(count) or len(shape) == 1
    steps = () if is_flat and _is_partitionable(call.call) else [("split", shape[0] or object())]
    key = _derived(call.call, call.get("key"), call.name, "split", *steps)
    array = _like(as_array(call.get("key")), shape)
    return _made(call, array, replace(key, is_split=True) if key and is_flat else None)


def folded(call: Call, value: Value, data: Value, user: str, result: Value) -> Value:
    """`result` as the key that `fold_in` makes."""
    data = joins.present(data)
    number = sizes.number_of(data)
    # A value that is new in each turn of a loop has a new identity or a new symbol there.
    same = data if isinstance(data, Size) else _identity_of(data) or object()
    step = number if number is not None and _is_partitionable(call) else ("fold_in", same)
    key = _derived(call, value, user, "fold_in", step)
    if key and number is None:
        key = replace(key, seed=None, varies_in=tuple(call.host.traces))
    return holding(result, key)


def _fold_in(call: Arguments) -> Value:
    result = computed(_like(as_array(call.get("key")), ()), call.call)
    return folded(call.call, call.get("key"), call.get("data"), call.name, result)


def _clone(call: Arguments) -> Value:
    return computed(replace(as_array(call.get("key")), identity=None), call.call)


def _set_an_option(call: Arguments) -> Value:
    if name := values.text_of(call.get("name")):
        is_unsure = name == precision.X64 and call.call.host.path.guards
        call.state.write(call.state.options, name, values.UNKNOWN if is_unsure else call.get("val"))
    return values.PYTHON_NONE


def _switch_x64(call: Arguments) -> Value:
    call.state.write(call.state.options, precision.X64, values.UNKNOWN)
    return values.UNKNOWN


def _choose_a_generator(call: Arguments) -> Value:
    call.call.host.enter(_Generator())
    return values.UNKNOWN


ROWS = (
    *forwarding(
        Row("key PRNGKey", "seed * impl dtype", _seeded, RANDOM),
        Row("split", "key num", _split, RANDOM, update=Update.KEY),
        Row("fold_in", "key data", _fold_in, RANDOM, update=Update.KEY),
        Row("clone", "key", _clone, RANDOM),
        Row("update", "name val", _set_an_option, ("jax.config",)),
        Row("enable_x64 disable_x64", "new_val", _switch_x64, ("jax", "jax.experimental")),
        Row("default_prng_impl", "new_val", _choose_a_generator, ("jax",)),
    ),
    Row("key_data", "keys", lambda _: Array(dims.UNKNOWN, _RAW, Library.JAX), RANDOM),
    Row(
        "wrap_key_data",
        "bits|key_bits_array * **",
        lambda _: Array(dims.UNKNOWN, _TYPED, Library.JAX),
        RANDOM,
    ),
)

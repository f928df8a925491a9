"""What the layers of all module systems share: weights, and the check of an input against them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from substrax._analysis.domain import comparing, dims, joins, learning, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Items,
    Library,
    Object,
    Value,
)
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.rows import Arguments, as_array
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

type Attributes = dict[str, Value]
type Apply = Callable[[Object, Arguments], Value]

FLOAT32, ANY_WEIGHT = promotion.only("float32"), dtypes.GROUPS["Number"]
MATCH_THE_INPUT = "Make the layer's input size the size of the features that reach it"
_CHANGE_THE_DTYPE = ("dtype", "param_dtype", "preferred_element_type", "promote_dtype")
# What Flax's layers take that changes no shape or dtype of their results.
_INERT = (
    "name parent rngs keep_rngs rng_collection broadcast_dims broadcast_dropout mask epsilon "
    "momentum axis_name axis_index_groups use_fast_variance force_float32_reductions "
    "reduction_axes feature_axes use_bias deterministic normalize_qk force_fp32_for_softmax "
    "transpose_kernel activation_fn gate_fn residual reset_gate lora_param_type kernel_init "
    "bias_init scale_init embedding_init out_kernel_init out_bias_init carry_init "
    "recurrent_kernel_init forget_bias_init activation_bias_init negative_slope_init "
    "a_initializer b_initializer kernel_metadata bias_metadata scale_metadata embedding_metadata "
    "out_kernel_metadata out_bias_metadata recurrent_kernel_metadata negative_slope_metadata "
    "query_ln_scale_metadata key_ln_scale_metadata a_metadata b_metadata"
)
OPTIONS = f"* {' '.join(_CHANGE_THE_DTYPE)} {_INERT}"
_CALL_OPTIONS = "* mask rngs deterministic is_causal sow_weights qkv_sharding"


def layer_class(
    name: str,
    parameters: str,
    attributes: Callable[[Arguments], Attributes],
    inputs: str,
    rule: Apply,
    label: str = "",
    **methods: Method,
) -> LibraryClass:
    """One of Flax's, which all take the same options."""
    methods["__call__"] = Method(f"{inputs} {_CALL_OPTIONS}", rule)
    return LibraryClass(
        name,
        f"{parameters} {OPTIONS}",
        lambda made: attributes(made) | computing_dtype(made),
        {name: replace(each, rule=_casting(each.rule)) for name, each in methods.items()},
        label.split(),
    )


def computing_dtype(made: Arguments) -> Attributes:
    """The dtype to which a layer casts its input and its weights, if it is given one."""
    if any(map(made.has, _CHANGE_THE_DTYPE[2:])):
        return {"_dtype": values.Dtype(ANY_WEIGHT)}
    return {"_dtype": values.Dtype(_asked(made, "dtype"))} if made.has("dtype") else {}


def _asked(made: Arguments, name: str) -> Names:
    names = precision.firm(promotion.requested(made.get(name), Library.JAX), made.call)
    return names if names <= promotion.FLOAT else ANY_WEIGHT


def _casting(rule: Apply) -> Apply:
    def run(layer: Object, call: Arguments) -> Value:
        result, dtype = rule(layer, call), layer.slots.get("_dtype")
        if dtype is None or not isinstance(result, Array) or result.dtype == promotion.NUMERIC:
            return result
        return replace(result, dtype=dtype.names if isinstance(dtype, values.Dtype) else ANY_WEIGHT)

    return run


def width(made: Arguments, name: str) -> Size | None:
    """One of a layer's sizes. A message traces it to its setting, or else to the layer."""
    size = made.size(name)
    return size and _as_width(made, size)


def widths(made: Arguments, name: str) -> Dims:
    return tuple(_as_width(made, e) if isinstance(e, Size) else e for e in made.shape(name))


def _as_width(made: Arguments, size: Size) -> Size:
    is_named = size.is_setting and size.number is not None and size.origin is not None
    return size.set_at(size.origin if is_named else made.call.origin, as_setting=True)


def width_or(made: Arguments, name: str, default: Size | None) -> Size | None:
    return width(made, name) if made.has(name) else default


def require_multiple(user: str, whole: Size | None, parts: Size | None, words: str) -> None:
    """`words` says what the two count, as in "features heads"."""
    known = [sizes.number_of(each) for each in dims.resolved((whole, parts))]
    if known[0] and known[1] and known[0] % known[1]:
        things, groups = words.rsplit(maxsplit=1)
        problem = f"{user} cannot share {known[0]} {things} among {known[1]} {groups}"
        fix = f"Make the number of {things} a multiple of the number of {groups}"
        raise Mismatch(problem, fix, whole, parts)


def weight_dtype(made: Arguments) -> Names:
    return _asked(made, "param_dtype") if made.has("param_dtype") else FLOAT32


def weight(made: Arguments, *shape: Dim) -> Array:
    return Array(dims.chained(shape), weight_dtype(made), Library.JAX)


def optional(made: Arguments, flag: str, value: Value, *, default: bool = True) -> Value:
    """A weight that is `None` unless a flag asks for it."""
    is_used = values.truth(made.get(flag, values.Constant(default)))
    return value if is_used else joins.join(value, PYTHON_NONE) if is_used is None else PYTHON_NONE


def kept(made: Arguments, names: str, **defaults: Value) -> dict[str, Value]:
    """The options that a layer keeps as they are given."""
    return {name: made.get(name, defaults.get(name, PYTHON_NONE)) for name in names.split()}


def sized(**named: Size | None) -> dict[str, Value]:
    return {name: size or UNKNOWN for name, size in named.items()}


def slot(layer: Object, name: str) -> Value:
    found: Value = layer.slots.get(name, UNKNOWN)
    return found


def size_of(layer: Object, name: str) -> Size | None:
    return dims.size(layer.slots.get(name))


def axis_of(layer: Object, name: str, axis: int) -> Size | None:
    """A size of a weight as it is now, since code may have replaced it."""
    first, last = dims.ends(as_array(slot(layer, name)).dims)
    known = first if axis >= 0 else last
    return dims.size(known[axis]) if -len(known) <= axis < len(known) else None


def output(weights: Value, shape: Sequence[Dim], *inputs: Array) -> Array:
    own = as_array(weights).dtype
    if len(own) > 1 or not own <= promotion.FLOAT:
        return Array(dims.chained(shape), ANY_WEIGHT, Library.JAX)
    dtype = promotion.promoted([Array((), own, Library.JAX), *inputs], Library.JAX)
    return Array(dims.chained(shape), dtype, Library.JAX)


def at_least(call: Arguments, shape: Dims, rank: int) -> Dims:
    if dims.rank(shape) is not None and len(shape) < rank:
        problem = f"{call.name} needs {rank} or more axes, and gets {show(shape)}"
        raise dims.wrong_rank(problem, "Add the missing axis with [..., None]", shape)
    return dims.exposed(shape, 0, rank)


def takes(
    call: Arguments, name: str, features: Size | None, least_rank: int = 1, axis: int = -1
) -> Dims:
    """The shape of an input, which must have that many features."""
    shape = call.array(name).dims
    needed, [place] = dims.located(at_least(call, shape, least_rank), [axis], call.name)
    given = dims.size(needed[place])
    wanted = (*needed[:place], features, *needed[place + 1 :])
    if comparing.differ(given, features):
        shown = show((VARIADIC, features) if axis == -1 else wanted)
        problem = f"{call.name} takes {shown}, and gets {show(shape)}"
        raise Mismatch(problem, MATCH_THE_INPUT, given, features)
    learning.require_features(call.state, given, features)
    call.learn(name, wanted)
    return (*needed[:place], dims.better(given, features), *needed[place + 1 :])


def takes_shape(call: Arguments, name: str, wanted: Dims, fix: str) -> Dims:
    """The shape of an input, which must be this one."""
    shape = call.array(name).dims
    problem = f"{call.name} takes {show(wanted)}, and gets {show(shape)}"
    if dims.ranks_differ(shape, wanted):
        raise dims.wrong_rank(problem, fix, shape)
    pairs = [(dims.size(shape[i]), dims.size(wanted[j])) for i, j in dims.paired(shape, wanted)]
    for given, needed in pairs:
        if comparing.differ(given, needed):
            raise Mismatch(problem, fix, given, needed)
    for given, needed in pairs:
        learning.require_features(call.state, given, needed)
    call.learn(name, wanted)
    return dims.merged(shape, wanted)


def as_tuple(shape: Sequence[Dim]) -> Items:
    return Items(tuple(dim or values.INT for dim in shape), values.INT)


def option(layer: Object, call: Arguments, name: str) -> bool | None:
    """A flag of a call, or else that of the layer."""
    return values.truth(call.get(name) if call.has(name) else slot(layer, name))


def drops(rate: Value) -> bool:
    """Whether dropout at this rate is sure to need a key."""
    return (
        isinstance(rate, values.Constant) and isinstance(rate.value, float) and 0 < rate.value < 1
    )

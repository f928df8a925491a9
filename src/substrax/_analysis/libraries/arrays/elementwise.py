"""Operations on each element, whose arguments broadcast together."""

from collections.abc import Callable, Sequence

from substrax._analysis.domain import dims, promotion
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.promotion import Policy
from substrax._analysis.domain.values import Array, Library, Unknown, Value
from substrax._analysis.libraries.rows import (
    BOTH,
    FUNCTIONS,
    METHOD,
    Arguments,
    Row,
    as_array,
    broadcast_all,
    having,
    require_dtype,
)
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

ACTIVATIONS = ("jax.nn", "flax.nnx", "flax.linen")


def combine(arrays: Sequence[Array], policy: Policy, user: str, library: Library) -> Array:
    shape = broadcast_all(arrays, user)
    return Array(shape, policy(promotion.promoted(arrays, library), library), library)


def _of(names: str, policy: Policy) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        arrays = [as_array(call.get(name)) for name in names.split() if call.has(name)]
        if not arrays:
            raise Unsure
        result = combine(arrays, policy, call.name, call.library_for(*arrays))
        return Array(result.dims, call.dtype(result.dtype, result.library), result.library)

    return rule


def _bitwise(call: Arguments, policy: Policy = promotion.kept) -> Value:
    for name in filter(call.has, ("x", "y")):
        allowed = dtypes.ALL - promotion.FLOAT - promotion.COMPLEX
        if call.array(name).dtype.isdisjoint(allowed):
            fix = "Compare it to get a mask, or convert it with astype"
            require_dtype(call.array(name), promotion.INTEGER | promotion.BOOL, call.name, fix)
    return _of("x y", policy)(call)


def _shift(call: Arguments) -> Value:
    return _bitwise(call, promotion.counted)


def _where(call: Arguments) -> Value:
    if not (call.has("x") and call.has("y")):
        raise Unsure
    arrays = [as_array(call.get(name)) for name in ("condition", "x", "y")]
    library = call.library_for(*arrays)
    return Array(broadcast_all(arrays, call.name), promotion.promoted(arrays[1:], library), library)


def _along(policy: Policy) -> Callable[[Arguments], Value]:
    """The shape stays, but the axis must be there."""

    def rule(call: Arguments) -> Value:
        array = call.array("x")
        if call.has("axis") and array.dims and not isinstance(call.get("axis"), Unknown):
            dims.located(array.dims, call.numbers("axis"), call.name)
        return Array(array.dims, policy(array.dtype, array.library), array.library)

    return rule


def _numeric(names: Names, _: Library) -> Names:
    return promotion.NUMERIC if names <= promotion.NUMERIC else dtypes.ALL


def _normalised(call: Arguments) -> Value:
    """A mask, a mean and a variance broadcast with it."""
    result = as_array(_along(promotion.floats_kept)(call))
    others = [call.array(name) for name in ("where", "mean", "variance") if call.has(name)]
    dtype = promotion.NUMERIC if call.has("mean") or call.has("variance") else result.dtype
    shape = broadcast_all([result, *others], call.name)
    return Array(shape, dtype, result.library)


def _astype(call: Arguments) -> Value:
    array = call.array("x")
    return Array(array.dims, call.dtype(dtypes.ALL, array.library), array.library)


def _unary(names: str, policy: Policy, homes: tuple[str, ...] = FUNCTIONS) -> Row:
    return Row(
        names,
        "x|a|val * dtype" if policy is promotion.inexact else "x|a|val",
        _of("x", policy),
        homes,
    )


def _binary(names: str, policy: Policy) -> Row:
    return Row(names, "x|x1|a y|x2|b", _of("x y", policy))


ROWS = having(
    _binary("add subtract multiply maximum minimum fmax fmin", promotion.kept),
    *having(
        _binary("floor_divide", promotion.counted),
        _binary("heaviside", promotion.floats_kept),
        _unary("sign", promotion.kept),
        _unary("floor ceil trunc rint", promotion.floats_kept),
        is_flat=True,
    ),
    _binary("mod remainder fmod power pow gcd lcm", promotion.counted),
    _binary("divide true_divide", promotion.divided),
    _binary(
        "arctan2 atan2 hypot logaddexp logaddexp2 copysign nextafter",
        promotion.floated,
    ),
    _binary("equal not_equal less less_equal greater greater_equal", promotion.boolean),
    _binary("logical_and logical_or logical_xor", promotion.boolean),
    Row("isclose", "x|a y|b rtol atol equal_nan", _of("x y", promotion.boolean)),
    Row("bitwise_and bitwise_or bitwise_xor", "x y", _bitwise),
    Row("left_shift right_shift bitwise_left_shift bitwise_right_shift", "x y", _shift),
    Row("invert bitwise_not bitwise_invert", "x", _bitwise),
    _unary("negative positive", promotion.kept),
    _unary("square reciprocal", promotion.counted),
    _unary("abs absolute real imag", promotion.real),
    _unary("conj conjugate", promotion.counted, BOTH),
    _unary("fabs", promotion.floats_kept),
    _unary("exp exp2 expm1 log log2 log10 log1p sqrt cbrt deg2rad rad2deg", promotion.inexact),
    _unary("sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh", promotion.inexact),
    _unary(
        "isnan isinf isfinite logical_not signbit isneginf isposinf isreal iscomplex",
        promotion.boolean,
    ),
    _unary("asin acos atan asinh acosh atanh arccosh degrees radians", promotion.inexact),
    _unary("sinc i0 spacing", promotion.floats_kept),
    _unary("bitwise_count", _numeric),
    _binary("float_power ldexp", _numeric),
    _unary("copy", promotion.kept, BOTH),
    _unary("block_until_ready", promotion.kept, (METHOD,)),
    _unary("rsqrt erf logistic", promotion.floats_kept, ("jax.lax",)),
    Row("round", "x|a decimals", _of("x", promotion.floats_kept), BOTH, is_flat=True),
    Row("around", "x|a decimals", _of("x", promotion.floats_kept), is_flat=True),
    Row("nan_to_num", "x copy nan posinf neginf", _of("x", promotion.kept)),
    Row("clip", "x|a|arr low|min|a_min high|max|a_max", _of("x low high", promotion.kept), BOTH),
    Row("where", "condition x y", _where, chooses=True),
    Row("astype", "x dtype", _astype, BOTH, is_lazy=True),
    _unary(
        "relu relu6 sigmoid silu swish softplus soft_sign log_sigmoid selu hard_tanh "
        "hard_sigmoid hard_silu hard_swish tanh",
        promotion.floats_kept,
        ACTIVATIONS,
    ),
    _unary("mish sparse_plus sparse_sigmoid log1mexp", promotion.floats_kept, ("jax.nn",)),
    _unary("identity", promotion.kept, ("jax.nn", "flax.nnx")),
    Row("squareplus", "x b", _of("x b", promotion.floats_kept), ("jax.nn",)),
    Row("gelu", "x approximate", _of("x", promotion.floats_kept), ACTIVATIONS),
    Row(
        "leaky_relu elu celu",
        "x a|alpha|negative_slope",
        _of("x a", promotion.floats_kept),
        ACTIVATIONS,
    ),
    Row("softmax log_softmax", "x axis where", _normalised, ACTIVATIONS),
    Row("softmax log_softmax", "x * axis", _normalised, ("jax.scipy.special",)),
    Row("standardize", "x axis mean variance epsilon where", _normalised, ACTIVATIONS),
    Row("flip", "x|m axis", _along(promotion.kept)),
    Row("roll", "x|a shift axis", _along(promotion.kept)),
    broadcasts=True,
)

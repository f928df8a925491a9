"""The samplers of `jax.random`."""

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.promotion import FLOAT64, INT64
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array, Value
from substrax._analysis.libraries.arrays.constructors import made, permutation
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.rows import Arguments, Row, Rule, as_array, broadcast_all, having
from substrax._spec.dtypes import Names

_RANDOM = ("jax.random",)


def _batch(call: Arguments, default: Dims = ()) -> Dims:
    return call.shape("shape") if call.has("shape") else default


def _drawn(default: Names, parameters: str = "") -> Rule:
    """With no shape, a draw has that of its parameters."""

    def rule(call: Arguments) -> Value:
        arrays = [as_array(call.get(name)) for name in parameters.split() if call.has(name)]
        shape = _batch(call, broadcast_all(arrays, call.name))
        for array in arrays if call.has("shape") else ():
            dims.fit_into(array.dims, shape, call.name)
        dtype = default.union(*(each.dtype & promotion.FLOAT for each in arrays))
        return made(call, shape, dtype if default is FLOAT64 and len(arrays) > 0 else default)

    return rule


def _stretched(parameters: str) -> Rule:
    """The parameters are applied to a draw of that shape, and may make it larger."""

    def rule(call: Arguments) -> Value:
        arrays = [as_array(call.get(name)) for name in parameters.split() if call.has(name)]
        shape = broadcast_all([Array(_batch(call)), *arrays], call.name)
        return Array(shape, promotion.FLOAT | promotion.COMPLEX, call.library)

    return rule


def _uniform(call: Arguments) -> Value:
    """Bounds with more axes than the draw give it theirs."""
    bounds = [as_array(call.get(name)) for name in ("minval", "maxval") if call.has(name)]
    known = [each for each in bounds if dims.rank(each.dims)]
    return made(call, broadcast_all([Array(_batch(call)), *known], call.name), FLOAT64)


def _categorical(call: Arguments) -> Value:
    shape, [axis] = dims.located(call.array("logits").dims, [call.number("axis", -1)], call.name)
    return made(call, _batch(call, shape[:axis] + shape[axis + 1 :]), INT64)


def _vectors(call: Arguments) -> Value:
    shape, _ = dims.located(call.array("alpha").dims, [-1], call.name)
    return made(call, dims.chained([*_batch(call, shape[:-1]), shape[-1]]), FLOAT64)


def _multivariate_normal(call: Arguments) -> Value:
    mean, _ = dims.located(call.array("mean").dims, [-1], call.name)
    cov, _ = dims.located(call.array("cov").dims, [-2], call.name)
    fix = "Give a square covariance with a row for each element of the mean"
    [count, _] = dims.same((mean[-1], mean[-1]), cov[-2:], call.name, fix)
    batch = _batch(call, dims.broadcast(mean[:-1], cov[:-2], call.name))
    return Array(dims.chained([*batch, count]), promotion.FLOAT | promotion.COMPLEX, call.library)


def _ball(call: Arguments) -> Value:
    return made(call, (*_batch(call), call.size("d")), FLOAT64)


def _orthogonal(call: Arguments) -> Value:
    columns = call.size("m" if call.has("m") else "n")
    return made(call, (*_batch(call), call.size("n"), columns), FLOAT64)


def _choice(call: Arguments) -> Value:
    array = call.array("a")
    if isinstance(call.get("a"), Size) or call.get("a") == values.INT or not array.dims:
        return Array(_batch(call), promotion.INTEGER, call.library)
    if dims.ends(array.dims) == ((), ()) or sizes.ZERO in _batch(call):
        raise Unsure
    shape, [axis] = dims.located(array.dims, [call.number("axis", 0)], call.name)
    return array.shaped((*shape[:axis], *_batch(call), *shape[axis + 1 :]))


def _floats(call: Arguments) -> Value:
    return Array(dtype=promotion.FLOAT | promotion.COMPLEX, library=call.library)


def _sampler(names: str, parameters: str, default: Names = FLOAT64) -> Row:
    firsts = " ".join(each.partition("|")[0] for each in parameters.split())
    return Row(names, f"key {parameters} shape dtype method", _drawn(default, firsts), _RANDOM)


ROWS = having(
    _sampler("normal exponential laplace logistic cauchy maxwell", ""),
    _sampler("rademacher", "", INT64),
    _sampler("gamma loggamma chisquare pareto rayleigh wald", "a|b|df|scale|mean"),
    _sampler("beta f binomial", "a|dfnum|n b|dfden|p"),
    _sampler("truncated_normal", "lower upper"),
    _sampler("triangular", "left mode right"),
    _sampler("poisson geometric", "lam|p", INT64),
    Row("gumbel", "key shape dtype mode", _drawn(FLOAT64), _RANDOM),
    Row("bits", "key shape dtype", _drawn(promotion.only("uint64")), _RANDOM),
    Row("uniform", "key shape dtype minval maxval", _uniform, _RANDOM),
    Row("randint", "key shape minval maxval dtype", _drawn(INT64, "minval maxval"), _RANDOM),
    Row("bernoulli", "key p shape mode", _drawn(promotion.BOOL, "p"), _RANDOM),
    Row("lognormal t generalized_normal", "key p|sigma|df shape dtype", _stretched("p"), _RANDOM),
    Row(
        "weibull_min",
        "key scale concentration shape dtype",
        _stretched("scale concentration"),
        _RANDOM,
    ),
    Row("double_sided_maxwell", "key loc scale shape dtype", _floats, _RANDOM),
    Row("multinomial", "key n p shape dtype unroll", _floats, _RANDOM),
    Row("categorical", "key logits axis shape replace mode", _categorical, _RANDOM),
    Row("dirichlet", "key alpha shape dtype", _vectors, _RANDOM),
    Row("multivariate_normal", "key mean cov shape dtype method", _multivariate_normal, _RANDOM),
    Row("ball", "key d p shape dtype", _ball, _RANDOM),
    Row("orthogonal", "key n shape dtype m", _orthogonal, _RANDOM),
    Row("choice", "key a shape replace p axis mode", _choice, _RANDOM),
    Row("permutation", "key x axis independent", permutation, _RANDOM),
    consumes=keys.draw,
)

"""The special functions and the densities of `jax.scipy`, and `jax.lax`'s work on each element."""

from substrax._analysis.libraries.arrays.signatures import broadcasting, checked, described
from substrax._analysis.libraries.rows import Row, having

_SPECIAL, _LAX = ("jax.scipy.special",), ("jax.lax",)


def _each(
    names: str, operands: str, homes: tuple[str, ...], dtype: str = "", more: str = ""
) -> Row:
    firsts = " ".join(each.partition("|")[0] for each in operands.split())
    return Row(names, f"{operands} {more}", broadcasting(firsts, dtype), homes)


def _density(families: str, names: str, parameters: str) -> Row:
    homes = tuple(f"jax.scipy.stats.{each}" for each in families.split())
    return _each(names, parameters, homes)


_PDF, _PMF, _TAILS = "pdf logpdf", "pmf logpmf", "pdf logpdf cdf logcdf sf logsf"

ROWS = having(
    _each(
        "dawsn digamma entr erf erfc erfcinv erfcx erfinv exp1 expi expit factorial gamma gammaln "
        "gammasgn i0 i0e i1 i1e log_ndtr loggamma logit ndtr ndtri ndtri_exp spence wofz",
        "x|y|n|p|z",
        _SPECIAL,
    ),
    _each("beta betaln gammainc gammaincc gammainccinv gammaincinv", "a b|x|y", _SPECIAL),
    _each("boxcox boxcox1p xlog1py xlogy zeta", "x y|lmbda|q", _SPECIAL),
    _each("comb expn iv jn kn polygamma yn", "n|N|v x|k|z", _SPECIAL),
    _each("kl_div rel_entr owens_t poch", "p|h|z q|a|m", _SPECIAL),
    _each("betainc hyp1f1", "a b x", _SPECIAL),
    _each("hyp2f1", "a b c x", _SPECIAL),
    _each("multigammaln", "a", _SPECIAL, more="d"),
    Row("fresnel sici", "x", checked("x: ... -> ..., ..."), _SPECIAL),
    Row("bernoulli", "n", checked("-> n+1"), _SPECIAL),
    Row("sph_harm_y", "n m theta phi diff_n n_max", checked("-> * :complex"), _SPECIAL),
    _density("norm cauchy", f"{_TAILS} ppf isf", "x|q loc scale"),
    _density("expon gumbel_l gumbel_r", f"{_TAILS} ppf", "x|q|p loc scale"),
    _density("laplace", f"{_PDF} cdf", "x loc scale"),
    _density("logistic", f"{_PDF} cdf sf ppf isf", "x loc scale"),
    _density("uniform", f"{_PDF} cdf ppf", "x|q loc scale"),
    _density("beta truncnorm", _TAILS, "x a b loc scale"),
    _density("chi2 gamma", _TAILS, "x a|df loc scale"),
    _density("pareto", f"{_TAILS} ppf", "x|q b loc scale"),
    _density("t", _PDF, "x df loc scale"),
    _density("gennorm", f"{_PDF} cdf", "x beta"),
    _density("vonmises wrapcauchy", _PDF, "x c|kappa"),
    _density("bernoulli geom", _PMF, "k p loc"),
    _density("bernoulli", "cdf ppf", "k|q p"),
    _density("binom nbinom", _PMF, "k n p loc"),
    _density("betabinom", _PMF, "k n a b loc"),
    _density("poisson", f"{_PMF} cdf", "k mu loc"),
    _density("poisson", "entropy", "mu loc"),
    Row(_PDF, "x alpha", described("x: k *x, alpha: n -> *x"), ("jax.scipy.stats.dirichlet",)),
    Row(_PMF, "x n p", checked("-> *"), ("jax.scipy.stats.multinomial",)),
    Row(
        _PDF,
        "x mean cov",
        described("x: ... n, mean: ... n, cov: ... n n -> ..."),
        ("jax.scipy.stats.multivariate_normal",),
    ),
    _each(
        "acos acosh acospi asin asinh asinpi atan atanh atanpi bessel_i0e bessel_i1e cbrt cos "
        "cosh cospi digamma erf_inv erfc exp exp2 exp2m1 expm1 lgamma log log1p log2 log2p1 "
        "sin sinh sinpi sqrt tan tanh tanpi conj real imag",
        "x",
        _LAX,
        more="accuracy",
    ),
    *having(
        _each("ceil floor", "x", _LAX, more="accuracy"),
        _each("round", "x", _LAX, "same", "rounding_method"),
        _each("sign", "x", _LAX, "same"),
        is_flat=True,
    ),
    _each("neg square bitwise_not clz population_count", "x", _LAX, "same"),
    _each("abs reciprocal one_minus_square", "x", _LAX, "number"),
    _each("integer_pow", "x", _LAX, "same", "y"),
    _each("reduce_precision", "operand", _LAX, "same", "exponent_bits mantissa_bits"),
    _each("is_finite", "x", _LAX, "bool"),
    _each("eq ne lt le gt ge", "x y", _LAX, "bool"),
    _each(
        "add sub mul mulhi div rem max min pow bitwise_and bitwise_or bitwise_xor shift_left "
        "shift_right_arithmetic shift_right_logical",
        "x y",
        _LAX,
        "number",
    ),
    _each("atan2 atan2pi complex nextafter zeta", "x|x1 y|x2|q", _LAX),
    _each("igamma igammac igamma_grad_a random_gamma_grad polygamma", "a|m x", _LAX),
    _each("betainc fma fmuladd", "a b c|x", _LAX, "number"),
    _each("clamp", "min x max", _LAX, "number"),
    broadcasts=True,
)

"""Decompositions, solvers and special matrices."""

from functools import reduce

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import Array, Items, Value
from substrax._analysis.libraries.arrays.signatures import (
    by_flag,
    by_presence,
    by_text,
    checked,
    described,
)
from substrax._analysis.libraries.rows import LINALG, Arguments, Row, Rule, as_array

_JAX, _SCIPY, _LAX = ("jax.numpy.linalg",), ("jax.scipy.linalg",), ("jax.lax.linalg",)
_QUIET = "overwrite_a check_finite"

_SQUARE = checked("a: ... n n -> ... n n")
_SYSTEMS = ("a: ... n n, b: n -> ... n", "a: n n, b: n k -> n k")
_SINGULAR = checked("a: ... m n -> ... m&n")
_SVD = by_flag(
    "compute_uv",
    by_flag(
        "full_matrices",
        checked("a: ... m n -> ... m m, ... m&n, ... n n"),
        checked("a: ... m n -> ... m m&n, ... m&n, ... m&n n"),
        default=True,
    ),
    _SINGULAR,
    default=True,
)
_THIN_QR = checked("a: ... m n -> ... m m&n, ... m&n n")
_FULL_QR = checked("a: ... m n -> ... m m, ... m n")
_EIGEN = described("a: ... n n -> ... n, ... n n")
_VALUES = described("a: ... n n -> ... n")
_PAIR = described("a: ... n n -> ... n n, ... n n")


def _solve(call: Arguments) -> Value:
    """With more axes, which of them are a batch depends on the function."""
    ranks = tuple(dims.rank(call.array(name).dims) for name in ("a", "b"))
    return (checked if ranks in ((2, 1), (2, 2)) else described)(*_SYSTEMS)(call)


def _with_factors(rule: Rule) -> Rule:
    """The first argument is a tuple, whose first item is the matrix."""

    def run(call: Arguments) -> Value:
        factors = values.fixed_items(call.get("a"))
        if not factors:
            raise Unsure
        call.given["a"] = factors[0]
        return rule(call)

    return run


def _cho_factor(call: Arguments) -> Value:
    return Items((_SQUARE(call), values.UNKNOWN))


def _eig(call: Arguments) -> Value:
    vectors = _SQUARE(call)
    return values.List(Items((checked("a: ... n n -> ... n")(call), vectors, vectors)))


def _iterative(call: Arguments) -> Value:
    if not isinstance(call.get("b"), values.Array):
        raise Unsure  # It may be any pytree.
    return Items((checked("b: ... -> ... :number")(call), values.UNKNOWN))


def _block_diagonal(call: Arguments) -> Value:
    shapes = [as_array(each).dims for each in call.rest]
    if not shapes or any(dims.rank(each) != 2 for each in shapes):
        return _ANY_MATRIX(call)
    sums = (reduce(sizes.add, map(dims.size, each)) for each in zip(*shapes, strict=True))
    return Array(tuple(sums), promotion.NUMERIC, call.library)


_ANY_MATRIX = checked("-> * ? ? :number")

ROWS = (
    Row("det", "a", checked("a: ... n n -> ... :number"), LINALG),
    Row("slogdet", "a method", checked("a: ... n n -> ..., ..."), LINALG),
    Row("eig", "a", _EIGEN, LINALG),
    Row("eigh", "a UPLO symmetrize_input", _EIGEN, LINALG),
    Row("eigvals eigvalsh", "a UPLO symmetrize_input", _VALUES, LINALG),
    Row("svd", "a full_matrices compute_uv", _SVD, LINALG + _SCIPY),
    Row("svdvals", "a|x", _SINGULAR, LINALG),
    Row("qr", "a mode", by_text("mode", {"reduced": _THIN_QR, "complete": _FULL_QR}), LINALG),
    Row("pinv", "a rtol|rcond", checked("a: ... m n -> ... n m"), LINALG),
    Row("matrix_power", "a n", checked("a: ... m m -> ... m m :number"), LINALG),
    Row("matrix_rank", "a|M rtol tol", described("a: ... m n -> ... :int"), _JAX),
    Row("cond", "a|x p", checked("a: ... m n -> ..."), _JAX),
    Row(
        "matrix_norm",
        "a|x * keepdims ord",
        by_flag("keepdims", checked("a: ... m n -> ... 1 1"), checked("a: ... m n -> ...")),
        LINALG,
    ),
    Row(
        "lstsq",
        "a b rcond",
        checked("a: m n, b: m -> n, *, :int, m&n", "a: m n, b: m k -> n k, *, :int, m&n"),
        _JAX,
    ),
    Row("cross", "a b", checked("a: ... 3, b: ... 3 -> ... 3 :number"), _JAX),
    Row("diagonal", "a", checked("a: ... m n -> ... m&n :same"), LINALG),
    Row("trace", "a * offset dtype", checked("a: ... m n -> ... :number"), LINALG),
    Row("outer", "a b", checked("a: m, b: n -> m n :number"), LINALG),
    Row("tensorinv", "a ind", checked("-> *"), _JAX),
    Row("tensorsolve", "a b axes", checked("-> *"), _JAX),
    Row("cholesky", f"a lower {_QUIET}", _SQUARE, _SCIPY),
    Row("inv", f"a {_QUIET}", _SQUARE, _SCIPY),
    Row("expm sqrtm", "a|A * upper_triangular max_squarings blocksize", _SQUARE, _SCIPY),
    Row("funm", "a|A func", described("a: n n -> n n"), _SCIPY),
    Row("det", f"a {_QUIET}", checked("a: ... n n -> ... :number"), _SCIPY),
    Row("cho_factor", f"a lower {_QUIET}", _cho_factor, _SCIPY),
    Row(
        "cho_solve lu_solve",
        "a|c_and_lower|lu_and_piv b * trans check_finite",
        _with_factors(_solve),
        _SCIPY,
    ),
    Row("solve solve_triangular", "a b * **", _solve, _SCIPY),
    Row(
        "solve_sylvester",
        "a|A b|B c|C * method tol",
        described("a: m m, b: n n, c: m n -> m n"),
        _SCIPY,
    ),
    Row("eigh", "a * lower eigvals_only", by_flag("eigvals_only", _VALUES, _EIGEN), _SCIPY),
    Row(
        "eigh_tridiagonal",
        "d e * eigvals_only",
        by_flag("eigvals_only", described("d: n -> n"), described("d: n -> n, n n")),
        _SCIPY,
    ),
    Row("expm_frechet", "a|A e|E", described("a: n n, e: n n -> n n, n n"), _SCIPY),
    Row("schur", "a output", _PAIR, _SCIPY),
    Row("rsf2csf", "a|T z|Z", _PAIR, _SCIPY),
    Row("hessenberg", "a calc_q", by_flag("calc_q", _PAIR, _SQUARE), _SCIPY),
    Row("lu", "a", described("a: m n -> m m, m m&n, m&n n"), _SCIPY),
    Row("lu_factor", f"a {_QUIET}", checked("a: ... m n -> ... m n, ... m&n :int"), _SCIPY),
    Row("polar", "a * method", described("a: m n -> m n, ? ?"), _SCIPY),
    Row(
        "qr",
        "a overwrite_a lwork mode",
        by_text("mode", {"full": _FULL_QR, "economic": _THIN_QR}),
        _SCIPY,
    ),
    Row("circulant fiedler", "c|a", described("c: ... n -> ... n n :number"), _SCIPY),
    Row("companion fiedler_companion", "a", described("a: n -> * :number"), _SCIPY),
    Row(
        "toeplitz hankel",
        "c r",
        by_presence("r", described("c: m, r: n -> m n :number"), described("c: n -> n n :number")),
        _SCIPY,
    ),
    Row("leslie", "f s", described("f: n, s: k -> n n :number"), _SCIPY),
    Row("convolution_matrix", "a n mode", described("a: m -> ? n :number"), _SCIPY),
    Row("dft hadamard hilbert invhilbert pascal invpascal", "n", checked("-> n n :number"), _SCIPY),
    Row("helmert", "n full", by_flag("full", checked("-> n n"), checked("-> n-1 n")), _SCIPY),
    Row("block_diag", "*", _block_diagonal, _SCIPY),
    Row(
        "cg bicgstab gmres",
        "A b x0 * tol atol maxiter M restart solve_method",
        _iterative,
        ("jax.scipy.sparse.linalg",),
    ),
    Row("cholesky", "a|x * symmetrize_input", _SQUARE, _LAX),
    Row("cholesky_update", "a|r_matrix w|w_vector", described("a: n n, w: n -> n n"), _LAX),
    Row("eigh", "a|x * lower symmetrize_input", described("a: ... n n -> ... n n, ... n"), _LAX),
    Row("eig", "a|x", _eig, _LAX),
    Row("hessenberg", "a", described("a: ... n n -> ... n n, ... n-1"), _LAX),
    Row("householder_product", "a taus", checked("a: ... m n -> ... m n"), _LAX),
    Row("lu", "a|x", checked("a: ... m n -> ... m n, ... m&n :int, ... m :int"), _LAX),
    Row(
        "lu_pivots_to_permutation",
        "a|pivots n|permutation_size",
        checked("a: ... k -> ... n :int"),
        _LAX,
    ),
    Row("ormqr", "a taus c * left transpose", described("c: ... m n -> ... m n"), _LAX),
    Row("qdwh", "a|x", described("a: m n -> m n, n n, :int, :bool"), _LAX),
    Row(
        "qr",
        "a|x * full_matrices",
        by_flag("full_matrices", _FULL_QR, _THIN_QR, default=True),
        _LAX,
    ),
    Row("schur", "a|x", _PAIR, _LAX),
    Row("svd", "a|x * full_matrices compute_uv", _SVD, _LAX),
    Row(
        "symmetric_product", "a|a_matrix c|c_matrix * **", described("c: ... m n -> ... m n"), _LAX
    ),
    Row("triangular_solve", "a b * **", checked("b: ... -> ..."), _LAX),
    Row("tridiagonal", "a", described("a: ... n n -> ... n n, ... n, ... n-1, ... n-1"), _LAX),
    Row("tridiagonal_solve", "dl d du b", checked("b: ... -> ..."), _LAX),
)

"""Searching, sets, polynomials, diagonals and the other functions that a formula describes."""

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import Array, Items, Value
from substrax._analysis.libraries.arrays.signatures import (
    broadcasting,
    by_presence,
    checked,
    described,
    lesser,
)
from substrax._analysis.libraries.rows import BOTH, FUNCTIONS, METHOD, Arguments, Row, always

_JNP = ("jax.numpy",)
_SAME = checked("a: ... -> ... :same")
_SIZED = "size fill_value"


def _indices(call: Arguments, length: dims.Dim) -> Array:
    library = call.array("a").library
    return Array((length,), promotion.INTEGER, library)


def nonzero(call: Arguments) -> Value:
    each = _indices(call, call.size("size") or sizes.measured("?", call.call.origin))
    rank = dims.rank(call.array("a").dims)
    return Items((each,) * rank) if rank else Items((VARIADIC,), each)


def _unravel_index(call: Arguments) -> Value:
    each = Array(call.array("indices").dims, promotion.INTEGER, call.library)
    rank = dims.rank(call.shape("shape"))
    return Items((VARIADIC,), each) if rank is None else Items((each,) * rank)


def _diag_indices(call: Arguments) -> Value:
    return Items((VARIADIC,), Array((call.size("n"),), promotion.INTEGER, call.library))


def _index_grid(call: Arguments) -> Value:
    shape = call.shape("dimensions")
    count = sizes.exactly(dims.known_rank(shape))
    return Array((count, *shape), call.dtype(promotion.INTEGER), call.library)


def _diagonal(call: Arguments) -> Value:
    array, axes = call.array("a"), [call.number("axis1", 0), call.number("axis2", 1)]
    shape, places = dims.located(array.dims, axes, call.name)
    rest = [dim for index, dim in enumerate(shape) if index not in places]
    if call.function == "trace":
        return Array(tuple(rest), library=array.library)
    is_main = call.get("offset", sizes.ZERO) == sizes.ZERO
    length = lesser(*(dims.size(shape[place]) for place in places)) if is_main else None
    return array.shaped([*rest, length])


def _diag(call: Arguments) -> Value:
    offset = sizes.number_of(call.get("k", sizes.ZERO))
    side = "?" if offset is None else f"#v+{abs(offset)}"
    if call.function == "diagflat" or dims.known_rank(call.array("v").dims) == 1:
        return checked(f"v: *v -> {side} {side} :same")(call)
    return described(f"v: m n -> {'m&n' if offset == 0 else '?'} :same")(call)


def _one_axis_changed(call: Arguments) -> Value:
    array = call.array("a")
    if not call.has("axis") and call.get("axis") == values.PYTHON_NONE:
        return Array((None,), library=array.library)
    if not array.dims:
        raise Unsure
    shape, [axis] = dims.located(array.dims, [call.number("axis")], call.name)
    return Array((*shape[:axis], None, *shape[axis + 1 :]), library=array.library)


def _same_rank(call: Arguments) -> Value:
    array = call.array("a")
    return array.shaped([VARIADIC if isinstance(e, dims.Variadic) else None for e in array.dims])


def _resized(call: Arguments) -> Value:
    return call.array("a").shaped(call.shape("new_shape"))


def _from_function(call: Arguments) -> Value:
    return Array(dims.chained([*call.shape("shape"), VARIADIC]), library=call.library)


ROWS = (
    Row("nonzero", f"a * {_SIZED}", nonzero, BOTH),
    Row("flatnonzero", f"a * {_SIZED}", checked("-> size :int")),
    Row("argwhere", f"a * {_SIZED}", checked("-> ? ? :int")),
    Row("unique unique_values", f"a|ar|x * {_SIZED}", checked("a: ... -> size :same")),
    Row("unique_counts", f"a * {_SIZED}", checked("a: ... -> size :same, size :int"), _JNP),
    Row("unique_inverse", f"a * {_SIZED}", checked("a: ... -> size :same, * :int"), _JNP),
    Row("unique_all", f"a * {_SIZED}", checked("-> size :any, size :int, * :int, size :int"), _JNP),
    Row(
        "union1d intersect1d setdiff1d setxor1d",
        f"a|ar1 b|ar2 * {_SIZED}",
        checked("-> size :any"),
        _JNP,
    ),
    Row("extract", f"condition arr * {_SIZED}", checked("-> ? :any")),
    Row("isin", "a|element test_elements * **", checked("a: ... -> ... :bool")),
    Row("searchsorted", "a v side sorter method", checked("v: ... -> ... :int"), BOTH),
    Row("digitize", "x bins right method", checked("x: ... -> ... :int")),
    Row("interp", "x xp fp left right period", checked("x: ... -> ..."), _JNP),
    Row("bincount", "x weights minlength length", described("x: n -> length :number"), _JNP),
    Row("histogram", "a * **", checked("-> ? :number, ? :number"), _JNP),
    Row("histogram_bin_edges", "a * **", checked("-> ? :number"), _JNP),
    Row("histogram2d", "x y * **", checked("-> ? ? :number, ? :number, ? :number"), _JNP),
    Row("lexsort", "keys axis", checked("-> * :int"), _JNP),
    Row("partition", "a kth axis", _SAME),
    Row("argpartition", "a kth axis", checked("a: ... -> ... :int"), BOTH),
    Row("sort_complex", "a", checked("a: ... -> ... :complex"), _JNP),
    Row("fliplr", "a|m", checked("a: m n ... -> m n ... :same")),
    Row("flipud", "a|m", checked("a: m ... -> m ... :same")),
    Row("rot90 rollaxis trim_zeros", "a|m|filt * **", _same_rank, _JNP),
    Row("unwrap", "a|p discont axis period", checked("a: ... -> ... :number"), _JNP),
    Row("put place put_along_axis fill_diagonal", "a|arr * **", _SAME, _JNP),
    Row("delete", "a|arr obj axis", _one_axis_changed),
    Row("insert", "a|arr obj values axis", _one_axis_changed),
    Row("compress", "condition a axis", _one_axis_changed),
    Row("packbits unpackbits", "a axis * count bitorder", _one_axis_changed),
    Row("resize", "a new_shape", _resized),
    Row("diagonal trace", "a offset axis1 axis2", _diagonal, BOTH),
    Row("diag diagflat", "v k", _diag),
    Row("diag_indices", "n ndim", _diag_indices),
    Row(
        "diag_indices_from ix_", "* **", always(Items((VARIADIC,), Array(dtype=promotion.INTEGER)))
    ),
    Row(
        "tril_indices triu_indices tril_indices_from triu_indices_from mask_indices",
        "* **",
        checked("-> ? :int, ? :int"),
    ),
    Row("indices", "dimensions dtype", _index_grid),
    Row("unravel_index", "indices shape", _unravel_index),
    Row("ravel_multi_index", "* **", checked("-> * :int"), _JNP),
    Row("allclose array_equal array_equiv", "* **", checked("-> :bool"), _JNP),
    Row("select choose", "* **", checked("-> * :any"), _JNP),
    Row("block", "arrays", checked("-> * :any"), _JNP),
    Row("piecewise", "a|x condlist funclist", checked("a: ... -> ... :any"), _JNP),
    Row("fromfunction", "function shape * dtype", _from_function, _JNP),
    Row("frombuffer fromstring", "data|buffer|string * **", checked("-> ? :any"), _JNP),
    Row("divmod", "x y", checked("x: ..., y: ... -> ... :number, ... :number")),
    Row("modf", "x", checked("x: ... -> ..., ...")),
    Row("frexp", "x", checked("x: ... -> ..., ... :int")),
    Row("angle", "x|z deg", broadcasting("x")),
    Row("ediff1d", "a|ary", checked("a: *a -> #a-1 :any")),
    Row("gradient", "a|f", described("a: n -> n")),
    Row(
        "kron",
        "a b",
        described("a: m, b: n -> m*n :number", "a: m p, b: n q -> m*n p*q :number"),
    ),
    Row("cross", "a b", described("a: ... 3, b: ... 3 -> ... 3 :number")),
    Row("matvec", "a b", checked("a: ... m n, b: ... n -> ... m :number")),
    Row("vecmat", "a b", checked("a: ... n, b: ... n m -> ... m :number")),
    Row(
        "vecdot",
        "a b",
        checked("a: ... n, b: ... n -> ... :number"),
        (*FUNCTIONS, "jax.numpy.linalg"),
    ),
    Row("cov corrcoef", "a|m|x * **", checked("-> *"), _JNP),
    Row(
        "vander",
        "x N increasing",
        by_presence("N", checked("x: n -> n N :number"), checked("x: n -> n n :number")),
    ),
    Row("polyval", "p x * unroll", described("p: n, x: ... -> ..."), _JNP),
    Row("polyadd polysub", "a|a1 b|a2", described("a: m, b: n -> m|n :number"), _JNP),
    Row("polymul", "a|a1 b|a2", described("a: m, b: n -> m+n-1"), _JNP),
    Row("polydiv", "a|u b|v", described("a: m, b: n -> ?, ?"), _JNP),
    Row("polyder polyint roots", "p * **", described("p: n -> ?"), _JNP),
    Row("poly", "a|seq_of_zeros", described("a: n -> n+1", "a: n n -> n+1"), _JNP),
    Row("polyfit", "x y deg", described("y: n *y -> deg+1 *y"), _JNP),
    Row("polynomial", "x coeffs", checked("-> * :number"), ("jax.lax",)),
    Row("vq", "obs code_book", described("obs: n k -> n :int, n"), ("jax.scipy.cluster.vq",)),
    Row(
        "rankdata",
        "a method * axis",
        by_presence("axis", checked("a: ... -> ... :number"), checked("a: *a -> #a :number")),
        ("jax.scipy.stats",),
    ),
    Row("sem", "a * **", checked("-> *"), ("jax.scipy.stats",)),
    Row("mode", "a * **", checked("-> * :number, * :number"), ("jax.scipy.stats",)),
    Row("view", "a dtype", described("a: ... n -> ... ? :any"), (METHOD,), is_lazy=True),
)

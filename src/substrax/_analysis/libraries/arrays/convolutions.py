"""`jax.lax`'s convolutions, and its reduction over a window."""

from collections.abc import Sequence

from substrax._analysis.domain import comparing, dims, joins, learning, promotion, sizes, values
from substrax._analysis.domain.dims import Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import INT, Array, Constant, Value
from substrax._analysis.libraries import windows
from substrax._analysis.libraries.arrays.measuring import of_rank
from substrax._analysis.libraries.rows import Arguments, Row

_LAX = ("jax.lax",)
_SPATIAL = "0123456789"


def _layouts(call: Arguments) -> Sequence[str]:
    """Those of the input, the kernel and the result."""
    if call.has("dimension_numbers"):
        given = [
            values.text_of(e) or "" for e in values.fixed_items(call.get("dimension_numbers")) or ()
        ]
        letters = [sorted(each) for each in given]
        if len(given) != 3 or letters[0] != letters[2]:
            raise Unsure
        if letters[1] != sorted(given[0].replace("N", "O").replace("C", "I")):
            raise Unsure
        if not {"N", "C"} <= set(given[0]) or len(set(given[1])) < len(given[1]):
            raise Unsure
        return given
    strides = values.fixed_items(call.get("window_strides"))
    if not strides:
        raise Unsure
    spatial = _SPATIAL[: len(strides)]
    if call.function == "conv_transpose":
        return f"N{spatial}C", f"{spatial}IO", f"N{spatial}C"
    return f"NC{spatial}", f"OI{spatial}", f"NC{spatial}"


def _axes(call: Arguments, name: str, layout: str) -> dict[str, Dim]:
    shape = of_rank(call, name, len(layout), f"{len(layout) - 2} spatial axes and 2 others")
    return dict(zip(layout, shape, strict=True))


def _slid(call: Arguments, lengths: Dims, extents: Sequence[Value], padding: Value) -> Dims:
    options = {
        "padding": padding,
        "strides": call.get("window_strides"),
        "kernel_dilation": call.get("rhs_dilation"),
        "input_dilation": call.get("lhs_dilation"),
    }
    if not extents:
        return ()
    return windows.moved(lengths, windows.windows_of(tuple(extents), options), windows.slid)


def _check_features(call: Arguments, given: Dim, per_group: Dim) -> None:
    needed = sizes.product_of([per_group, call.size("feature_group_count", sizes.ONE)])
    if comparing.differ(dims.size(given), needed):
        shapes = [show(call.array(name).dims) for name in ("lhs", "rhs")]
        problem = f"{call.name} gets {given} channels in {shapes[0]} for the kernel {shapes[1]}"
        fix = f"The kernel takes {needed}. Check the layout in dimension_numbers"
        raise Mismatch(problem, fix, dims.size(given), needed)
    learning.require_equal(call.state, dims.size(given), needed)


def _convolution(call: Arguments) -> Value:
    first, second, result = _layouts(call)
    image, kernel = _axes(call, "lhs", first), _axes(call, "rhs", second)
    if call.flag("transpose_kernel"):
        kernel["I"], kernel["O"] = kernel["O"], kernel["I"]
    _check_features(call, image["C"], kernel["I"])
    spatial = [letter for letter in second if letter not in "IO"]
    lengths: Dims = (None,) * len(spatial)
    if call.function != "conv_transpose":
        extents = [kernel[letter] or INT for letter in spatial]
        lengths = _slid(call, tuple(image[e] for e in spatial), extents, call.get("padding"))
    batch = sizes.divide(dims.size(image["N"]), call.size("batch_group_count", sizes.ONE))
    axes = {"N": batch, "C": kernel["O"], **dict(zip(spatial, lengths, strict=True))}
    return Array(tuple(axes[letter] for letter in result), promotion.NUMERIC, call.library)


def _same_rank(call: Arguments) -> Value:
    return Array((None,) * dims.known_rank(call.array("lhs").dims), promotion.NUMERIC, call.library)


def _reduce_window(call: Arguments) -> Value:
    extents = values.fixed_items(call.get("window_dimensions"))
    # It may be a tree of arrays.
    if extents is None or not isinstance(joins.present(call.get("operand")), Array):
        raise Unsure
    shape = of_rank(call, "operand", len(extents), f"a window of {len(extents)} sizes")
    slid = _slid(call, shape, extents, call.get("padding", Constant("VALID")))
    return Array(slid, promotion.NUMERIC, call.library)


_START = "lhs rhs window_strides padding"
_TYPE = "precision preferred_element_type"

ROWS = (
    Row("conv", f"{_START} {_TYPE}", _convolution, _LAX),
    Row(
        "conv_with_general_padding",
        f"{_START} lhs_dilation rhs_dilation {_TYPE}",
        _convolution,
        _LAX,
    ),
    Row(
        "conv_general_dilated",
        f"{_START} lhs_dilation rhs_dilation dimension_numbers feature_group_count "
        f"batch_group_count {_TYPE}",
        _convolution,
        _LAX,
    ),
    Row(
        "conv_transpose",
        "lhs rhs window_strides|strides padding rhs_dilation dimension_numbers "
        f"transpose_kernel {_TYPE}",
        _convolution,
        _LAX,
    ),
    Row("conv_general_dilated_local conv_general_dilated_patches", "lhs * **", _same_rank, _LAX),
    Row(
        "reduce_window",
        "operand init_value computation window_dimensions window_strides padding "
        "lhs_dilation|base_dilation rhs_dilation|window_dilation",
        _reduce_window,
        _LAX,
    ),
)

"""Convolution and pooling as both of Flax's module systems do them, with the features last."""

from collections.abc import Mapping

from substrax._analysis.domain import dims, promotion, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array, Constant, Object, Value
from substrax._analysis.libraries import layers, windows
from substrax._analysis.libraries.rows import Arguments, Row

WINDOW_OPTIONS = "kernel_size strides padding input_dilation kernel_dilation"
SAME = Constant("SAME")


def _windows(
    extents: tuple[Value, ...], options: Mapping[str, Value], user: str
) -> list[windows.Window]:
    for name in WINDOW_OPTIONS.split()[1:]:
        given = values.fixed_items(options.get(name))
        if given and len(given) != len(extents):
            problem = f"{user} has a {len(extents)}D window, and {len(given)}D {name}"
            raise Mismatch(problem, "Give one entry for each axis of the window")
    return windows.windows_of(extents, options)


def convolved(
    layer: Object, call: Arguments, inputs: Size | None, outputs: Dim, move: windows.Move
) -> Dims:
    extents = windows.extents_of(layers.slot(layer, "kernel_size"))
    shape = layers.takes(call, "inputs", inputs, len(extents or ()) + 1)
    if extents is None:
        rank = dims.rank(shape)
        return (*([None] * (rank - 1) if rank else [VARIADIC]), outputs)
    return (*windows.moved(shape[:-1], _windows(extents, layer.slots, call.name), move), outputs)


def _pool(call: Arguments) -> Value:
    x, extents = call.array("inputs"), windows.extents_of(call.get("window_shape"))
    if extents is None:
        raise Unsure
    shape = layers.at_least(call, x.dims, len(extents) + 1)
    options = layers.kept(call, "strides padding", padding=Constant("VALID"))
    lengths = windows.moved(shape[:-1], _windows(extents, options, call.name), windows.slid)
    return Array((*lengths, shape[-1]), promotion.divided(x.dtype, x.library) | x.dtype, x.library)


ROWS = (
    Row(
        "avg_pool max_pool min_pool",
        "inputs window_shape strides padding count_include_pad",
        _pool,
        ("flax.nnx", "flax.linen"),
    ),
)

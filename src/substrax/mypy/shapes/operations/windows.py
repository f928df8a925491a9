"""Convolutions and pooling, which slide a window over the axes before the features."""

from collections.abc import Callable
from typing import NamedTuple

from substrax.mypy.shapes import comparing, dims, promotion, sizes, values
from substrax.mypy.shapes.clash import Unsure
from substrax.mypy.shapes.dims import GAP, Dims, show
from substrax.mypy.shapes.operations.arguments import Arguments, Row
from substrax.mypy.shapes.operations.layers import DTYPE_OPTIONS, NNX, Layer
from substrax.mypy.shapes.sizes import Size
from substrax.mypy.shapes.values import NONE, Constant, Value

_KEEP_THE_LENGTH = ("SAME", "CIRCULAR", "REFLECT", "CAUSAL")


class _Window(NamedTuple):
    """Along one axis. `padding` is a mode, or the sum of both sides."""

    reach: int | None
    stride: int | None
    padding: str | int | None


def _per_axis(value: Value, count: int) -> list[int | None]:
    items = values.fixed_items(value)
    if items is None:
        return [1 if value == NONE else sizes.number_of(value)] * count
    return [sizes.number_of(each) for each in items] if len(items) == count else [None] * count


def _paddings(value: Value, count: int) -> list[str | int | None]:
    def both_sides(entry: Value) -> int | None:
        before, after = _per_axis(entry, 2) if entry != NONE else (None, None)
        return None if before is None or after is None else before + after

    entries = values.fixed_items(value)
    if entries is None:
        return [values.text_of(value) or both_sides(value)] * count
    return [both_sides(each) for each in entries] if len(entries) == count else [None] * count


def _windows(call: Arguments, kernel: Value, default_padding: str) -> list[_Window] | None:
    """None if not even the number of axes is known."""
    extents = (kernel,) if isinstance(kernel, Size) else values.fixed_items(kernel)
    if not extents:
        return None
    count = len(extents)
    undilated = _per_axis(call.get("input_dilation"), count) == [1] * count
    return [
        _Window(extent and dilation and (extent - 1) * dilation + 1, stride, padding)
        for extent, dilation, stride, padding in zip(
            map(sizes.number_of, extents),
            _per_axis(call.get("kernel_dilation"), count),
            _per_axis(call.get("strides") if undilated else None, count),
            _paddings(call.get("padding", Constant(default_padding)), count),
            strict=True,
        )
    ]


def _slid(length: Size | None, window: _Window) -> Size | None:
    reach, stride, padding = window
    if padding in _KEEP_THE_LENGTH:
        reach, padding = 1, 0
    padding = 0 if padding == "VALID" else padding
    if not stride or not reach or not isinstance(padding, int):
        return None
    room = sizes.add(length, sizes.exactly(padding - reach + stride))
    if room is None or (room.symbols and stride > 1):
        return None
    result = sizes.floor_divide(room, sizes.exactly(stride))
    return sizes.ZERO if (sizes.number_of(result) or 0) < 0 else result


def _spread(length: Size | None, window: _Window) -> Size | None:
    reach, stride, padding = window
    if not stride or not reach or padding not in ("SAME", "VALID"):
        return None
    extra = max(reach - stride, 0) if padding == "VALID" else 0
    return sizes.add(sizes.multiply(length, sizes.exactly(stride)), sizes.exactly(extra))


type _Move = Callable[[Size | None, _Window], Size | None]


def _moved(shape: Dims, windows: list[_Window], move: _Move) -> Dims:
    """All but the last axis of the result."""
    batch, lengths = shape[: -len(windows) - 1], shape[-len(windows) - 1 : -1]
    return (*batch, *(move(dims.size(n), w) for n, w in zip(lengths, windows, strict=True)))


def _convolution(move: _Move) -> Callable[[Arguments], Value]:
    def rule(made: Arguments) -> Value:
        layer = Layer(made, "in_features", "out_features")
        inputs, outputs = layer.widths
        comparing.note_layer(inputs, outputs)
        windows = _windows(made, made.get("kernel_size"), "SAME")

        def apply(call: Arguments) -> Value:
            x = call.array("inputs")
            shape = layer.takes(x.dims, inputs, len(windows or ()) + 1)
            if windows is None:
                rank = dims.rank(shape)
                return layer.result((*([None] * (rank - 1) if rank else [GAP]), outputs), x)
            return layer.result((*_moved(shape, windows, move), outputs), x)

        return layer.called("inputs", apply, inputs, in_features=inputs, out_features=outputs)

    return rule


def _pool(call: Arguments) -> Value:
    x, windows = call.array("inputs"), _windows(call, call.get("window_shape"), "VALID")
    if windows is None:
        raise Unsure
    shape = dims.exposed(x.dims, 0, len(windows) + 1)
    if len(shape) <= len(windows):
        problem = f"{call.name} needs {len(windows) + 1} or more axes, and gets {show(shape)}"
        raise dims.wrong_rank(problem, "Keep the features in a last axis of their own", shape)
    result = x.shaped((*_moved(shape, windows, _slid), shape[-1]))
    result.dtype = promotion.divided(x.dtype, x.library) | x.dtype
    return result


_CONV = "in_features out_features kernel_size strides * padding input_dilation kernel_dilation"

ROWS = (
    Row("Conv", f"{_CONV} {DTYPE_OPTIONS}", _convolution(_slid), NNX),
    Row("ConvTranspose", f"{_CONV} {DTYPE_OPTIONS}", _convolution(_spread), NNX),
    Row(
        "avg_pool max_pool min_pool",
        "inputs window_shape strides padding count_include_pad",
        _pool,
        (*NNX, "flax.linen"),
    ),
)

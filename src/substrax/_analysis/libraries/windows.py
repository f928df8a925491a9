"""The lengths that a sliding window leaves, in a convolution or in pooling."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from substrax._analysis.domain import dims, sizes, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import PYTHON_NONE, Value

_KEEP_THE_LENGTH = ("SAME", "SAME_LOWER", "CIRCULAR", "REFLECT", "CAUSAL")


class Window(NamedTuple):
    """Along one axis. `padding` is a mode, or the sum of both sides."""

    reach: int | None
    stride: int | None
    padding: str | int | None


type Move = Callable[[Size | None, Window], Size | None]


def per_axis(value: Value, count: int) -> list[int | None]:
    items = values.fixed_items(value)
    if items is None:
        return [1 if value == PYTHON_NONE else sizes.number_of(value)] * count
    return [sizes.number_of(each) for each in items] if len(items) == count else [None] * count


def _paddings(value: Value, count: int) -> list[str | int | None]:
    def both_sides(entry: Value) -> int | None:
        before, after = per_axis(entry, 2) if entry != PYTHON_NONE else (None, None)
        return None if before is None or after is None else before + after

    entries = values.fixed_items(value)
    if entries is None:
        return [(values.text_of(value) or "").upper() or both_sides(value)] * count
    return [both_sides(each) for each in entries] if len(entries) == count else [None] * count


def extents_of(kernel: Value) -> tuple[Value, ...] | None:
    """None if not even the number of axes is known."""
    return (kernel,) if isinstance(kernel, Size) else values.fixed_items(kernel) or None


def windows_of(extents: tuple[Value, ...], options: Mapping[str, Value]) -> list[Window]:
    """`options` has `padding`, and may have `strides`, `kernel_dilation` and `input_dilation`."""
    count = len(extents)
    strides, dilations, spread = (
        per_axis(options.get(name, PYTHON_NONE), count)
        for name in ("strides", "kernel_dilation", "input_dilation")
    )
    return [
        Window(extent and dilation and (extent - 1) * dilation + 1, stride, padding)
        for extent, dilation, stride, padding in zip(
            map(sizes.number_of, extents),
            dilations,
            strides if spread == [1] * count else [None] * count,
            _paddings(options["padding"], count),
            strict=True,
        )
    ]


def slid(length: Size | None, window: Window) -> Size | None:
    reach, stride, padding = window
    if padding in _KEEP_THE_LENGTH:
        reach, padding = 1, 0
    padding = 0 if padding == "VALID" else padding
    if not stride or not reach or not isinstance(padding, int):
        return None
    room = sizes.add(length, sizes.exactly(padding - reach + stride))
    result = sizes.floor_divide(room, sizes.exactly(stride))
    return sizes.ZERO if (sizes.number_of(result) or 0) < 0 else result


def spread(length: Size | None, window: Window) -> Size | None:
    reach, stride, padding = window
    if not stride or not reach:
        return None
    extras = {"SAME": 0, "CIRCULAR": 0, "VALID": max(reach - stride, 0)}
    extra = padding - reach - stride + 2 if isinstance(padding, int) else extras.get(padding or "")
    return None if extra is None else stretched(length, stride, extra)


def stretched(length: Size | None, stride: int, extra: int) -> Size | None:
    result = sizes.add(sizes.multiply(length, sizes.exactly(stride)), sizes.exactly(extra))
    return sizes.ZERO if (sizes.number_of(result) or 0) < 0 else result


def moved(lengths: Dims, windows: list[Window], move: Move) -> Dims:
    """The last axes of `lengths` are those under the windows."""
    batch, spatial = lengths[: -len(windows)], dims.resolved(lengths[-len(windows) :])
    return (*batch, *(move(dims.size(n), w) for n, w in zip(spatial, windows, strict=True)))

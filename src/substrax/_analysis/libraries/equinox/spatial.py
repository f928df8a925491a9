"""Convolution and pooling as Equinox does them, with the channels first."""

from collections.abc import Callable, Iterator

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import ONE, ZERO, Size
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Object, Value
from substrax._analysis.libraries import layers, windows
from substrax._analysis.libraries.classes import Method, rows_of
from substrax._analysis.libraries.equinox import examples
from substrax._analysis.libraries.equinox.examples import NN, example, layer_class, weight
from substrax._analysis.libraries.layers import Apply, Attributes, size_of, slot, width
from substrax._analysis.libraries.rows import Arguments, Row, as_shape
from substrax._analysis.libraries.windows import Window

type Build = Callable[[Arguments, int], Attributes]

_MOST_AXES = 8


def _for_each_axis(made: Arguments, name: str, count: int, default: Value = UNKNOWN) -> Items:
    value = made.get(name, default)
    items = values.fixed_items(value)
    if items is not None and len(items) != count:
        problem = f"{made.call.origin.what} is given {len(items)} sizes as {name}"
        raise Mismatch(problem, f"Give one for each of its {count} spatial axes, or one number")
    return Items(items or (value if isinstance(value, Size) else UNKNOWN,) * count)


def _padding(made: Arguments, count: int) -> Value:
    if mode := values.text_of(made.get("padding")):
        return values.Constant(mode.upper())
    if not isinstance(given := made.get("padding", ZERO), Size) and not values.items_of(given):
        return UNKNOWN
    each = _for_each_axis(made, "padding", count, ZERO).items
    return Items(tuple(Items((e, e)) if isinstance(e, Size) else e for e in each))


def _new_window(made: Arguments, count: int) -> Attributes:
    return {
        "num_spatial_dims": sizes.exactly(count),
        "kernel_size": _for_each_axis(made, "kernel_size", count),
        "stride": _for_each_axis(made, "stride", count, ONE),
        "padding": _padding(made, count),
    }


def _new_convolution(made: Arguments, count: int) -> Attributes:
    inputs, outputs = width(made, "in_channels"), width(made, "out_channels")
    groups, known = made.size("groups", ONE), _new_window(made, count)
    for each in (inputs, outputs):
        layers.require_multiple(made.call.origin.what, each, groups, "channels groups")
    extents = map(dims.size, _for_each_axis(made, "kernel_size", count).items)
    return known | {
        **layers.sized(in_channels=inputs, out_channels=outputs, groups=groups),
        "dilation": _for_each_axis(made, "dilation", count, ONE),
        "weight": weight(made, outputs, sizes.floor_divide(inputs, groups), *extents),
        "bias": layers.optional(made, "use_bias", weight(made, outputs, *[ONE] * count)),
    }


def _new_transposed(made: Arguments, count: int) -> Attributes:
    extra = _for_each_axis(made, "output_padding", count, ZERO)
    return _new_convolution(made, count) | {"output_padding": extra}


def _count(layer: Object) -> int:
    count = sizes.number_of(slot(layer, "num_spatial_dims"))
    if count is None:
        raise Unsure
    return count


def _windows(layer: Object, extents: Dims, dilation: Value) -> list[Window]:
    options = {"strides": slot(layer, "stride"), "padding": slot(layer, "padding")}
    return windows.windows_of(
        layers.as_tuple(extents).items, options | {"kernel_dilation": dilation}
    )


def _lengths(call: Arguments, channels: Size | None, count: int) -> list[Size | None]:
    shape = example(call, "x", (channels, *[None] * count))
    return [dims.size(each) for each in dims.resolved(shape[1:])]


def _convolved(layer: Object, call: Arguments, is_transposed: bool) -> Value:
    count = _count(layer)
    outputs, per_group, *extents = examples.axes_of(layer, "weight", count + 2)
    groups = size_of(layer, "groups")
    channels = size_of(layer, "in_channels") if groups != ONE else dims.size(per_group)
    lengths = _lengths(call, channels, count)
    moves = _windows(layer, tuple(extents), slot(layer, "dilation"))
    if is_transposed:
        extras = windows.per_axis(slot(layer, "output_padding"), count)
        result = [*map(_spread, lengths, moves, extras)]
    else:
        result = [*map(windows.slid, lengths, moves)]
    return examples.output(layer, "weight", (outputs, *result), call.array("x"))


def _spread(length: Size | None, window: Window, extra: int | None) -> Size | None:
    reach, stride, padding = window
    if not stride or not reach or extra is None or padding is None:
        return None
    if padding in ("SAME", "SAME_LOWER"):
        return windows.stretched(length, stride, -extra)
    cut = padding if isinstance(padding, int) else 0
    return windows.stretched(length, stride, reach - stride - cut + extra)


def _convolution(layer: Object, call: Arguments) -> Value:
    return _convolved(layer, call, is_transposed=False)


def _transposed(layer: Object, call: Arguments) -> Value:
    return _convolved(layer, call, is_transposed=True)


def _new_pool(made: Arguments, count: int) -> Attributes:
    return _new_window(made, count) | layers.kept(made, "use_ceil", use_ceil=values.FALSE)


def _rounded(window: Window, is_up: bool | None) -> Window:
    reach, stride, padding = window
    if is_up is None or not stride or not isinstance(padding, int):
        return Window(reach, None, None)
    return Window(reach, stride, padding + stride - 1 if is_up else padding)


def _pooled(call: Arguments, count: int, lengths: Callable[[list[Size | None]], Dims]) -> Value:
    shape = example(call, "x", (None,) * (count + 1))
    result = lengths([dims.size(each) for each in dims.resolved(shape[1:])])
    return Array((shape[0], *result), promotion.NUMERIC, Library.JAX)


def _pool(layer: Object, call: Arguments) -> Value:
    count, is_up = _count(layer), values.truth(slot(layer, "use_ceil"))
    extents = dims.merged((None,) * count, as_shape(slot(layer, "kernel_size")))
    moves = [_rounded(each, is_up) for each in _windows(layer, extents, ONE)]
    return _pooled(call, count, lambda lengths: tuple(map(windows.slid, lengths, moves)))


def _new_adaptive(made: Arguments, count: int) -> Attributes:
    return {"target_shape": _for_each_axis(made, "target_shape", count)}


def _adaptive(layer: Object, call: Arguments) -> Value:
    target = values.fixed_items(slot(layer, "target_shape"))
    if target is None:
        raise Unsure
    return _pooled(call, len(target), lambda _: tuple(map(dims.size, target)))


def _with_axes(build: Build, count: int | None) -> Callable[[Arguments], Attributes]:
    def attributes(made: Arguments) -> Attributes:
        known = count or sizes.number_of(made.get("num_spatial_dims"))
        if not known or not 0 < known <= _MOST_AXES:
            return {}
        return build(made, known)

    return attributes


def _family(names: str, general: str, fixed: str, build: Build, rule: Apply) -> Iterator[Row]:
    """The base class, which takes `general`, and those for 1, 2 and 3 axes, which take `fixed`."""
    base, *kinds = names.split()
    label, fields = (_CHANNELS, "weight bias") if _CHANNELS in fixed else ("", "")
    call = Method("x", rule)
    yield examples.base_row(
        layer_class(base, general, _with_axes(build, None), call, label, fields)
    )
    for kind in kinds:
        for count in (1, 2, 3):
            cls = layer_class(
                f"{kind}{count}d", fixed, _with_axes(build, count), call, label, fields
            )
            yield from rows_of(NN, cls)


_CHANNELS = "in_channels out_channels"
_START, _END = f"{_CHANNELS} kernel_size stride", "dilation groups use_bias padding_mode dtype"
_POOL = "kernel_size stride padding use_ceil"

ROWS = (
    *_family(
        "Conv Conv",
        f"num_spatial_dims {_START} padding {_END}",
        f"{_START} padding {_END}",
        _new_convolution,
        _convolution,
    ),
    *_family(
        "ConvTranspose ConvTranspose",
        f"num_spatial_dims {_START} padding output_padding {_END}",
        f"{_START} output_padding padding {_END}",
        _new_transposed,
        _transposed,
    ),
    *_family(
        "Pool AvgPool MaxPool", f"init operation num_spatial_dims {_POOL}", _POOL, _new_pool, _pool
    ),
    *_family(
        "AdaptivePool AdaptiveAvgPool AdaptiveMaxPool",
        "target_shape num_spatial_dims operation",
        "target_shape",
        _new_adaptive,
        _adaptive,
    ),
)

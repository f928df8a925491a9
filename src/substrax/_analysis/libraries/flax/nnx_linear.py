"""The layers of Flax NNX that multiply by a kernel."""

from substrax._analysis.domain import dims, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Items, Object, Value
from substrax._analysis.libraries import layers, windows
from substrax._analysis.libraries.arrays import einsum
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax import pooling
from substrax._analysis.libraries.flax.nnx_state import NNX, draw_weights, parameter
from substrax._analysis.libraries.layers import (
    OPTIONS,
    Apply,
    Attributes,
    axis_of,
    layer_class,
    size_of,
    slot,
    takes,
    width,
)
from substrax._analysis.libraries.rows import Arguments, Row, as_array, as_shape, computed, numbers

_LAST = sizes.exactly(-1)


def _weights(made: Arguments, kernel: Dims, bias: Dims) -> Attributes:
    if "kernel_init" not in made.call.keywords:
        draw_weights(made)
    biased = layers.optional(made, "use_bias", parameter(made, layers.weight(made, *bias), "bias"))
    weights = {"kernel": parameter(made, layers.weight(made, *kernel), "kernel"), "bias": biased}
    return weights | layers.computing_dtype(made)


def _widths(made: Arguments) -> tuple[Size | None, Size | None]:
    inputs, outputs = width(made, "in_features"), width(made, "out_features")
    return inputs, outputs


def _dense(made: Arguments, inputs: Size | None, outputs: Size | None) -> Attributes:
    known = layers.sized(in_features=inputs, out_features=outputs)
    return known | _weights(made, (inputs, outputs), (outputs,))


def _new_linear(made: Arguments) -> Attributes:
    return _dense(made, *_widths(made)) | layers.kept(made, "use_bias", use_bias=values.TRUE)


def _linear(layer: Object, call: Arguments) -> Value:
    shape = takes(call, "inputs", axis_of(layer, "kernel", 0))
    result = (*shape[:-1], axis_of(layer, "kernel", -1))
    return layers.output(slot(layer, "kernel"), result, call.array("inputs"))


def inner_linear(made: Arguments, inputs: Size | None, outputs: Size | None, bias: bool) -> Object:
    """One that another layer holds."""
    known = _dense(made, inputs, outputs)
    return Object(LINEAR, made.call.origin, known if bias else known | {"bias": PYTHON_NONE})


def _general(made: Arguments, inputs: Dims, outputs: Dims, axis: Value) -> Attributes:
    return {
        "in_features": layers.as_tuple(inputs),
        "out_features": layers.as_tuple(outputs),
        "axis": Items((axis,)) if isinstance(axis, Size) else axis,
        **_weights(made, (*inputs, *outputs), outputs),
    }


def inner_general(made: Arguments, inputs: Dims, outputs: Dims) -> Object:
    """One that another layer holds, and that takes the last axes."""
    axes = Items(tuple(map(sizes.exactly, range(-len(inputs), 0))))
    return Object(LINEAR_GENERAL, made.call.origin, _general(made, inputs, outputs, axes))


def _new_general(made: Arguments) -> Attributes:
    if made.has("batch_axis"):
        return {"_others": UNKNOWN}
    inputs, axis = layers.widths(made, "in_features"), made.get("axis", _LAST)
    count = dims.rank(as_shape(axis))
    if count is not None and dims.ranks_differ(inputs, (None,) * count):
        problem = f"{made.name} is given {count} axes for the features {show(inputs)}"
        raise Mismatch(problem, "Give an axis for each size in in_features")
    inputs = inputs if count is None else dims.merged(inputs, (None,) * count)
    return _general(made, inputs, layers.widths(made, "out_features"), axis)


def _is_replaced(layer: Object) -> bool:
    """Its kernel may no longer have the sizes that it was made with."""
    return as_array(slot(layer, "kernel")).dims == dims.UNKNOWN


def _linear_general(layer: Object, call: Arguments) -> Value:
    x, features = call.array("inputs"), as_shape(slot(layer, "in_features"))
    shape, places = dims.located(x.dims, numbers(slot(layer, "axis")), call.name)
    if dims.rank(features) != len(set(places)) or _is_replaced(layer):
        raise Unsure
    contracted = dict(zip(sorted(places), features, strict=False))
    blank = (VARIADIC if isinstance(dim, dims.Variadic) else None for dim in shape)
    wanted = tuple(contracted.get(place, dim) for place, dim in enumerate(blank))
    layers.takes_shape(call, "inputs", wanted, layers.MATCH_THE_INPUT)
    left = [dim for place, dim in enumerate(shape) if place not in contracted]
    return layers.output(slot(layer, "kernel"), (*left, *as_shape(slot(layer, "out_features"))), x)


def _new_einsum(made: Arguments) -> Attributes:
    kernel, bias = (
        parameter(made, layers.weight(made, *layers.widths(made, name)))
        for name in ("kernel_shape", "bias_shape")
    )
    is_sure = isinstance(made.get("bias_shape"), Size) or values.items_of(made.get("bias_shape"))
    biased = (bias if is_sure else UNKNOWN) if made.has("bias_shape") else PYTHON_NONE
    return layers.kept(made, "kernel_shape bias_shape") | {
        "einsum_str": _without_spaces(made.get("einsum_str")),
        "kernel": kernel,
        "bias": biased,
    }


def _without_spaces(value: Value) -> Value:
    text = values.text_of(value)
    return value if text is None else values.Constant(text.replace(" ", ""))


def _einsum(layer: Object, call: Arguments) -> Value:
    given = call.get("einsum_str") if call.has("einsum_str") else slot(layer, "einsum_str")
    formula = values.text_of(given)
    if formula is None:
        raise Unsure
    operands = [call.get("inputs"), slot(layer, "kernel")]
    shape = einsum.contracted(call, formula, *einsum.parse(formula), operands)
    return layers.output(slot(layer, "kernel"), shape, call.array("inputs"))


def _low_rank(made: Arguments) -> Attributes:
    (inputs, outputs), rank = _widths(made), width(made, "lora_rank")
    return layers.sized(in_features=inputs, out_features=outputs) | {
        "lora_a": parameter(made, layers.weight(made, inputs, rank), "a", "LoRAParam"),
        "lora_b": parameter(made, layers.weight(made, rank, outputs), "b", "LoRAParam"),
        "base_module": made.get("base_module"),
    }


def _lora(layer: Object, call: Arguments) -> Value:
    shape: Dims = (*takes(call, "x", axis_of(layer, "lora_a", 0))[:-1], axis_of(layer, "lora_b", 1))
    if (base := slot(layer, "base_module")) != PYTHON_NONE:
        shape = dims.broadcast(shape, as_array(call.call.to(base)).dims, call.name)
    return computed(layers.output(UNKNOWN, shape), call.call)


def _lora_linear(made: Arguments) -> Value:
    """It is of a subclass of `Linear`, whose call it does not change."""
    linear = LINEAR(made)
    if not isinstance(linear, Object):
        raise Unsure
    known: Attributes = {**linear.slots, "lora": Object(LORA, linear.origin, _low_rank(made))}
    return Object(LINEAR, linear.origin, known, is_exact=False)


def _convolving(made: Arguments, features: tuple[Dim, Dim], unit: Value) -> Attributes:
    """`unit` is the default of the strides and the dilations."""
    extents = windows.extents_of(made.get("kernel_size"))
    window: Dims = tuple(map(values.as_size, extents)) if extents else dims.UNKNOWN
    options = "strides padding kernel_dilation"
    return layers.kept(made, options, strides=unit, padding=pooling.SAME, kernel_dilation=unit) | {
        **_weights(made, (*window, *features), (width(made, "out_features"),)),
        **layers.sized(**{name: width(made, name) for name in _WIDTHS.split()}),
        "kernel_size": layers.as_tuple(window),
        "kernel_shape": layers.as_tuple((*window, *features)),
    }


def _new_convolution(made: Arguments) -> Attributes:
    (inputs, outputs), groups = _widths(made), made.size("feature_group_count", sizes.ONE)
    for each in (inputs, outputs):
        layers.require_multiple(made.call.origin.what, each, groups, "features groups")
    known = _convolving(made, (sizes.floor_divide(inputs, groups), outputs), sizes.ONE)
    spread = layers.kept(made, "input_dilation", input_dilation=sizes.ONE)
    return known | spread | layers.sized(feature_group_count=groups)


def _new_transposed(made: Arguments) -> Attributes:
    inputs, outputs = _widths(made)
    layouts = {False: (inputs, outputs), True: (outputs, inputs), None: (None, None)}
    return _convolving(made, layouts[values.truth(made.get("transpose_kernel"))], PYTHON_NONE)


def _convolution(move: windows.Move) -> Apply:
    def rule(layer: Object, call: Arguments) -> Value:
        features = size_of(layer, "in_features"), size_of(layer, "out_features")
        if _is_replaced(layer):
            features = None, None
        shape = pooling.convolved(layer, call, *features, move)
        return layers.output(slot(layer, "kernel"), shape, call.array("inputs"))

    return rule


_WIDTHS = "in_features out_features"
_CONV = f"{_WIDTHS} kernel_size strides * {pooling.WINDOW_OPTIONS} use_bias"

LINEAR = layer_class("Linear", f"{_WIDTHS} * use_bias", _new_linear, "inputs|x *", _linear, _WIDTHS)
LINEAR_GENERAL = layer_class(
    "LinearGeneral",
    f"{_WIDTHS} * axis batch_axis use_bias",
    _new_general,
    "inputs *",
    _linear_general,
)
LORA = LibraryClass(
    "LoRA",
    f"in_features lora_rank out_features * base_module {OPTIONS}",
    _low_rank,
    {"__call__": Method("x * **", _lora, computes=False)},
    ("in_features", "lora_rank", "out_features"),
)

ROWS = (
    *rows_of(
        NNX,
        LINEAR,
        LINEAR_GENERAL,
        LORA,
        layer_class(
            "Einsum",
            "einsum_str kernel_shape bias_shape",
            _new_einsum,
            "inputs einsum_str *",
            _einsum,
        ),
        layer_class(
            "Conv",
            f"{_CONV} feature_group_count",
            _new_convolution,
            "inputs *",
            _convolution(windows.slid),
            _WIDTHS,
        ),
        layer_class(
            "ConvTranspose",
            f"{_CONV} transpose_kernel",
            _new_transposed,
            "inputs",
            _convolution(windows.spread),
            _WIDTHS,
        ),
    ),
    Row(
        "LoRALinear",
        f"{LINEAR.parameters} lora_rank lora_dtype lora_param_dtype",
        _lora_linear,
        NNX,
        computes=False,
    ),
)

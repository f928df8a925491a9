"""The normalising layers of Flax NNX."""

from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.domain import dims, sizes, values
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import FALSE, PYTHON_NONE, Array, Library, Object, Value
from substrax._analysis.libraries import effects, layers
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax.nnx_state import NNX, parameter
from substrax._analysis.libraries.layers import Attributes, layer_class, size_of, slot, takes, width
from substrax._analysis.libraries.rows import Arguments, as_array

_LAST = sizes.exactly(-1)


def _weights(made: Arguments, names: str = "scale bias") -> Attributes:
    each = layers.weight(made, width(made, "num_features"))
    return {e: layers.optional(made, f"use_{e}", parameter(made, each, e)) for e in names.split()}


def _new_norm(names: str) -> Callable[[Arguments], Attributes]:
    def attributes(made: Arguments) -> Attributes:
        known = layers.sized(num_features=width(made, "num_features"))
        return known | _weights(made, names) | layers.kept(made, "feature_axes", feature_axes=_LAST)

    return attributes


def _normalised(layer: Object, call: Arguments, axes: Value, least_rank: int = 1) -> Value:
    """Only its weights make a norm depend on its number of features."""
    x, [axis, *others] = call.array("x"), values.fixed_items(axes) or [axes]
    name = next((e for e in ("scale", "bias") if isinstance(slot(layer, e), Object)), None)
    if name is None or others or (place := sizes.number_of(axis)) is None:
        return Array(x.dims, library=Library.JAX)
    if place < -max(len(x.dims) - (dims.rank(x.dims) is None), 1):
        return Array(x.dims, library=Library.JAX)  # Flax wraps it around a second time.
    shape = takes(call, "x", layers.axis_of(layer, name, 0), least_rank, place)
    return layers.output(slot(layer, name), shape, x)


def _norm(layer: Object, call: Arguments) -> Value:
    return _normalised(layer, call, slot(layer, "feature_axes"))


def _instance_norm(layer: Object, call: Arguments) -> Value:
    return _normalised(layer, call, slot(layer, "feature_axes"), 2)


def _new_batch_norm(made: Arguments) -> Attributes:
    features = width(made, "num_features")
    running = Array((features,), layers.FLOAT32, Library.JAX)
    statistics: Attributes = {
        name: parameter(made, running, name, "BatchStat") for name in ("mean", "var")
    }
    options = layers.kept(made, "axis use_running_average", axis=_LAST, use_running_average=FALSE)
    return layers.sized(num_features=features) | options | statistics | _weights(made)


def _batch_norm(layer: Object, call: Arguments) -> Value:
    if layers.option(layer, call, "use_running_average") is False:
        effects.note_change(call.call, layer, f"The running average of {call.name}")
    result = as_array(_normalised(layer, call, slot(layer, "axis")))
    # Its statistics are of float32, whatever its parameters are.
    return replace(result, dtype=result.dtype | layers.FLOAT32)


def _new_group_norm(made: Arguments) -> Attributes:
    features, user = width(made, "num_features"), made.call.origin.what
    count, each = made.get("num_groups", sizes.exactly(32)), made.get("group_size")
    if all(e == PYTHON_NONE for e in (count, each)) or type(count) is type(each) is Size:
        fix = "Set the other to None. num_groups is 32 by default"
        raise Mismatch(f"{user} needs just one of num_groups and group_size", fix)
    layers.require_multiple(user, features, dims.size(count), "features groups")
    layers.require_multiple(user, features, dims.size(each), "features members")
    groups = dims.size(count) or sizes.floor_divide(features, dims.size(each))
    members = dims.size(each) or sizes.floor_divide(features, groups)
    known = layers.sized(num_groups=groups, group_size=members, _features=features)
    return known | _weights(made) | layers.kept(made, "reduction_axes")


def _group_norm(layer: Object, call: Arguments) -> Value:
    least_rank = 2 if slot(layer, "reduction_axes") == PYTHON_NONE else 1
    shape = takes(call, "x", size_of(layer, "_features"), least_rank)
    return layers.output(slot(layer, "scale"), shape, call.array("x"))


def _wrapped(made: Arguments) -> Attributes:
    return layers.kept(made, "layer_instance") | {"_others": values.UNKNOWN}


def _weight_norm(layer: Object, call: Arguments) -> Value:
    return _in_any_dtype(call.call.to(slot(layer, "layer_instance")))


def _spectral_norm(layer: Object, call: Arguments) -> Value:
    return _in_any_dtype(call.call.of(slot(layer, "layer_instance"), call.get("x")))


def _in_any_dtype(result: Value) -> Value:
    """The wrapper casts the weights to its own."""
    if not isinstance(result, Array):
        return result
    return Array(result.dims, library=result.library, trace=result.trace, reason=result.reason)


def _wrapper(name: str, inputs: str, rule: layers.Apply) -> LibraryClass:
    call = Method(inputs, rule, computes=False)
    return LibraryClass(name, "layer_instance * **", _wrapped, {"__call__": call})


_FLAGS, _LABEL = "use_bias use_scale", "num_features"
_NORM = f"num_features * {_FLAGS} feature_axes"

ROWS = rows_of(
    NNX,
    layer_class("LayerNorm", _NORM, _new_norm("scale bias"), "x *", _norm, _LABEL),
    layer_class("RMSNorm", _NORM, _new_norm("scale"), "x *", _norm, _LABEL),
    layer_class("InstanceNorm", _NORM, _new_norm("scale bias"), "x *", _instance_norm, _LABEL),
    layer_class(
        "BatchNorm",
        f"num_features * {_FLAGS} axis use_running_average",
        _new_batch_norm,
        "x use_running_average",
        _batch_norm,
        _LABEL,
    ),
    layer_class(
        "GroupNorm",
        f"num_features num_groups group_size * {_FLAGS} reduction_axes",
        _new_group_norm,
        "x",
        _group_norm,
        _LABEL,
    ),
    _wrapper("WeightNorm", "* **", _weight_norm),
    _wrapper("SpectralNorm", "x update_stats", _spectral_norm),
)

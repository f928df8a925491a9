"""The normalising layers of Equinox."""

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dims
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Object, Value
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.classes import Method, rows_of
from substrax._analysis.libraries.equinox.examples import (
    NN,
    VMAP,
    example,
    layer_class,
    weight,
    with_state,
)
from substrax._analysis.libraries.layers import Attributes, size_of, slot, width
from substrax._analysis.libraries.rows import Arguments, as_shape

_CHANNELS_FIRST = f"Put the channels first. {VMAP}"


def _new_norm(made: Arguments) -> Attributes:
    shape = layers.widths(made, "shape")
    if made.has("elementwise_affine"):
        made.given |= dict.fromkeys(("use_weight", "use_bias"), made.get("elementwise_affine"))
    each = weight(made, *shape)
    weights = {name: layers.optional(made, f"use_{name}", each) for name in ("weight", "bias")}
    return weights | {"shape": layers.as_tuple(shape)}


def _norm(layer: Object, call: Arguments) -> Value:
    return call.array("x").shaped(example(call, "x", as_shape(slot(layer, "shape"))))


def _affine(made: Arguments, channels: Size | None) -> Attributes:
    each = layers.optional(made, "channelwise_affine", weight(made, channels))
    return {"weight": each, "bias": each}


def _channels(call: Arguments, channels: Size | None) -> Dims:
    return layers.takes_shape(call, "x", (channels, VARIADIC), _CHANNELS_FIRST)


def _new_group_norm(made: Arguments) -> Attributes:
    groups, channels = width(made, "groups"), layers.width_or(made, "channels", None)
    layers.require_multiple(made.call.origin.what, channels, groups, "channels groups")
    return layers.sized(groups=groups) | layers.kept(made, "channels") | _affine(made, channels)


def _group_norm(layer: Object, call: Arguments) -> Value:
    channels = layers.axis_of(layer, "weight", 0)
    is_weighted = isinstance(slot(layer, "weight"), Array) and channels
    # A weight of one channel is broadcast.
    shape = _channels(call, channels if is_weighted and channels != sizes.ONE else None)
    layers.require_multiple(call.name, dims.size(shape[0]), size_of(layer, "groups"), _SHARED)
    return call.array("x").shaped(shape)


def _new_batch_norm(made: Arguments) -> Attributes:
    channels = width(made, "input_size")
    return layers.sized(input_size=channels) | _affine(made, channels)


def _batch_norm(layer: Object, call: Arguments) -> Value:
    # Without weights, its statistics may be broadcast.
    is_weighted = isinstance(slot(layer, "weight"), Array)
    shape = _channels(call, size_of(layer, "input_size") if is_weighted else None)
    return Items((Array(shape, promotion.NUMERIC, Library.JAX), UNKNOWN))


def _wrapped(made: Arguments) -> Attributes:
    return layers.kept(made, "layer weight_name", weight_name=values.Constant("weight"))


def _weight_norm(layer: Object, call: Arguments) -> Value:
    return call.call.of(slot(layer, "layer"), call.get("x"))


def _spectral_norm(layer: Object, call: Arguments) -> Value:
    return Items((_weight_norm(layer, call), UNKNOWN))


_SHARED = "channels groups"
_NORM = "shape eps use_weight use_bias dtype elementwise_affine"

STATEFUL = (
    layer_class(
        "BatchNorm",
        "input_size axis_name eps channelwise_affine momentum inference dtype mode",
        _new_batch_norm,
        Method("x state", _batch_norm),
        "input_size",
        "weight bias",
    ),
    layer_class(
        "SpectralNorm",
        "layer weight_name *",
        _wrapped,
        Method("x state", _spectral_norm, computes=False),
    ),
)
ROWS = rows_of(
    NN,
    *STATEFUL,
    layer_class("LayerNorm", _NORM, _new_norm, with_state(_norm), "shape", "weight bias"),
    layer_class("RMSNorm", _NORM, _new_norm, with_state(_norm), "shape", "weight bias"),
    layer_class(
        "GroupNorm",
        "groups channels eps channelwise_affine dtype",
        _new_group_norm,
        with_state(_group_norm),
        "groups channels",
        "weight bias",
    ),
    layer_class(
        "WeightNorm", "layer weight_name axis", _wrapped, Method("x", _weight_norm, computes=False)
    ),
)

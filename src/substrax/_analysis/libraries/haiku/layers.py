"""The layers of Haiku whose source works out a shape in ways that are not followed."""

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import Array, Constant, Items, Library, Name, Object, Value
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.haiku.modules import HAIKU, MODULE, new_module
from substrax._analysis.libraries.layers import Apply, Attributes, as_tuple, kept, slot
from substrax._analysis.libraries.rows import Arguments, as_array, as_shape, computed, number
from substrax._analysis.libraries.scoping import Running

_LAST = sizes.exactly(-1)
_DEFAULTS: Attributes = {
    **dict.fromkeys(("preserve_dims", "stride", "rate"), sizes.ONE),
    "padding": Constant("SAME"),
    "with_bias": values.TRUE,
    "param_axis": _LAST,
}


def _layer(name: str, parameters: str, rule: Apply) -> LibraryClass:
    def attributes(made: Arguments) -> Attributes:
        names = " ".join(each for each in parameters.split() if each != "*")
        return kept(made, names, **_DEFAULTS) | new_module(made)

    def run(layer: Object, call: Arguments) -> Value:
        with call.call.host.inside(Running(layer, "__call__")):
            return rule(layer, call)

    methods = {"__call__": Method("inputs", run, computes=False)}
    return LibraryClass(name, f"{parameters} * name", attributes, methods, base=MODULE)


def _flag(layer: Object, name: str) -> bool:
    found = values.truth(slot(layer, name))
    if found is None:
        raise Unsure
    return found


def _weight(call: Arguments, name: str, shape: Dims) -> Value:
    dtype = values.Dtype(call.array("inputs").dtype)
    return call.call.of(Name("haiku.get_parameter"), Constant(name), as_tuple(shape), dtype)


def _flatten(layer: Object, call: Arguments) -> Value:
    x, count = call.array("inputs"), number(slot(layer, "preserve_dims"))
    if dims.known_rank(x.dims) <= count:
        return call.get("inputs")
    return computed(x.shaped((*x.dims[:count], sizes.product_of(x.dims[count:]))), call.call)


def _norm(layer: Object, call: Arguments) -> Value:
    x = call.array("inputs")
    if as_shape(slot(layer, "param_axis")) != (_LAST,):
        raise Unsure
    features = dims.exposed(x.dims, 0, 1)[-1:]
    names = [name for name in ("scale", "offset") if _flag(layer, f"create_{name}")]
    given = [x, *(as_array(_weight(call, name, features)) for name in names)]
    dtype = promotion.inexact(promotion.promoted(given, Library.JAX), Library.JAX)
    return computed(Array(x.dims, dtype, Library.JAX), call.call)


def _convolution(axes: str) -> Apply:
    def for_each_axis(layer: Object, name: str) -> Value:
        given = slot(layer, name)
        return Items((given,) * len(axes)) if values.is_whole(given) else given

    def rule(layer: Object, call: Arguments) -> Value:
        x, outputs = call.array("inputs"), values.as_size(slot(layer, "output_channels"))
        if dims.rank(x.dims) != len(axes) + 2 or values.text_of(slot(layer, "padding")) is None:
            raise Unsure
        window = as_shape(for_each_axis(layer, "kernel_shape"))
        kernel = _weight(call, "w", (*window, x.dims[-1], outputs))
        if _flag(layer, "with_bias"):
            _weight(call, "b", (outputs,))
        options = {
            "rhs_dilation": for_each_axis(layer, "rate"),
            "dimension_numbers": Items(
                tuple(map(Constant, (f"N{axes}C", f"{axes}IO", f"N{axes}C")))
            ),
        }
        given = (call.get("inputs"), kernel, for_each_axis(layer, "stride"), slot(layer, "padding"))
        return call.call.given(given, options).to(Name("jax.lax.conv_general_dilated"))

    return rule


_CONV = "output_channels kernel_shape stride rate padding with_bias w_init b_init"
_NORM = "axis create_scale create_offset eps scale_init offset_init use_fast_variance * param_axis"

ROWS = rows_of(
    HAIKU,
    _layer("Flatten", "preserve_dims", _flatten),
    _layer("LayerNorm", _NORM, _norm),
    *(_layer(f"Conv{len(axes)}D", _CONV, _convolution(axes)) for axes in ("W", "HW", "DHW")),
)

"""Linen's transforms, which take a module's class, or a function whose first argument is one."""

from collections.abc import Callable

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import PYTHON_NONE, Items, Name, Object, Value
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.flax.linen_binding import Binding
from substrax._analysis.libraries.flax.linen_module import LINEN, MODULE
from substrax._analysis.libraries.jax import control, mapping, tracing
from substrax._analysis.libraries.jax.tracing import Transform
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding

_BROADCAST = Name("flax.linen.broadcast")


def _call(lifted: Object, call: Arguments) -> Value:
    return call.call.to(layers.slot(lifted, "_call"))


_LIFTED = LibraryClass(
    "lifted", "", lambda _: {}, {"__call__": Method("* **", _call, computes=False)}, base=MODULE
)


def _lifting(transform: Transform) -> Rule:
    def run(made: Arguments, function: Value, call: Call) -> Value:
        """Keywords are not mapped, and the collections and streams inside are other ones."""
        inner = functions.partial(function, (), call.keywords)
        with call.host.inside(Binding()):
            return transform(made, inner, call.given(call.arguments, {}))

    def of_a_class(made: Arguments, cls: Value, call: Call) -> Value:
        module = call.to(cls)
        method = Operation(lambda given: run(made, module, given), (module,))
        return Object(_LIFTED, getattr(module, "origin", call.origin), {"_call": method})

    def of_a_function(made: Arguments, function: Value, call: Call) -> Value:
        if not call.arguments or call.is_open:
            raise Unsure
        method = functions.partial(function, call.arguments[:1])
        return run(made, method, call.given(call.arguments[1:], call.keywords))

    def wrap(made: Arguments, target: Value) -> Value:
        if made.has("methods") or not isinstance(target, values.Invocable | Name):
            raise Unsure
        is_class = isinstance(target, values.Type | Name)
        apply: Callable[[Arguments, Value, Call], Value] = of_a_class if is_class else of_a_function
        return functions.wrapper(target, lambda call: apply(made, target, call))

    return functions.decorator(wrap)


def _axes(given: Value) -> Value:
    items = values.fixed_items(given)
    if items is None:
        return PYTHON_NONE if given == _BROADCAST else given
    return Items(tuple(map(_axes, items)))


def _scan(made: Arguments, function: Value, call: Call) -> Value:
    if not call.arguments or call.is_open:
        raise Unsure
    initial, *others = call.arguments
    trace = control.loop_trace(made, call, *call.arguments)
    axis = mapping.MappedAxis(call, trace, made.size("length"))
    each = axis.sliced(_axes(made.get("in_axes", sizes.ZERO)), Items(tuple(others)))
    if not isinstance(each, Items):
        raise Unsure
    step = call.given((control.carry_in(initial, trace), *each.items), {})
    carry, output = control.pair(call, made.name, tracing.run(trace, step, function))
    final = control.carry_out(call, trace, initial, carry)
    stacked = axis.stacked(_axes(made.get("out_axes", sizes.ZERO)), output)
    return tracing.returned(Items((final, stacked)), call)


_TARGET = "function|target variable_axes"
_VMAP = (
    f"{_TARGET} split_rngs in_axes out_axes axis_size axis_name spmd_axis_name "
    "metadata_params methods"
)
_SCAN = (
    f"{_TARGET} variable_broadcast variable_carry split_rngs in_axes out_axes length "
    "reverse unroll ?data_transform metadata_params methods"
)

ROWS = forwarding(
    Row("vmap", _VMAP, _lifting(mapping.vmap), LINEN),
    Row("scan", _SCAN, _lifting(_scan), LINEN),
    Row("jit remat checkpoint", "function|target * **", functions.UNCHANGED, LINEN),
)

"""The transforms that NNX does not share with jax."""

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import UNKNOWN, Items, Name, Value
from substrax._analysis.libraries import planning
from substrax._analysis.libraries.flax.nnx_state import NNX, split_streams
from substrax._analysis.libraries.jax import control, tracing
from substrax._analysis.libraries.jax.mapping import MappedAxis
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Row, forwarding

_CARRY = Name("flax.nnx.Carry")
_DEFAULT_AXES = Items((_CARRY, sizes.ZERO))


def _beside(axes: Value, parts: tuple[Value, ...] | None) -> list[tuple[Value, Value]]:
    each = values.fixed_items(axes) or [axes] * len(parts or ())
    if parts is None or len(each) != len(parts) or isinstance(axes, values.Unknown):
        raise Unsure
    return list(zip(each, parts, strict=True))


def _scan(made: Arguments, function: Value, call: Call) -> Value:
    if call.is_open or call.keywords:
        raise Unsure
    given = _beside(made.get("in_axes", _DEFAULT_AXES), tuple(call.arguments))
    trace = control.loop_trace(made, call, *call.arguments)
    axis = MappedAxis(call, trace, made.size("length"), made)
    step = [control.carry_in(e, trace) if at == _CARRY else axis.sliced(at, e) for at, e in given]
    result = tracing.run(trace, call.given(step, {}), function)
    initial = next((each for at, each in given if at == _CARRY), UNKNOWN)

    def leave(at: Value, part: Value) -> Value:
        return (
            control.carry_out(call, trace, initial, part)
            if at == _CARRY
            else axis.stacked(at, part)
        )

    axes = made.get("out_axes", _DEFAULT_AXES)
    if values.fixed_items(axes) is None:
        return tracing.returned(leave(axes, result), call)
    parts = (leave(at, each) for at, each in _beside(axes, values.fixed_items(result)))
    return tracing.returned(Items(tuple(parts)), call)


def _split_rngs(made: Arguments) -> Value:
    """As a decorator it changes only the keys inside the modules."""
    if made.has("node"):
        raise Unsure
    if not planning.is_launched(made.call) or made.has("only"):
        return functions.KEEPS_THE_FUNCTION(made)

    def wrap(function: Value) -> Value:
        def run(call: Call) -> Value:
            count = made.call.keywords.get("splits", UNKNOWN)
            return tracing.entering(call, lambda _, each: split_streams(each, count)).to(function)

        return functions.wrapper(function, run)

    return Operation(lambda call: wrap(call.arguments[0]) if call.arguments else None)


def _cached_partial(made: Arguments) -> Value:
    return functions.partial(made.get("function"), made.rest)


ROWS = forwarding(
    Row(
        "scan",
        "function|f * length in_axes out_axes reverse unroll transform_metadata graph",
        tracing.transform(_scan),
        NNX,
    ),
    Row("split_rngs", "node * **", _split_rngs, NNX),
    Row("cached_partial", "function|f * **", _cached_partial, NNX),
)
